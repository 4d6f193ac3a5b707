"""What python_version = "3.12" does to a py_binary or py_test and to all that it depends on."""

load("@pythons_hub//:versions.bzl", "DECLARED_DEFAULT")
load(":settings.bzl", "check_version")

_VERSION = "//tools/python/version:python_version"
_CHOSEN = "//command_line_option:python"

def _transition(settings, attr):
    version = getattr(attr, "python_version", "")
    if not version or version.startswith("PY"):
        return {}
    check_version(version, "python_version")

    # A new configuration would have all of the program's C++ compiled again.
    if version == (settings[_CHOSEN] or settings[_VERSION] or DECLARED_DEFAULT):
        return {}
    return {_VERSION: "" if version == DECLARED_DEFAULT else version, _CHOSEN: None}

rule_transition = transition(implementation = _transition, inputs = [_VERSION, _CHOSEN], outputs = [_VERSION, _CHOSEN])
