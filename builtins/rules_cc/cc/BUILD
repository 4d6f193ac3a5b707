package(default_visibility = ["//visibility:public"])

exports_files([
    "action_names.bzl",
    "cc_toolchain_config_lib.bzl",
    "defs.bzl",
    "find_cc_toolchain.bzl",
])

[
    alias(
        name = name,
        actual = "@bazel_tools//tools/cpp:" + name,
    )
    for name in [
        "current_cc_toolchain",
        "optional_current_cc_toolchain",
        "toolchain_type",
    ]
]
