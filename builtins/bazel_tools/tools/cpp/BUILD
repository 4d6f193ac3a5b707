load(":toolchain_facts.bzl", "DEFAULT_SUITE", "cc_flags", "compiler_flag", "optional_cc_toolchain")

package(default_visibility = ["//visibility:public"])

exports_files([
    "cc_configure.bzl",
    "cc_toolchain_config_lib.bzl",
    "lib_cc_configure.bzl",
    "toolchain_utils.bzl",
    "unix_cc_toolchain_config.bzl",
])

toolchain_type(name = "toolchain_type")

toolchain_type(name = "cc_runtimes_toolchain_type")

toolchain_type(name = "test_runner_toolchain_type")

cc_toolchain_alias(name = "current_cc_toolchain")

optional_cc_toolchain(name = "optional_current_cc_toolchain")

alias(
    name = "crosstool",
    actual = ":current_cc_toolchain",
)

# The default of --crosstool_top.
alias(
    name = "toolchain",
    actual = DEFAULT_SUITE,
)

# For `flag_values` of a config_setting: "gcc", "clang", ...
compiler_flag(name = "compiler")

# Gives a genrule $(CC_FLAGS).
cc_flags(name = "cc_flags")

constraint_setting(name = "cc_compiler")

[
    constraint_value(
        name = name,
        constraint_setting = ":cc_compiler",
    )
    for name in [
        "clang",
        "clang-cl",
        "gcc",
        "mingw",
        "msvc",
        "msys",
    ]
]

filegroup(name = "empty")

# Every program depends on these two.
cc_library(name = "malloc")

cc_library(
    name = "link_extra_lib",
    deps = [":link_extra_libs"],
)

label_flag(
    name = "link_extra_libs",
    build_setting_default = ":empty_lib",
)

cc_library(name = "empty_lib")
