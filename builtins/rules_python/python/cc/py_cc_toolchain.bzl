"""Thyme's built-in py_cc_toolchain."""

load("@bazel_tools//tools/python:current.bzl", _py_cc_toolchain = "py_cc_toolchain")

py_cc_toolchain = _py_cc_toolchain
