sh_library(
    name = "runfiles",
    srcs = ["runfiles.bash"],
    visibility = ["//visibility:public"],
)

exports_files([
    "launcher.bash",
    "runfiles.bash",
])
