package_group(
    name = "function_transition_whitelist",
    packages = ["public"],
)
