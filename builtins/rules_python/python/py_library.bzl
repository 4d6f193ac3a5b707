"""Thyme's built-in py_library."""

load("//python/thyme:rules.bzl", _py_library = "py_library")

py_library = _py_library
