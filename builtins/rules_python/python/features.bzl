"""What the built-in rules can do, for code that adapts to the version of rules_python."""

features = struct(
    headers_abi3 = False,
    precompile = False,
    py_info_site_packages_symlinks = False,
    py_info_venv_symlinks = False,
    uses_builtin_rules = True,
    version = "",
    zipapp_rules = False,
)
