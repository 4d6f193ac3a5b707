"""The rule that makes a Python toolchain of py_runtime targets."""

load(":runtime.bzl", _py_runtime_pair = "py_runtime_pair")

py_runtime_pair = _py_runtime_pair
