"""The parts of a toolchain's configuration."""

load(
    "@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl",
    _action_config = "action_config",
    _artifact_name_pattern = "artifact_name_pattern",
    _env_entry = "env_entry",
    _env_set = "env_set",
    _feature = "feature",
    _feature_set = "feature_set",
    _flag_group = "flag_group",
    _flag_set = "flag_set",
    _make_variable = "make_variable",
    _tool = "tool",
    _tool_path = "tool_path",
    _variable_with_value = "variable_with_value",
    _with_feature_set = "with_feature_set",
    _ActionConfigInfo = "ActionConfigInfo",
    _ArtifactNamePatternInfo = "ArtifactNamePatternInfo",
    _EnvEntryInfo = "EnvEntryInfo",
    _EnvSetInfo = "EnvSetInfo",
    _FeatureInfo = "FeatureInfo",
    _FeatureSetInfo = "FeatureSetInfo",
    _FlagGroupInfo = "FlagGroupInfo",
    _FlagSetInfo = "FlagSetInfo",
    _MakeVariableInfo = "MakeVariableInfo",
    _ToolInfo = "ToolInfo",
    _ToolPathInfo = "ToolPathInfo",
    _VariableWithValueInfo = "VariableWithValueInfo",
    _WithFeatureSetInfo = "WithFeatureSetInfo",
)

action_config = _action_config
artifact_name_pattern = _artifact_name_pattern
env_entry = _env_entry
env_set = _env_set
feature = _feature
feature_set = _feature_set
flag_group = _flag_group
flag_set = _flag_set
make_variable = _make_variable
tool = _tool
tool_path = _tool_path
variable_with_value = _variable_with_value
with_feature_set = _with_feature_set
ActionConfigInfo = _ActionConfigInfo
ArtifactNamePatternInfo = _ArtifactNamePatternInfo
EnvEntryInfo = _EnvEntryInfo
EnvSetInfo = _EnvSetInfo
FeatureInfo = _FeatureInfo
FeatureSetInfo = _FeatureSetInfo
FlagGroupInfo = _FlagGroupInfo
FlagSetInfo = _FlagSetInfo
MakeVariableInfo = _MakeVariableInfo
ToolInfo = _ToolInfo
ToolPathInfo = _ToolPathInfo
VariableWithValueInfo = _VariableWithValueInfo
WithFeatureSetInfo = _WithFeatureSetInfo
