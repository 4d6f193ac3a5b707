load(":current.bzl", "current_interpreter", "current_py_cc", "current_py_toolchain")
load(":runtime.bzl", "path_runtimes")
load("//tools/python/version:settings.bzl", "major_version")

package(default_visibility = ["//visibility:public"])

exports_files(glob(["*.bzl"]))

toolchain_type(name = "toolchain_type")

toolchain_type(name = "cc_toolchain_type")

path_runtimes(name = "path_runtimes")

[
    toolchain(
        name = name,
        toolchain = ":path_runtimes",
        toolchain_type = ":toolchain_type",
    )
    for name in ("autodetecting_toolchain", "autodetecting_toolchain_nonstrict")
]

major_version(name = "python_version")

[
    config_setting(
        name = name,
        flag_values = {":python_version": name},
    )
    for name in ("PY2", "PY3")
]

current_py_toolchain(name = "current_py_toolchain")

current_interpreter(name = "current_interpreter")

current_py_cc(
    name = "current_py_cc_headers",
    part = "headers",
)

current_py_cc(
    name = "current_py_cc_libs",
    part = "libs",
)
