package(default_visibility = ["//visibility:public"])

toolchain(
    name = "runtime_env_toolchain",
    toolchain = "@bazel_tools//tools/python:path_runtimes",
    toolchain_type = "@bazel_tools//tools/python:toolchain_type",
)
