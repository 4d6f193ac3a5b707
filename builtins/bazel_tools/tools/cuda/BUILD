# The way from @rules_cuda to the toolkit, which only this repository can name.

load(":configure.bzl", "TARGETS")

[
    alias(
        name = name,
        actual = "@local_config_cuda_toolkit//:" + name,
        visibility = ["//visibility:public"],
    )
    for name in TARGETS + ["is_found", "toolkit"]
]
