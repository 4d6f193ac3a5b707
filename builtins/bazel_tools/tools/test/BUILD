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
