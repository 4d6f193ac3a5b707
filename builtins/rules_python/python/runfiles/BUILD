load("//python/thyme:rules.bzl", "link_file")

link_file(
    name = "link",
    src = "@bazel_tools//tools/python/runfiles:runfiles.py",
    out = "runfiles.py",
)

py_library(
    name = "runfiles",
    srcs = [
        "__init__.py",
        "runfiles.py",
    ],
    imports = ["../.."],
    visibility = ["//visibility:public"],
)
