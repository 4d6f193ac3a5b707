exports_files(glob([
    "*.bzl",
    "*.py",
]))
