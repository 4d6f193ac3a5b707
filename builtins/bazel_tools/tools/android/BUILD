toolchain_type(
    name = "sdk_toolchain_type",
    visibility = ["//visibility:public"],
)
