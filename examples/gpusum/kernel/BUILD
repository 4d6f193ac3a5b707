load("@rules_cuda//cuda:defs.bzl", "cuda_library")

cuda_library(
    name = "kernel",
    srcs = ["sum.cu"],
    hdrs = ["sum.h"],
    visibility = ["//gpusum:__pkg__"],
    deps = ["@rules_cuda//cuda:nccl"],
)
