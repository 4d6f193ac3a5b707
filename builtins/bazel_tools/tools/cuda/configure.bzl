"""Declares @local_config_cuda_toolkit: nvcc and the libraries that `thyme configure` found.

The search and its checks are that command's. This only looks below the folders that its variables
name, or, where it has not run, below the nvcc on PATH. What is missing fails only when it is used.
"""

load("//tools/cpp:gnu_cc_configure.bzl", "find_program", "include_dirs", "preprocess")

def _library(title, stem, header, folders = [], version = "", deps = [], family = True):
    return struct(
        title = title,
        stem = stem,
        header = header,
        folders = folders,
        version = version,
        deps = deps,
        # Whether the libraries whose names start alike are parts of it, as cuDNN's are.
        family = family,
    )

_LIBRARIES = {
    "cuda_runtime": _library("The CUDA runtime", "cudart", "cuda_runtime.h"),
    "cupti": _library("CUPTI", "cupti", "cupti.h"),
    "cublas": _library("cuBLAS", "cublas", "cublas_api.h"),
    "cufft": _library("cuFFT", "cufft", "cufft.h"),
    "curand": _library("cuRAND", "curand", "curand.h"),
    "cusolver": _library("cuSOLVER", "cusolver", "cusolver_common.h", deps = [":cublas", ":cusparse"]),
    "cusparse": _library("cuSPARSE", "cusparse", "cusparse.h"),
    "nvrtc": _library("NVRTC", "nvrtc", "nvrtc.h"),
    "cudnn": _library("cuDNN", "cudnn", "cudnn.h", ["CUDNN_INSTALL_PATH"], "TF_CUDNN_VERSION"),
    "nccl": _library("NCCL", "nccl", "nccl.h", ["NCCL_HDR_PATH", "NCCL_INSTALL_PATH"], "TF_NCCL_VERSION", family = False),
    "tensorrt": _library("TensorRT", "nvinfer", "NvInfer.h", ["TENSORRT_INSTALL_PATH"], "TF_TENSORRT_VERSION", family = False),
}

_HEADERS_ONLY = ["cub", "libcudacxx", "thrust"]

TARGETS = ["cuda", "cuda_headers", "cuda_runtime_static"] + _HEADERS_ONLY + _LIBRARIES.keys()

_HEADER_DIRS = ["", "include", "targets/{cpu}-linux/include", "targets/sbsa-linux/include", "include/{cpu}-linux-gnu", "extras/CUPTI/include"]
_LIBRARY_DIRS = ["", "lib64", "targets/{cpu}-linux/lib", "targets/sbsa-linux/lib", "lib", "lib/{cpu}-linux-gnu", "extras/CUPTI/lib64"]

_PARTS = {
    "bin": ["nvcc", "nvcc.profile", "cudafe++", "fatbinary", "nvlink", "ptxas"],
    "bin/crt": ["link.stub"],
    "nvvm/bin": ["cicc"],
    "nvvm/libdevice": ["libdevice.10.bc"],
    "lib/nvidia-cuda-toolkit/bin": ["nvcc", "cicc"],
    "lib/nvidia-cuda-toolkit/libdevice": ["libdevice.10.bc"],
}

# Compilers search it unasked, and it holds far more than CUDA's.
_SYSTEM_HEADERS = "/usr/include"

_BUILD_HEAD = """\
load("@bazel_tools//tools/cuda:toolkit.bzl", "cuda_fact", "cuda_missing", "cuda_toolkit")
load("@platforms//host:constraints.bzl", "HOST_CONSTRAINTS")
load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//visibility:public"])

config_setting(name = "is_found", flag_values = {":found": "True"}, constraint_values = HOST_CONSTRAINTS)

config_setting(name = "is_host", constraint_values = HOST_CONSTRAINTS)

alias(name = "toolkit", actual = select({":is_host": ":host_toolkit", "//conditions:default": ":cross_toolkit"}))

cuda_missing(name = "cross_toolkit", reason = "cuda_library cannot build for another platform than this machine's.")
"""

def _call(kind, **attributes):
    return "%s(\n%s)\n" % (kind, "".join(["    %s = %r,\n" % item for item in attributes.items()]))

def _names(repository_ctx, folder):
    """The names in a folder. The repository is made again when they change."""
    path = repository_ctx.path(folder)
    repository_ctx.watch(path)
    return sorted([entry.basename for entry in path.readdir(watch = "yes")]) if path.is_dir else []

def _named_folders(repository_ctx, variable):
    value = repository_ctx.getenv(variable, "")
    if value.startswith("/") and repository_ctx.path(value).is_dir:
        return [value]
    return [folder for folder in value.split(",") if folder.startswith("/")]

def _below(repository_ctx, roots, patterns):
    cpu = {"amd64": "x86_64", "ppc64le": "powerpc64le"}.get(repository_ctx.os.arch, repository_ctx.os.arch)
    return [(root + "/" + pattern.format(cpu = cpu)).rstrip("/") for root in roots for pattern in patterns]

def _first_with(repository_ctx, folders, name):
    for folder in folders:
        if name in _names(repository_ctx, folder):
            return folder
    return None

def _find_root(repository_ctx):
    roots = _named_folders(repository_ctx, "CUDA_TOOLKIT_PATH")
    if not roots:
        nvcc = repository_ctx.which("nvcc")
        roots = _named_folders(repository_ctx, "CUDA_HOME") + _named_folders(repository_ctx, "CUDA_PATH")
        roots += ([str(nvcc.realpath.dirname.dirname)] if nvcc else []) + ["/usr/local/cuda"]
    programs = _first_with(repository_ctx, [root + "/bin" for root in roots], "nvcc")
    return programs.removesuffix("/bin") if programs else None

def _link(repository_ctx, into, folder, names):
    for name in names:
        repository_ctx.symlink(folder + "/" + name, into + "/" + name)
    return [into + "/" + name for name in names]

def _shared_libraries(repository_ctx, folder, library):
    """Each by its shortest version, which is the name that programs load it by."""
    major = repository_ctx.getenv(library.version, "").split(".")[0] if library.version else ""
    shortest = {}
    for name in _names(repository_ctx, folder):
        stem, _, version = name.partition(".so.")
        is_part = library.family and stem.startswith("lib" + library.stem)
        if (stem == "lib" + library.stem or is_part) and version and major in ["", version.split(".")[0]]:
            shortest[stem] = min(shortest.get(stem, name), name, key = len)
    return shortest.values() if "lib" + library.stem in shortest else []

def _library_target(repository_ctx, name, library, roots, toolkit_headers):
    own = [folder for variable in library.folders for folder in _named_folders(repository_ctx, variable)]
    header_dir = _first_with(repository_ctx, _below(repository_ctx, own + roots, _HEADER_DIRS), library.header)
    own = _named_folders(repository_ctx, library.folders[-1]) if library.folders else []
    for folder in _below(repository_ctx, own or roots, _LIBRARY_DIRS) if header_dir else []:
        files = _shared_libraries(repository_ctx, folder, library)
        if not files:
            continue
        headers = []
        if header_dir != toolkit_headers and not header_dir.startswith(_SYSTEM_HEADERS):
            start = "Nv" if library.header.startswith("Nv") else library.stem
            headers = [entry for entry in _names(repository_ctx, header_dir) if entry.startswith(start)]
            _link(repository_ctx, name + "_files/include", header_dir, headers)
        return _call(
            "cc_library",
            name = name,
            srcs = _link(repository_ctx, name + "_files/lib", folder, files),
            deps = [":" + name + "_headers"] + library.deps,
        ) + _headers_target(name + "_headers", [name + "_files/include"] if headers else [], [":cuda_headers"])
    reason = "%s was not found. Install it, and run `thyme configure`." % library.title
    return _call("cuda_missing", name = name, reason = reason)

def _headers_target(name, includes, deps):
    headers = "glob([%r], allow_empty = True)" % (includes[0] + "/**") if includes else "[]"
    return "cc_library(name = %r, textual_hdrs = %s, includes = %r, deps = %r)\n" % (name, headers, includes, deps)

def _file_target(repository_ctx, name, folders, file, **attributes):
    folder = _first_with(repository_ctx, folders, file)
    if not folder:
        return _call("cuda_missing", name = name, reason = "The CUDA toolkit has no %s." % file)
    srcs = _link(repository_ctx, name + "_files", folder, [file])
    return _call("cc_library", name = name, srcs = srcs, deps = [":cuda_headers"], **attributes)

def _driver_target(repository_ctx, library_dirs):
    """Programs link against a stub, and load the library of the machine's driver."""
    folder = _first_with(repository_ctx, [folder + "/stubs" for folder in library_dirs], "libcuda.so")
    if not folder:
        return _call("cuda_missing", name = "cuda", reason = "The CUDA toolkit has no stubs/libcuda.so.")
    stub = _link(repository_ctx, "cuda_files", folder, ["libcuda.so"])[0]
    return _call(
        "cc_library",
        name = "cuda",
        additional_linker_inputs = [stub],
        linkopts = ["$(location %s)" % stub],
        deps = [":cuda_headers"],
    )

def _toolkit_target(repository_ctx, root, include_dir, library_dirs):
    files = []
    for folder, wanted in _PARTS.items():
        present = _names(repository_ctx, root + "/" + folder)
        files += _link(repository_ctx, "parts/" + folder, root + "/" + folder, [name for name in wanted if name in present])
    host, own_dirs = "", [include_dir]
    if repository_ctx.getenv("GCC_HOST_COMPILER_PATH"):
        host = find_program(repository_ctx, "gcc", "GCC_HOST_COMPILER_PATH")
        own_dirs += include_dirs(repository_ctx, host, [preprocess(repository_ctx, host, "c++", [])]).keys()
        repository_ctx.symlink(host, "parts/host_compiler")
        files.append("parts/host_compiler")
    folder = _first_with(repository_ctx, library_dirs, "libcudadevrt.a")

    # These two keep process ids and random numbers out of the objects.
    usage = repository_ctx.execute([root + "/bin/nvcc", "--help"]).stdout
    return _call(
        "cuda_toolkit",
        name = "host_toolkit",
        nvcc = root + "/bin/nvcc",
        files = files,
        flags = [flag for flag in ["--objdir-as-tempdir", "--frandom-seed"] if flag in usage],
        host_compiler = host,
        include_dirs = own_dirs,
        capabilities = [word.strip() for word in repository_ctx.getenv("TF_CUDA_COMPUTE_CAPABILITIES", "").split(",") if word.strip()],
        device_runtime = _link(repository_ctx, "parts", folder, ["libcudadevrt.a"]) if folder else [],
    )

def _targets(repository_ctx, root, include_dir):
    roots = [root] + _named_folders(repository_ctx, "TF_CUDA_PATHS")
    library_dirs = _below(repository_ctx, roots, _LIBRARY_DIRS)
    includes = []
    if include_dir != _SYSTEM_HEADERS:
        repository_ctx.symlink(include_dir, "include")
        includes = ["include"] + (["include/cccl"] if "cccl" in _names(repository_ctx, include_dir) else [])
    return [
        _toolkit_target(repository_ctx, root, include_dir, library_dirs),
        _headers_target("cuda_headers", includes, []),
        _driver_target(repository_ctx, library_dirs),
        _file_target(repository_ctx, "cuda_runtime_static", library_dirs, "libcudart_static.a", linkopts = ["-ldl", "-lrt", "-lpthread"]),
    ] + [
        _call("alias", name = name, actual = ":cuda_headers")
        for name in _HEADERS_ONLY
    ] + [
        _library_target(repository_ctx, name, library, roots, include_dir)
        for name, library in _LIBRARIES.items()
    ]

def _local_config_cuda_toolkit(repository_ctx):
    root, include_dir = None, None
    if repository_ctx.os.name != "linux":
        reason = "cuda_library works only on Linux."
    elif repository_ctx.getenv("TF_NEED_CUDA") == "0":
        reason = "CUDA is turned off. Run `thyme configure --cuda`."
    else:
        root = _find_root(repository_ctx)
        reason = "No CUDA toolkit was found. Run `thyme configure`, which looks further and says what is missing."
    if root:
        include_dir = _first_with(repository_ctx, _below(repository_ctx, [root], _HEADER_DIRS), "cuda_runtime.h")
    if include_dir:
        targets = _targets(repository_ctx, root, include_dir)
    else:
        targets = [_call("cuda_missing", name = name, reason = reason) for name in TARGETS + ["host_toolkit"]]
    found = _call("cuda_fact", name = "found", value = bool(include_dir))
    repository_ctx.file("BUILD", "\n".join([_BUILD_HEAD, found] + targets))

local_config_cuda_toolkit = repository_rule(_local_config_cuda_toolkit, configure = True)

def cuda_toolkit_configure():
    """Declares it in a WORKSPACE file."""
    if not native.existing_rule("local_config_cuda_toolkit"):
        local_config_cuda_toolkit(name = "local_config_cuda_toolkit")
