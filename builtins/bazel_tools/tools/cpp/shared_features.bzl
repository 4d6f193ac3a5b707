"""What the configurations of the detected toolchains have in common."""

load(
    "//tools/build_defs/cc:action_names.bzl",
    "ACTION_NAMES",
    "ALL_CC_COMPILE_ACTION_NAMES",
    "ALL_CC_LINK_ACTION_NAMES",
    "ALL_CPP_COMPILE_ACTION_NAMES",
)
load(
    ":cc_toolchain_config_lib.bzl",
    "feature",
    "flag_group",
    "flag_set",
    "tool_path",
    "variable_with_value",
    "with_feature_set",
)
load(":legacy_features.bzl", "each", "given", "simple_feature")

_COMPILE = ALL_CC_COMPILE_ACTION_NAMES
_LINK = ALL_CC_LINK_ACTION_NAMES

def flags_for(actions, flags, only_with = [], not_with = []):
    """A flag_set. Strings are plain flags, and anything else is a flag_group."""
    groups = [flag_group(flags = [flag]) if type(flag) == "string" else flag for flag in flags]
    tests = [with_feature_set(only_with, not_with)] if only_with or not_with else []
    return flag_set(actions = actions, with_features = tests, flag_groups = groups)

def libraries_to_link(rows):
    """Each row is a type of library, its flag, and further conditions of a flag_group."""
    return flag_group(
        iterate_over = "libraries_to_link",
        expand_if_available = "libraries_to_link",
        flag_groups = [
            flag_group(
                flags = [flag],
                expand_if_equal = variable_with_value("libraries_to_link.type", type),
                **conditions
            )
            for type, flag, conditions in rows
        ],
    )

def config_info(ctx, names, **rest):
    """The provider. `names` has the attributes in NAME_ATTRS."""
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        tool_paths = [tool_path(name, path) for name, path in ctx.attr.tool_paths.items()],
        cxx_builtin_include_directories = ctx.attr.cxx_builtin_include_directories,
        toolchain_identifier = names.toolchain_identifier,
        host_system_name = names.host_system_name,
        target_system_name = names.target_system_name,
        target_cpu = names.cpu,
        target_libc = names.target_libc,
        compiler = names.compiler,
        abi_version = names.abi_version,
        abi_libc_version = names.abi_libc_version,
        **rest
    )

def attrs_of(make, names):
    """Attributes of one type, whose names have white space between them."""
    return {name: make() for name in names.replace("\n", " ").split(" ") if name}

NAME_ATTRS = attrs_of(attr.string, """abi_libc_version abi_version compiler cpu host_system_name
    target_libc target_system_name toolchain_identifier""")

PATH_ATTRS = {
    "cxx_builtin_include_directories": attr.string_list(),
    "tool_paths": attr.string_dict(),
}

# ---- For the compilers that take GCC's options ----

GNU_FLAG_ATTRS = attrs_of(attr.string_list, """compile_flags conly_flags cxx_flags dbg_compile_flags
    link_flags link_libs opt_compile_flags opt_link_flags unfiltered_compile_flags""")

def gnu_features(attr, include_actions, first_flags = [], link_env = []):
    """Features by name, made of GNU_FLAG_ATTRS. Each toolchain puts them in its own order."""
    features = [
        feature("default_compile_flags", enabled = True, flag_sets = [
            flags_for(_COMPILE, first_flags + attr.compile_flags),
            flags_for(_COMPILE, attr.dbg_compile_flags, ["dbg"]),
            flags_for(_COMPILE, attr.opt_compile_flags, ["opt"]),
            flags_for([ACTION_NAMES.c_compile], attr.conly_flags),
            flags_for(ALL_CPP_COMPILE_ACTION_NAMES, attr.cxx_flags),
        ]),
        simple_feature("external_include_paths", include_actions, [
            each("external_include_paths", "-isystem", "%{external_include_paths}"),
        ]),
        simple_feature("generate_linkmap", [ACTION_NAMES.cpp_link_executable], [
            given("output_execpath", "-Wl,-Map=%{output_execpath}.map"),
        ]),
        feature("default_link_flags", enabled = True, env_sets = link_env, flag_sets = [
            flags_for(_LINK, attr.link_flags),
            flags_for(_LINK, attr.opt_link_flags, ["opt"]),
        ]),
        feature("default_link_libs", enabled = True, flag_sets = [flags_for(_LINK, attr.link_libs)]),
        feature("unfiltered_compile_flags", enabled = True, flag_sets = [
            flags_for(_COMPILE, attr.unfiltered_compile_flags),
        ]),
        feature("treat_warnings_as_errors", flag_sets = [
            flags_for([ACTION_NAMES.c_compile, ACTION_NAMES.cpp_compile], ["-Werror"]),
            flags_for(_LINK, ["-Wl,-fatal-warnings"]),
        ]),
    ]
    return struct(**{made.name: made for made in features})
