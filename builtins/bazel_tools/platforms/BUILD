load(":aliases.bzl", "old_constraints")

package(default_visibility = ["//visibility:public"])

old_constraints()
