package(default_visibility = ["//visibility:public"])

alias(
    name = "host_platform",
    actual = "@local_config_platform//:host",
)

filegroup(name = "bzl_srcs")
