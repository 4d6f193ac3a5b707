"""The rules that take python_version."""

load("//python/thyme:rules.bzl", _py_binary = "py_binary", _py_test = "py_test")

py_binary = _py_binary
py_test = _py_test
