"""@rules_proto, which Bazel declares for every WORKSPACE. This one forwards to the built-in rules."""

# A file cannot read a global that it also defines.
_BUILT_IN = "built_in = struct(ProtoInfo = ProtoInfo, proto_common = proto_common)\n"

_DEFS = """\
load(":built_in.bzl", "built_in")

ProtoInfo = built_in.ProtoInfo
proto_common = built_in.proto_common

def proto_lang_toolchain(**attrs):
    native.proto_lang_toolchain(**attrs)

def proto_library(**attrs):
    native.proto_library(**attrs)
"""

def _default_rules_proto_impl(ctx):
    files = {"BUILD": "", "proto/BUILD": "", "proto/built_in.bzl": _BUILT_IN, "proto/defs.bzl": _DEFS}
    for name, text in files.items():
        ctx.file(name, text, executable = False)

default_rules_proto = repository_rule(_default_rules_proto_impl)
