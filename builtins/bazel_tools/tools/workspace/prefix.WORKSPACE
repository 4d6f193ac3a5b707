# Evaluated before the first load() of every WORKSPACE file.

load("@bazel_tools//tools/build_defs/repo:host_platform.bzl", "local_config_platform")

local_config_platform(name = "local_config_platform")
