package(default_visibility = ["//visibility:public"])

exports_files([
    "hash.bzl",
    "sha256",
])
