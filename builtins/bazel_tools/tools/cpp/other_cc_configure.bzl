"""The compilers besides the machine's default one: those for other systems, and Windows' three.

Each has a repository of its own, and is first run when a target needs it. @local_config_cc_others
only looks which are installed, and is itself made only when no toolchain before it fits.
"""

load(":gnu_cc_configure.bzl", "AARCH64", "MINGW", "configure_mingw", "find_cross_compiler", "find_mingw")
load(":lib_cc_configure.bzl", "auto_configure_fail", "get_cpu_value", "is_detection_off")
load(":unix_cc_configure.bzl", "configure_unix_cross_toolchain")
load(":windows_cc_configure.bzl", "configure_clang_cl", "configure_msvc", "has_msvc", "named_compiler")

_TOOLCHAIN = """
toolchain(
    name = {name},
    exec_compatible_with = HOST_CONSTRAINTS,
    target_compatible_with = {constraints},
    target_settings = {settings},
    toolchain = {toolchain},
    toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
)
"""

_SETTING = """
config_setting(
    name = "{0}",
    values = {{"compiler": "{0}"}},
)
"""

_ALIASES = """
package(default_visibility = ["//visibility:public"])

alias(
    name = "toolchain",
    actual = select({choices}),
)

alias(
    name = "cc-compiler-x64_windows",
    actual = "{default}",
)
"""

_LOAD = 'load("@local_config_platform//:constraints.bzl", "HOST_CONSTRAINTS")\n'

_WINDOWS = ["@platforms//cpu:x86_64", "@platforms//os:windows"]

# By the name of its constraint in this package: the repository, and the value of --compiler.
_COMPILERS = {
    "clang-cl": ("local_config_cc_clang_cl", "clang-cl"),
    "mingw": ("local_config_cc_mingw", "mingw-gcc"),
    "msvc": ("local_config_cc_msvc", "msvc-cl"),
}

def _toolchain(name, repository, constraints, settings = []):
    return _TOOLCHAIN.format(
        name = repr(name),
        constraints = constraints,
        settings = settings,
        toolchain = repr("@%s//:toolchain" % repository),
    )

def asked_for_toolchains():
    """Returns BUILD text for the Windows compilers that a platform or --compiler may name.

    They are there whether installed or not, so that a missing one is an error and not another
    compiler. Toolchains are tried by name, and these come before any that starts with a letter.
    """
    text = ""
    for name, (repository, compiler) in _COMPILERS.items():
        constraints = _WINDOWS + ["@bazel_tools//tools/cpp:" + name]
        text += _toolchain("1-platform-" + name, repository, constraints)
        text += _toolchain("2-flag-" + name, repository, _WINDOWS, [":" + compiler])
        text += _SETTING.format(compiler)
    return text

def _default_on_windows(repository_ctx):
    named = named_compiler(repository_ctx)
    if repository_ctx.getenv("USE_CLANG_CL") == "1" or named.startswith("clang-cl"):
        return "clang-cl"
    if named == "cl" or (not named and has_msvc(repository_ctx)):
        return "msvc"
    if not find_mingw(repository_ctx):
        auto_configure_fail(
            "neither Visual C++ nor MinGW was found; install Visual Studio or its Build Tools " +
            'with "Desktop development with C++", or set BAZEL_VC or CC',
        )
    return "mingw"

def configure_windows_toolchain(repository_ctx):
    """Writes the BUILD file of @local_config_cc on Windows, with the names that Bazel's has."""
    actual = {name: "@%s//:toolchain" % repository for name, (repository, _) in _COMPILERS.items()}
    default = actual[_default_on_windows(repository_ctx)]
    choices = {":" + compiler: actual[name] for name, (_, compiler) in _COMPILERS.items()}
    text = _LOAD + _ALIASES.format(default = default, choices = choices | {"//conditions:default": default})
    text += _toolchain("cc-toolchain-x64_windows", "local_config_cc", _WINDOWS)
    text += _toolchain("cc-toolchain-x64_windows-clang-cl", "local_config_cc_clang_cl", _WINDOWS)
    text += _toolchain("cc-toolchain-x64_windows_mingw", "local_config_cc_mingw", _WINDOWS)
    text += "".join([_SETTING.format(compiler) for _, compiler in _COMPILERS.values()])
    repository_ctx.file("BUILD", text)

def _others(repository_ctx):
    text = ""
    if not is_detection_off(repository_ctx) and not get_cpu_value(repository_ctx).endswith("windows"):
        text = _LOAD + asked_for_toolchains()
        if find_cross_compiler(repository_ctx, MINGW):
            text += _toolchain("windows_x86_64", "local_config_cc_mingw", _WINDOWS)
        if find_cross_compiler(repository_ctx, AARCH64):
            constraints = ["@platforms//cpu:aarch64", "@platforms//os:linux"]
            text += _toolchain("linux_aarch64", "local_config_cc_aarch64", constraints)
    repository_ctx.file("BUILD", text)

def _aarch64(repository_ctx):
    configure_unix_cross_toolchain(repository_ctx, AARCH64, "aarch64")

cc_autoconf_others = repository_rule(_others, configure = True)
cc_autoconf_aarch64 = repository_rule(_aarch64, configure = True)
cc_autoconf_clang_cl = repository_rule(configure_clang_cl, configure = True)
cc_autoconf_mingw = repository_rule(configure_mingw, configure = True)
cc_autoconf_msvc = repository_rule(configure_msvc, configure = True)

OTHER_REPOSITORIES = {
    "local_config_cc_aarch64": cc_autoconf_aarch64,
    "local_config_cc_clang_cl": cc_autoconf_clang_cl,
    "local_config_cc_mingw": cc_autoconf_mingw,
    "local_config_cc_msvc": cc_autoconf_msvc,
    "local_config_cc_others": cc_autoconf_others,
}
