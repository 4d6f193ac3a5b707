"""Mistakes in rules. Bazel must refuse each too; the wording is Thyme's own."""

import re
import textwrap

import pytest

from tests import host

PRELUDE = """
Info = provider()

def _base(file):
    return file.basename

def _number(item):
    return 1

def _made(ctx, name = ""):
    out = ctx.actions.declare_file(ctx.label.name + name + ".out")
    ctx.actions.write(out, "")
    return out

def _shell(ctx, *arguments):
    out = ctx.actions.declare_file(ctx.label.name + ".out")
    ctx.actions.run_shell(outputs = [out], command = "touch " + out.path,
                          arguments = list(arguments))
    return [DefaultInfo(files = depset([out]))]

keeper = rule(lambda ctx: [Info(ctx = ctx, args = ctx.actions.args())])

ATTRS = {
    "_src": attr.label(default = "//:in", allow_single_file = True),
    "_dep": attr.label(default = "//:keeper"),
}
"""

# name: (the implementation's body, further arguments of rule(), what the error says)
BODIES = {
    "orphan": ('ctx.actions.declare_file("lost")', "", "no action makes the declared file 'lost'"),
    "outside": ('ctx.actions.declare_file("../x")', "", "does not lie below the package"),
    "two_kinds": (
        "ctx.actions.declare_directory(_made(ctx).basename)",
        "",
        "is declared as a file already",
    ),
    "foreign_output": ('ctx.actions.write(ctx.file._src, "")', "", "did not declare"),
    "two_actions": ('ctx.actions.write(_made(ctx), "other")', "", "two_actions.out"),
    "no_output": ('ctx.actions.run_shell(outputs = [], command = "")', "", "at least one output"),
    "no_executable": ("pass", "executable = True", "gives no executable"),
    "source_executable": (
        "return [DefaultInfo(executable = ctx.file._src)]",
        "executable = True",
        "is not made by the rule itself",
    ),
    "promise": ("pass", "provides = [Info]", "`provides` lists Info"),
    "twice": ("return [Info(), Info()]", "", "returned Info twice"),
    "no_provider": ("return [1]", "", "of type int"),
    "files_list": ("return [DefaultInfo(files = [])]", "", "depset"),
    "files_of_strings": ('return [DefaultInfo(files = depset(["a"]))]', "", "depset of File"),
    "both_runfiles": (
        "return [DefaultInfo(runfiles = ctx.runfiles(), data_runfiles = ctx.runfiles())]",
        "",
        "cannot be given with",
    ),
    "missing_provider": ("ctx.attr._src[Info]", "", "//:in lacks the provider Info"),
    "typo": ("ctx.actoins", "", "did you mean 'actions'"),
    "kept_ctx": ("ctx.attr._dep[Info].ctx.label", "", "after that rule has returned"),
    "kept_args": ('ctx.attr._dep[Info].args.add("x")', "", "frozen"),
    "file_argument": ("return _shell(ctx, ctx.file._src)", "", "pass the file's `path`"),
    "add_list": ("ctx.actions.args().add([])", "", "use add_all"),
    "format": ('ctx.actions.args().add("x", format = "%d")', "", "exactly one %s"),
    "closure": ("ctx.actions.args().add_all([], map_each = lambda x: x)", "", "allow_closure"),
    "map_result": (
        "return _shell(ctx, ctx.actions.args().add_all([0], map_each = _number))",
        "",
        "map_each must return",
    ),
    "link_kind": (
        'ctx.actions.symlink(output = ctx.actions.declare_file("l"), target_path = "x")',
        "",
        "declare_symlink goes with 'target_path'",
    ),
    "location": ('ctx.expand_location("$(location //:in)")', "", "no dependency or output"),
    "toolchain": ('ctx.toolchains["//:in"]', "", "was not asked for"),
}

# name: (a call in a BUILD file, without its name; what the error says)
CALLS = {
    "undefined": ('genrule(outs = ["a"], cmd = "$(BINDR)"', "did you mean 'BINDIR'"),
    "shell_variable": ('genrule(outs = ["b"], cmd = "echo $HOME"', "write '$$HOME'"),
    "unclosed": ('genrule(outs = ["c"], cmd = "$(OUTS"', "is not closed"),
    "two_outs": ('genrule(outs = ["d", "e"], cmd = "touch $@"', "write $(OUTS)"),
    "no_srcs": ('genrule(outs = ["f"], cmd = "cp $< $@"', "exactly one file in srcs"),
    "many": (
        'genrule(srcs = [":pair"], outs = ["g"], cmd = "cp $(location :pair) $@"',
        "write $(locations :pair)",
    ),
    "recursive": ('genrule(outs = ["h"], cmd = "$(LOOP)"', "refers to itself"),
    "no_command": ('genrule(outs = ["i"], cmd_bat = "x"', "needs a command for Bash"),
    "two_scripts": ('sh_binary(srcs = [":pair"]', "exactly one file"),
    "not_executable": ('sh_binary(srcs = ["in"]', "executable"),
    "no_main": ('py_binary(srcs = ["x.py"]', "lacks the main file, 'no_main.py'"),
    "py_dep": ('py_library(deps = [":pair"]', "neither PyInfo nor CcInfo"),
    "py_import": ('py_library(imports = ["../.."]', "lies outside the runfiles"),
    "not_a_test": ('test_suite(tests = [":pair"]', "//:pair"),
}


def write_mistakes(ws, bodies, calls):
    rules = [
        f"def _{name}(ctx):\n{textwrap.indent(body, '    ')}\n"
        f"{name} = rule(_{name}, attrs = ATTRS, {more})\n"
        for name, (body, more, _) in bodies.items()
    ]
    build = [
        f'load(":defs.bzl", "keeper", {", ".join(map(repr, bodies))})',
        'exports_files(["in"])',
        'keeper(name = "keeper")',
        'filegroup(name = "pair", srcs = ["in", "x.py"])',
        *(f'{name}(name = "{name}")' for name in bodies),
        *(f'{call}, name = "{name}")' for name, (call, _) in calls.items()),
    ]
    ws.write(
        {"defs.bzl": PRELUDE + "".join(rules), "BUILD": "\n".join(build), "in": "", "x.py": ""}
    )


# Windows has no mode to execute.
ABOUT_MODES = host.pick([], ["not_executable"])


def test_bazel_refuses_each_mistake_too(ws):
    ws.plan_for_linux()
    write_mistakes(ws, BODIES, CALLS)
    # Bazel 7.7.1 crashes on the first two, and refuses the whole request for the third.
    apart = ("outside", "foreign_output", "not_a_test", *ABOUT_MODES)
    targets = [f":{name}" for name in ["keeper", *BODIES, *CALLS] if name not in apart]
    result = ws.run("build", "-k", "--show_result=99", "--define=LOOP=x$(LOOP)", *targets, code=1)
    assert ws.agrees(lambda: re.findall(r"Target //:(\w+) up-to-date", result.err)) == ["keeper"]


def test_each_mistake_is_explained_with_its_place(ws):
    ws.plan_for_linux()
    write_mistakes(ws, BODIES, CALLS)
    for name, (*_, message) in {**BODIES, **CALLS}.items():
        if name in ABOUT_MODES:
            continue
        result = ws.run("build", "--define=LOOP=x$(LOOP)", f":{name}", code=1)
        assert message in result.err, name
        assert "/BUILD:" in result.err, name


@pytest.mark.parametrize(
    ("body", "flags", "message"),
    [
        (
            'tree = ctx.actions.declare_directory("d")\n'
            'ctx.actions.run_shell(outputs = [tree], command = "")\n'
            "return _shell(ctx, ctx.actions.args().add_all([tree], map_each = _base))",
            [],
            "map_each over the contents of the folder",
        ),
    ],
)
def test_what_is_not_supported_is_refused_by_name(ws, body, flags, message):
    write_mistakes(ws, {"t": (body, "", message)}, {})
    assert message in ws.run("build", *flags, ":t", code=1).err


def test_a_conflict_fails_every_target_that_depends_on_it(ws):
    write_mistakes(
        ws,
        {"t": BODIES["two_actions"]},
        {
            "first": ('filegroup(srcs = [":t"]', ""),
            "second": ('genrule(srcs = [":t"], outs = ["second.txt"], cmd = "touch $@"', ""),
            "apart": ('genrule(outs = ["apart.txt"], cmd = "touch $@"', ""),
        },
    )
    result = ws.run("build", "-k", ":first", ":second", ":apart", code=1)
    assert [path.name for path in ws.root.glob("bazel-bin/*.txt")] == ["apart.txt"]
    assert result.err.count("[conflicting-actions]") == 1
