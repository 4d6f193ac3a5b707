"""Thyme's built-in py_runtime_pair."""

load("@bazel_tools//tools/python:runtime.bzl", _py_runtime_pair = "py_runtime_pair")

py_runtime_pair = _py_runtime_pair
