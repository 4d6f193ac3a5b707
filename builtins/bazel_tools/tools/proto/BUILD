load(":prebuilt.bzl", "linked_program")

package(default_visibility = ["//visibility:public"])

alias(
    name = "protoc",
    actual = "@local_config_protoc//:protoc",
)

# With --prebuilt_protoc, it stands for protobuf's own compilers wherever they are tools.
linked_program(
    name = "prebuilt_protoc",
    src = ":protoc",
    tags = ["manual"],
)

[
    alias(
        name = name,
        actual = "@com_google_protobuf//:" + name,
    )
    for name in ("cc_toolchain", "java_toolchain", "javalite_toolchain")
]
