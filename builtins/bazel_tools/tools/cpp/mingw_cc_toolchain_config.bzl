"""The configuration of MinGW-w64: GCC's options, and Windows' files.

It adds to legacy_features.bzl. DLLs and their import libraries have the names that they have with
MSVC, so that BUILD files which were written for that find them.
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
    "artifact_name_pattern",
    "env_entry",
    "env_set",
    "feature",
    "flag_group",
    "flag_set",
    "tool_path",
    "variable_with_value",
    "with_feature_set",
)
load(":legacy_features.bzl", "each", "legacy", "simple_feature")

_COMPILE = ALL_CC_COMPILE_ACTION_NAMES
_LINK = ALL_CC_LINK_ACTION_NAMES
_ALL = _COMPILE + _LINK + [ACTION_NAMES.cpp_link_static_library]

_ABILITIES = [
    "archive_param_file",
    "compiler_param_file_on_demand",
    "copy_dynamic_libraries_to_binary",
    "gcc_quoting_for_param_files",
    "supports_dynamic_linker",
    "supports_interface_shared_libraries",
    "targets_windows",
]

_SWITCHES = ["dbg", "no_windows_export_all_symbols", "opt", "windows_export_all_symbols"]

_NAMES = [
    artifact_name_pattern("dynamic_library", "", ".dll"),
    artifact_name_pattern("executable", "", ".exe"),
    artifact_name_pattern("interface_library", "", ".if.lib"),
]

def _flags(actions, flags, only_with = None):
    return flag_set(
        actions = actions,
        with_features = [with_feature_set([only_with])] if only_with else [],
        flag_groups = [flag_group(flags = flags)] if flags else [],
    )

def _given(variable, flag):
    return flag_group(flags = [flag], expand_if_available = variable)

def _libraries():
    """The linker takes a DLL that comes with no import library as it is."""
    name = "%{libraries_to_link.name}"
    path = "%{libraries_to_link.path}"
    whole = "libraries_to_link.is_whole_archive"
    rows = [
        ("static_library", "-Wl,-whole-archive", whole),
        ("object_file", name, None),
        ("interface_library", name, None),
        ("static_library", name, None),
        ("dynamic_library", path, None),
        ("versioned_dynamic_library", path, None),
        ("static_library", "-Wl,-no-whole-archive", whole),
    ]
    return flag_group(
        iterate_over = "libraries_to_link",
        expand_if_available = "libraries_to_link",
        flag_groups = [
            flag_group(
                flags = [flag],
                expand_if_equal = variable_with_value("libraries_to_link.type", type),
                expand_if_true = condition,
            )
            for type, flag, condition in rows
        ],
    )

def _features(attr):
    bare = [feature(name, enabled = name in _ABILITIES) for name in _ABILITIES + _SWITCHES]
    path = [env_set(_ALL, [env_entry("PATH", attr.search_path)])] if attr.search_path else []
    return bare + [
        feature("gcc_env", enabled = True, env_sets = path),
        feature("default_compile_flags", enabled = True, flag_sets = [
            _flags(_COMPILE, attr.compile_flags),
            _flags(_COMPILE, attr.dbg_compile_flags, only_with = "dbg"),
            _flags(_COMPILE, attr.opt_compile_flags, only_with = "opt"),
            _flags([ACTION_NAMES.c_compile], attr.conly_flags),
            _flags(ALL_CPP_COMPILE_ACTION_NAMES, attr.cxx_flags),
        ]),
        simple_feature("external_include_paths", _COMPILE, [
            each("external_include_paths", "-isystem", "%{external_include_paths}"),
        ]),
        simple_feature("build_interface_libraries", DYNAMIC_LIBRARY_LINK_ACTION_NAMES, [
            _given("interface_library_output_path", "-Wl,--out-implib,%{interface_library_output_path}"),
            _given("def_file_path", "%{def_file_path}"),
        ]),
        simple_feature("generate_linkmap", [ACTION_NAMES.cpp_link_executable], [
            _given("output_execpath", "-Wl,-Map=%{output_execpath}.map"),
        ]),
        feature("default_link_flags", enabled = True, flag_sets = [
            _flags(_LINK, attr.link_flags),
            _flags(_LINK, attr.opt_link_flags, only_with = "opt"),
        ]),
        simple_feature("libraries_to_link", _LINK, [_libraries()]),
    ] + legacy("user_link_flags") + [
        feature("default_link_libs", enabled = True, flag_sets = [_flags(_LINK, attr.link_libs)]),

        # Otherwise each program and DLL needs three DLLs of MinGW's wherever it goes.
        feature("static_link_mingw_runtime", enabled = True, flag_sets = [
            _flags(_LINK, ["-static", "-Wl,--exclude-libs=libgcc_eh.a:libpthread.a:libwinpthread.a"]),
        ]),
    ] + legacy("user_compile_flags") + [
        feature("unfiltered_compile_flags", enabled = True, flag_sets = [
            _flags(_COMPILE, attr.unfiltered_compile_flags),
        ]),
        feature("treat_warnings_as_errors", flag_sets = [
            _flags([ACTION_NAMES.c_compile, ACTION_NAMES.cpp_compile], ["-Werror"]),
            _flags(_LINK, ["-Wl,-fatal-warnings"]),
        ]),
    ]

def _cc_toolchain_config(ctx):
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        features = _features(ctx.attr),
        artifact_name_patterns = _NAMES,
        tool_paths = [tool_path(name, path) for name, path in ctx.attr.tool_paths.items()],
        cxx_builtin_include_directories = ctx.attr.cxx_builtin_include_directories,
        toolchain_identifier = "mingw_x64",
        host_system_name = "local",
        target_system_name = "x86_64-w64-mingw32",
        target_cpu = "x64_windows",
        target_libc = "mingw",
        compiler = "mingw-gcc",
        abi_version = "local",
        abi_libc_version = "local",
    )

_LISTS = [
    "compile_flags",
    "conly_flags",
    "cxx_builtin_include_directories",
    "cxx_flags",
    "dbg_compile_flags",
    "link_flags",
    "link_libs",
    "opt_compile_flags",
    "opt_link_flags",
    "unfiltered_compile_flags",
]

cc_toolchain_config = rule(
    _cc_toolchain_config,
    attrs = {name: attr.string_list() for name in _LISTS} | {
        "search_path": attr.string(),
        "tool_paths": attr.string_dict(),
    },
    provides = [CcToolchainConfigInfo],
)
