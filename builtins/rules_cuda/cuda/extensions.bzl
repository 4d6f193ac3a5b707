"""The module extension of rules_cuda, for a toolkit that is installed."""

load("//cuda/builtin:aliases.bzl", "cuda_toolkit")

def _toolchain(module_ctx):
    paths = {}
    for module in module_ctx.modules:
        for tag in list(module.tags.toolkit) + list(module.tags.local_toolchain):
            paths.setdefault(tag.name, tag.toolkit_path)
    for name, path in paths.items():
        cuda_toolkit(name = name, toolkit_path = path)

def _tag(name):
    return tag_class(attrs = {"name": attr.string(default = name), "toolkit_path": attr.string()})

toolchain = module_extension(_toolchain, tag_classes = {"local_toolchain": _tag("local_cuda"), "toolkit": _tag("cuda")})
