"""Repositories of packages from an index. install.py runs pip or uv; this writes the BUILD files."""

load("@bazel_tools//tools/python/local:build_file.bzl", "write_build_file")
load(":lock.bzl", "normalize_name", "read_lock")
load(":pip_attrs.bzl", "LOCK_ATTRS")
load(":pip_python.bzl", "declare_python", "read_python")

def _substitute(ctx, text, names):
    """Expands $NAME, ${NAME} and ${NAME:-default}."""
    for name in names:
        value = ctx.getenv(name, "")
        head = "${%s:-" % name
        parts = text.split(head)
        text = parts[0] + "".join([(value or part.partition("}")[0]) + part.partition("}")[2] for part in parts[1:]])
        text = text.replace("${%s}" % name, value).replace("$" + name, value)
    return text

def _pip_arguments(ctx, settings, names):
    overrides = {normalize_name(name): url for name, url in settings["experimental_index_url_overrides"].items()}
    index = overrides.get(names[0] if len(names) == 1 else "", settings["experimental_index_url"])
    index = _substitute(ctx, index, settings["envsubst"])
    words = ["--index-url=" + index] if index else []
    words += ["--extra-index-url=" + url for url in settings["experimental_extra_index_urls"]]
    return [_substitute(ctx, word, settings["envsubst"]) for word in words + settings["extra_pip_args"]]

def _group_of(settings, name):
    for members in settings["experimental_requirement_cycles"].values():
        members = [normalize_name(member) for member in members]
        if name in members:
            return members
    return []

def install(ctx, settings, lines, names, folder, python, place, dependency, annotations):
    """Installs packages, each with a BUILD file, and returns their names.

    Args:
      ctx: the repository_ctx.
      settings: from settings_of.
      lines: of a requirements file.
      names: of the packages in them; empty to have pip find their dependencies too.
      folder: which relative paths in the lines start from.
      python: from pip_python.bzl.
      place: the folder of a package, in which {name} is its name.
      dependency: the label of another package's {target}.
      annotations: from a package's name to the result of package_annotation.
    """
    for name in ("experimental_target_platforms", "target_platforms"):
        if settings[name]:
            fail("%s is not supported: packages are installed for this machine alone" % name)
    ctx.file("job.json", json.encode(dict(
        arguments = _pip_arguments(ctx, settings, names),
        download_only = settings["download_only"],
        folder = folder,
        lines = lines,
        names = names,
        namespace_files = not settings["enable_implicit_namespace_pkgs"],
        other_version = python.other_version,
        place = place,
    )), executable = False)
    ctx.report_progress("running pip")
    result = ctx.execute(
        [python.executable, "-B", ctx.path(Label(":install.py")), ctx.path("job.json")],
        environment = dict({"PYTHONHOME": None, "PYTHONPATH": None}, **settings["environment"]),
        quiet = settings["quiet"],
        timeout = settings["timeout"],
        _watch = False,
    )
    if result.return_code != 0:
        fail("cannot install %s:\n%s" % (", ".join(names) or "the requirements", (result.stdout + result.stderr).strip()))
    installed = json.decode(ctx.read("job.json", watch = "no"))
    ctx.delete("job.json")

    for name, package in installed.items():
        annotation = json.decode(annotations.get(name, "{}"))
        more = annotation.pop("additive_build_content", "") or ""
        arguments = dict(package, name = name, dependency = dependency, group = _group_of(settings, name), annotation = annotation, data_exclude = settings["pip_data_exclude"])
        write_build_file(ctx, place.format(name = name), Label(":pip_targets.bzl"), "package_targets", arguments, more)
    return installed.keys()

def _read_annotations(ctx):
    annotations = dict(ctx.attr.annotations)
    annotations.update({name: ctx.read(label) for label, name in ctx.attr.annotation_files.items()})
    return {normalize_name(name): text for name, text in annotations.items()}

_COMMON_ATTRS = {
    "annotation_files": attr.label_keyed_string_dict(),
    "annotations": attr.string_dict(),
    "dependency": attr.string(),
    "python": attr.string(),
    "settings": attr.string(),
}

def _pip_package(ctx):
    a = ctx.attr
    install(ctx, json.decode(a.settings), a.lines, [a.package], a.folder, read_python(ctx, a.python), ".", a.dependency, _read_annotations(ctx))

pip_package = repository_rule(
    _pip_package,
    doc = "One package of a lock file.",
    attrs = dict(_COMMON_ATTRS, folder = attr.string(), lines = attr.string_list(), package = attr.string()),
)

def _pip_packages(ctx):
    a = ctx.attr
    lock = read_lock(ctx, a)
    lines = lock.options + [line for lines in lock.packages.values() for line in lines]
    ctx.file("BUILD.bazel", "", executable = False)
    if lock.packages:
        install(ctx, json.decode(a.settings), lines, lock.packages.keys(), lock.folder, read_python(ctx, a.python), "{name}", a.dependency, _read_annotations(ctx))

pip_packages = repository_rule(_pip_packages, doc = "All packages of a lock file.", attrs = dict(_COMMON_ATTRS, **LOCK_ATTRS))

def declare_packages(hub, overrides):
    """The install_deps() of a pip_parse, which has written down `hub`."""
    settings = dict(hub["settings"], **{name: str(value) if type(value) == "Label" else value for name, value in overrides.items()})
    python = declare_python(hub["prefix"] + "_python", settings, "")
    for name, lines in hub["packages"].items():
        pip_package(
            name = hub["prefix"] + name,
            annotations = {name: text for other, text in hub["annotations"].items() if normalize_name(other) == name},
            dependency = hub["dependency"],
            folder = hub["folder"],
            lines = hub["options"] + lines,
            package = name,
            python = python,
            settings = json.encode(settings),
        )
