"""How a Starlark rule gets the C++ toolchain."""

CPP_TOOLCHAIN_TYPE = "@bazel_tools//tools/cpp:toolchain_type"

def use_cpp_toolchain(mandatory = False):
    """Returns what the `toolchains` of a rule or aspect needs for find_cpp_toolchain."""
    return [config_common.toolchain_type(CPP_TOOLCHAIN_TYPE, mandatory = mandatory)]

def find_cpp_toolchain(ctx, *, mandatory = True):
    """Returns the CcToolchainInfo. If none matches, fails, or without `mandatory` gives None."""
    is_asked = CPP_TOOLCHAIN_TYPE in ctx.toolchains
    info = ctx.toolchains[CPP_TOOLCHAIN_TYPE] if is_asked else None
    if info == None and hasattr(ctx.attr, "_cc_toolchain"):
        return ctx.attr._cc_toolchain[cc_common.CcToolchainInfo]
    if not is_asked:
        fail("the rule of %s needs `toolchains = use_cpp_toolchain()`" % ctx.label)
    if info == None and mandatory:
        fail("no C++ toolchain matches the platforms of %s; register one" % ctx.label)
    return getattr(info, "cc", info)
