"""The toolchain for C extensions, and targets that stand for parts of the toolchains in use."""

_RUNTIME_TYPE = Label("//tools/python:toolchain_type")
_CC_TYPE = Label("//tools/python:cc_toolchain_type")

PyCcToolchainInfo = provider(
    "What C and C++ code needs to extend or embed Python.",
    fields = ["headers", "libs", "python_version"],
)

def _providers_of(target):
    return struct(providers_map = {"CcInfo": target[CcInfo], "DefaultInfo": target[DefaultInfo]}) if target else None

def _py_cc_toolchain(ctx):
    return [platform_common.ToolchainInfo(py_cc_toolchain = PyCcToolchainInfo(
        headers = _providers_of(ctx.attr.headers),
        libs = _providers_of(ctx.attr.libs),
        python_version = ctx.attr.python_version,
    ))]

py_cc_toolchain = rule(
    _py_cc_toolchain,
    attrs = {
        "headers": attr.label(mandatory = True, providers = [CcInfo]),
        "libs": attr.label(providers = [CcInfo]),
        "python_version": attr.string(mandatory = True),
    },
)

def _owned_by(label, info):
    """A link with dynamic_deps takes only the inputs of targets in `deps`, which a toolchain is not."""
    inputs = [
        cc_common.create_linker_input(
            owner = label,
            libraries = depset(input.libraries),
            user_link_flags = input.user_link_flags,
            additional_inputs = depset(input.additional_inputs),
        )
        for input in info.linking_context.linker_inputs.to_list()
    ]
    return CcInfo(
        compilation_context = info.compilation_context,
        linking_context = cc_common.create_linking_context(linker_inputs = depset(inputs)),
    )

def _current_py_cc(ctx):
    part = getattr(ctx.toolchains[_CC_TYPE].py_cc_toolchain, ctx.attr.part)
    if not part:
        fail("the Python toolchain for C++ has no '%s'" % ctx.attr.part)
    default = part.providers_map["DefaultInfo"]
    return [_owned_by(ctx.label, part.providers_map["CcInfo"]), DefaultInfo(files = default.files, runfiles = default.default_runfiles)]

current_py_cc = rule(
    _current_py_cc,
    attrs = {"part": attr.string(values = ["headers", "libs"])},
    provides = [CcInfo],
    toolchains = [_CC_TYPE],
)

def _current_py_toolchain(ctx):
    toolchain = ctx.toolchains[_RUNTIME_TYPE]
    variables, files = {}, []
    for name, runtime in (("PYTHON2", toolchain.py2_runtime), ("PYTHON3", toolchain.py3_runtime)):
        if runtime and runtime.interpreter:
            files.append(depset([runtime.interpreter], transitive = [runtime.files]))
            variables[name] = runtime.interpreter.path
            variables[name + "_ROOTPATH"] = runtime.interpreter.short_path
        elif runtime:
            variables.update({key: runtime.interpreter_path for key in (name, name + "_ROOTPATH")})
    files = depset(transitive = files)
    return [
        toolchain,
        platform_common.TemplateVariableInfo(variables),
        DefaultInfo(files = files, runfiles = ctx.runfiles(transitive_files = files)),
    ]

current_py_toolchain = rule(
    _current_py_toolchain,
    doc = "Gives the rules that list it in `toolchains` the variable $(PYTHON3).",
    toolchains = [_RUNTIME_TYPE],
)

def _current_interpreter(ctx):
    toolchain = ctx.toolchains[_RUNTIME_TYPE]
    runtime = toolchain.py3_runtime or toolchain.py2_runtime
    if runtime._missing:
        name = "%s.%s" % (runtime.interpreter_version_info.major, runtime.interpreter_version_info.minor)
    else:
        name = runtime._program or runtime.interpreter_path or runtime.interpreter.path
    file = ctx.actions.declare_file(ctx.label.name + ".txt")
    ctx.actions.write(file, name)
    return [DefaultInfo(files = depset([file]))]

current_interpreter = rule(
    _current_interpreter,
    doc = """Writes which Python the toolchain has, for `thyme wheel`: an absolute path, a name on PATH,
    a path from the execution root, or the version of one that is missing.""",
    toolchains = [_RUNTIME_TYPE],
)
