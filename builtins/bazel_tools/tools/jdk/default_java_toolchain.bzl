"""Java toolchains that can be declared, and are refused only if a build needs one."""

DEFAULT_JAVACOPTS = []
DEFAULT_TOOLCHAIN_CONFIGURATION = {}

def _refuse(ctx):
    fail("%s is needed, but Thyme does not build Java" % ctx.label)

java_stand_in = rule(_refuse)

def stand_ins(names):
    for name in names:
        java_stand_in(name = name)

def default_java_toolchain(name, source_version = "8", toolchain_definition = True, visibility = None, **_):
    native.java_toolchain(name = name, visibility = visibility)
    if not toolchain_definition:
        return
    native.config_setting(name = name + "_version_setting", values = {"java_language_version": source_version})
    native.toolchain(
        name = name + "_definition",
        target_settings = [name + "_version_setting"],
        toolchain = name,
        toolchain_type = Label(":toolchain_type"),
        visibility = visibility,
    )
