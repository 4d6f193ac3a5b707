"""Declares the repositories that rules_python has for each version of Python."""

load("@bazel_tools//tools/python/local:repository.bzl", "local_python", "versioned_defs")

_SELF = str(Label("//python:defs.bzl")).partition("//")[0]

def declare_python(name, version):
    """Each is this machine's Python, though rules_python downloads one for each platform."""
    for suffix in ("", "_host", "_x86_64-unknown-linux-gnu", "_aarch64-unknown-linux-gnu", "_x86_64-pc-windows-msvc"):
        local_python(name = name + suffix, version = version, rules_python = _SELF)

def _python_versions(ctx):
    ctx.file("BUILD", "", executable = False)
    for version in ctx.attr.versions:
        ctx.file(version + "/BUILD", "", executable = False)
        interpreter = "interpreter = str(Label(\"@%s//:python\"))\n" % (ctx.attr.prefix + version.replace(".", "_"))
        ctx.file(version + "/defs.bzl", versioned_defs(_SELF, version) + interpreter, executable = False)

python_versions = repository_rule(
    _python_versions,
    doc = "Has a file VERSION/defs.bzl for each version.",
    attrs = {"prefix": attr.string(), "versions": attr.string_list()},
    configure = True,
)
