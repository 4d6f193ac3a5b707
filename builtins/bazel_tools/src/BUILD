package(default_visibility = ["//visibility:public"])

# Where these lay before //src/conditions.
[
    alias(
        name = name,
        actual = "//src/conditions:" + name,
    )
    for name in [
        "windows",
        "windows_msvc",
    ]
]
