package(default_visibility = ["//visibility:public"])

alias(
    name = "protoc",
    actual = "@local_config_protoc//:protoc",
)

[
    alias(
        name = name,
        actual = "@com_google_protobuf//:" + name,
    )
    for name in ("cc_toolchain", "java_toolchain", "javalite_toolchain")
]
