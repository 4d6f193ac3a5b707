"""The built-in cc_common."""

load("//cc:native.bzl", "natives")

cc_common = natives.cc_common
