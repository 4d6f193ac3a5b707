"""cuda_library and cuda_objects."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "use_cpp_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":nvcc.bzl", "compile", "link_device_code", "nvcc_of")

CudaInfo = provider(
    "What one CUDA rule gives another.",
    fields = {
        "defines": "A depset of the macros for CUDA sources only.",
        "objects": "A depset of the objects that no library holds yet.",
        "rdc_objects": "The same, compiled as relocatable device code.",
        "archived_rdc_objects": "A depset of the relocatable objects that libraries hold.",
    },
)

_SOURCES = ["cc", "cpp", "cu", "cxx"]
_HEADERS = ["cuh", "h", "hh", "hpp", "inc", "inl"]

def _from_deps(ctx, field, own = []):
    return depset(own, transitive = [getattr(dep[CudaInfo], field) for dep in ctx.attr.deps if CudaInfo in dep])

def _normal(path):
    parts = []
    for part in path.split("/"):
        if part == ".." and parts and parts[-1] != "..":
            parts.pop()
        elif part not in ["", "."]:
            parts.append(part)
    return "/".join(parts) or "."

def _both_trees(ctx, folder):
    return [_normal(top + "/" + ctx.label.workspace_root + "/" + folder) for top in [".", ctx.bin_dir.path]]

def _compilation_context(ctx, deps):
    own = cc_common.create_compilation_context(
        headers = depset(ctx.files.hdrs + [file for file in ctx.files.srcs if file.extension in _HEADERS]),
        quote_includes = depset(_both_trees(ctx, "")),
        system_includes = depset([path for folder in ctx.attr.includes for path in _both_trees(ctx, ctx.label.package + "/" + folder)]),
        defines = depset(ctx.attr.host_defines),
    )
    return cc_common.merge_compilation_contexts(compilation_contexts = [own] + [dep[CcInfo].compilation_context for dep in deps])

def _compile_all(ctx, nvcc, context, rdc):
    defines = depset(
        ctx.attr.local_defines + ctx.attr.host_local_defines,
        transitive = [context.defines, _from_deps(ctx, "defines", ctx.attr.defines)],
    )
    return [compile(ctx, nvcc, file, context, defines, rdc) for file in ctx.files.srcs if file.extension in _SOURCES]

def _runfiles(ctx, deps):
    return ctx.runfiles(ctx.files.data).merge_all([dep[DefaultInfo].default_runfiles for dep in deps + ctx.attr.data])

def _cuda_objects(ctx):
    deps = ctx.attr.deps + [ctx.attr._runtime]
    nvcc, context = nvcc_of(ctx), _compilation_context(ctx, deps)
    objects, rdc_objects = _compile_all(ctx, nvcc, context, False), _compile_all(ctx, nvcc, context, True)
    linking = cc_common.merge_cc_infos(cc_infos = [dep[CcInfo] for dep in deps]).linking_context
    return [
        DefaultInfo(files = depset(rdc_objects), runfiles = _runfiles(ctx, deps)),
        OutputGroupInfo(objects = objects, pic_objects = objects, rdc_objects = rdc_objects, rdc_pic_objects = rdc_objects),
        CcInfo(compilation_context = context, linking_context = linking),
        CudaInfo(
            defines = _from_deps(ctx, "defines", ctx.attr.defines),
            objects = _from_deps(ctx, "objects", objects),
            rdc_objects = _from_deps(ctx, "rdc_objects", rdc_objects),
            archived_rdc_objects = _from_deps(ctx, "archived_rdc_objects"),
        ),
    ]

def _device_runtime(ctx, nvcc):
    """Kernels that launch kernels need it. Of others, the linker takes nothing from it."""
    libraries = [
        cc_common.create_library_to_link(actions = ctx.actions, static_library = file)
        for file in nvcc.toolkit.device_runtime
    ]
    linker_input = cc_common.create_linker_input(owner = ctx.label, libraries = depset(libraries))
    return cc_common.create_linking_context(linker_inputs = depset([linker_input]))

def _cuda_library(ctx):
    rdc, deps = ctx.attr.rdc, ctx.attr.deps + [ctx.attr._runtime]
    nvcc, context = nvcc_of(ctx), _compilation_context(ctx, deps)
    objects = _from_deps(ctx, "rdc_objects" if rdc else "objects", _compile_all(ctx, nvcc, context, rdc))
    archived = _from_deps(ctx, "archived_rdc_objects")
    below = [dep[CcInfo].linking_context for dep in deps]
    if rdc:
        archived = depset(transitive = [objects, archived])
    if rdc and archived:
        objects = depset([link_device_code(ctx, nvcc, archived)], transitive = [objects])
        below.insert(0, _device_runtime(ctx, nvcc))

    linking, outputs = cc_common.create_linking_context_from_compilation_outputs(
        actions = ctx.actions,
        name = ctx.label.name,
        cc_toolchain = nvcc.cc_toolchain,
        feature_configuration = nvcc.features,
        compilation_outputs = cc_common.create_compilation_outputs(pic_objects = objects),
        linking_contexts = below,
        user_link_flags = ctx.attr.host_linkopts,
        alwayslink = ctx.attr.alwayslink,
        disallow_dynamic_library = True,
    )
    library = outputs.library_to_link
    archives = [file for file in [library.static_library, library.pic_static_library] if file] if library else []
    return [
        DefaultInfo(files = depset(archives), runfiles = _runfiles(ctx, deps)),
        OutputGroupInfo(lib = archives, pic_lib = archives, objects = objects, pic_objects = objects),
        CcInfo(compilation_context = context, linking_context = linking),
        CudaInfo(
            defines = _from_deps(ctx, "defines", ctx.attr.defines),
            objects = depset(),
            rdc_objects = depset(),
            archived_rdc_objects = archived,
        ),
    ]

_ATTRS = {
    "srcs": attr.label_list(allow_files = ["." + name for name in _SOURCES + _HEADERS]),
    "hdrs": attr.label_list(allow_files = ["." + name for name in _HEADERS]),
    "deps": attr.label_list(providers = [CcInfo]),
    "data": attr.label_list(allow_files = True),
    "_toolkit": attr.label(default = "@bazel_tools//tools/cuda:toolkit"),
} | {
    name: attr.string_list()
    for name in ["archs", "copts", "defines", "host_copts", "host_defines", "host_local_defines", "includes", "local_defines", "ptxasopts"]
} | {
    "_" + name: attr.label(default = "//cuda:" + name)
    for name in ["archs", "cc_host_compile_flags_to_skip", "compiler", "copts", "enable", "host_copts", "runtime"]
}

cuda_objects = rule(
    _cuda_objects,
    attrs = _ATTRS,
    fragments = ["cpp"],
    provides = [CcInfo, CudaInfo],
    toolchains = use_cpp_toolchain(),
)

cuda_library = rule(
    _cuda_library,
    attrs = _ATTRS | {
        "alwayslink": attr.bool(),
        "host_linkopts": attr.string_list(),
        "linkopts": attr.string_list(),
        "rdc": attr.bool(),
    },
    fragments = ["cpp"],
    provides = [CcInfo, CudaInfo],
    toolchains = use_cpp_toolchain(),
)
