"""Packages from a Python index, for WORKSPACE files; and the rule that writes lock files."""

load("//python/thyme:compile.bzl", _compile_pip_requirements = "compile_pip_requirements")
load("//python/thyme:lock.bzl", "normalize_name")
load("//python/thyme:pip_attrs.bzl", _package_annotation = "package_annotation")
load("//python/thyme:pip_hub.bzl", _pip_install = "pip_install", _pip_parse = "pip_parse")

compile_pip_requirements = _compile_pip_requirements
package_annotation = _package_annotation
pip_utils = struct(normalize_name = normalize_name)

def pip_parse(name = "pip_parsed_deps", requirements = None, **attrs):
    _pip_parse(name = name, **dict({"requirements_lock": requirements}, **attrs))

def pip_install(requirements, name = "pip", **attrs):
    _pip_install(name = name, requirements = requirements, **attrs)
