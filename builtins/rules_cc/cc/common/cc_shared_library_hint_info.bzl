"""The built-in CcSharedLibraryHintInfo."""

load("//cc:native.bzl", "natives")

CcSharedLibraryHintInfo = natives.CcSharedLibraryHintInfo
