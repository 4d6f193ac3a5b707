"""Thyme's built-in current_py_toolchain."""

load("@bazel_tools//tools/python:current.bzl", _current_py_toolchain = "current_py_toolchain")

current_py_toolchain = _current_py_toolchain
