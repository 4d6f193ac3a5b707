"""The rules of rules_python, over the native ones."""

load("@bazel_tools//tools/python:runtime.bzl", _py_runtime = "py_runtime")

# These change no output here.
_WITHOUT_EFFECT = ["distribs", "precompile_invalidation_mode", "precompile_optimize_level"]

# Nothing is compiled to .pyc ahead of time.
_ONLY_VALUES = {
    "precompile": ["inherit", "disabled"],
    "precompile_source_retention": ["inherit", "keep_source"],
    "pyc_collection": ["inherit", "disabled"],
}

def _native_attrs(attrs):
    for name, values in _ONLY_VALUES.items():
        if attrs.get(name) not in [None] + values:
            fail("%s = %r is not supported: Thyme does not compile Python ahead of time" % (name, attrs[name]))
    return {name: value for name, value in attrs.items() if name not in _WITHOUT_EFFECT and name not in _ONLY_VALUES}

def py_library(**attrs):
    native.py_library(**_native_attrs(attrs))

def py_binary(**attrs):
    native.py_binary(**_native_attrs(attrs))

def py_test(**attrs):
    native.py_test(**_native_attrs(attrs))

py_runtime = _py_runtime

def _py_import(ctx):
    paths = [ctx.workspace_name + "/" + file.short_path for file in ctx.files.srcs]
    runfiles = ctx.runfiles(ctx.files.srcs).merge_all([dep[DefaultInfo].default_runfiles for dep in ctx.attr.deps])
    return [
        DefaultInfo(runfiles = runfiles),
        PyInfo(
            transitive_sources = depset(transitive = [dep[PyInfo].transitive_sources for dep in ctx.attr.deps]),
            imports = depset(paths, transitive = [dep[PyInfo].imports for dep in ctx.attr.deps]),
        ),
    ]

py_import = rule(
    _py_import,
    doc = "Puts .egg files on the module path.",
    attrs = {"deps": attr.label_list(providers = [PyInfo]), "srcs": attr.label_list(allow_files = [".egg"])},
)

def _link(ctx):
    ctx.actions.symlink(output = ctx.outputs.out, target_file = ctx.file.src)

link_file = rule(_link, doc = "The same file under another name.", attrs = {"out": attr.output(), "src": attr.label(allow_single_file = True)})

_CONSOLE_SCRIPT = """\
import sys
from importlib.metadata import distributions

NAME = %s
points = (point for package in distributions() for point in package.entry_points)
point = next((p for p in points if p.group == "console_scripts" and p.name == NAME), None)
sys.exit(point.load()() if point else "no dependency has the console script " + NAME)
"""

def _console_script(ctx):
    ctx.actions.write(ctx.outputs.out, _CONSOLE_SCRIPT % json.encode(ctx.attr.script))

_console_script_main = rule(_console_script, attrs = {"out": attr.output(), "script": attr.string()})

def py_console_script_binary(*, name, pkg, script = None, deps = [], binary_rule = py_binary, **attrs):
    """A program that runs the console script `script`, or else `name`, of a pip package."""
    main = name + "_entry_point.py"
    _console_script_main(name = "_%s_gen" % name, out = main, script = script or name, tags = ["manual"], testonly = attrs.get("testonly"))
    binary_rule(name = name, srcs = [main], main = main, deps = [pkg] + deps, **attrs)
