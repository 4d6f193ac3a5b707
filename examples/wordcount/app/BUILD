cc_binary(
    name = "wordcount",
    srcs = ["main.cc"],
    deps = ["//lib:count"],
)

sh_test(
    name = "wordcount_test",
    size = "small",
    srcs = ["wordcount_test.sh"],
    args = ["$(rootpath :wordcount)"],
    data = [":wordcount"],
)
