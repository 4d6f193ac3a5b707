"""Thyme's built-in py_import."""

load("//python/thyme:rules.bzl", _py_import = "py_import")

py_import = _py_import
