"""Thyme's built-in PyRuntimeInfo."""

load("@bazel_tools//tools/python:runtime.bzl", _PyRuntimeInfo = "PyRuntimeInfo")

PyRuntimeInfo = _PyRuntimeInfo
