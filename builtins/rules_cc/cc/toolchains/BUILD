exports_files([
    "cc_toolchain.bzl",
    "cc_toolchain_alias.bzl",
    "cc_toolchain_config_info.bzl",
    "cc_toolchain_suite.bzl",
])
