package(default_visibility = ["//visibility:public"])

sh_binary(
    name = "zipper",
    srcs = ["zipper.py"],
    data = ["archive.py"],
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
