# Windows starts only an .exe, so each py_binary and sh_binary for it gets a copy of this one.

alias(
    name = "launcher",
    actual = select({
        "@platforms//os:windows": ":windows_launcher",
        "//conditions:default": ":none",
    }),
    visibility = ["//visibility:public"],
)

filegroup(name = "none")

cc_binary(
    name = "windows_launcher",
    srcs = ["launcher.c"],
    features = ["static_link_msvcrt"],
    link_extra_lib = "//tools/cpp:empty_lib",
    tags = ["manual"],
)

toolchain_type(
    name = "launcher_maker_toolchain_type",
    visibility = ["//visibility:public"],
)

toolchain_type(
    name = "launcher_toolchain_type",
    visibility = ["//visibility:public"],
)
