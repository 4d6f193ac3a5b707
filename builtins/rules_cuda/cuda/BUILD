load("@bazel_tools//tools/cuda:configure.bzl", "TARGETS")
load("//cuda/builtin:settings.bzl", "bool_flag", "repeated_flag", "string_flag")

package(default_visibility = ["//visibility:public"])

bool_flag(
    name = "enable",
    build_setting_default = True,
)

config_setting(
    name = "is_enabled",
    flag_values = {":enable": "True"},
)

alias(
    name = "is_valid_toolchain_found",
    actual = "@bazel_tools//tools/cuda:is_found",
)

string_flag(
    name = "archs",
    build_setting_default = "",
)

string_flag(
    name = "compiler",
    build_setting_default = "nvcc",
    values = ["nvcc"],
)

[
    config_setting(
        name = "compiler_is_" + name,
        flag_values = {":compiler": name},
    )
    for name in ["clang", "nvcc"]
]

[
    repeated_flag(
        name = name,
        build_setting_default = "",
    )
    for name in ["cc_host_compile_flags_to_skip", "copts", "host_copts"]
]

label_flag(
    name = "runtime",
    build_setting_default = ":cuda_runtime",
)

[
    alias(
        name = name,
        actual = "@bazel_tools//tools/cuda:" + name,
    )
    for name in TARGETS
]
