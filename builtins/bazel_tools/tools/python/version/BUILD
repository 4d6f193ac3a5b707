# Which version of Python a configuration is for. @rules_python's config_settings are aliases of these.

load(":fixed_flags.bzl", "FIXED_FLAGS", "fixed_flags")
load(":settings.bzl", "MINOR_VERSIONS", "flag_is_given", "minor_version", "version_flag")

package(default_visibility = ["//visibility:public"])

fixed_flags()

flag_is_given(name = "has_chosen_python")

config_setting(
    name = "is_chosen",
    flag_values = {":has_chosen_python": "yes"},
)

# Empty if neither a flag nor the workspace names a version.
version_flag(
    name = "python_version",
    build_setting_default = "",
    checked = FIXED_FLAGS,
    chosen = select({
        ":is_chosen": "@local_config_chosen_python//:chosen_version",
        "//conditions:default": None,
    }),
    default = "@pythons_hub//:default_version",
)

config_setting(
    name = "is_unset",
    flag_values = {":python_version": ""},
)

# Toolchains are matched with this, which runs no interpreter.
minor_version(
    name = "named_minor_version",
    version = ":python_version",
)

minor_version(
    name = "python_version_major_minor",
    version = select({
        ":is_unset": "@pythons_hub//:unnamed_version",
        "//conditions:default": ":python_version",
    }),
)

[
    config_setting(
        name = "is_python_" + version,
        flag_values = {":python_version_major_minor": version},
    )
    for version in MINOR_VERSIONS
]
