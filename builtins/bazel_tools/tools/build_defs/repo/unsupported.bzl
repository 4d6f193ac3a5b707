"""Repository rules that can be declared, and are refused only if their repository is needed."""

def _unsupported_impl(ctx):
    fail("'@%s' is needed, but Thyme does not support %s" % (ctx.name, ctx.attr.rule))

unsupported_repository = repository_rule(_unsupported_impl, attrs = {"rule": attr.string()})

def unsupported(rule):
    """Returns a stand-in for the rule of that name, which takes any attributes."""

    def declare(name, **_):
        unsupported_repository(name = name, rule = rule)

    return declare

android_ndk_repository = unsupported("android_ndk_repository")
android_sdk_repository = unsupported("android_sdk_repository")
maven_jar = unsupported("maven_jar")
maven_server = unsupported("maven_server")
