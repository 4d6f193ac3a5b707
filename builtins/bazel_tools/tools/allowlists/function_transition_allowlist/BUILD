package_group(
    name = "function_transition_allowlist",
    packages = ["public"],
)
