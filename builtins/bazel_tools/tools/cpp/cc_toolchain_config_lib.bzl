"""The parts of a toolchain's configuration, for cc_common.create_cc_toolchain_config_info.

That function checks the type of every field. Here are only the checks that concern several.
"""

def _part(fields):
    return provider(fields = fields.split(" ") + ["type_name"])

ActionConfigInfo = _part("action_name config_name enabled tools flag_sets implies")
ArtifactNamePatternInfo = _part("category_name prefix extension")
EnvEntryInfo = _part("key value expand_if_available")
EnvSetInfo = _part("actions env_entries with_features")
FeatureInfo = _part("name enabled flag_sets env_sets requires implies provides")
FeatureSetInfo = _part("features")
FlagGroupInfo = _part(
    "flags flag_groups iterate_over expand_if_available expand_if_not_available " +
    "expand_if_true expand_if_false expand_if_equal",
)
FlagSetInfo = _part("actions with_features flag_groups")
MakeVariableInfo = _part("name value")
ToolInfo = _part("path tool with_features execution_requirements")
ToolPathInfo = _part("name path")
VariableWithValueInfo = _part("name value")
WithFeatureSetInfo = _part("features not_features")

def action_config(action_name, enabled = False, tools = [], flag_sets = [], implies = []):
    """The tools for an action, and flags that come before those of the features."""
    return ActionConfigInfo(
        action_name = action_name,
        config_name = action_name,
        enabled = enabled,
        tools = tools,
        flag_sets = flag_sets,
        implies = implies,
        type_name = "action_config",
    )

def artifact_name_pattern(category_name, prefix, extension):
    """How one kind of output is named."""
    return ArtifactNamePatternInfo(
        category_name = category_name,
        prefix = prefix,
        extension = extension,
        type_name = "artifact_name_pattern",
    )

def env_entry(key, value, expand_if_available = None):
    """An environment variable, whose value may hold %{variables}."""
    return EnvEntryInfo(
        key = key,
        value = value,
        expand_if_available = expand_if_available,
        type_name = "env_entry",
    )

def env_set(actions, env_entries = [], with_features = []):
    """Environment variables for some actions."""
    return EnvSetInfo(
        actions = actions,
        env_entries = env_entries,
        with_features = with_features,
        type_name = "env_set",
    )

def feature(
        name,
        enabled = False,
        flag_sets = [],
        env_sets = [],
        requires = [],
        implies = [],
        provides = []):
    """Flags and environment variables that are turned on and off together."""
    if not name:
        fail("a feature needs a name")
    return FeatureInfo(
        name = name,
        enabled = enabled,
        flag_sets = flag_sets,
        env_sets = env_sets,
        requires = requires,
        implies = implies,
        provides = provides,
        type_name = "feature",
    )

def feature_set(features = []):
    """Holds if all the features are on."""
    return FeatureSetInfo(features = features, type_name = "feature_set")

def flag_group(
        flags = [],
        flag_groups = [],
        iterate_over = None,
        expand_if_available = None,
        expand_if_not_available = None,
        expand_if_true = None,
        expand_if_false = None,
        expand_if_equal = None):
    """Flags or further groups, used if the conditions hold, and once for each item iterated."""
    if bool(flags) == bool(flag_groups):
        fail("a flag_group needs either flags or flag_groups")
    return FlagGroupInfo(
        flags = flags,
        flag_groups = flag_groups,
        iterate_over = iterate_over,
        expand_if_available = expand_if_available,
        expand_if_not_available = expand_if_not_available,
        expand_if_true = expand_if_true,
        expand_if_false = expand_if_false,
        expand_if_equal = expand_if_equal,
        type_name = "flag_group",
    )

def flag_set(actions = [], with_features = [], flag_groups = []):
    """Flags for some actions."""
    return FlagSetInfo(
        actions = actions,
        with_features = with_features,
        flag_groups = flag_groups,
        type_name = "flag_set",
    )

def make_variable(name, value):
    """A $(NAME) for rules that use the toolchain."""
    return MakeVariableInfo(name = name, value = value, type_name = "make_variable")

def tool(path = None, with_features = [], execution_requirements = [], tool = None):
    """A program: a path from the cc_toolchain's package, an absolute path, or a File."""
    if (path == None) == (tool == None):
        fail("a tool needs either a path, or a File as 'tool'")
    return ToolInfo(
        path = path,
        tool = tool,
        with_features = with_features,
        execution_requirements = execution_requirements,
        type_name = "tool",
    )

def tool_path(name, path):
    """Where "gcc", "ar" or the like is."""
    return ToolPathInfo(name = name, path = path, type_name = "tool_path")

def variable_with_value(name, value):
    """A condition for expand_if_equal."""
    return VariableWithValueInfo(name = name, value = value, type_name = "variable_with_value")

def with_feature_set(features = [], not_features = []):
    """Holds if all of `features` are on, and all of `not_features` off."""
    return WithFeatureSetInfo(
        features = features,
        not_features = not_features,
        type_name = "with_feature_set",
    )
