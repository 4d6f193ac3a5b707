"""Rules whose values a config_setting can test with flag_values."""

MINOR_VERSIONS = ["2.7"] + ["3.%d" % minor for minor in range(6, 20)]

def minor_of(version):
    """"3.12" for "3.12.1"."""
    return ".".join(version.split(".")[:2])

def check_version(version, what):
    parts = version.split(".")
    if len(parts) not in (2, 3) or not parts[0].isdigit() or not parts[1].isdigit() or not version.replace(".", "").isalnum():
        fail("%s needs a version such as 3.12 or 3.12.1, not %r" % (what, version))

def _flag(value):
    return [config_common.FeatureFlagInfo(value = value)]

def _value_of(target):
    return target[config_common.FeatureFlagInfo].value if target else ""

def _constant(ctx):
    return _flag(ctx.attr.in_tools if ctx.configuration.is_tool_configuration() else ctx.attr.value)

_constant_rule = rule(_constant, attrs = {"in_tools": attr.string(), "value": attr.string()})

def constant(name, value, in_tools = None):
    """A fixed value, which may be another for the tools of a build."""
    _constant_rule(name = name, value = value, in_tools = value if in_tools == None else in_tools)

def _version_flag(ctx):
    if ctx.build_setting_value:
        check_version(ctx.build_setting_value, "--@rules_python//python/config_settings:python_version")
    return _flag(_value_of(ctx.attr.chosen) or ctx.build_setting_value or _value_of(ctx.attr.default))

version_flag = rule(
    _version_flag,
    attrs = {
        "checked": attr.label_list(doc = "Flags that refuse some values when they are analysed."),
        "chosen": attr.label(),
        "default": attr.label(),
    },
    build_setting = config.string(flag = True),
)

def _minor_version(ctx):
    return _flag(minor_of(_value_of(ctx.attr.version)))

minor_version = rule(_minor_version, attrs = {"version": attr.label()})

def _major_version(ctx):
    return _flag(ctx.fragments.py.default_python_version)

major_version = rule(_major_version, fragments = ["py"])

def _flag_is_given(ctx):
    return _flag("yes" if ctx.fragments.py._python else "no")

flag_is_given = rule(_flag_is_given, doc = "Whether --python is.", fragments = ["py"])
