"""Built-in names, for the files that export them again and so cannot see them."""

built_in = struct(
    JavaInfo = JavaInfo,
    JavaPluginInfo = JavaPluginInfo,
    ProguardSpecInfo = ProguardSpecProvider,
    java_common = java_common,
)
