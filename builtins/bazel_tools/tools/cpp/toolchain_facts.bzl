"""Rules that show the C++ toolchain to select() and to genrules."""

load(":toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")

_BY_PLATFORM = native._era_has("CC_TOOLCHAIN_RESOLUTION")

DEFAULT_SUITE = ":current_cc_toolchain" if _BY_PLATFORM else "@local_config_cc//:toolchain"

def _compiler_flag(ctx):
    toolchain = find_cpp_toolchain(ctx, mandatory = False)
    return [config_common.FeatureFlagInfo(value = toolchain.compiler if toolchain else "")]

compiler_flag = rule(_compiler_flag, toolchains = use_cpp_toolchain())

def _optional_cc_toolchain(ctx):
    toolchain = find_cpp_toolchain(ctx, mandatory = False)
    return [toolchain, DefaultInfo(files = toolchain.all_files)] if toolchain else []

optional_cc_toolchain = rule(_optional_cc_toolchain, toolchains = use_cpp_toolchain())

def _cc_flags(ctx):
    features = cc_common.configure_features(
        ctx = ctx,
        cc_toolchain = find_cpp_toolchain(ctx),
        requested_features = ctx.features,
        unsupported_features = ctx.disabled_features,
    )
    flags = cc_common.cc_flags_make_variable(feature_configuration = features)
    return [platform_common.TemplateVariableInfo({"CC_FLAGS": flags})]

cc_flags = rule(_cc_flags, fragments = ["cpp"], toolchains = use_cpp_toolchain())
