"""Thyme's built-in py_proto_library."""

load("@bazel_tools//tools/proto:python.bzl", _py_proto_library = "py_proto_library")

py_proto_library = _py_proto_library
