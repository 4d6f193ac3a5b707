"""The attributes that pip.parse and pip_parse share, and the settings that are made of them."""

LOCK_ATTRS = {
    "requirements_by_platform": attr.label_keyed_string_dict(allow_files = True),
    "requirements_darwin": attr.label(allow_single_file = True),
    "requirements_linux": attr.label(allow_single_file = True),
    "requirements_lock": attr.label(allow_single_file = True),
    "requirements_windows": attr.label(allow_single_file = True),
}

PIP_ATTRS = {
    "download_only": attr.bool(),
    "enable_implicit_namespace_pkgs": attr.bool(),
    "environment": attr.string_dict(),
    "envsubst": attr.string_list(),
    "experimental_extra_index_urls": attr.string_list(),
    "experimental_index_url": attr.string(),
    "experimental_index_url_overrides": attr.string_dict(),
    "experimental_requirement_cycles": attr.string_list_dict(),
    "extra_hub_aliases": attr.string_list_dict(),
    "extra_pip_args": attr.string_list(),
    "pip_data_exclude": attr.string_list(),
    "python_interpreter": attr.string(),
    "python_interpreter_target": attr.label(),
    "quiet": attr.bool(default = True),
    "timeout": attr.int(default = 600),

    # Refused, once a package is needed.
    "experimental_target_platforms": attr.string_list(),
    "target_platforms": attr.string_list(),

    # Without effect: pip always has the user's settings, and does the downloading.
    "add_libdir_to_library_search_path": attr.bool(),
    "auth_patterns": attr.string_dict(),
    "incompatible_generate_aliases": attr.bool(),
    "isolated": attr.bool(),
    "netrc": attr.string(),
    "parallel_download": attr.bool(),
    "simpleapi_skip": attr.string_list(),
    "use_hub_alias_dependencies": attr.bool(),
}

def settings_of(attrs):
    """Their values as plain data. The interpreter's label is text, and so fetches nothing yet."""
    settings = {name: getattr(attrs, name) for name in PIP_ATTRS}
    settings["python_interpreter_target"] = str(attrs.python_interpreter_target or "")
    return settings

def package_annotation(additive_build_content = None, copy_files = {}, copy_executables = {}, data = [], data_exclude_glob = [], srcs_exclude_glob = []):
    """Changes to the targets of one package, as JSON."""
    return json.encode(dict(
        additive_build_content = additive_build_content or "",
        copy_executables = copy_executables,
        copy_files = copy_files,
        data = data,
        data_exclude_glob = data_exclude_glob,
        srcs_exclude_glob = srcs_exclude_glob,
    ))
