package(default_visibility = ["//visibility:public"])

exports_files([
    "defs.bzl",
    "py_binary.bzl",
    "py_info.bzl",
    "py_library.bzl",
    "py_test.bzl",
])
