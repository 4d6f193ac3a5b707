load("@rules_cc//cc:defs.bzl", "cc_binary")
load("@rules_python//python:defs.bzl", "py_library", "py_test")
load("@rules_python//python:proto.bzl", "py_proto_library")

cc_binary(
    name = "_native.so",
    srcs = ["_native.cc"],
    copts = ["-fvisibility=hidden"],
    dynamic_deps = ["//distance:edits"],
    linkshared = True,
    deps = [
        "//distance",
        "@pybind11",
    ],
)

proto_library(
    name = "suggestion_proto",
    srcs = ["suggestion.proto"],
)

py_proto_library(
    name = "suggestion_py_pb2",
    deps = [":suggestion_proto"],
)

py_library(
    name = "spelling",
    srcs = [
        "__init__.py",
        "suggest.py",
    ],
    data = [
        "words.txt",
        ":_native.so",
    ],
    deps = [":suggestion_py_pb2"],
)

py_test(
    name = "spelling_test",
    size = "small",
    srcs = ["spelling_test.py"],
    deps = [":spelling"],
)
