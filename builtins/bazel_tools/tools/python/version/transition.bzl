"""What python_version = "3.12" does to a py_binary or py_test and to all that it depends on."""

load(":settings.bzl", "check_version")

_VERSION = "//tools/python/version:python_version"
_CHOSEN = "//command_line_option:python"

def _transition(_settings, attr):
    version = getattr(attr, "python_version", "")
    if not version or version.startswith("PY"):
        return {}
    check_version(version, "python_version")
    return {_VERSION: version, _CHOSEN: None}

rule_transition = transition(implementation = _transition, inputs = [], outputs = [_VERSION, _CHOSEN])
