# Values for --platforms, so that a workspace needs no platform of its own for a cross build.

package(default_visibility = ["//visibility:public"])

platform(
    name = "linux_aarch64",
    constraint_values = [
        "@platforms//cpu:aarch64",
        "@platforms//os:linux",
    ],
)

platform(
    name = "windows_x86_64",
    constraint_values = [
        "@platforms//cpu:x86_64",
        "@platforms//os:windows",
    ],
)

[
    platform(
        name = "windows_x86_64_" + compiler.replace("-", "_"),
        constraint_values = ["//tools/cpp:" + compiler],
        parents = [":windows_x86_64"],
    )
    for compiler in [
        "clang-cl",
        "mingw",
        "msvc",
    ]
]
