"""Thyme's built-in py_test."""

load("//python/thyme:rules.bzl", _py_test = "py_test")

py_test = _py_test
