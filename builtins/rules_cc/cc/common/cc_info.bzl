"""The built-in CcInfo."""

load("//cc:native.bzl", "natives")

CcInfo = natives.CcInfo
