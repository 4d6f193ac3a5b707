load("@rules_cc//cc:defs.bzl", "cc_binary")
load("@rules_python//python:defs.bzl", "py_library")

cc_binary(
    name = "_op.so",
    srcs = ["op.cc"],
    # Where pip puts NVIDIA's NCCL.
    linkopts = ["-Wl,-rpath,$$ORIGIN/../nvidia/nccl/lib"],
    linkshared = True,
    deps = [
        "//kernel",
        "@rules_python//python/cc:current_py_cc_headers",
    ],
)

py_library(
    name = "gpusum",
    srcs = [
        "__init__.py",
        "__main__.py",
    ],
    data = [":_op.so"],
)
