package(default_visibility = ["//visibility:public"])

exports_files(glob(["*.bzl"]))

[
    alias(
        name = name,
        actual = "@bazel_tools//tools/python:" + name,
    )
    for name in ("current_py_cc_headers", "current_py_cc_libs")
]

alias(
    name = "toolchain_type",
    actual = "@bazel_tools//tools/python:cc_toolchain_type",
)
