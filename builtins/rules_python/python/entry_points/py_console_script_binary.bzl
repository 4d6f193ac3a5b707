"""Thyme's built-in py_console_script_binary."""

load("//python/thyme:rules.bzl", _py_console_script_binary = "py_console_script_binary")

py_console_script_binary = _py_console_script_binary
