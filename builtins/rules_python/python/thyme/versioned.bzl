"""The rules in the defs.bzl of a toolchain's repository, which are bound to its version."""

load(":compile.bzl", "compile_pip_requirements")
load(":rules.bzl", "py_binary", "py_console_script_binary", "py_test")

def _bind(macro, version):
    return lambda name, **attrs: macro(name = name, **dict({"python_version": version}, **attrs))

def versioned_rules(version):
    return struct(
        compile_pip_requirements = _bind(compile_pip_requirements, version),
        py_binary = _bind(py_binary, version),
        py_console_script_binary = _bind(py_console_script_binary, version),
        py_test = _bind(py_test, version),
    )
