"""The constraints that lay here before they moved to @platforms."""

_VALUES = {
    "cpu": ["aarch64", "arm", "ppc", "s390x", "x86_32", "x86_64"],
    "os": ["android", "freebsd", "ios", "linux", "openbsd", "osx", "windows"],
}

def old_constraints():
    native._era_has("BAZEL_TOOLS_PLATFORMS", or_fail = "@bazel_tools//platforms is gone; use @platforms//os and @platforms//cpu")
    for setting, values in _VALUES.items():
        for name in [setting] + values:
            native.alias(name = name, actual = "@platforms//%s:%s" % (setting, name))
    for name in ("host_platform", "target_platform"):
        native.alias(name = name, actual = "@local_config_platform//:host")
