"""Thyme's built-in py_binary."""

load("//python/thyme:rules.bzl", _py_binary = "py_binary")

py_binary = _py_binary
