"""The targets of the repositories that repository.bzl and hub.bzl make."""

load("@platforms//host:constraints.bzl", "HOST_CONSTRAINTS")
load("//tools/python:current.bzl", "py_cc_toolchain")
load("//tools/python:runtime.bzl", "PyRuntimeInfo")
load("//tools/python/version:settings.bzl", "constant", "minor_of")

_RUNTIME_TYPE = Label("//tools/python:toolchain_type")
_CC_TYPE = Label("//tools/python:cc_toolchain_type")
_MINOR_VERSION = Label("//tools/python/version:named_minor_version")
_HOST = [Label(name) for name in HOST_CONSTRAINTS]

# Linux takes the first line of a script up to this length.
_MAX_SHEBANG = 127

def _runtimes(ctx):
    path = ctx.attr.path
    major, minor, micro = (ctx.attr.version.split(".") + [""])[:3]
    parts = {"major": major, "minor": minor, "micro": micro if micro.isdigit() else None}
    starts_launcher = ctx.attr.runs_here and major == "3" and " " not in path and len(path) + 2 < _MAX_SHEBANG
    info = PyRuntimeInfo(
        python_version = "PY" + major,
        interpreter = ctx.file.stand_in if ctx.attr.missing else None,
        interpreter_path = None if ctx.attr.missing else path,
        interpreter_version_info = parts,
        implementation_name = ctx.attr.implementation,
        stub_shebang = "#!" + path if starts_launcher else None,
        _missing = ctx.attr.missing,
    )
    return [
        info,
        platform_common.ToolchainInfo(py2_runtime = info if major == "2" else None, py3_runtime = info if major == "3" else None),
    ]

_local_runtimes = rule(
    _runtimes,
    attrs = {
        "implementation": attr.string(),
        "missing": attr.string(),
        "path": attr.string(),
        "runs_here": attr.bool(),
        "stand_in": attr.label(allow_single_file = True),
        "version": attr.string(),
    },
)

def _refusal(ctx):
    version = ctx.attr._version[config_common.FeatureFlagInfo].value
    fail(ctx.attr.message.replace("{version}", version))

_refuse = rule(_refusal, attrs = {"message": attr.string(), "_version": attr.label(default = _MINOR_VERSION)})

def _toolchains(name, runtimes, cc, **attrs):
    native.toolchain(name = name + "_runtime", toolchain = runtimes, toolchain_type = _RUNTIME_TYPE, **attrs)
    native.toolchain(name = name + "_cc", toolchain = cc, toolchain_type = _CC_TYPE, **attrs)

def _cc_targets(facts, headers, library):
    is_imported = bool(facts.get("import_library"))
    if is_imported:
        native.cc_import(name = "interface", interface_library = library, system_provided = True)
    native.filegroup(name = "includes", srcs = native.glob([headers + "/**/*.h"]))
    native.cc_library(
        name = "python_headers",
        hdrs = [":includes"],
        includes = ["include", headers],

        # Before 3.12, pyconfig.h defines this only for Microsoft's compiler.
        defines = ["MS_WIN64="] if is_imported and facts["cpu"] != "x86_32" else [],
        deps = [":interface"] if is_imported else [],
    )

    # A program with a static libpython must offer its symbols to the extensions that it loads.
    is_static = library and library.endswith(".a")
    native.cc_library(
        name = "libpython",
        srcs = [library] if library and not is_imported else [],
        alwayslink = bool(is_static),
        linkopts = ["-rdynamic", "-ldl", "-lm", "-lpthread", "-lutil"] if is_static else [] if library else ["-lpython" + minor_of(facts["version"])],
        deps = [":python_headers"],
    )
    py_cc_toolchain(
        name = "py_cc_toolchain",
        headers = ":python_headers",
        libs = ":libpython",
        python_version = minor_of(facts["version"]),
    )

def _chosen_toolchains(facts):
    if facts["runs_here"]:
        constant(name = "chosen_version", value = facts["version"])
        _toolchains("chosen", ":python_runtimes", ":py_cc_toolchain")
        return

    # The tools of the build keep a Python that runs here.
    constant(name = "chosen_version", value = facts["version"], in_tools = "")
    native.config_setting(name = "is_target", flag_values = {":chosen_version": facts["version"]})
    platform = ["@platforms//os:" + facts["os"], "@platforms//cpu:" + facts["cpu"]]
    _toolchains("chosen", ":python_runtimes", ":py_cc_toolchain", target_settings = [":is_target"], target_compatible_with = platform)
    _refuse(
        name = "for_another_platform",
        message = "--python names a Python for %s on %s, which is not the target platform; name that with --platforms" % (facts["os"], facts["cpu"]),
        tags = ["manual"],
    )
    _toolchains("other", ":for_another_platform", ":for_another_platform", target_settings = [":is_target"])

def python_targets(facts, missing, headers, library, is_chosen = False):
    native.exports_files(["python", "bin/python3", "facts.json"])
    native.alias(name = "python3", actual = "bin/python3")
    native.filegroup(name = "files")
    constant(name = "version", value = facts["version"])
    constant(name = "presence", value = "missing" if missing else "present")
    native.config_setting(name = "is_present", flag_values = {":presence": "present"})
    native.config_setting(name = "is_matching_python_version", flag_values = {_MINOR_VERSION: minor_of(facts["version"])})
    _local_runtimes(
        name = "python_runtimes",
        implementation = facts.get("implementation", "cpython"),
        missing = missing,
        path = facts.get("executable", ""),
        runs_here = facts.get("runs_here", False),
        stand_in = "python" if missing else None,
        version = facts["version"],
    )
    native.alias(name = "py3_runtime", actual = ":python_runtimes")
    _cc_targets(facts, headers, library)
    if is_chosen:
        _chosen_toolchains(facts)

def toolchain_targets(pythons, constrained):
    """The toolchains of `pythons`, a list of versions with their repositories.

    Unless `constrained`, they match whichever version the configuration is for.
    """
    for index, (version, repository) in enumerate(pythons):
        name = "%s_python_%s" % (1000 + index, version)
        native.config_setting(name = "is_" + name, flag_values = {_MINOR_VERSION: minor_of(version)})
        settings = [":is_" + name] if constrained else []
        _toolchains(name, "@%s//:python_runtimes" % repository, "@%s//:py_cc_toolchain" % repository, target_settings = settings)

def named_toolchain_targets(runtimes, default_runtimes, exec_compatible_with, target_compatible_with, target_settings):
    """Each of `runtimes` is for its own version. Then the defaults are tried for any."""
    rows = [(name, "is_matching_python_version") for name in runtimes] + [(name, "is_present") for name in default_runtimes or runtimes]
    for index, (name, setting) in enumerate(rows):
        constraints = target_compatible_with.get(name, [])
        _toolchains(
            "%s_%s" % (1000 + index, name),
            "@%s//:python_runtimes" % name,
            "@%s//:py_cc_toolchain" % name,
            exec_compatible_with = exec_compatible_with.get(name, []),
            target_compatible_with = [each for given in constraints for each in (_HOST if given == "HOST_CONSTRAINTS" else [given])],
            target_settings = ["@%s//:%s" % (name, setting)] + target_settings.get(name, []),
        )

def hub_targets(pythons, default_version, unnamed, unnamed_is_on_path):
    """Toolchains for every configuration. `unnamed` is the repository for those with no version."""
    toolchain_targets(pythons, constrained = True)
    constant(name = "default_version", value = default_version)
    native.alias(name = "unnamed_version", actual = "@%s//:version" % unnamed)
    _toolchains(
        "2000_unnamed",
        Label("//tools/python:path_runtimes") if unnamed_is_on_path else "@%s//:python_runtimes" % unnamed,
        "@%s//:py_cc_toolchain" % unnamed,
        target_settings = [Label("//tools/python/version:is_unset")],
    )
    _refuse(
        name = "undeclared_version",
        message = "the workspace declares no toolchain for Python {version}; declare one, as with python.toolchain(python_version = \"{version}\"), or pass --python={version}",
        tags = ["manual"],
    )
    _toolchains("3000_undeclared", ":undeclared_version", ":undeclared_version")
