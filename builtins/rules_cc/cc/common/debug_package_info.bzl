"""The built-in DebugPackageInfo."""

load("//cc:native.bzl", "natives")

DebugPackageInfo = natives.DebugPackageInfo
