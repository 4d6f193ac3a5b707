"""Declares the repositories of the machine's own C++ toolchain.

@local_config_cc_toolchains only names it. The compiler is first run when a target needs
@local_config_cc.
"""

load(":lib_cc_configure.bzl", "get_cpu_value", "is_detection_off")
load(":other_cc_configure.bzl", "OTHER_REPOSITORIES", "asked_for_toolchains", "configure_windows_toolchain")
load(":unix_cc_configure.bzl", "configure_unix_toolchain")

_TOOLCHAINS = """\
load("@local_config_platform//:constraints.bzl", "HOST_CONSTRAINTS")

toolchain(
    name = "cc-toolchain-{cpu}",
    exec_compatible_with = HOST_CONSTRAINTS,
    target_compatible_with = HOST_CONSTRAINTS,
    toolchain = "@local_config_cc//:cc-compiler-{cpu}",
    toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
)
"""

def _cc_autoconf_toolchains(repository_ctx):
    cpu = get_cpu_value(repository_ctx)
    text = _TOOLCHAINS.format(cpu = cpu) + (asked_for_toolchains() if cpu == "x64_windows" else "")
    repository_ctx.file("BUILD", "" if is_detection_off(repository_ctx) else text)

cc_autoconf_toolchains = repository_rule(_cc_autoconf_toolchains, configure = True)

def cc_autoconf_impl(repository_ctx, overriden_tools = {}):
    """Writes @local_config_cc. `overriden_tools` has paths by name, such as "gcc"."""
    if is_detection_off(repository_ctx):
        repository_ctx.file("BUILD", "")
    elif repository_ctx.os.name == "linux":
        configure_unix_toolchain(repository_ctx, get_cpu_value(repository_ctx), overriden_tools)
    elif get_cpu_value(repository_ctx) == "x64_windows":
        configure_windows_toolchain(repository_ctx)
    else:
        fail("detecting a C++ toolchain on %s is not supported yet" % repository_ctx.os.name)

def _cc_autoconf(repository_ctx):
    cc_autoconf_impl(repository_ctx)

cc_autoconf = repository_rule(_cc_autoconf, configure = True)

def cc_configure():
    """Declares those repositories that the WORKSPACE file has not, and registers the toolchains."""
    if not native.existing_rule("local_config_cc"):
        cc_autoconf(name = "local_config_cc")
    if not native.existing_rule("local_config_cc_toolchains"):
        cc_autoconf_toolchains(name = "local_config_cc_toolchains")
    for name, declare in OTHER_REPOSITORIES.items():
        if not native.existing_rule(name):
            declare(name = name)
    native.register_toolchains("@local_config_cc_toolchains//:all", "@local_config_cc_others//:all")

def _cc_configure_extension(_module_ctx):
    cc_autoconf(name = "local_config_cc")
    cc_autoconf_toolchains(name = "local_config_cc_toolchains")
    for name, declare in OTHER_REPOSITORIES.items():
        declare(name = name)

cc_configure_extension = module_extension(_cc_configure_extension)
