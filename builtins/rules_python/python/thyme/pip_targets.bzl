"""The targets of an installed package, and of a hub that stands for those of several versions."""

load(":rules.bzl", "link_file", "py_console_script_binary")

TARGETS = ["pkg", "whl", "data", "dist_info", "extracted_whl_files"]

def _no_wheel(ctx):
    fail("uv has installed %s and keeps no wheel; make pip available, and set no index for uv alone" % ctx.attr.package)

_missing_wheel = rule(_no_wheel, attrs = {"package": attr.string()})

def _glob(patterns, exclude = []):
    return native.glob(patterns, exclude = exclude, allow_empty = True)

def package_targets(name, wheel, deps, scripts, dependency, group, annotation, data_exclude):
    """`wheel` is empty for a package whose marker leaves it out, and None if uv installed it."""
    copies = dict(annotation.get("copy_files", {}), **annotation.get("copy_executables", {}))
    for source, destination in copies.items():
        link_file(name = destination + ".copy", src = source, out = destination)

    native.filegroup(name = "dist_info", srcs = _glob(["site-packages/*.dist-info/**"]))
    native.filegroup(name = "data", srcs = _glob(["data/**"]))
    native.filegroup(name = "extracted_whl_files", srcs = _glob(["bin/**", "data/**", "include/**", "site-packages/**"]))
    outside = [dep for dep in deps if dep not in group]
    if wheel == None:
        _missing_wheel(name = "whl", package = name, tags = ["manual"])
    else:
        native.filegroup(name = "whl", srcs = [wheel] if wheel else [], data = [dependency.format(name = dep, target = "whl") for dep in outside])

    # The members of a cycle depend on each other's `_pkg`, which has no dependency within it.
    native.py_library(
        name = "_pkg" if group else "pkg",
        srcs = _glob(["site-packages/**/*.py"], annotation.get("srcs_exclude_glob", [])),
        data = copies.values() + annotation.get("data", []) + _glob(
            ["site-packages/**"],
            ["**/*.py", "**/*.pyc", "**/*.dist-info/RECORD"] + data_exclude + annotation.get("data_exclude_glob", []),
        ),
        imports = ["site-packages"],
        deps = [dependency.format(name = dep, target = "pkg") for dep in outside],
    )
    if group:
        native.py_library(name = "pkg", deps = [":_pkg"] + [dependency.format(name = dep, target = "_pkg") for dep in group if dep != name])
    else:
        native.alias(name = "_pkg", actual = ":pkg")
    if name not in TARGETS:
        native.alias(name = name, actual = ":pkg")
    for script in scripts:
        py_console_script_binary(name = "rules_python_wheel_entry_point_" + script, pkg = ":pkg", script = script, tags = ["manual"])

def hub_aliases(name, hub, places, extra):
    """`places` is from each version of Python to the package's label, without a target's name."""
    for target in TARGETS + ["_pkg"] + extra:
        if "" in places:
            actual = places[""] + ":" + target
        else:
            actual = select(
                {Label("@bazel_tools//tools/python/version:is_python_" + version): place + ":" + target for version, place in places.items()},
                no_match_error = "@%s has %s only for Python %s; choose one with --python=VERSION, or add a pip.parse for the version in use" % (hub, name, ", ".join(places.keys())),
            )
        native.alias(name = target, actual = actual, tags = [] if target == "pkg" else ["manual"])
    if name not in TARGETS + extra:
        native.alias(name = name, actual = ":pkg")
