"""Python runtimes, and the toolchains that hold them. src/rules/py_runtime.c reads their fields."""

_SHEBANG = "#!/usr/bin/env python3"
_VERSION_PARTS = ["major", "minor", "micro", "releaselevel", "serial"]

def _version_struct(parts):
    unknown = [name for name in parts if name not in _VERSION_PARTS]
    if unknown:
        fail("interpreter_version_info has the keys %s, and not '%s'" % (", ".join(_VERSION_PARTS), unknown[0]))
    values = {name: parts.get(name) for name in _VERSION_PARTS}
    return struct(**{
        name: value if value == None or name == "releaselevel" else int(value)
        for name, value in values.items()
    })

def _init(
        *,
        python_version,
        interpreter_path = None,
        interpreter = None,
        files = None,
        coverage_tool = None,
        coverage_files = None,
        stub_shebang = None,
        bootstrap_template = None,
        interpreter_version_info = None,
        implementation_name = None,
        pyc_tag = None,
        abi_flags = "",
        _program = "",
        _missing = ""):
    if bool(interpreter_path) == bool(interpreter):
        fail("give exactly one of 'interpreter' and 'interpreter_path'")
    if interpreter_path and files:
        fail("'files' cannot go with 'interpreter_path', which names an interpreter of the machine")
    if python_version not in ("PY2", "PY3"):
        fail("python_version is \"PY2\" or \"PY3\", not %r" % python_version)
    if bootstrap_template:
        fail("bootstrap_template is not supported: Thyme has its own launcher")
    return dict(
        python_version = python_version,
        interpreter_path = interpreter_path,
        interpreter = interpreter,
        files = (files or depset()) if interpreter else None,
        coverage_tool = coverage_tool,
        coverage_files = coverage_files,
        stub_shebang = stub_shebang or _SHEBANG,
        bootstrap_template = None,
        interpreter_version_info = _version_struct(interpreter_version_info or {}),
        implementation_name = implementation_name,
        pyc_tag = pyc_tag,
        abi_flags = abi_flags,
        _program = _program,
        _missing = _missing,
        _version = ".".join([str(part) for part in (interpreter_version_info or {}).values()]),
    )

PyRuntimeInfo, _new_runtime_info = provider("An interpreter, of the build or of the machine.", init = _init)

def _is_absolute(path):
    return path.startswith("/") or path[1:3] in (":/", ":\\")

def _interpreter_of(ctx):
    """Returns its file, and all that it needs."""
    target = ctx.attr.interpreter
    info = target[DefaultInfo]
    files = info.files.to_list()
    file = files[0] if len(files) == 1 else info.files_to_run.executable
    if not file:
        fail("%s must be one file or a program" % target.label, attr = "interpreter")
    needs = [info.default_runfiles.files] if info.default_runfiles and not file.is_source else []
    return file, depset(ctx.files.files, transitive = needs)

def _coverage_tool_of(ctx):
    """Returns its file, if it has a main one, and all that it needs."""
    info = ctx.attr.coverage_tool[DefaultInfo]
    files = info.files.to_list()
    file = files[0] if len(files) == 1 else info.files_to_run.executable
    return file, depset(files, transitive = [info.default_runfiles.files] if info.default_runfiles else [])

def _py_runtime(ctx):
    path = ctx.attr.interpreter_path
    if path and not _is_absolute(path):
        fail("'%s' must be an absolute path" % path, attr = "interpreter_path")
    interpreter, files = _interpreter_of(ctx) if ctx.attr.interpreter else (None, depset(ctx.files.files))
    coverage_tool, coverage_files = _coverage_tool_of(ctx) if ctx.attr.coverage_tool else (None, None)
    info = PyRuntimeInfo(
        coverage_tool = coverage_tool,
        coverage_files = coverage_files,
        python_version = ctx.attr.python_version or ctx.fragments.py.default_python_version,
        interpreter_path = path or None,
        interpreter = interpreter,
        files = files,
        stub_shebang = ctx.attr.stub_shebang,
        bootstrap_template = ctx.attr.bootstrap_template,
        interpreter_version_info = ctx.attr.interpreter_version_info,
        implementation_name = ctx.attr.implementation_name,
        pyc_tag = ctx.attr.pyc_tag or None,
        abi_flags = ctx.attr.abi_flags,
    )
    return [info, DefaultInfo(files = files, runfiles = ctx.runfiles())]

py_runtime = rule(
    _py_runtime,
    doc = "An interpreter for py_binary and py_test.",
    attrs = {
        "abi_flags": attr.string(),
        "bootstrap_template": attr.label(allow_single_file = True),
        "coverage_tool": attr.label(allow_files = True),
        "files": attr.label_list(allow_files = True),
        "implementation_name": attr.string(default = "cpython"),
        "interpreter": attr.label(allow_files = True),
        "interpreter_path": attr.string(),
        "interpreter_version_info": attr.string_dict(),
        "pyc_tag": attr.string(),
        "python_version": attr.string(values = ["", "PY2", "PY3"]),
        "stub_shebang": attr.string(),
    },
    fragments = ["py"],
    provides = [PyRuntimeInfo],
)

def _py_runtime_pair(ctx):
    runtimes = {}
    for name, version in (("py2_runtime", "PY2"), ("py3_runtime", "PY3")):
        target = getattr(ctx.attr, name)
        runtimes[name] = target[PyRuntimeInfo] if target else None
        if target and runtimes[name].python_version != version:
            fail("%s must have python_version = \"%s\"" % (target.label, version), attr = name)
    return [platform_common.ToolchainInfo(**runtimes)]

py_runtime_pair = rule(
    _py_runtime_pair,
    doc = "The implementation of a Python toolchain.",
    attrs = {
        "py2_runtime": attr.label(providers = [PyRuntimeInfo]),
        "py3_runtime": attr.label(providers = [PyRuntimeInfo]),
    },
)

def shell_quote(text):
    return "'%s'" % text.replace("'", "'\\''")

def _path_runtime(ctx, major):
    program = ctx.fragments.py._python_path or "python" + major
    if _is_absolute(program):
        return PyRuntimeInfo(python_version = "PY" + major, interpreter_path = program)
    script = ctx.actions.declare_file("py%swrapper.sh" % major)

    # Windows has the interpreter under that name alone.
    is_plain = program == "python3" and ctx.configuration.host_path_separator == ";"
    ctx.actions.write(script, '#!/bin/sh\nexec %s "$@"\n' % shell_quote("python.exe" if is_plain else program), is_executable = True)
    return PyRuntimeInfo(python_version = "PY" + major, interpreter = script, _program = program)

def _path_runtimes(ctx):
    return [platform_common.ToolchainInfo(py2_runtime = _path_runtime(ctx, "2"), py3_runtime = _path_runtime(ctx, "3"))]

path_runtimes = rule(
    _path_runtimes,
    doc = "The interpreter of --python_path, or else that on PATH when the program runs.",
    fragments = ["py"],
)
