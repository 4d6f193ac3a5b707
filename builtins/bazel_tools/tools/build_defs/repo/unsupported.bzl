"""Repository rules that can be declared, and are refused only if their repository is needed."""

def _refuse(ctx):
    fail("'@%s' is needed, but Thyme does not support Android rules" % ctx.name)

_ATTRS = {
    "api_level": attr.int(),
    "build_tools_version": attr.string(),
    "path": attr.string(),
}

android_ndk_repository = repository_rule(_refuse, attrs = _ATTRS)
android_sdk_repository = repository_rule(_refuse, attrs = _ATTRS)
