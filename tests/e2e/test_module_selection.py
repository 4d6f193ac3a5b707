"""Version selection, and `mod`."""

import random

import pytest
from registries import Registry

# Neither in the order of their text nor in that of their length.
VERSIONS = ["1.0-rc.1", "1.0", "1.0.bcr.1", "1.2", "1.9", "1.10", "1.a", "2.0-pre", "2.0", "10.0"]
JAVA_REPOS = ["local_jdk"] + [
    "remote_java_tools" + system
    for system in ("", "_linux", "_windows", "_darwin_x86_64", "_darwin_arm64")
]
SOLVABLE_SEED = 2
NAMES = ["aa", "bb", "cc", "dd", "ee", "ff"]


def random_case(seed, registry):
    """Fills the registry, and gives the root's MODULE.bazel."""
    rng = random.Random(seed)
    versions = {name: sorted(rng.sample(VERSIONS, 4), key=VERSIONS.index) for name in NAMES}

    def deps(names, may_be_dev):
        lines = []
        for name in names:
            more = rng.choices(
                ["", ", max_compatibility_level = 1", ", dev_dependency = True"], [6, 3, may_be_dev]
            )[0]
            lines.append(
                f'bazel_dep(name = "{name}", version = "{rng.choice(versions[name])}"{more})'
            )
        return "\n".join(lines) + "\n"

    for name in NAMES:
        first_of_level_one = rng.choice([2, 3, 4, 4, 4])
        for place, version in enumerate(versions[name]):
            others = rng.sample([other for other in NAMES if other != name], rng.randint(0, 3))
            registry.add(
                f"{name}@{version}", deps(others, 1), level=int(place >= first_of_level_one)
            )

    root = 'module(name = "top", version = "3")\n' + deps(rng.sample(NAMES, 3), 1)
    pinned, split, yanked = rng.sample(NAMES, 3)
    if rng.random() < 0.4:
        version = rng.choice(versions[pinned])
        root += f'single_version_override(module_name = "{pinned}", version = "{version}")\n'
    if rng.random() < 0.4:
        allowed = [rng.choice(versions[split][:3]), versions[split][3]]
        root += f'multiple_version_override(module_name = "{split}", versions = {allowed})\n'
        for place, version in enumerate(allowed):
            root += f'bazel_dep(name = "{split}", version = "{version}", repo_name = "r{place}")\n'
        root = "".join(
            line
            for line in root.splitlines(keepends=True)
            if not line.startswith(f'bazel_dep(name = "{split}"') or "repo_name" in line
        )
    if rng.random() < 0.2:
        registry.yank(f"{yanked}@{versions[yanked][3]}")
    return root


def idle_modules(ws):
    """Bazel's `mod` runs all extensions, also two that its own module takes from others."""
    extensions = {
        "rules_java": ("java/extensions.bzl", "toolchains", JAVA_REPOS),
        "buildozer": ("buildozer_binary.bzl", "buildozer_binary", ["buildozer_binary"]),
    }
    for module, (file, name, repos) in extensions.items():
        text = f"""
            def _empty(ctx):
                pass
            empty = repository_rule(_empty)
            def _impl(ctx):
                [empty(name = name) for name in {repos}]
            {name} = module_extension(_impl)
        """
        files = {"MODULE.bazel": f'module(name = "{module}")', "BUILD": "", "java/BUILD": ""}
        ws.write({f"{module}/{path}": content for path, content in {**files, file: text}.items()})
    return [f"--override_module={module}={ws.root / module}" for module in extensions]


def test_selection_agrees_with_bazel_on_random_registries(ws):
    flags = [*idle_modules(ws), "--lockfile_mode=off"]

    def ask(seed, *words, code=None):
        registry = Registry(ws.scratch / f"registry-{seed}")
        ws.write({"MODULE.bazel": random_case(seed, registry)})
        result = ws.run("mod", *words, registry.flag, *flags, code=code)
        return [seed, result.code, *result.out.splitlines()]

    for words in (["graph", "--depth=2"], ["graph", "--charset=ascii"], ["deps", "aa"], ["deps"]):
        ws.agrees(lambda words=words: ask(SOLVABLE_SEED, *words, code=0))
    answers = ws.agrees(lambda: [ask(seed, "graph") for seed in range(15)])
    assert 5 <= sum(code == 0 for _, code, *_ in answers) < len(answers)


@pytest.fixture
def registry(ws):
    registry = Registry(ws.scratch / "registry")
    registry.add("a@1", 'bazel_dep(name = "c", version = "2")')
    registry.add("b@1", 'bazel_dep(name = "c", version = "3")')
    registry.add("c@1")
    registry.add("c@2")
    registry.add("c@3", level=1)
    ws.write({".bazelrc": f"common {registry.flag}"})
    return registry


def depend(ws, *keys, more=""):
    lines = ['bazel_dep(name = "{}", version = "{}")\n'.format(*key.split("@")) for key in keys]
    ws.write({"MODULE.bazel": "".join(lines) + more})


def test_explain_tells_who_raised_a_version(ws, registry):
    depend(ws, "a@1", "c@1")
    result = ws.run("mod", "explain", "c")
    assert result.out == "c@2 is @@c~\n  <root> asks for 1\n  a@1 asks for 2\n"
    assert "MODULE.bazel:2:10: this asks for version 1 of 'c', but 2 is selected" in result.err
    assert (
        "version-raised" in ws.run("mod", "graph", "--check_direct_dependencies=error", code=2).err
    )


def test_a_conflict_names_both_sides(ws, registry):
    depend(ws, "a@1", "b@1")
    error = ws.run("mod", "graph", code=2).err
    assert "a@1 gets c@2, of level 0" in error and "b@1 gets c@3, of level 1" in error


def test_a_yanked_version_must_be_allowed(ws, registry):
    registry.yank("c@2")
    depend(ws, "a@1")
    assert "has yanked c@2: broken" in ws.run("mod", "graph", code=2).err
    ws.run("mod", "graph", "--allow_yanked_versions=x@1,c@2")
    ws.run("mod", "graph", env={"BZLMOD_ALLOW_YANKED_VERSIONS": "all"})


def test_a_dependency_with_no_name_only_raises_a_version(ws, registry):
    floor = 'bazel_dep(name = "c", version = "2", repo_name = None)'
    registry.add("floor@1", floor)
    depend(ws, "floor@1")
    assert "c@" not in ws.run("mod", "graph").out
    depend(ws, "floor@1", "c@1")
    assert "c@2" in ws.run("mod", "graph").out


def test_what_bazel_itself_depends_on_raises_versions(ws, registry):
    registry.add("zlib@1.2")
    registry.add("zlib@1.3.1.bcr.3")
    registry.add("rules_cc@0.1", 'bazel_dep(name = "c", version = "2")')
    depend(ws, "zlib@1.2", "c@1", "rules_cc@0.1")
    graph = ws.run("mod", "graph").out
    assert "zlib@1.3.1.bcr.3" in graph and "c@2" in graph


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('bazel_dep(name = "c", version = "9")', "1:10: no registry has version 9 of 'c'"),
        ('bazel_dep(name = "c")', "1:10: the module 'c' has no version"),
        ('bazel_dep(name = "C", version = "1")', "'C' is not a valid module name"),
        ('bazel_dep(name = "c", version = "1..2")', "'1..2' is not a version"),
        ('bazel_dep(name = "c", version = "1")\n' * 2, "2:10: this module uses the name '@c'"),
        ('register_toolchains("//:a")\nmodule()', "2:7: module() can be called only once"),
        ('module(bazel_compatibility = [">=10.0.0"])', "needs Bazel >=10.0.0"),
        ('load("//:a.bzl", "a")', "MODULE.bazel:1:1"),
        ('include("//:self.MODULE.bazel")', "does a file include itself?"),
        ('use_extension("@x//:a.bzl", "a")', "1:14: an extension cannot come from '@x'"),
        ('use_extension("//:a.bzl", "a", isolate = True)', "isolate = True) is not supported"),
        (
            'bazel_dep(name = "c")\nlocal_path_override(module_name = "c", path = "absent")',
            "2:20: the override of 'c' gives",
        ),
    ],
)
def test_a_mistake_in_the_module_file_is_located(ws, registry, text, message):
    ws.write({"MODULE.bazel": text, "self.MODULE.bazel": 'include("//:self.MODULE.bazel")'})
    assert message in ws.run("mod", "graph", code=2).err
