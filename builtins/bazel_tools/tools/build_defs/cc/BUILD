exports_files([
    "action_names.bzl",
])
