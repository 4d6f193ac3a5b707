"""The flags of rules_python that have no counterpart in Thyme."""

# The values that are taken, of which the first is the default. They say how rules_python starts a
# program, or describe what Thyme does anyway.
_FLAGS = {
    "add_srcs_to_runfiles": ["auto", "enabled"],
    "bootstrap_impl": ["system_python", "script"],
    "exec_tools_toolchain": ["enabled", "disabled"],
    "pip_whl": ["auto"],
    "precompile": ["auto", "disabled", "force_disabled"],
    "py_freethreaded": ["no"],
    "py_linux_libc": ["glibc"],
    "venvs_site_packages": ["no"],
    "venvs_use_declare_symlink": ["yes", "no"],
}

def _fixed_flag(ctx):
    name, value = ctx.label.name, ctx.build_setting_value
    if value not in _FLAGS[name]:
        fail("--@rules_python//python/config_settings:%s=%s is not supported; it takes %s" % (name, value, " or ".join(_FLAGS[name])))
    return []

_flag = rule(_fixed_flag, build_setting = config.string(flag = True))

FIXED_FLAGS = _FLAGS.keys()

def fixed_flags():
    for name, values in _FLAGS.items():
        _flag(name = name, build_setting_default = values[0])
