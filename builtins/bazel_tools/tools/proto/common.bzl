"""proto_common: running protoc for any language."""

load(":info.bzl", "import_path", "join")

ProtoLangToolchainInfo = provider(
    "How protoc makes one language's code.",
    fields = [
        "allowlist_different_package",
        "mnemonic",
        "out_replacement_format_flag",
        "output_files",
        "plugin",
        "plugin_format_flag",
        "progress_message",
        "proto_compiler",
        "protoc_opts",
        "provided_proto_sources",
        "runtime",
        "toolchain_type",
    ],
)

COMPILER_ATTRS = {
    "_proto_compiler": attr.label(
        default = configuration_field("proto", "proto_compiler"),
        allow_files = True,
        executable = True,
        cfg = "exec",
    ),
}

def find_compiler(ctx):
    """The protoc of a rule with COMPILER_ATTRS, as a FilesToRunProvider."""
    target = ctx.attr._proto_compiler
    if ctx.fragments.proto._has_prebuilt_protoc and not target.label.workspace_name.endswith("local_config_protoc"):
        fail("--prebuilt_protoc and --proto_compiler=%s both name a compiler; give only one" % target.label)
    return target[DefaultInfo].files_to_run

def root_below(proto_info, bin_dir):
    """The folder that imports start from, as a path below the output folder."""
    return join(proto_info.proto_source_root.removeprefix(bin_dir + "/"))

# protoc names a file by the first -I folder that holds it, so inner folders go first. Three passes
# over the depset order them without flattening it during analysis.

def _if_deep(folder):
    return folder if folder.count("/") >= 5 else None  # bazel-out/CONFIG/bin/PACKAGE/_virtual_imports/NAME

def _if_middling(folder):
    return folder if folder.count("/") in (3, 4) else None  # bazel-out/CONFIG/bin/external/REPOSITORY

def _if_shallow(folder):
    return folder if folder.count("/") <= 2 and folder != "." else None

def _destination(layout, proto_info, outputs):
    if layout == "multiple":
        bin_dir = outputs[0].root.path
        return join(bin_dir, root_below(proto_info, bin_dir))
    if layout != "single":
        fail("output_files is \"single\", \"multiple\" or \"legacy\", not %r" % layout)
    if len(outputs) > 1:
        fail("the toolchain writes a single file, but generated_files has %d" % len(outputs))
    return outputs[0]

def _compile(
        actions,
        proto_info,
        proto_lang_toolchain_info,
        generated_files,
        plugin_output = None,
        additional_args = None,
        additional_tools = [],
        additional_inputs = depset(),
        resource_set = None,
        experimental_exec_group = None,
        experimental_progress_message = None,
        experimental_output_files = "legacy"):
    """Registers the run of protoc that makes `generated_files` from the direct sources."""
    if not generated_files:
        return
    toolchain = proto_lang_toolchain_info
    layout = experimental_output_files
    if layout == "legacy":
        layout = getattr(toolchain, "output_files", layout)
    if layout != "legacy" and toolchain.out_replacement_format_flag:
        plugin_output = _destination(layout, proto_info, generated_files)

    words = actions.args()
    if plugin_output:
        words.add(plugin_output, format = toolchain.out_replacement_format_flag)
    plugins = [toolchain.plugin] if toolchain.plugin else []
    for plugin in plugins:
        words.add(plugin.executable, format = toolchain.plugin_format_flag)
    for keep in (_if_deep, _if_middling, _if_shallow):
        words.add_all(proto_info.transitive_proto_path, map_each = keep, format_each = "-I%s")
    words.add("-I.").add_all(toolchain.protoc_opts).add_all(proto_info.direct_sources)

    arguments = [part for part in (additional_args, words) if part]
    for part in arguments:
        part.use_param_file("@%s").set_param_file_format("multiline")
    actions.run(
        executable = toolchain.proto_compiler,
        arguments = arguments,
        inputs = depset(transitive = [proto_info.transitive_sources, additional_inputs]),
        tools = list(additional_tools) + plugins,
        outputs = generated_files,
        mnemonic = toolchain.mnemonic,
        progress_message = experimental_progress_message or toolchain.progress_message,
        use_default_shell_env = True,
        exec_group = experimental_exec_group,
        resource_set = resource_set,
    )

def _declare_generated_files(actions, proto_info, extension, name_mapper = None):
    """Declares a file beside each direct source, with `extension` in place of its own."""
    rename = name_mapper or str
    return [
        actions.declare_file(rename(source.basename.rpartition(".")[0]) + extension, sibling = source)
        for source in proto_info.direct_sources
    ]

def _filter_sources(proto_info, proto_lang_toolchain_info):
    """Splits the direct sources: those that need code, and those whose code the runtime has."""
    in_runtime = {file.path: True for file in proto_lang_toolchain_info.provided_proto_sources}
    return (
        [file for file in proto_info.direct_sources if file.path not in in_runtime],
        [file for file in proto_info.direct_sources if file.path in in_runtime],
    )

def _should_generate_code(proto_info, proto_lang_toolchain_info, rule_name, target_label):
    needed, present = _filter_sources(proto_info, proto_lang_toolchain_info)
    if needed and present:
        fail("%s has both %s, whose code is in the runtime of %s, and %s, whose code is not; split it in two" %
             (target_label, present[0].short_path, rule_name, needed[0].short_path))
    return len(needed) > 0

def _check_collocated(label, proto_info, proto_lang_toolchain_info):
    """Only an allowlist can forbid a language's rule to lie apart from its proto_library."""
    if (getattr(proto_lang_toolchain_info, "allowlist_different_package", None) and
        label.package != proto_info.direct_descriptor_set.owner.package):
        fail("allowlist_different_package is not supported")

proto_common = struct(
    INCOMPATIBLE_ENABLE_PROTO_TOOLCHAIN_RESOLUTION = False,
    INCOMPATIBLE_PASS_TOOLCHAIN_TYPE = True,
    ProtoLangToolchainInfo = ProtoLangToolchainInfo,
    check_collocated = _check_collocated,
    compile = _compile,
    declare_generated_files = _declare_generated_files,
    experimental_filter_sources = _filter_sources,
    experimental_should_generate_code = _should_generate_code,
    get_import_path = import_path,
)

proto_common_do_not_use = proto_common
