"""The kinds of flag in //cuda."""

SettingInfo = provider("The value of a flag.", fields = ["value"])

def _flag(ctx):
    value, allowed = ctx.build_setting_value, getattr(ctx.attr, "values", [])
    if allowed and value not in allowed:
        fail("--@rules_cuda//cuda:%s=%s is not supported; it can be %s" % (ctx.label.name, value, ", ".join(allowed)))
    return [SettingInfo(value = value)]

bool_flag = rule(_flag, build_setting = config.bool(flag = True))

string_flag = rule(_flag, attrs = {"values": attr.string_list()}, build_setting = config.string(flag = True))

repeated_flag = rule(_flag, build_setting = config.string(flag = True, allow_multiple = True))
