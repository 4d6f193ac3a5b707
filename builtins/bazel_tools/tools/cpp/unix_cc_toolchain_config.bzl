"""The configuration of a toolchain that takes GCC's options, on Linux.

It adds to legacy_features.bzl, and repeats those of its features that must come later.
"""

load(
    "//tools/build_defs/cc:action_names.bzl",
    "ACTION_NAMES",
    "ALL_CC_COMPILE_ACTION_NAMES",
    "ALL_CC_LINK_ACTION_NAMES",
    "DYNAMIC_LIBRARY_LINK_ACTION_NAMES",
)
load(":cc_toolchain_config_lib.bzl", "action_config", "env_entry", "env_set", "feature", "tool")
load(
    ":legacy_features.bzl",
    "ARCHIVER_GROUPS",
    "PREPROCESS_ACTIONS",
    "given",
    "legacy",
    "simple_feature",
)
load(
    ":shared_features.bzl",
    "GNU_FLAG_ATTRS",
    "NAME_ATTRS",
    "PATH_ATTRS",
    "attrs_of",
    "config_info",
    "flags_for",
    "gnu_features",
)

_COMPILE = ALL_CC_COMPILE_ACTION_NAMES
_LINK = ALL_CC_LINK_ACTION_NAMES
_ARCHIVE = [ACTION_NAMES.cpp_link_static_library]

def _sanitizer(name, checks, *more):
    option = "-fsanitize=" + checks
    compile = ["-fno-omit-frame-pointer", "-fno-sanitize-recover=all", option] + list(more)
    return feature(name, flag_sets = [flags_for(_COMPILE, compile), flags_for(_LINK, [option])])

def _link_steps(*names):
    """Where links were split, these kept the places that every toolchain has for them."""
    return [] if native._era_has("SPLIT_LINK_COMMAND") else legacy(*names)

def _features(attr):
    abilities = [
        "archive_param_file",
        "gcc_quoting_for_param_files",
        "supports_dynamic_linker",
        "supports_pic",
    ] + (["supports_start_end_lib"] if attr.supports_start_end_lib else [])
    switches = ["dbg", "opt", "static_link_cpp_runtimes"]
    switches += ["parse_headers"] if "parse_headers" in attr.tool_paths else []

    no_dates = env_set(_LINK + _ARCHIVE, [env_entry("ZERO_AR_DATE", "1")])
    gnu = gnu_features(
        attr,
        PREPROCESS_ACTIONS,
        first_flags = ["-U_FORTIFY_SOURCE"],  # some compilers define it, and opt mode does so again
        link_env = [] if native._era_has("OLD_LINK_SPELLING") else [no_dates],
    )
    bare = [feature(name, enabled = name in abilities) for name in abilities + switches]
    return bare + [
        gnu.default_compile_flags,
        gnu.external_include_paths,
        gnu.generate_linkmap,
    ] + _link_steps(
        "output_execpath_flags",
        "runtime_library_search_directories",
        "library_search_directories",
        "force_pic_flags",
        "strip_debug_symbols",
    ) + [
        feature("archiver_flags", flag_sets = [
            flags_for(_ARCHIVE, ARCHIVER_GROUPS + attr.archive_flags),
        ]),
        feature("coverage", provides = ["profile"], flag_sets = [
            flags_for(PREPROCESS_ACTIONS, attr.coverage_compile_flags),
            flags_for(_LINK, attr.coverage_link_flags),
        ]),
        _sanitizer("asan", "address", "-fno-common"),
        _sanitizer("tsan", "thread"),
        _sanitizer("ubsan", "undefined"),
        gnu.default_link_flags,
    ] + _link_steps("libraries_to_link", "user_link_flags") + [
        gnu.default_link_libs,
    ] + legacy("static_libgcc", "user_compile_flags", "sysroot") + [
        gnu.unfiltered_compile_flags,
        gnu.treat_warnings_as_errors,
        simple_feature("set_soname", DYNAMIC_LIBRARY_LINK_ACTION_NAMES, [
            given("runtime_solib_name", "-Wl,-soname,%{runtime_solib_name}"),
        ]),
    ]

def _action_configs(paths):
    only_parse = flags_for([], ["-xc++-header", "-fsyntax-only"])
    return [
        action_config(action, tools = [tool(path = paths[program])], flag_sets = flag_sets)
        for action, program, flag_sets in [
            (ACTION_NAMES.cpp_header_parsing, "parse_headers", [only_parse]),
            (ACTION_NAMES.llvm_cov, "llvm-cov", []),
            (ACTION_NAMES.objcopy_embed_data, "objcopy", []),
        ]
        if program in paths
    ]

def _cc_toolchain_config(ctx):
    attr = ctx.attr
    if attr.target_libc == "macosx":
        fail("C++ toolchains for macOS are not supported yet")
    return config_info(
        ctx,
        attr,
        features = _features(attr),
        action_configs = _action_configs(attr.tool_paths),
        builtin_sysroot = attr.builtin_sysroot,
    )

_LISTS = attrs_of(attr.string_list, "archive_flags coverage_compile_flags coverage_link_flags")

cc_toolchain_config = rule(
    _cc_toolchain_config,
    attrs = NAME_ATTRS | PATH_ATTRS | GNU_FLAG_ATTRS | _LISTS | {
        "builtin_sysroot": attr.string(),
        "extra_flags_per_feature": attr.string_list_dict(),  # for features that stay off
        "supports_start_end_lib": attr.bool(),
    },
    provides = [CcToolchainConfigInfo],
)
