load("@rules_cc//cc:defs.bzl", "cc_library", "cc_shared_library", "cc_test")

package(default_visibility = ["//visibility:public"])

cc_library(
    name = "distance",
    srcs = ["distance.cc"],
    hdrs = ["distance.h"],
)

cc_shared_library(
    name = "edits",
    deps = [":distance"],
)

cc_test(
    name = "distance_test",
    size = "small",
    srcs = ["distance_test.cc"],
    linkstatic = True,
    deps = [":distance"],
)
