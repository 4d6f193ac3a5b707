package(default_visibility = ["//visibility:public"])

exports_files([
    "make_tar.py",
    "pkg.bzl",
])
