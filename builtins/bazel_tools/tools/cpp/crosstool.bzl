"""Turns a toolchain of a CROSSTOOL file, as cc_toolchain_suite has read it, into a configuration."""

load(
    "//tools/build_defs/cc:action_names.bzl",
    "ACTION_NAMES",
    "ALL_CC_COMPILE_ACTION_NAMES",
    "ALL_CC_LINK_ACTION_NAMES",
    "ALL_CPP_COMPILE_ACTION_NAMES",
    "CC_LINK_EXECUTABLE_ACTION_NAMES",
    "DYNAMIC_LIBRARY_LINK_ACTION_NAMES",
)
load(
    ":cc_toolchain_config_lib.bzl",
    "artifact_name_pattern",
    "env_entry",
    "env_set",
    "feature",
    "feature_set",
    "flag_group",
    "flag_set",
    "make_variable",
    "tool",
    "tool_path",
    "variable_with_value",
    "with_feature_set",
)
load(":legacy_features.bzl", "with_legacy_features")

_PROGRAMS = CC_LINK_EXECUTABLE_ACTION_NAMES

# The reader refuses more.
_MAX_GROUP_DEPTH = 32

def _group(group, inner, needed):
    """A flag_group has one condition of each kind, so the others become groups around it."""
    if bool(group.flag) == bool(inner):
        fail("the flag_group on line %d needs either flags or flag groups" % group.line)
    available = {name: None for name in needed + group.expand_if_all_available}.keys()
    absent = group.expand_if_none_available
    equal = group.expand_if_equal
    result = flag_group(
        flags = group.flag,
        flag_groups = inner,
        iterate_over = group.iterate_over,
        expand_if_available = available[0] if available else None,
        expand_if_not_available = absent[0] if absent else None,
        expand_if_true = group.expand_if_true,
        expand_if_false = group.expand_if_false,
        expand_if_equal = equal and variable_with_value(equal.variable, equal.value),
    )
    for name in available[1:]:
        result = flag_group(flag_groups = [result], expand_if_available = name)
    for name in absent[1:]:
        result = flag_group(flag_groups = [result], expand_if_not_available = name)
    return result

def _groups(of_set):
    """Starlark has no recursion: this lists the tree by levels, and converts it from the end."""
    groups = list(of_set.flag_group)
    top_count = len(groups)
    first_inner = []
    for _ in range(_MAX_GROUP_DEPTH + 1):
        for group in groups[len(first_inner):]:
            first_inner.append(len(groups))
            groups.extend(group.flag_group)
    for i in reversed(range(len(groups))):
        inner = groups[first_inner[i]:first_inner[i] + len(groups[i].flag_group)]
        needed = of_set.expand_if_all_available if i < top_count else []
        groups[i] = _group(groups[i], inner, needed)
    return groups[:top_count]

def _with_features(owner):
    return [with_feature_set(test.feature, test.not_feature) for test in owner.with_feature]

def _parts(owner):
    """What a feature and an action config have in common."""
    return dict(
        enabled = owner.enabled,
        implies = owner.implies,
        requires = [feature_set(test.feature) for test in owner.requires],
        flag_sets = [
            flag_set(part.action, _with_features(part), _groups(part))
            for part in owner.flag_set
        ],
        env_sets = [
            env_set(
                part.action,
                [env_entry(entry.key, entry.value) for entry in part.env_entry],
                _with_features(part),
            )
            for part in owner.env_set
        ],
    )

def _action_config(config):
    return struct(
        type_name = "action_config",
        action_name = config.action_name,
        tools = [
            tool(part.tool_path, _with_features(part), part.execution_requirement)
            for part in config.tool
        ],
        **_parts(config)
    )

# ---- The fields that came before features ----

_MODE_FEATURES = {
    "COVERAGE": "coverage",
    "DBG": "dbg",
    "DYNAMIC": "dynamic_linking_mode",
    "FASTBUILD": "fastbuild",
    "FULLY_STATIC": "fully_static_link",
    "MOSTLY_STATIC": "static_linking_mode",
    "MOSTLY_STATIC_LIBRARIES": None,
    "OPT": "opt",
}

def _modes(blocks):
    for block in blocks:
        if block.mode not in _MODE_FEATURES:
            fail("the mode on line %d is none of %s" % (block.line, ", ".join(_MODE_FEATURES)))
    return [(block, _MODE_FEATURES[block.mode]) for block in blocks if _MODE_FEATURES[block.mode]]

def _plain(actions, flags, only_with = None, **conditions):
    """No flag set, or one. A legacy flag has no variables in it."""
    if not flags:
        return []
    group = flag_group([flag.replace("%", "%%") for flag in flags], **conditions)
    return [flag_set(actions, [with_feature_set([only_with])] if only_with else [], [group])]

def _by_mode(toolchain, modes, actions, field):
    sets = _plain(actions, getattr(toolchain, field))
    for block, name in modes:
        sets += _plain(actions, getattr(block, field), name)
    return sets

def _legacy_link_flags(toolchain, modes):
    """A shared library gets the flags of DYNAMIC, however it links its dependencies."""
    sets = _by_mode(toolchain, modes, ALL_CC_LINK_ACTION_NAMES, "linker_flag")
    for block, name in _modes(toolchain.linking_mode_flags):
        sets += _plain(_PROGRAMS, block.linker_flag, name)
        if block.mode == "DYNAMIC":
            sets += _plain(DYNAMIC_LIBRARY_LINK_ACTION_NAMES, block.linker_flag)
    sets += _plain([ACTION_NAMES.cpp_link_dynamic_library], toolchain.dynamic_library_linker_flag)
    return sets + _plain(_PROGRAMS, toolchain.test_only_linker_flag, expand_if_true = "is_cc_test")

def _legacy_flag_sets(toolchain):
    """By the name of the feature that passes them on."""
    modes = _modes(toolchain.compilation_mode_flags)
    return {
        "legacy_compile_flags": (
            _by_mode(toolchain, modes, ALL_CC_COMPILE_ACTION_NAMES, "compiler_flag") +
            _by_mode(toolchain, modes, ALL_CPP_COMPILE_ACTION_NAMES, "cxx_flag")
        ),
        "legacy_link_flags": _legacy_link_flags(toolchain, modes),
        "unfiltered_compile_flags": _plain(
            ALL_CC_COMPILE_ACTION_NAMES,
            toolchain.unfiltered_cxx_flag,
        ),
    }

def _takes_legacy_flags(written):
    """Whether the feature repeats the variable of its own name, which holds the legacy fields."""
    return any([
        group.iterate_over == written.name
        for part in written.flag_set
        for group in part.flag_group
    ])

def _switches(toolchain):
    """The features that the legacy fields stand for, and whether each is on by default."""
    blocks = toolchain.compilation_mode_flags + toolchain.linking_mode_flags
    abilities = {
        "static_link_cpp_runtimes": toolchain.supports_embedded_runtimes,
        "supports_dynamic_linker": "DYNAMIC" in [block.mode for block in blocks],
        "supports_interface_shared_libraries": toolchain.supports_interface_shared_objects,
        "supports_pic": toolchain.needsPic,
        "supports_start_end_lib": toolchain.supports_start_end_lib,
    }
    return {name: False for _, name in _modes(blocks)} | {
        name: True
        for name, has in abilities.items()
        if has
    }

def _with_flag_sets(old, flag_sets):
    return feature(old.name, old.enabled, flag_sets, old.env_sets, old.requires, old.implies)

def crosstool_config(toolchain):
    """Returns the CcToolchainConfigInfo."""
    if toolchain.default_grte_top:
        fail("default_grte_top is not supported; use builtin_sysroot")
    paths = [tool_path(part.name, part.path) for part in toolchain.tool_path]
    features, action_configs = with_legacy_features(
        [feature(part.name, provides = part.provides, **_parts(part)) for part in toolchain.feature],
        [_action_config(config) for config in toolchain.action_config],
        paths,
    )

    legacy = _legacy_flag_sets(toolchain)
    for written in toolchain.feature:
        if not _takes_legacy_flags(written):
            legacy.pop(written.name, None)
    names = {part.name: None for part in features}
    switches = _switches(toolchain) | {"no_legacy_features": False}
    return cc_common.create_cc_toolchain_config_info(
        ctx = None,
        features = [
            _with_flag_sets(part, legacy[part.name]) if part.name in legacy else part
            for part in features
        ] + [feature(name, enabled) for name, enabled in switches.items() if name not in names],
        action_configs = action_configs,
        tool_paths = paths,
        artifact_name_patterns = [
            artifact_name_pattern(part.category_name, part.prefix, part.extension)
            for part in toolchain.artifact_name_pattern
        ],
        make_variables = [make_variable(part.name, part.value) for part in toolchain.make_variable],
        cxx_builtin_include_directories = toolchain.cxx_builtin_include_directory,
        toolchain_identifier = toolchain.toolchain_identifier,
        target_system_name = toolchain.target_system_name,
        target_cpu = toolchain.target_cpu,
        target_libc = toolchain.target_libc,
        compiler = toolchain.compiler,
        abi_version = toolchain.abi_version,
        abi_libc_version = toolchain.abi_libc_version,
        builtin_sysroot = toolchain.builtin_sysroot,
    )
