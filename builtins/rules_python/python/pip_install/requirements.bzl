"""Where compile_pip_requirements once was."""

load("//python/thyme:compile.bzl", _compile_pip_requirements = "compile_pip_requirements")

compile_pip_requirements = _compile_pip_requirements
