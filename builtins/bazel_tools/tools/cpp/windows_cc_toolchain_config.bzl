"""The configuration of a toolchain that takes Microsoft's options: cl or clang-cl.

It has no legacy features. Flags appear in the order of the features, which is Bazel's.
"""

load("//tools/build_defs/cc:action_names.bzl", "ACTION_NAMES")
load(
    ":cc_toolchain_config_lib.bzl",
    "action_config",
    "artifact_name_pattern",
    "env_entry",
    "env_set",
    "feature",
    "tool",
)
load(":legacy_features.bzl", "each", "given")
load(
    ":shared_features.bzl",
    "NAME_ATTRS",
    "PATH_ATTRS",
    "attrs_of",
    "config_info",
    "flags_for",
    "libraries_to_link",
)

_C = [ACTION_NAMES.c_compile, ACTION_NAMES.cpp_compile]
_PREPROCESS = _C + [ACTION_NAMES.linkstamp_compile, ACTION_NAMES.preprocess_assemble]
_COMPILE = _PREPROCESS + [ACTION_NAMES.assemble]
_DLL = [ACTION_NAMES.cpp_link_dynamic_library, ACTION_NAMES.cpp_link_nodeps_dynamic_library]
_LINK = [ACTION_NAMES.cpp_link_executable] + _DLL
_ARCHIVE = [ACTION_NAMES.cpp_link_static_library]
_ALL = _COMPILE + _LINK + _ARCHIVE

_EXTENSIONS = {
    "alwayslink_static_library": ".lo.lib",
    "dynamic_library": ".dll",
    "executable": ".exe",
    "interface_library": ".if.lib",
    "object_file": ".obj",
    "static_library": ".lib",
}

_DEFAULT_FLAGS = """/DCOMPILER_MSVC /DNOMINMAX /D_WIN32_WINNT=0x0601 /D_CRT_SECURE_NO_DEPRECATE \
/D_CRT_SECURE_NO_WARNINGS /bigobj /Zm500 /EHsc /wd4351 /wd4291 /wd4250 /wd4996""".split(" ")

_NO_DATES = ['-D%s="redacted"' % macro for macro in ["__DATE__", "__TIMESTAMP__", "__TIME__"]]

def _flags(actions, flags, only_with = [], not_with = []):
    """Leaves out an empty flag, as of an attribute that is not set."""
    return flags_for(actions, [flag for flag in flags if flag], only_with, not_with)

def _on(name, *flag_sets, **rest):
    return feature(name, enabled = True, flag_sets = list(flag_sets), **rest)

def _off(name, *flag_sets, **rest):
    return feature(name, flag_sets = list(flag_sets), **rest)

def _env(actions, **variables):
    entries = [env_entry(name, value) for name, value in variables.items() if value]
    return [env_set(actions, entries)] if entries else []

def _libraries():
    """A DLL is linked through its import library alone."""
    name = "%{libraries_to_link.name}"
    whole = "libraries_to_link.is_whole_archive"
    return libraries_to_link([
        ("object_file", name, {}),
        ("interface_library", name, {}),
        ("static_library", name, {"expand_if_false": whole}),
        ("static_library", "/WHOLEARCHIVE:" + name, {"expand_if_true": whole}),
    ])

def _runtime(option, library, not_with = []):
    """The flags for one C runtime, which has a twin for debugging."""
    return [
        _flags(actions, [flag], only_with, not_with + others)
        for suffix, only_with, others in [("", [], ["dbg"]), ("d", ["dbg"], [])]
        for actions, flag in [(_C, option + suffix), (_LINK, "/DEFAULTLIB:%s%s.lib" % (library, suffix))]
    ]

def _unoptimised(name, debug_flag):
    compile = _flags(_C, ["/Od", "/Z7"])
    link = _flags(_LINK, [debug_flag, "/INCREMENTAL:NO"])
    return _off(name, compile, link, implies = ["generate_pdb_file"])

def _features(attr):
    quiet = ["-Wno-builtin-macro-redefined"] if attr.compiler == "clang-cl" else []
    paths = ["quote_include_paths", "include_paths", "system_include_paths"]
    abilities = [
        "archive_param_file",
        "compiler_param_file_on_demand",
        "copy_dynamic_libraries_to_binary",
        "has_configured_linker_path",
        "no_dotd_file",
        "no_legacy_features",
        "no_stripping",
        "supports_dynamic_linker",
        "supports_interface_shared_libraries",
        "targets_windows",
        "windows_quoting_for_param_files",
    ]
    switches = [
        "compiler_param_file",
        "generate_pdb_file",
        "no_windows_export_all_symbols",
        "windows_export_all_symbols",
    ]
    return [_on(name) for name in abilities] + [_off(name) for name in switches] + [
        _on("nologo", _flags(_ALL, ["/nologo"])),
        _on("default_compile_flags", _flags(_C, attr.default_compile_flags), _flags(_COMPILE, _DEFAULT_FLAGS)),
        _on("msvc_env", env_sets = _env(
            _ALL,
            PATH = attr.msvc_env_path,
            TMP = attr.msvc_env_tmp,
            TEMP = attr.msvc_env_tmp,
        )),
        _on("msvc_compile_env", env_sets = _env(_COMPILE, INCLUDE = attr.msvc_env_include)),
        _on("msvc_link_env", env_sets = _env(_LINK + _ARCHIVE, LIB = attr.msvc_env_lib)),
        _on("include_paths", _flags(_COMPILE, [each(name, "/I%%{%s}" % name) for name in paths])),
        _off("external_include_paths", _flags(_PREPROCESS, [
            each("external_include_paths", "/external:I%{external_include_paths}"),
        ])),
        _on("preprocessor_defines", _flags(_COMPILE, [
            each("preprocessor_defines", "/D%{preprocessor_defines}"),
        ])),
        feature(
            "parse_showincludes",
            enabled = attr.supports_parse_showincludes,
            flag_sets = [_flags(_PREPROCESS, ["/showIncludes"])],
        ),
        _off("generate_linkmap", _flags([ACTION_NAMES.cpp_link_executable], [
            given("output_execpath", "/MAP:%{output_execpath}.map"),
        ])),
        _on("shared_flag", _flags(_DLL, ["/DLL"])),
        _on("output_execpath_flags", _flags(_LINK + _ARCHIVE, [
            given("output_execpath", "/OUT:%{output_execpath}"),
        ])),
        _on("archiver_flags", _flags(_ARCHIVE, attr.archiver_flags)),
        _on(
            "input_param_flags",
            _flags(_DLL, [given("interface_library_output_path", "/IMPLIB:%{interface_library_output_path}")]),
            _flags(_LINK + _ARCHIVE, [_libraries()]),
        ),
        _on("linker_subsystem_flag", _flags(_LINK, ["/SUBSYSTEM:CONSOLE"])),
        _on("user_link_flags", _flags(_LINK, [each("user_link_flags", "%{user_link_flags}")])),
        _on("default_link_flags", _flags(_LINK, attr.default_link_flags)),
        _on("linker_param_file", _flags(_LINK + _ARCHIVE, [
            given("linker_param_file", "@%{linker_param_file}"),
        ])),
        _off("static_link_msvcrt", *_runtime("/MT", "libcmt")),
        _on("dynamic_link_msvcrt", *_runtime("/MD", "msvcrt", ["static_link_msvcrt"])),
        _unoptimised("dbg", attr.dbg_mode_debug_flag),
        _unoptimised("fastbuild", attr.fastbuild_mode_debug_flag),
        _off("opt", _flags(_C, ["/O2"]), implies = ["frame_pointer"]),
        _off("frame_pointer", _flags(_C, ["/Oy-"])),
        _on("disable_assertions", _flags(_C, ["/DNDEBUG"], ["opt"])),
        _on("determinism", _flags(_C, ["/wd4117"] + _NO_DATES + quiet)),
        _off("treat_warnings_as_errors", _flags(_C + _LINK, ["/WX"])),
        _on(
            "smaller_binary",
            _flags(_C, ["/Gy", "/Gw"], ["opt"]),
            _flags(_LINK, ["/OPT:ICF", "/OPT:REF"], ["opt"]),
        ),
        _on("ignore_noisy_warnings", _flags(_ARCHIVE, ["/ignore:4221"])),
        _on("user_compile_flags", _flags(_C + [ACTION_NAMES.linkstamp_compile], [
            each("user_compile_flags", "%{user_compile_flags}"),
        ])),
        _on(
            "compiler_output_flags",
            _flags(_COMPILE, [given("output_file", "/Fo%{output_file}")]),
            _flags([ACTION_NAMES.assemble], ["/Zi"]),
        ),
        _on("compiler_input_flags", _flags(_COMPILE, [given("source_file", "/c", "%{source_file}")])),
        _on("def_file", _flags(_DLL, [given("def_file_path", "/DEF:%{def_file_path}", "/ignore:4070")])),
        _off("symbol_check", _flags(_ARCHIVE, ["/WX:4006"])),
    ]

def _action_configs(attr):
    kinds = [
        (_C + [ACTION_NAMES.linkstamp_compile], attr.msvc_cl_path),
        ([ACTION_NAMES.assemble, ACTION_NAMES.preprocess_assemble], attr.msvc_ml_path),
        (_LINK, attr.msvc_link_path),
        (_ARCHIVE, attr.msvc_lib_path),
    ]
    return [
        action_config(action, tools = [tool(path = path)] if path else [])
        for actions, path in kinds
        for action in actions
    ]

def _cc_toolchain_config(ctx):
    attr = ctx.attr
    if attr.compiler not in ("clang-cl", "msvc-cl"):
        fail('compiler is "%s", but this rule is for "msvc-cl" and "clang-cl"; ' % attr.compiler +
             "mingw_cc_toolchain_config.bzl has the one for MinGW")
    return config_info(
        ctx,
        attr,
        features = _features(attr),
        action_configs = _action_configs(attr),
        artifact_name_patterns = [
            artifact_name_pattern(category, "", extension)
            for category, extension in _EXTENSIONS.items()
        ],
    )

_TEXTS = attrs_of(attr.string, """dbg_mode_debug_flag fastbuild_mode_debug_flag msvc_cl_path
    msvc_env_include msvc_env_lib msvc_env_path msvc_env_tmp msvc_lib_path msvc_link_path msvc_ml_path""")

_LISTS = attrs_of(attr.string_list, "archiver_flags default_compile_flags default_link_flags")

cc_toolchain_config = rule(
    _cc_toolchain_config,
    attrs = NAME_ATTRS | PATH_ATTRS | _TEXTS | _LISTS | {"supports_parse_showincludes": attr.bool()},
    provides = [CcToolchainConfigInfo],
)
