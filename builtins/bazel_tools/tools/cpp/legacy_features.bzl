"""The features and action configs that a toolchain gets unless it defines them itself.

cc_common.create_cc_toolchain_config_info calls with_legacy_features. Flags appear on a command
line in the order of their features, so the order here is Bazel's.
"""

load(
    "//tools/build_defs/cc:action_names.bzl",
    "ACTION_NAMES",
    "ALL_CC_COMPILE_ACTION_NAMES",
    "ALL_CC_LINK_ACTION_NAMES",
    "CC_LINK_EXECUTABLE_ACTION_NAMES",
    "DYNAMIC_LIBRARY_LINK_ACTION_NAMES",
    "TRANSITIVE_LINK_ACTION_NAMES",
)
load(
    ":cc_toolchain_config_lib.bzl",
    "action_config",
    "feature",
    "feature_set",
    "flag_group",
    "flag_set",
    "tool",
    "variable_with_value",
    "with_feature_set",
)

_COMPILE = ALL_CC_COMPILE_ACTION_NAMES
_LINK = ALL_CC_LINK_ACTION_NAMES
_ARCHIVE = [ACTION_NAMES.cpp_link_static_library]

def _compile_but(*left_out):
    return [action for action in _COMPILE if action not in left_out]

PREPROCESS_ACTIONS = _compile_but("assemble", "c++-module-codegen", "lto-backend")

def simple_feature(name, actions, groups, enabled = False, with_features = []):
    """A feature with one flag_set."""
    flags = flag_set(actions = actions, with_features = with_features, flag_groups = groups)
    return feature(name = name, enabled = enabled, flag_sets = [flags])

def given(variable, *flags):
    """A group whose flags count if the action has the variable."""
    return flag_group(flags = list(flags), expand_if_available = variable)

def each(variable, *flags):
    """A group that repeats its flags for each item of the variable, if the action has it."""
    return flag_group(flags = list(flags), iterate_over = variable, expand_if_available = variable)

def _for_type(type, flags = [], **rest):
    condition = variable_with_value("libraries_to_link.type", type)
    return flag_group(flags = flags, expand_if_equal = condition, **rest)

def _each_library(groups):
    return flag_group(
        flag_groups = groups,
        iterate_over = "libraries_to_link",
        expand_if_available = "libraries_to_link",
    )

_COVERED = ["preprocess-assemble", "c-compile", "c++-compile", "c++-module-compile"]

def _coverage_format(family, compile_flags, link_flag, variable = None):
    return feature(
        name = family + "_coverage_map_format",
        flag_sets = [
            flag_set(_COVERED, flag_groups = [given(variable, *compile_flags)]),
            flag_set(_LINK, flag_groups = [flag_group(flags = [link_flag])]),
        ],
        requires = [feature_set(["coverage"])],
        provides = ["profile"],
    )

_NAME = "%{libraries_to_link.name}"
_WHOLE = "libraries_to_link.is_whole_archive"
_OBJECTS = each("libraries_to_link.object_files", "%{libraries_to_link.object_files}")

def _if_whole(flag):
    """Objects are linked whole in any case, so later Bazels leave the flag out for them."""
    if native._era_has("OLD_LINK_SPELLING"):
        return flag_group(flags = [flag], expand_if_true = _WHOLE)
    return _for_type("static_library", [flag], expand_if_true = _WHOLE)

_ORIGIN = "$ORIGIN/%{runtime_library_search_directories}"
_USES_XLINKER = native._era_has("RPATH_TO_OWN_RUNFILES")
_RPATH = ["-Xlinker", "-rpath", "-Xlinker", _ORIGIN] if _USES_XLINKER else ["-Wl,-rpath," + _ORIGIN]

ARCHIVER_GROUPS = [
    flag_group(flags = ["rcsD"]),
    given("output_execpath", "%{output_execpath}"),
    _each_library([
        _for_type("object_file", [_NAME]),
        _for_type("object_file_group", flag_groups = [_OBJECTS]),
    ]),
]

# Those that are bare stand for variables and actions that Thyme never has. Toolchains imply them.
_FIRST = [
    feature("legacy_compile_flags", enabled = True),
    simple_feature(
        "dependency_file",
        _compile_but("linkstamp-compile", "c++-module-codegen", "lto-backend"),
        [given("dependency_file", "-MD", "-MF", "%{dependency_file}")],
        enabled = True,
    ),
    simple_feature(
        "random_seed",
        ["c-compile", "c++-compile", "c++-module-codegen", "c++-module-compile"],
        [given("output_file", "-frandom-seed=%{output_file}")],
        enabled = True,
    ),
    simple_feature(
        "pic",
        _compile_but("c++-header-parsing", "lto-backend", "clif-match"),
        [given("pic", "-fPIC")],
        enabled = True,
    ),
    feature("per_object_debug_info"),
    simple_feature("preprocessor_defines", PREPROCESS_ACTIONS, [
        each("preprocessor_defines", "-D%{preprocessor_defines}"),
    ], enabled = True),
    simple_feature("includes", PREPROCESS_ACTIONS, [
        each("includes", "-include", "%{includes}"),
    ], enabled = True),
    simple_feature("include_paths", PREPROCESS_ACTIONS, [
        each("quote_include_paths", "-iquote", "%{quote_include_paths}"),
        each("include_paths", "-I%{include_paths}"),
        each("system_include_paths", "-isystem", "%{system_include_paths}"),
        each("framework_include_paths", "-F%{framework_include_paths}"),
    ], enabled = True),
    feature("build_interface_libraries"),
    feature("dynamic_library_linker_tool"),
    simple_feature("shared_flag", DYNAMIC_LIBRARY_LINK_ACTION_NAMES, [
        flag_group(flags = ["-shared"]),
    ]),
    feature("linkstamps"),
    simple_feature("output_execpath_flags", _LINK, [
        given("output_execpath", "-o", "%{output_execpath}"),
    ]),
    simple_feature("runtime_library_search_directories", _LINK, [
        each("runtime_library_search_directories", *_RPATH),
    ]),
    simple_feature("library_search_directories", _LINK, [
        each("library_search_directories", "-L%{library_search_directories}"),
    ]),
    simple_feature("archiver_flags", _ARCHIVE, ARCHIVER_GROUPS),
    simple_feature("libraries_to_link", _LINK, [_each_library([
        _for_type("object_file_group", ["-Wl,--start-lib"], expand_if_false = _WHOLE),
        _if_whole("-Wl,-whole-archive"),
        _for_type("object_file_group", flag_groups = [_OBJECTS]),
        _for_type("object_file", [_NAME]),
        _for_type("interface_library", [_NAME]),
        _for_type("static_library", [_NAME]),
        _for_type("dynamic_library", ["-l" + _NAME]),
        _for_type("versioned_dynamic_library", ["-l:" + _NAME]),
        _if_whole("-Wl,-no-whole-archive"),
        _for_type("object_file_group", ["-Wl,--end-lib"], expand_if_false = _WHOLE),
    ])]),
    simple_feature("force_pic_flags", CC_LINK_EXECUTABLE_ACTION_NAMES, [
        given("force_pic", "-pie"),
    ]),
    simple_feature("user_link_flags", _LINK, [
        each("user_link_flags", "%{user_link_flags}"),
    ]),
    feature("legacy_link_flags"),
    simple_feature(
        "static_libgcc",
        TRANSITIVE_LINK_ACTION_NAMES,
        [flag_group(flags = ["-static-libgcc"])],
        enabled = True,
        with_features = [with_feature_set(["static_link_cpp_runtimes"])],
    ),
    feature("fission_support"),
    simple_feature("strip_debug_symbols", _LINK, [given("strip_debug_symbols", "-Wl,-S")]),
    feature("coverage"),
    _coverage_format("llvm", ["-fprofile-instr-generate", "-fcoverage-mapping"], "-fprofile-instr-generate"),
    _coverage_format("gcc", ["-fprofile-arcs", "-ftest-coverage"], "--coverage", "gcov_gcno_file"),
]

_LAST = [
    simple_feature("fully_static_link", TRANSITIVE_LINK_ACTION_NAMES, [
        flag_group(flags = ["-static"]),
    ]),
    simple_feature("user_compile_flags", _COMPILE, [
        each("user_compile_flags", "%{user_compile_flags}"),
    ], enabled = True),
    simple_feature("sysroot", _compile_but("assemble") + _LINK, [
        given("sysroot", "--sysroot=%{sysroot}"),
    ], enabled = True),
    feature("unfiltered_compile_flags", enabled = True),
    simple_feature("linker_param_file", _LINK + _ARCHIVE, [
        given("linker_param_file", "@%{linker_param_file}"),
    ]),
    simple_feature("compiler_input_flags", _COMPILE, [
        given("source_file", "-c", "%{source_file}"),
    ], enabled = True),
    simple_feature("compiler_output_flags", _COMPILE, [
        given("output_file", "-o", "%{output_file}"),
    ], enabled = True),
]

_BY_NAME = {part.name: part for part in _FIRST + _LAST}

def legacy(*names):
    """Returns these features, for a toolchain that wants them at another place in the order."""
    return [_BY_NAME[name] for name in names]

_COMPILE_IMPLIES = [
    "legacy_compile_flags",
    "user_compile_flags",
    "sysroot",
    "unfiltered_compile_flags",
    "compiler_input_flags",
    "compiler_output_flags",
]

_LINK_IMPLIES = [
    "strip_debug_symbols",
    "linkstamps",
    "output_execpath_flags",
    "runtime_library_search_directories",
    "library_search_directories",
    "libraries_to_link",
    "user_link_flags",
    "legacy_link_flags",
    "linker_param_file",
    "fission_support",
    "sysroot",
]

_SHARED_IMPLIES = ["build_interface_libraries", "dynamic_library_linker_tool", "shared_flag"]

_STRIP_FLAGS = flag_set(flag_groups = [
    flag_group(flags = ["-S", "-p", "-o", "%{output_file}"]),
    each("stripopts", "%{stripopts}"),
    flag_group(flags = ["%{input_file}"]),
])

def _action_configs(paths):
    kinds = [
        (_compile_but("clif-match"), "gcc", _COMPILE_IMPLIES, []),
        (CC_LINK_EXECUTABLE_ACTION_NAMES, "gcc", _LINK_IMPLIES + ["force_pic_flags"], []),
        (DYNAMIC_LIBRARY_LINK_ACTION_NAMES, "gcc", _LINK_IMPLIES + _SHARED_IMPLIES, []),
        (_ARCHIVE, "ar", ["archiver_flags", "linker_param_file"], []),
        ([ACTION_NAMES.strip], "strip", [], [_STRIP_FLAGS]),
    ]
    return [
        action_config(
            action,
            tools = [tool(path = paths[program])] if paths.get(program) else [],
            flag_sets = flag_sets,
            implies = implies,
        )
        for actions, program, implies, flag_sets in kinds
        for action in actions
    ]

def with_legacy_features(features, action_configs, tool_paths):
    """Returns the features and the action configs, completed."""
    names = {part.name: None for part in features}
    if "no_legacy_features" in names:
        return features, action_configs

    # A toolchain that says how to instrument has chosen its format.
    if "coverage" in names:
        names |= {"gcc_coverage_map_format": None, "llvm_coverage_map_format": None}

    leading = ["legacy_compile_flags", "default_compile_flags"]
    features = (
        [part for name in leading for part in features if part.name == name] +
        [part for part in _FIRST if part.name not in names] +
        [part for part in features if part.name not in leading] +
        [part for part in _LAST if part.name not in names]
    )
    configured = {part.action_name: None for part in action_configs}
    defaults = _action_configs({part.name: part.path for part in tool_paths})
    missing = [part for part in defaults if part.action_name not in configured]
    return features, missing + list(action_configs)
