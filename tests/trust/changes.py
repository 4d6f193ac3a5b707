"""Random changes to a Project. Each does what a person might between two builds, and says what."""

import os
import shutil

from tests.trust.project import GLOBS, HEADERS, KINDS, KNOBS, PACKAGES, WORDS, write

NAMES = ["p.txt", "q.txt", "r.dat", "with.txt"]


def _turn(group):
    def change(project):
        name = project.rng.choice(list(KNOBS[group]))
        others = [value for value in KNOBS[group][name] if value != project.knobs[name]]
        project.knobs[name] = project.rng.choice(others)
        return f"{name} = {project.knobs[name]!r}"

    return change


def edit_target(project):
    rng = project.rng
    target = rng.choice(project.targets)
    field, value = rng.choice(
        [
            ("kind", rng.choice(KINDS)),
            ("kind", rng.choice(KINDS)),
            ("word", rng.choice(WORDS)),
            ("sources", rng.choice(GLOBS)),
            ("deps", project.random_deps(int(target.name[1:]))),
            ("selects", not target.selects),
            ("is_nested", not target.is_nested),
            ("package", rng.choice(PACKAGES)),
        ]
    )
    setattr(target, field, value)
    return f"{field} of {target.label}, a {target.kind}"


def add_or_drop_target(project):
    if len(project.targets) < project.rng.randrange(5, 11):
        return "add " + project.add_target(project.rng.choice(KINDS)).label
    return "drop " + project.targets.pop(project.rng.randrange(len(project.targets))).label


def make_mistake(project):
    """The next change mends it."""
    name, text = project.rng.choice(
        [
            ("ws/a/BUILD", "oops(\n"),
            ("ws/a/BUILD", 'filegroup(name = "lost", srcs = ["//nowhere"])\n'),
            ("ws/BUILD", 'genrule(name = "no", outs = ["no.out"], cmd = "echo >$@; false")\n'),
            ("ws/BUILD", 'join(name = "lack", srcs = ["absent"], path = "lack.out")\n'),
            ("ws/rules/values.bzl", 'fail("no")\n'),
            ("ws/rules/repos.bzl", 'fail("no")\n'),
            ("ws/.bazelrc", "build --no_such_flag\n"),
            ("host/cc", "exit 1\n"),
        ]
    )
    project.mistakes[name] = text
    return f"{name} ends in {text!r}"


def _remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _any_place(project):
    """Where a source is, or could be."""
    rng = project.rng
    if rng.random() < 0.25:
        return project.root / rng.choice(PACKAGES) / "main.txt"
    folders = [*project.data_folders, project.root / "a/d/sub", project.top / "host/shelf1"]
    return rng.choice(folders) / rng.choice(NAMES)


def _any_file(project):
    folders = [*project.data_folders, *sorted(project.top.glob("host/shelf*"))]
    folders += sorted(project.root.glob("main.txt/")) + sorted(project.root.glob("[ac]/main.txt/"))
    files = [path for folder in folders for path in sorted(folder.rglob("*"))]
    files += [project.root / package / "main.txt" for package in PACKAGES] * 2
    files.append(project.root / "seed")
    return project.rng.choice([p for p in files if p.is_file() and not p.name.startswith("BUILD")])


def edit(project):
    path = _any_file(project)
    write(path, " ".join(project.rng.choices(WORDS, k=project.rng.randint(1, 2))) + "\n")
    return path


def edit_keeping_size_and_time(project):
    path = _any_file(project)
    text = path.read_text()
    word = project.rng.choice([word for word in WORDS if not text.startswith(word)])
    write(path, word + text[len(word) :], keep_time=True)
    return path


def add(project):
    path = _any_place(project)
    _remove(path)
    write(path, project.rng.choice(WORDS) + "\n")
    return path


def delete(project):
    path = _any_file(project)
    if path.name in ("seed", "main.txt"):
        return add(project)
    path.unlink()
    return path


def rename(project):
    """Exchanges two places. Times go along, so a file can become older."""
    one, other, spare = _any_place(project), _any_place(project), project.top / "spare"
    if one == other or not all(os.path.lexists(p) for p in (one, other) if p.name == "main.txt"):
        return add(project)
    for source, place in (one, spare), (other, one), (spare, other):
        if os.path.lexists(source):
            source.rename(place)
    for path in one, other:
        if path.name == "main.txt" and not path.exists():
            _remove(path)
            write(path, "red\n")
    return f"{one} and {other}"


def exchange_folders(project):
    one, other = project.rng.sample(project.data_folders[:1] + project.data_folders[2:], 2)
    spare = project.top / "spare"
    for source, place in (one, spare), (other, one), (spare, other):
        source.rename(place)
    return f"{one} and {other}"


def file_to_folder(project):
    path = _any_place(project)
    _remove(path)
    write(path / project.rng.choice(NAMES), project.rng.choice(WORDS) + "\n")
    return path


def symlink(project):
    path, shelf = _any_place(project), project.top / "host/shelf2"
    targets = [shelf, project.root / "seed"]
    if path.name != "main.txt":
        targets.append(shelf / project.rng.choice(NAMES))  # which may be absent
    _remove(path)
    path.symlink_to(project.rng.choice(targets))
    return f"{path} -> {path.readlink()}"


def chmod(project):
    path = _any_file(project)
    path.chmod(path.stat().st_mode ^ 0o111)
    return path


def edit_c(project):
    """Writes a source or a header, or removes a header. A new one may hide another."""
    rng = project.rng
    folder = rng.choice(["ws/c", "ws/c/inc", "host/include1", "host/include2"])
    path = project.top / folder / rng.choice(HEADERS)
    if rng.random() < 0.3:
        path = project.root / rng.choice(["main.c", "a/main.c", "c/main.c", "c/lib.c"])
    elif path.exists() and folder != "host/include2" and rng.random() < 0.5:
        path.unlink()
        return f"remove {path}"
    text = project.c_text(path.name, is_of_system=project.root not in path.parents)
    write(path, text, keep_time=rng.random() < 0.5)
    return path


# Each with its weight.
OF_ANALYSIS = {
    "target": (edit_target, 8),
    "targets": (add_or_drop_target, 2),
    "mistake": (make_mistake, 2),
    "flag": (_turn("flag"), 5),
    **{group: (_turn(group), 2) for group in KNOBS if group != "flag"},
    "add": (add, 2),
    "delete": (delete, 2),
    "rename": (rename, 2),
    "exchange folders": (exchange_folders, 1),
    "file to folder": (file_to_folder, 1),
    "symlink": (symlink, 2),
}
ALL = OF_ANALYSIS | {
    "edit": (edit, 4),
    "same size and time": (edit_keeping_size_and_time, 4),
    "chmod": (chmod, 1),
    "C": (edit_c, 5),
}


def change(project, choices):
    """Makes one of these changes, and returns its kind and a description."""
    (kind,) = project.rng.choices(list(choices), [weight for _, weight in choices.values()])
    project.mistakes.clear()
    what = choices[kind][0](project)
    project.save()
    return kind, str(what).replace(f"{project.top}/", "")
