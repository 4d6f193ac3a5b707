# Evaluated after every WORKSPACE file. What the file itself declares comes first, and so wins.

load("@bazel_tools//tools/build_defs/repo:defaults.bzl", "default_rules_proto")
load("@bazel_tools//tools/cpp:cc_configure.bzl", "cc_configure")
load("@bazel_tools//tools/cuda:configure.bzl", "cuda_toolkit_configure")
load("@bazel_tools//tools/proto:configure.bzl", "protoc_configure")
load("@bazel_tools//tools/python/local:hub.bzl", "python_configure")

cc_configure()

cuda_toolkit_configure()

default_rules_proto(name = "rules_proto")

protoc_configure()

python_configure()
