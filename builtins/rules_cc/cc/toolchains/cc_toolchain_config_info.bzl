"""The built-in CcToolchainConfigInfo."""

load("//cc:native.bzl", "natives")

CcToolchainConfigInfo = natives.CcToolchainConfigInfo
