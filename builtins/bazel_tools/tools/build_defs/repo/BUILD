package(default_visibility = ["//visibility:public"])

exports_files([
    "cache.bzl",
    "git.bzl",
    "http.bzl",
    "local.bzl",
    "utils.bzl",
])
