"""The compilers besides the machine's default one: those for other systems, and Windows' three.

Each has a repository of its own, and is first run when a target needs it. @local_config_cc_others
only looks which are installed, and is itself made only when no toolchain before it fits.
"""

load(":gnu_cc_configure.bzl", "AARCH64", "MINGW", "configure_mingw", "find_cross_compiler")
load(":lib_cc_configure.bzl", "get_cpu_value", "is_detection_off")
load(":unix_cc_configure.bzl", "configure_unix_cross_toolchain")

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

_LOAD = 'load("@local_config_platform//:constraints.bzl", "HOST_CONSTRAINTS")\n'

WINDOWS_CONSTRAINTS = ["@platforms//cpu:x86_64", "@platforms//os:windows"]

# By the name of its constraint in this package: the repository, and the value of --compiler.
WINDOWS_COMPILERS = {
    "mingw": ("local_config_cc_mingw", "mingw-gcc"),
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
    for name, (repository, compiler) in WINDOWS_COMPILERS.items():
        constraints = WINDOWS_CONSTRAINTS + ["@bazel_tools//tools/cpp:" + name]
        text += _toolchain("1-platform-" + name, repository, constraints)
        text += _toolchain("2-flag-" + name, repository, WINDOWS_CONSTRAINTS, [":" + compiler])
        text += "config_setting(name = %r, values = %r)\n" % (compiler, {"compiler": compiler})
    return text

def _others(repository_ctx):
    text = ""
    if not is_detection_off(repository_ctx) and not get_cpu_value(repository_ctx).endswith("windows"):
        text = _LOAD + asked_for_toolchains()
        if find_cross_compiler(repository_ctx, MINGW):
            text += _toolchain("windows_x86_64", "local_config_cc_mingw", WINDOWS_CONSTRAINTS)
        if find_cross_compiler(repository_ctx, AARCH64):
            constraints = ["@platforms//cpu:aarch64", "@platforms//os:linux"]
            text += _toolchain("linux_aarch64", "local_config_cc_aarch64", constraints)
    repository_ctx.file("BUILD", text)

def _aarch64(repository_ctx):
    configure_unix_cross_toolchain(repository_ctx, AARCH64, "aarch64")

def _mingw(repository_ctx):
    configure_mingw(repository_ctx)

cc_autoconf_others = repository_rule(_others, configure = True)
cc_autoconf_aarch64 = repository_rule(_aarch64, configure = True)
cc_autoconf_mingw = repository_rule(_mingw, configure = True)

OTHER_REPOSITORIES = {
    "local_config_cc_aarch64": cc_autoconf_aarch64,
    "local_config_cc_mingw": cc_autoconf_mingw,
    "local_config_cc_others": cc_autoconf_others,
}
