load(":embed.bzl", "embed_text")

embed_text(
    name = "stop_words",
    src = "stop_words.txt",
    constant = "kStopWords",
)

cc_library(
    name = "count",
    srcs = [
        "count.cc",
        ":stop_words",
    ],
    hdrs = ["count.h"],
    visibility = ["//app:__pkg__"],
)

cc_test(
    name = "count_test",
    size = "small",
    srcs = ["count_test.cc"],
    deps = [":count"],
)
