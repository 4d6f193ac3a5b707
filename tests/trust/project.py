"""A random workspace, and the part of a machine that it depends on.

    TOP/ws         the workspace
    TOP/vendor1    two folders that can be the repository @vendor
    TOP/vendor2
    TOP/host       a scripted compiler, its two folders of headers, and folders for links to lead to

BUILD, .bzl and rc files are written from `targets` and `knobs`. Sources lie only on the disk, where
changes.py alters them. Names and words come from short lists, so that old states come back often.
"""

import os
from dataclasses import dataclass
from pathlib import Path

FILES = {path.name: path.read_text() for path in (Path(__file__).parent / "files").iterdir()}
WORDS = ["red", "tea", "elm", "bee"]  # of one length, so an edit can keep a file's size
PACKAGES = ["", "a", "c"]
HEADERS = ["x.h", "y.h"]
RULES = ["note", "fill", "link", "join", "tree", "trail", "turn", "several"]
KINDS = [*RULES, "genrule", "shell_link", "filegroup", "sh_binary", "sh_test", "cc_binary"]
GLOBS = [
    'glob(["d/*.txt"], allow_empty = True)',
    'glob(["d/**"], allow_empty = True)',
    'glob(["d/**/*.txt"], exclude = ["d/sub/q*"], allow_empty = True)',
    '["main.txt"]',
    '["main.txt"]',
    '["@vendor//:files"]',
    '["@made//:files"]',
    "[]",
]


def _options(flag, values=WORDS[:2]):
    return ["", *(f"{flag}={value}" for value in values)]


FLAGS = {
    "mode": _options("--compilation_mode", ["opt", "dbg"]),
    "define": _options("--define=shade"),
    "setting": _options("--//rules:setting"),
    "action_env": [*_options("--action_env=TINT"), "--action_env=TINT"],
    "test_env": [*_options("--test_env=TINT"), "--test_env=TINT"],
    "test_arg": _options("--test_arg"),
    "repo_env": _options("--repo_env=GRAIN"),
    "copt": _options("--copt=-DSHADE"),
    "strategy": _options("--spawn_strategy", ["local", "processwrapper-sandbox"]),
    "legacy_runfiles": ["", "--nolegacy_external_runfiles"],
    "extra_pen": _options("--extra_toolchains", ["//rules:pen1", "//rules:pen2"]),
    "override": ["", "--override_repository=@VENDOR@=@TOP@/vendor2"],
}
PLACES = ["command", "rc", "config", "import"]

# By the kind of change that turns them. The first value is the most common.
KNOBS = {
    "flag": FLAGS,
    "rc": {
        **{f"place of {name}": PLACES for name in FLAGS},
        "uses_config": [True, False],
        "has_import": [True, False],
    },
    "variable": {"TINT": [None, *WORDS[:2]], "GRAIN": [None, *WORDS[:2]]},
    "bzl": {"word": WORDS, "count": [2, 1, 3], "comment": WORDS, "default_setting": WORDS},
    "package": {
        "inner_build": [None, "BUILD", "BUILD.bazel"],
        "build_name": ["BUILD", "BUILD.bazel"],
        "ignored": ["", "a/d/sub\n"],
        "makes_header": [False, True],
    },
    "toolchain": {"pen": ["pen1", "pen2"], "ink": WORDS, "compiler": WORDS},
    "repository": {
        "vendor": ["vendor1", "vendor2"],
        "made": WORDS,
        "workspace_name": ["main", "other"],
        "modules": [False, True],
    },
    "request": {
        "command": ["test", "build"],
        "patterns": ["//...", "//a/... //c:all", "//:all //a:all", "//... -//c/..."],
    },
}

_PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
_VENDOR_BUILD = _PUBLIC + 'filegroup(name = "files", srcs = glob(["d/**"], allow_empty = True))\n'
_RULES_BUILD = """\
load(":defs.bzl", "pen", "scripted_config", "setting")
package(default_visibility = ["//visibility:public"])
exports_files(["program.sh"])
setting(name = "setting", build_setting_default = "{default_setting}")
config_setting(name = "is_red", define_values = {{"shade": "red"}})
toolchain_type(name = "pen_type")
pen(name = "ink1", ink = "{ink}")
pen(name = "ink2", ink = "black")
toolchain(name = "pen1", toolchain = ":ink1", toolchain_type = ":pen_type")
toolchain(name = "pen2", toolchain = ":ink2", toolchain_type = ":pen_type")
filegroup(name = "none")
scripted_config(name = "config", host = "@TOP@/host")
cc_toolchain(name = "cc", toolchain_config = ":config", all_files = ":none",
    compiler_files = ":none", dwp_files = ":none", linker_files = ":none",
    objcopy_files = ":none", strip_files = ":none")
toolchain(name = "scripted", toolchain = ":cc",
    toolchain_type = "@bazel_tools//tools/cpp:toolchain_type")
"""
_WORKSPACE = """\
workspace(name = "{workspace_name}")
load("//rules:repos.bzl", "made")
local_repository(name = "vendor", path = "@TOP@/{vendor}")
made(name = "made", word = "{made}", shelf = "@TOP@/host/shelf1")
"""
_MODULE = """\
bazel_dep(name = "vendor")
local_path_override(module_name = "vendor", path = "@TOP@/{vendor}")
extension = use_extension("//rules:repos.bzl", "extension")
extension.made(word = "{made}", shelf = "@TOP@/host/shelf1")
use_repo(extension, "made")
"""

# As a test, it fails when its last source starts with "bee".
_PROGRAM = f"""\
#!/bin/bash
set -e
{FILES["show.sh"]}
[[ -z $TEST_SRCDIR ]] || exec 3>"$TEST_UNDECLARED_OUTPUTS_DIR/of-$1"
cd "${{TEST_SRCDIR:-$0.runfiles}}"
echo "$TINT $*"
shopt -s extglob
show !(MANIFEST|_repo_mapping)
[[ -z $TEST_SRCDIR || $last_source != bee* ]]
"""


@dataclass
class Target:
    name: str
    package: str
    kind: str
    word: str
    sources: str  # one of GLOBS
    deps: list  # of targets that were made before it
    selects: bool
    is_nested: bool  # whether its output lies in a folder that has the name it would have itself

    @property
    def label(self):
        return f"//{self.package}:{self.name}"


def _declare(target, project):
    name, word, kind = target.name, target.word, target.kind
    usable = [dep for dep in target.deps if dep in project.targets and dep.kind != "sh_test"]
    deps = repr([dep.label for dep in usable])
    if target.selects:
        deps = f'select({{"//rules:is_red": [], "//conditions:default": {deps}}})'
    srcs = f"{deps} + {target.sources}"
    path = f"{name}.out" + "/inner" * target.is_nested
    if kind in RULES:
        return f'{kind}(name = "{name}", srcs = {srcs}, word = "{word}", path = "{path}")'
    if kind == "filegroup":
        return f'filegroup(name = "{name}", srcs = {srcs})'
    if kind in ("sh_binary", "sh_test"):
        script = '["//rules:program.sh"]'
        return f'{kind}(name = "{name}", srcs = {script}, data = {srcs}, args = ["{word}"])'
    if kind == "cc_binary":
        return f'cc_binary(name = "{name}", srcs = ["main.c"], deps = ["//c:lib"], data = {srcs})'
    if kind == "shell_link":
        # From a cache it would come back as a file, as in Bazel.
        return (
            f'genrule(name = "{name}", srcs = ["main.txt"], outs = ["{path}"], tags = ["no-cache"],'
            f' cmd = "ln -s {project.root}/{target.package}/main.txt $@")'
        )
    tools = [dep.label for dep in usable if dep.kind == "sh_binary"][:1]
    script = "".join(f"$(location {tool}); " for tool in tools) + f"echo {word}; show $(SRCS)"
    return (
        f'genrule(name = "{name}", srcs = {srcs}, outs = ["{path}", "{name}.second"], '
        f'tools = {tools}, cmd = SHOW.replace("$", "$$") + "set -- $(OUTS); '
        f'{{ {script}; }} >$$1; echo {word} >$$2")'
    )


class Project:
    def __init__(self, top, rng, real_compiler=False):
        self.top, self.root, self.rng = top, top / "ws", rng
        self.real_compiler = real_compiler
        self.knobs = {
            name: values[0] if rng.random() < 0.7 else rng.choice(values)
            for group in KNOBS.values()
            for name, values in group.items()
        }
        self.targets, self.target_count = [], 0
        self.mistakes = {}  # text to append, by file
        self.written = {}
        self.data_folders = [self.root / package / "d" for package in PACKAGES]
        self.data_folders += [top / "vendor1/d", top / "vendor2/d"]
        self._write_sources()
        for kind in ["sh_test", *rng.sample(KINDS, 6)]:
            self.add_target(kind)
        rng.shuffle(self.targets)
        self.save()

    def _write_sources(self):
        shelves = [self.top / "host/shelf1", self.top / "host/shelf2"]
        texts = [folder / "p.txt" for folder in self.data_folders + shelves]
        texts += [self.root / package / "main.txt" for package in PACKAGES]
        for path in [*texts, self.root / "a/d/sub/q.txt", self.root / "seed"]:
            write(path, self.rng.choice(WORDS[:3]) + "\n")
        for package in PACKAGES:
            write(self.root / package / "main.c", self.c_text("main.c"))
        write(self.root / "c/lib.c", self.c_text("lib.c"))
        for name in HEADERS:
            write(self.top / "host/include2" / name, self.c_text(name, is_of_system=True))
        (self.top / "host/include1").mkdir()

    def c_text(self, name, is_of_system=False):
        later = HEADERS[HEADERS.index(name) + 1 :] if name in HEADERS else HEADERS
        form = "#include <{}>" if is_of_system else '#include "{}"'
        lines = [form.format(header) for header in later if self.rng.random() < 0.7]
        lines.append(f'__asm__(".ident \\"{name} {self.rng.choice(WORDS)}\\"");')
        return "\n".join(lines + ["int main(void) { return 0; }"] * (name == "main.c")) + "\n"

    def random_deps(self, number):
        earlier = [target for target in self.targets if int(target.name[1:]) < number]
        return self.rng.sample(earlier, min(len(earlier), self.rng.randrange(3)))

    def add_target(self, kind):
        rng = self.rng
        self.target_count += 1
        target = Target(
            name=f"t{self.target_count}",
            package=rng.choice(PACKAGES),
            kind=kind,
            word=rng.choice(WORDS),
            sources=rng.choice(GLOBS),
            deps=self.random_deps(self.target_count),
            selects=rng.random() < 0.3,
            is_nested=rng.random() < 0.3,
        )
        self.targets.append(target)
        return target

    def _fill(self, text):
        vendor = "vendor~" if self.knobs["modules"] else "vendor"
        return text.replace("@TOP@", str(self.top)).replace("@VENDOR@", vendor)

    def _flags(self, place):
        names = [name for name in FLAGS if self.knobs[f"place of {name}"] == place]
        return [self._fill(self.knobs[name]) for name in names if self.knobs[name]]

    def arguments(self):
        """What follows the command's name."""
        config = ["--config=mine"] * self.knobs["uses_config"]
        return ["--keep_going", *config, *self._flags("command"), "--"] + self.knobs[
            "patterns"
        ].split()

    def environment(self):
        chosen = {name: self.knobs[name] for name in KNOBS["variable"] if self.knobs[name]}
        return {k: v for k, v in os.environ.items() if k not in KNOBS["variable"]} | chosen

    def _build_file(self, package):
        lines = [f'load("//rules:defs.bzl", {", ".join(map(repr, RULES))})']
        lines += ['load("//rules:values.bzl", "SHOW")', _PUBLIC]
        if package == "":
            lines.append('exports_files(["seed"])')
        if package == "c":
            made = ["made/y.h"] * self.knobs["makes_header"]
            lines += [f'note(name = "header", path = "{path}")' for path in made]
            headers = f'glob(["*.h", "inc/*.h"], allow_empty = True) + {["header"] * len(made)}'
            lines.append(
                f'cc_library(name = "lib", srcs = ["lib.c"], hdrs = {headers}, '
                'includes = ["inc", "made"], linkstatic = True, tags = ["manual"])'
            )
        lines += [_declare(target, self) for target in self.targets if target.package == package]
        return "\n".join(lines) + "\n"

    def _rc_files(self):
        knobs = self.knobs
        common = ["--enable_bzlmod" if knobs["modules"] else "--noenable_bzlmod"]
        if self.real_compiler:
            search = "C_INCLUDE_PATH=@TOP@/host/include1:@TOP@/host/include2"
            common += [f"--{kind}_env={search}" for kind in ("repo", "action", "host_action")]
        lines = [f"build {flag}" for flag in common + self._flags("rc")]
        lines += [f"build:mine {flag}" for flag in ["--keep_going", *self._flags("config")]]
        files = {"ws/.bazelrc": "\n".join([*lines, "try-import %workspace%/user.bazelrc\n"])}
        if knobs["has_import"]:
            files["ws/user.bazelrc"] = "".join(f"build {flag}\n" for flag in self._flags("import"))
        return files

    def _texts(self):
        knobs = self.knobs
        toolchains = [f"//rules:{knobs['pen']}"] + ["//rules:scripted"] * (not self.real_compiler)
        register = f"register_toolchains({', '.join(map(repr, toolchains))})\n"
        compiler = FILES["cc.sh"].replace("@HOST@", "@TOP@/host")
        texts = self._rc_files() | {
            "host/cc": compiler.replace("@WORD@", knobs["compiler"]),
            "ws/.bazelignore": knobs["ignored"],
            "ws/rules/BUILD": _RULES_BUILD.format(**knobs),
            "ws/rules/defs.bzl": FILES["defs.bzl"] + f"# {knobs['comment']}\n",
            "ws/rules/repos.bzl": FILES["repos.bzl"],
            "ws/rules/program.sh": _PROGRAM,
            "ws/rules/values.bzl": (
                f"WORD = {knobs['word']!r}\nCOUNT = {knobs['count']}\nSHOW = {FILES['show.sh']!r}\n"
            ),
            "ws/BUILD": self._build_file(""),
            "ws/a/BUILD": self._build_file("a"),
            f"ws/c/{knobs['build_name']}": self._build_file("c"),
        }
        if knobs["modules"]:
            texts["ws/MODULE.bazel"] = _MODULE.format(**knobs) + register
        else:
            texts["ws/WORKSPACE"] = _WORKSPACE.format(**knobs) + register
        if knobs["inner_build"]:
            texts[f"ws/a/d/sub/{knobs['inner_build']}"] = 'filegroup(name = "inner")\n'
        for vendor in KNOBS["repository"]["vendor"]:
            texts[f"{vendor}/BUILD"] = _VENDOR_BUILD
            texts[f"{vendor}/WORKSPACE"] = ""
            texts[f"{vendor}/MODULE.bazel"] = 'module(name = "vendor")\n'
        return {
            name: self._fill(text) + self.mistakes.get(name, "") for name, text in texts.items()
        }

    def save(self):
        """Writes the files whose text has changed. Half of them keep their time."""
        texts = self._texts()
        for name in self.written.keys() - texts.keys():
            (self.top / name).unlink()
        for name, text in texts.items():
            if self.written.get(name) != text:
                write(self.top / name, text, keep_time=self.rng.random() < 0.5)
        self.written = texts


def write(path, text, keep_time=False):
    """Writes in place, so the inode stays."""
    before = path.stat() if keep_time and path.exists() else None
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    if text.startswith("#!"):
        path.chmod(0o755)
    if before:
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
