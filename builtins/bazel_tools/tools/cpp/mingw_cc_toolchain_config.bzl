"""The configuration of MinGW-w64: GCC's options, and Windows' files.

It adds to legacy_features.bzl. DLLs and their import libraries have the names that they have with
MSVC, so that BUILD files which were written for that find them.
"""

load(
    "//tools/build_defs/cc:action_names.bzl",
    "ACTION_NAMES",
    "ALL_CC_COMPILE_ACTION_NAMES",
    "ALL_CC_LINK_ACTION_NAMES",
    "DYNAMIC_LIBRARY_LINK_ACTION_NAMES",
)
load(":cc_toolchain_config_lib.bzl", "artifact_name_pattern", "env_entry", "env_set", "feature")
load(":legacy_features.bzl", "given", "legacy", "simple_feature")
load(
    ":shared_features.bzl",
    "GNU_FLAG_ATTRS",
    "PATH_ATTRS",
    "config_info",
    "flags_for",
    "gnu_features",
    "libraries_to_link",
)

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

def _libraries():
    """The linker takes a DLL that comes with no import library as it is."""
    name = "%{libraries_to_link.name}"
    path = "%{libraries_to_link.path}"
    whole = {"expand_if_true": "libraries_to_link.is_whole_archive"}
    return libraries_to_link([
        ("static_library", "-Wl,-whole-archive", whole),
        ("object_file", name, {}),
        ("interface_library", name, {}),
        ("static_library", name, {}),
        ("dynamic_library", path, {}),
        ("versioned_dynamic_library", path, {}),
        ("static_library", "-Wl,-no-whole-archive", whole),
    ])

def _features(attr):
    bare = [feature(name, enabled = name in _ABILITIES) for name in _ABILITIES + _SWITCHES]
    path = [env_set(_ALL, [env_entry("PATH", attr.search_path)])] if attr.search_path else []
    gnu = gnu_features(attr, _COMPILE)
    return bare + [
        feature("gcc_env", enabled = True, env_sets = path),
        gnu.default_compile_flags,
        gnu.external_include_paths,
        simple_feature("build_interface_libraries", DYNAMIC_LIBRARY_LINK_ACTION_NAMES, [
            given("interface_library_output_path", "-Wl,--out-implib,%{interface_library_output_path}"),
            given("def_file_path", "%{def_file_path}"),
        ]),
        gnu.generate_linkmap,
        gnu.default_link_flags,
        simple_feature("libraries_to_link", _LINK, [_libraries()]),
    ] + legacy("user_link_flags") + [
        gnu.default_link_libs,

        # Otherwise each program and DLL needs three DLLs of MinGW's wherever it goes.
        feature("static_link_mingw_runtime", enabled = True, flag_sets = [
            flags_for(_LINK, ["-static", "-Wl,--exclude-libs=libgcc_eh.a:libpthread.a:libwinpthread.a"]),
        ]),
    ] + legacy("user_compile_flags") + [
        gnu.unfiltered_compile_flags,
        gnu.treat_warnings_as_errors,
    ]

_IDENTITY = struct(
    toolchain_identifier = "mingw_x64",
    host_system_name = "local",
    target_system_name = "x86_64-w64-mingw32",
    cpu = "x64_windows",
    target_libc = "mingw",
    compiler = "mingw-gcc",
    abi_version = "local",
    abi_libc_version = "local",
)

def _cc_toolchain_config(ctx):
    return config_info(ctx, _IDENTITY, features = _features(ctx.attr), artifact_name_patterns = _NAMES)

cc_toolchain_config = rule(
    _cc_toolchain_config,
    attrs = PATH_ATTRS | GNU_FLAG_ATTRS | {"search_path": attr.string()},
    provides = [CcToolchainConfigInfo],
)
