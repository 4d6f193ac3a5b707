cc_library(
    name = "runfiles",
    hdrs = ["runfiles.h"],
    include_prefix = "rules_cc/cc/runfiles",
    visibility = ["//visibility:public"],
    deps = ["@bazel_tools//tools/cpp/runfiles"],
)
