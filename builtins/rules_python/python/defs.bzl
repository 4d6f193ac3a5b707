"""Thyme's built-in Python rules."""

load("@bazel_tools//tools/python:current.bzl", _current_py_toolchain = "current_py_toolchain")
load("@bazel_tools//tools/python:runtime.bzl", _PyRuntimeInfo = "PyRuntimeInfo", _py_runtime_pair = "py_runtime_pair")
load("//python/thyme:rules.bzl", _py_binary = "py_binary", _py_import = "py_import", _py_library = "py_library", _py_runtime = "py_runtime", _py_test = "py_test")
load(":py_info.bzl", _PyInfo = "PyInfo")

PyInfo = _PyInfo
PyRuntimeInfo = _PyRuntimeInfo
current_py_toolchain = _current_py_toolchain
py_binary = _py_binary
py_import = _py_import
py_library = _py_library
py_runtime = _py_runtime
py_runtime_pair = _py_runtime_pair
py_test = _py_test
