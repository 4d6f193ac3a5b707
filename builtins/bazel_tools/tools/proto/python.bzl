"""py_proto_library. An aspect compiles each proto_library once, however many rules ask for it."""

load(":common.bzl", "COMPILER_ATTRS", "ProtoLangToolchainInfo", "find_compiler", "proto_common", "root_below")
load(":info.bzl", "ProtoInfo", "import_path", "join")

_PyProtoInfo = provider(
    "What the aspect made of a proto_library and of all that it depends on.",
    fields = ["imports", "sources"],
)

def _generate(ctx, info):
    # The runtime has the code of protobuf's own files.
    if all([import_path(source).startswith("google/protobuf/") for source in info.direct_sources]):
        return []
    files = proto_common.declare_generated_files(ctx.actions, info, "_pb2.py", lambda name: name.replace("-", "_").replace(".", "/"))
    toolchain = ProtoLangToolchainInfo(
        mnemonic = "GenPyProto",
        out_replacement_format_flag = "--python_out=%s",
        plugin = None,
        progress_message = "Generating Python proto_library %{label}",
        proto_compiler = find_compiler(ctx),
        protoc_opts = ctx.fragments.proto.experimental_protoc_opts,
    )
    proto_common.compile(ctx.actions, info, toolchain, files, experimental_output_files = "multiple")
    return files

def _import_root(ctx, info):
    """The folder of the runfiles that modules are imported from."""
    folder = root_below(info, ctx.bin_dir.path)
    return folder.removeprefix("external/") if ctx.label.workspace_root else join(ctx.workspace_name, folder)

def _py_proto_aspect(target, ctx):
    files = _generate(ctx, target[ProtoInfo])
    deps = [dep[_PyProtoInfo] for dep in getattr(ctx.rule.attr, "deps", []) if _PyProtoInfo in dep]
    return [_PyProtoInfo(
        imports = depset([_import_root(ctx, target[ProtoInfo])] if files else [], transitive = [dep.imports for dep in deps]),
        sources = depset(files, transitive = [dep.sources for dep in deps]),
    )]

py_proto_aspect = aspect(
    _py_proto_aspect,
    attr_aspects = ["deps"],
    attrs = COMPILER_ATTRS,
    fragments = ["proto"],
    required_providers = [ProtoInfo],
)

def _py_proto_library(ctx):
    if not ctx.attr.deps:
        fail("it must name at least one proto_library", attr = "deps")
    made = [dep[_PyProtoInfo] for dep in ctx.attr.deps]
    sources = depset(transitive = [info.sources for info in made])
    runtime = ctx.attr._runtime
    return [
        DefaultInfo(
            files = sources,
            runfiles = ctx.runfiles(transitive_files = sources).merge(runtime[DefaultInfo].default_runfiles),
        ),
        PyInfo(
            transitive_sources = depset(transitive = [sources, runtime[PyInfo].transitive_sources]),
            imports = depset(transitive = [info.imports for info in made] + [runtime[PyInfo].imports]),
        ),
    ]

py_proto_library = rule(
    _py_proto_library,
    doc = "The Python code of proto_library targets and of all that they depend on.",
    attrs = {
        "deps": attr.label_list(aspects = [py_proto_aspect], providers = [ProtoInfo]),
        "_runtime": attr.label(default = "@com_google_protobuf//:protobuf_python", providers = [PyInfo]),
    },
    provides = [PyInfo],
)
