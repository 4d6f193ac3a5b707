"""The rule sets that Bazel declares for every WORKSPACE. These forward to the built-in rules."""

_JAVA_RULES = "binary import library lite_proto_library package_configuration plugin proto_library runtime test toolchain"

def _forward(rules, symbols):
    lines = ["def %s(**attrs):\n    native.%s(**attrs)\n" % (rule, rule) for rule in rules]
    return "\n".join(['load(":native.bzl", %s = "kept_%s")' % ("_" + name, name) for name in symbols] +
                     lines + ["%s = _%s" % (name, name) for name in symbols]) + "\n"

def _forwarding_repository_impl(ctx):
    package = ctx.attr.package + "/"
    ctx.file("BUILD", executable = False)
    ctx.file(package + "BUILD", executable = False)

    # A file cannot read a global that it also defines.
    ctx.file(package + "native.bzl", "".join(["kept_%s = %s\n" % (name, name) for name in ctx.attr.symbols]), executable = False)
    ctx.file(package + "defs.bzl", _forward(ctx.attr.rules, ctx.attr.symbols), executable = False)
    for rule in ctx.attr.rules:
        ctx.file(package + rule + ".bzl", _forward([rule], []), executable = False)

_forwarding_repository = repository_rule(
    _forwarding_repository_impl,
    attrs = {"package": attr.string(), "rules": attr.string_list(), "symbols": attr.string_list()},
)

def default_repositories():
    _forwarding_repository(
        name = "rules_java",
        package = "java",
        rules = ["java_" + name for name in _JAVA_RULES.split(" ")],
        symbols = ["JavaInfo", "java_common"],
    )
    _forwarding_repository(
        name = "rules_proto",
        package = "proto",
        rules = ["proto_lang_toolchain", "proto_library"],
        symbols = ["ProtoInfo", "proto_common"],
    )
