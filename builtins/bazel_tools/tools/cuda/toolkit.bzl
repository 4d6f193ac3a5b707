"""The rules in the BUILD file of @local_config_cuda_toolkit."""

CudaToolkitInfo = provider(
    "How to run nvcc.",
    fields = {
        "nvcc": "Its absolute path.",
        "files": "A depset of all that it runs or reads, other than headers.",
        "flags": "What every run of it gets.",
        "host_compiler": "An absolute path, or empty for the C++ toolchain's.",
        "include_dirs": "The folders of its own headers, and of `host_compiler`'s.",
        "capabilities": "Those that `thyme configure` chose, as it spells them.",
        "device_runtime": "libcudadevrt.a in a list, if the toolkit has one.",
    },
)

def _cuda_toolkit(ctx):
    return [CudaToolkitInfo(
        nvcc = ctx.attr.nvcc,
        files = depset(ctx.files.files),
        flags = ctx.attr.flags,
        host_compiler = ctx.attr.host_compiler,
        include_dirs = ctx.attr.include_dirs,
        capabilities = ctx.attr.capabilities,
        device_runtime = ctx.files.device_runtime,
    )]

cuda_toolkit = rule(
    _cuda_toolkit,
    attrs = {
        "nvcc": attr.string(),
        "files": attr.label_list(allow_files = True),
        "flags": attr.string_list(),
        "host_compiler": attr.string(),
        "include_dirs": attr.string_list(),
        "capabilities": attr.string_list(),
        "device_runtime": attr.label_list(allow_files = True),
    },
)

def _cuda_missing(ctx):
    fail(ctx.attr.reason)

cuda_missing = rule(_cuda_missing, attrs = {"reason": attr.string()})

def _cuda_fact(ctx):
    return [config_common.FeatureFlagInfo(value = str(ctx.attr.value))]

cuda_fact = rule(_cuda_fact, attrs = {"value": attr.bool()})
