"""Thyme's built-in py_runtime."""

load("//python/thyme:rules.bzl", _py_runtime = "py_runtime")

py_runtime = _py_runtime
