"""proto_library."""

load(":common.bzl", "COMPILER_ATTRS", "ProtoLangToolchainInfo", "find_compiler", "proto_common")
load(":info.bzl", "LINKS_FOLDER", "ProtoInfo", "import_path", "join", "path_in_repository")

# protoc fills in the first %s.
_UNDECLARED_IMPORT = "no direct dependency has %%s; add its proto_library to the deps of %s"

def _check_attributes(ctx):
    for source in ctx.attr.srcs:
        if source.label.package != ctx.label.package:
            fail("%s is in another package; give it a proto_library there, and add that to deps" % source.label, attr = "srcs")
    for name in ("import_prefix", "strip_import_prefix"):
        prefix = getattr(ctx.attr, name)
        if [part for part in prefix.split("/") if part in (".", "..")]:
            fail("'%s' must have no '.' or '..' as a part" % prefix, attr = name)
    if ctx.attr.import_prefix.startswith("/"):
        fail("'%s' must not start with '/'" % ctx.attr.import_prefix, attr = "import_prefix")

def _prefix_to_strip(ctx):
    """From the top of the repository."""
    written = ctx.attr.strip_import_prefix
    return join("" if written.startswith("/") else ctx.label.package, written.strip("/"))

def _link(ctx, source, folder, strip):
    path = path_in_repository(source)
    if strip and not path.startswith(strip + "/"):
        fail("%s is not under '%s'" % (path, strip), attr = "strip_import_prefix")
    link = ctx.actions.declare_file(join(folder, ctx.attr.import_prefix.rstrip("/"), path[len(strip):].lstrip("/")))
    ctx.actions.symlink(output = link, target_file = source)
    return link

def _add_imports(args, flag, libraries, own = []):
    files = depset(own, transitive = [library[ProtoInfo].check_deps_sources for library in libraries])
    if files:
        args.add_joined(flag, files, map_each = import_path, join_with = ":")
    else:
        args.add(flag + "=")

def _make_descriptor_set(ctx, info):
    output = info.direct_descriptor_set
    if not info.direct_sources:
        ctx.actions.write(output, "")
        return

    options = ctx.fragments.proto
    args = ctx.actions.args()
    if options._keeps_source_info:
        args.add("--include_source_info")
    if options._checks_deps:
        _add_imports(args, "--direct_dependencies", ctx.attr.deps, info.direct_sources)
        args.add(ctx.label, format = "--direct_dependencies_violation_msg=" + _UNDECLARED_IMPORT)
    if options._checks_public_imports:
        _add_imports(args, "--allowed_public_imports", ctx.attr.exports)

    toolchain = ProtoLangToolchainInfo(
        mnemonic = "GenProtoDescriptorSet",
        out_replacement_format_flag = "--descriptor_set_out=%s",
        output_files = "single",
        plugin = None,
        progress_message = "Generating the descriptor set of %{label}",
        proto_compiler = find_compiler(ctx),
        protoc_opts = options.experimental_protoc_opts,
    )

    # These inputs make protoc check the imports of every library below.
    below = depset(transitive = [dep[ProtoInfo].transitive_descriptor_sets for dep in ctx.attr.deps])
    proto_common.compile(ctx.actions, info, toolchain, [output], additional_args = args, additional_inputs = below)

def _proto_library(ctx):
    _check_attributes(ctx)
    sources, proto_path = ctx.files.srcs, ""
    strip = _prefix_to_strip(ctx)
    if strip or ctx.attr.import_prefix:
        folder = join(LINKS_FOLDER, ctx.label.name)
        sources = [_link(ctx, source, folder, strip) for source in sources]
        proto_path = join(ctx.label.package, folder)

    descriptor_set = ctx.actions.declare_file(ctx.label.name + "-descriptor-set.proto.bin")
    info = ProtoInfo(
        srcs = sources,
        deps = [dep[ProtoInfo] for dep in ctx.attr.deps],
        descriptor_set = descriptor_set,
        proto_path = proto_path,
        workspace_root = ctx.label.workspace_root,
        bin_dir = ctx.bin_dir.path,
        allow_exports = ctx.attr.allow_exports,
    )
    _make_descriptor_set(ctx, info)
    return [
        info,
        DefaultInfo(
            files = depset([descriptor_set]),
            default_runfiles = ctx.runfiles(),
            data_runfiles = ctx.runfiles([descriptor_set], info.transitive_sources),
        ),
    ]

proto_library = rule(
    _proto_library,
    doc = ".proto files, from which other rules make code. Its own output is their descriptor set.",
    attrs = COMPILER_ATTRS | {
        "allow_exports": attr.label(doc = "Not supported."),
        "data": attr.label_list(allow_files = True),
        "deps": attr.label_list(providers = [ProtoInfo], doc = "Libraries that the sources import."),
        "exports": attr.label_list(providers = [ProtoInfo], doc = "Those of `import public`."),
        "import_prefix": attr.string(doc = "A folder to put before each source's import path."),
        "licenses": attr.string_list(),
        "srcs": attr.label_list(allow_files = [".proto", ".protodevel"]),
        "strip_import_prefix": attr.string(
            default = "/",
            doc = "The folder that import paths start from: in the package, or after / in the repository.",
        ),
    },
    fragments = ["proto"],
    provides = [ProtoInfo],
)
