package(default_visibility = ["//visibility:public"])

exports_files(glob(["*.bzl"]))

[
    alias(
        name = name,
        actual = "@bazel_tools//tools/python:" + name,
    )
    for name in (
        "PY2",
        "PY3",
        "autodetecting_toolchain",
        "autodetecting_toolchain_nonstrict",
        "current_py_toolchain",
        "python_version",
        "toolchain_type",
    )
]

# Nothing of Thyme's registers a toolchain of this type, which rules may ask for as optional.
toolchain_type(name = "exec_tools_toolchain_type")

# For the `deps` of a bzl_library.
[
    filegroup(
        name = file.replace(".", "_"),
        srcs = [file],
    )
    for file in glob(["*.bzl"])
]
