load("@bazel_tools//tools/python/version:fixed_flags.bzl", "FIXED_FLAGS")
load("@bazel_tools//tools/python/version:settings.bzl", "MINOR_VERSIONS")

package(default_visibility = ["//visibility:public"])

exports_files(["transition.bzl"])

[
    alias(
        name = name,
        actual = "@bazel_tools//tools/python/version:" + name,
    )
    for name in FIXED_FLAGS + ["python_version", "python_version_major_minor"] + ["is_python_" + version for version in MINOR_VERSIONS]
]

alias(
    name = "is_python_version_unset",
    actual = "@bazel_tools//tools/python/version:is_unset",
)

config_setting(
    name = "is_py_freethreaded",
    flag_values = {":py_freethreaded": "yes"},
)

config_setting(
    name = "is_py_non_freethreaded",
    flag_values = {":py_freethreaded": "no"},
)
