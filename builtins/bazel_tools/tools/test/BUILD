filegroup(
    name = "coverage_support",
    srcs = [
        "collect_coverage.py",
        "collect_coverage.sh",
        "lcov.py",
        "measure_python.py",
    ],
    visibility = ["//visibility:public"],
)

toolchain_type(
    name = "default_test_toolchain_type",
    visibility = ["//visibility:public"],
)
