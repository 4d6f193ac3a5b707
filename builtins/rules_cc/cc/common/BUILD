exports_files([
    "cc_common.bzl",
    "cc_info.bzl",
    "cc_shared_library_hint_info.bzl",
    "cc_shared_library_info.bzl",
    "debug_package_info.bzl",
])
