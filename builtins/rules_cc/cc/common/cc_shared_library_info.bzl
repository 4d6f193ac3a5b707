"""The built-in CcSharedLibraryInfo."""

load("//cc:native.bzl", "natives")

CcSharedLibraryInfo = natives.CcSharedLibraryInfo
