"""cc_proto_library. An aspect builds each proto_library once, however many rules ask for it."""

load("//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
load(":common.bzl", "ProtoLangToolchainInfo", "proto_common", "root_below")
load(":info.bzl", "ProtoInfo")

_CcProtoInfo = provider(
    "What the aspect made of one proto_library.",
    fields = {
        "files": "A list of its code and libraries.",
        "headers": "A depset of its headers, or of its dependencies' if it has no sources.",
    },
)

def _generate(ctx, target, toolchain):
    """Returns the headers and the sources."""
    info = target[ProtoInfo]
    if not proto_common.experimental_should_generate_code(info, toolchain, "cc_proto_library", target.label):
        return [], []
    headers = proto_common.declare_generated_files(ctx.actions, info, ".pb.h")
    sources = proto_common.declare_generated_files(ctx.actions, info, ".pb.cc")
    proto_common.compile(ctx.actions, info, toolchain, headers + sources, experimental_output_files = "multiple")
    return headers, sources

def _include_root(ctx, info):
    """Generated code includes a header by its .proto file's import path."""
    folder = root_below(info, ctx.bin_dir.path).removeprefix(ctx.label.workspace_root)
    return "/" + folder.lstrip("/") if folder else ""

def _library_files(library, features):
    """A DLL must resolve all its symbols, so it is made only for a program that asks for it."""
    if not library:
        return []
    is_dll = cc_common.is_enabled(feature_configuration = features, feature_name = "targets_windows")
    shared = not is_dll and (library.resolved_symlink_dynamic_library or library.dynamic_library)
    return [file for file in (library.static_library, library.pic_static_library, shared) if file]

def _cc_proto_aspect(target, ctx):
    toolchain = ctx.attr._aspect_cc_proto_toolchain[ProtoLangToolchainInfo]
    headers, sources = _generate(ctx, target, toolchain)
    libraries = getattr(ctx.rule.attr, "deps", [])
    deps = [dep[CcInfo] for dep in [toolchain.runtime] + libraries if dep and CcInfo in dep]
    passed_on = depset()
    if not target[ProtoInfo].direct_sources:
        passed_on = depset(transitive = [dep[_CcProtoInfo].headers for dep in libraries if _CcProtoInfo in dep])

    cc_toolchain = find_cpp_toolchain(ctx)
    features = cc_common.configure_features(
        ctx = ctx,
        cc_toolchain = cc_toolchain,
        requested_features = ctx.features,
        unsupported_features = ctx.disabled_features + ["layering_check", "parse_headers"],
    )
    shared = dict(name = ctx.label.name, actions = ctx.actions, cc_toolchain = cc_toolchain, feature_configuration = features)
    compilation_context, objects = cc_common.compile(
        srcs = sources,
        public_hdrs = headers,
        textual_hdrs = passed_on,
        strip_include_prefix = _include_root(ctx, target[ProtoInfo]),
        compilation_contexts = [dep.compilation_context for dep in deps],
        **shared
    )
    linking_context, linked = cc_common.create_linking_context_from_compilation_outputs(
        compilation_outputs = objects,
        linking_contexts = [dep.linking_context for dep in deps],
        disallow_dynamic_library = not cc_common.is_enabled(feature_configuration = features, feature_name = "supports_dynamic_linker"),
        **shared
    )
    return [
        CcInfo(compilation_context = compilation_context, linking_context = linking_context),
        _CcProtoInfo(
            files = headers + sources + _library_files(linked.library_to_link, features),
            headers = depset(headers, transitive = [passed_on]),
        ),
    ]

cc_proto_aspect = aspect(
    _cc_proto_aspect,
    attr_aspects = ["deps"],
    attrs = {
        "_aspect_cc_proto_toolchain": attr.label(
            default = configuration_field("proto", "proto_toolchain_for_cc"),
            providers = [ProtoLangToolchainInfo],
        ),
    },
    fragments = ["cpp", "proto"],
    provides = [CcInfo],
    required_providers = [ProtoInfo],
    toolchains = use_cpp_toolchain(),
)

def _cc_proto_library(ctx):
    if len(ctx.attr.deps) != 1:
        fail("it must name exactly one proto_library, not %d; write a cc_proto_library for each" % len(ctx.attr.deps), attr = "deps")
    library = ctx.attr.deps[0]
    return [library[CcInfo], DefaultInfo(files = depset(library[_CcProtoInfo].files))]

cc_proto_library = rule(
    _cc_proto_library,
    doc = "The C++ code of one proto_library and of all that it depends on.",
    attrs = {"deps": attr.label_list(aspects = [cc_proto_aspect], providers = [ProtoInfo])},
    provides = [CcInfo],
)
