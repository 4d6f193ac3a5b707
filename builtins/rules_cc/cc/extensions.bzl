"""The module extension that detects the machine's C++ toolchain, under both of its names."""

load("@bazel_tools//tools/cpp:cc_configure.bzl", _extension = "cc_configure_extension")

cc_configure = _extension
cc_configure_extension = _extension
