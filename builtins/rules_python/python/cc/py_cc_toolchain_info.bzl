"""Thyme's built-in PyCcToolchainInfo."""

load("@bazel_tools//tools/python:current.bzl", _PyCcToolchainInfo = "PyCcToolchainInfo")

PyCcToolchainInfo = _PyCcToolchainInfo
