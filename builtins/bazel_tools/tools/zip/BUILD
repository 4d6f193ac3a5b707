package(default_visibility = ["//visibility:public"])

# On Windows a sh_binary runs in Bash, whatever its first line says.
alias(
    name = "zipper",
    actual = select({
        "@platforms//os:windows": ":windows/zipper",
        "//conditions:default": ":script/zipper",
    }),
)

sh_binary(
    name = "script/zipper",
    srcs = ["zipper.py"],
    data = ["archive.py"],
)

py_binary(
    name = "windows/zipper",
    srcs = [
        "archive.py",
        "zipper.py",
    ],
    main = "zipper.py",
)

# What py_binary runs. The script comes first.
filegroup(
    name = "python_zip",
    srcs = [
        "python_zip.py",
        "archive.py",
    ],
)

# What py_wheel runs.
filegroup(
    name = "wheel",
    srcs = [
        "wheel.py",
        "archive.py",
    ],
)
