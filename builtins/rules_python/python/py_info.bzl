"""Thyme's built-in PyInfo."""

load("@bazel_tools//tools/python:globals.bzl", "PY_INFO")

PyInfo = PY_INFO
