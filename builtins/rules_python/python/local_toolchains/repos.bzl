"""Toolchains for interpreters that a workspace names by their paths."""

load("@bazel_tools//tools/python/local:hub.bzl", "named_toolchains")
load("@bazel_tools//tools/python/local:repository.bzl", "named_python")

local_runtime_repo = named_python
local_runtime_toolchains_repo = named_toolchains
