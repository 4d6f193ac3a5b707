"""Built-in names, for the files that export them again and so cannot see them."""

natives = struct(
    CcInfo = CcInfo,
    CcSharedLibraryHintInfo = CcSharedLibraryHintInfo,
    CcSharedLibraryInfo = CcSharedLibraryInfo,
    CcToolchainConfigInfo = CcToolchainConfigInfo,
    DebugPackageInfo = DebugPackageInfo,
    cc_common = cc_common,
)
