"""proto_lang_toolchain."""

load(":common.bzl", "COMPILER_ATTRS", "ProtoLangToolchainInfo", "find_compiler")
load(":info.bzl", "ProtoInfo")

def _proto_lang_toolchain(ctx):
    attrs = ctx.attr
    if "$(PLUGIN_OUT)" in attrs.command_line:
        fail("$(PLUGIN_OUT) is not supported; write the plugin's name, and $(OUT)", attr = "command_line")
    if attrs.allowlist_different_package:
        fail("it is not supported; use `visibility`", attr = "allowlist_different_package")

    in_runtime = [library[ProtoInfo].transitive_sources for library in attrs.blacklisted_protos]
    info = ProtoLangToolchainInfo(
        allowlist_different_package = None,
        mnemonic = attrs.mnemonic,
        out_replacement_format_flag = attrs.command_line.replace("$(OUT)", "%s"),
        output_files = attrs.output_files,
        plugin = attrs.plugin[DefaultInfo].files_to_run if attrs.plugin else None,
        plugin_format_flag = attrs.plugin_format_flag,
        progress_message = attrs.progress_message,
        proto_compiler = find_compiler(ctx),
        protoc_opts = ctx.fragments.proto.experimental_protoc_opts,
        provided_proto_sources = depset(transitive = in_runtime).to_list(),
        runtime = attrs.runtime,
        toolchain_type = attrs.toolchain_type.label if attrs.toolchain_type else None,
    )
    return [info, platform_common.ToolchainInfo(proto = info)]

proto_lang_toolchain = rule(
    _proto_lang_toolchain,
    doc = "How protoc makes one language's code, and the library that this code needs.",
    attrs = COMPILER_ATTRS | {
        "allowlist_different_package": attr.label(doc = "Not supported."),
        "blacklisted_protos": attr.label_list(providers = [ProtoInfo], doc = "Those whose code `runtime` has."),
        "command_line": attr.string(mandatory = True, doc = "protoc's option, with $(OUT) for the output."),
        "mnemonic": attr.string(default = "GenProto"),
        "output_files": attr.string(default = "legacy", values = ["legacy", "multiple", "single"]),
        "plugin": attr.label(cfg = "exec", executable = True),
        "plugin_format_flag": attr.string(doc = "protoc's option, with %s for the plugin's path."),
        "progress_message": attr.string(default = "Generating proto_library %{label}"),
        "runtime": attr.label(),
        "toolchain_type": attr.label(),
    },
    fragments = ["proto"],
    provides = [ProtoLangToolchainInfo],
)
