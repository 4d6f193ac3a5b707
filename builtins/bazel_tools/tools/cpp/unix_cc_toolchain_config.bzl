"""The configuration of a toolchain that takes GCC's options, on Linux.

It adds to legacy_features.bzl, and repeats those of its features that must come later.
"""

load(
    "//tools/build_defs/cc:action_names.bzl",
    "ACTION_NAMES",
    "ALL_CC_COMPILE_ACTION_NAMES",
    "ALL_CC_LINK_ACTION_NAMES",
    "ALL_CPP_COMPILE_ACTION_NAMES",
    "DYNAMIC_LIBRARY_LINK_ACTION_NAMES",
)
load(
    ":cc_toolchain_config_lib.bzl",
    "action_config",
    "env_entry",
    "env_set",
    "feature",
    "flag_group",
    "flag_set",
    "tool",
    "tool_path",
    "with_feature_set",
)
load(
    ":legacy_features.bzl",
    "ARCHIVER_GROUPS",
    "PREPROCESS_ACTIONS",
    "each",
    "legacy",
    "simple_feature",
)

_COMPILE = ALL_CC_COMPILE_ACTION_NAMES
_LINK = ALL_CC_LINK_ACTION_NAMES
_ARCHIVE = [ACTION_NAMES.cpp_link_static_library]

def _groups(flags):
    return [flag_group(flags = flags)] if flags else []

def _flags(actions, flags, only_with = None):
    return flag_set(
        actions = actions,
        with_features = [with_feature_set([only_with])] if only_with else [],
        flag_groups = _groups(flags),
    )

def _sanitizer(name, checks, *more):
    option = "-fsanitize=" + checks
    compile = ["-fno-omit-frame-pointer", "-fno-sanitize-recover=all", option] + list(more)
    return feature(name, flag_sets = [_flags(_COMPILE, compile), _flags(_LINK, [option])])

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
    bare = [feature(name, enabled = name in abilities) for name in abilities + switches]
    return bare + [
        feature("default_compile_flags", enabled = True, flag_sets = [
            # Some compilers define it, and opt mode defines it again.
            _flags(_COMPILE, ["-U_FORTIFY_SOURCE"] + attr.compile_flags),
            _flags(_COMPILE, attr.dbg_compile_flags, only_with = "dbg"),
            _flags(_COMPILE, attr.opt_compile_flags, only_with = "opt"),
            _flags([ACTION_NAMES.c_compile], attr.conly_flags),
            _flags(ALL_CPP_COMPILE_ACTION_NAMES, attr.cxx_flags),
        ]),
        simple_feature("external_include_paths", PREPROCESS_ACTIONS, [
            each("external_include_paths", "-isystem", "%{external_include_paths}"),
        ]),
        simple_feature("generate_linkmap", [ACTION_NAMES.cpp_link_executable], [flag_group(
            flags = ["-Wl,-Map=%{output_execpath}.map"],
            expand_if_available = "output_execpath",
        )]),
    ] + _link_steps(
        "output_execpath_flags",
        "runtime_library_search_directories",
        "library_search_directories",
        "force_pic_flags",
        "strip_debug_symbols",
    ) + [
        simple_feature("archiver_flags", _ARCHIVE, ARCHIVER_GROUPS + _groups(attr.archive_flags)),
        feature("coverage", provides = ["profile"], flag_sets = [
            _flags(PREPROCESS_ACTIONS, attr.coverage_compile_flags),
            _flags(_LINK, attr.coverage_link_flags),
        ]),
        _sanitizer("asan", "address", "-fno-common"),
        _sanitizer("tsan", "thread"),
        _sanitizer("ubsan", "undefined"),
        feature(
            "default_link_flags",
            enabled = True,
            flag_sets = [
                _flags(_LINK, attr.link_flags),
                _flags(_LINK, attr.opt_link_flags, only_with = "opt"),
            ],
            env_sets = [] if native._era_has("OLD_LINK_SPELLING") else [no_dates],
        ),
    ] + _link_steps("libraries_to_link", "user_link_flags") + [
        simple_feature("default_link_libs", _LINK, _groups(attr.link_libs), enabled = True),
    ] + legacy("static_libgcc", "user_compile_flags", "sysroot") + [
        feature("unfiltered_compile_flags", enabled = True, flag_sets = [
            _flags(_COMPILE, attr.unfiltered_compile_flags),
        ]),
        feature("treat_warnings_as_errors", flag_sets = [
            _flags([ACTION_NAMES.c_compile, ACTION_NAMES.cpp_compile], ["-Werror"]),
            _flags(_LINK, ["-Wl,-fatal-warnings"]),
        ]),
        simple_feature("set_soname", DYNAMIC_LIBRARY_LINK_ACTION_NAMES, [flag_group(
            flags = ["-Wl,-soname,%{runtime_solib_name}"],
            expand_if_available = "runtime_solib_name",
        )]),
    ]

def _action_configs(paths):
    only_parse = flag_set(flag_groups = _groups(["-xc++-header", "-fsyntax-only"]))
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
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        features = _features(attr),
        action_configs = _action_configs(attr.tool_paths),
        tool_paths = [tool_path(name, path) for name, path in attr.tool_paths.items()],
        cxx_builtin_include_directories = attr.cxx_builtin_include_directories,
        builtin_sysroot = attr.builtin_sysroot,
        toolchain_identifier = attr.toolchain_identifier,
        host_system_name = attr.host_system_name,
        target_system_name = attr.target_system_name,
        target_cpu = attr.cpu,
        target_libc = attr.target_libc,
        compiler = attr.compiler,
        abi_version = attr.abi_version,
        abi_libc_version = attr.abi_libc_version,
    )

_NAMES = """abi_libc_version abi_version builtin_sysroot compiler cpu host_system_name target_libc
target_system_name toolchain_identifier"""

# extra_flags_per_feature is for features that Thyme does not turn on.
_LISTS = """archive_flags compile_flags conly_flags coverage_compile_flags coverage_link_flags
cxx_builtin_include_directories cxx_flags dbg_compile_flags link_flags link_libs opt_compile_flags
opt_link_flags unfiltered_compile_flags"""

def _attrs(names, make):
    return {name: make() for name in names.replace("\n", " ").split(" ")}

cc_toolchain_config = rule(
    _cc_toolchain_config,
    attrs = _attrs(_NAMES, attr.string) | _attrs(_LISTS, attr.string_list) | {
        "extra_flags_per_feature": attr.string_list_dict(),
        "supports_start_end_lib": attr.bool(),
        "tool_paths": attr.string_dict(),
    },
    provides = [CcToolchainConfigInfo],
)
