"""Python toolchains for WORKSPACE files. Each uses a Python of this machine, and downloads none."""

load("@bazel_tools//tools/python/local:hub.bzl", "hub", "toolchain_repository")
load("@bazel_tools//tools/python/version:settings.bzl", "check_version")
load("//python/thyme:toolchains.bzl", "declare_python", "python_versions")

# These say where an interpreter is downloaded from, or concern coverage.
_WITHOUT_EFFECT = ["auth_patterns", "base_url", "ignore_root_user_error", "minor_mapping", "netrc", "platforms", "register_coverage_tool", "tool_versions"]

def py_repositories(**_):
    """The built-in rules depend on nothing."""

def python_register_toolchains(name, python_version, register_toolchains = True, set_python_version_constraint = False, **others):
    check_version(python_version, "python_register_toolchains")
    for key, value in others.items():
        if value and key not in _WITHOUT_EFFECT:
            fail("python_register_toolchains(%s) is not supported: Thyme uses a Python of this machine as it is" % key)
    declare_python(name, python_version)
    toolchain_repository(name + "_toolchains", python_version, name, constrained = set_python_version_constraint)
    if register_toolchains:
        native.register_toolchains("@%s_toolchains//:all" % name)
        if not set_python_version_constraint and not native.existing_rule("pythons_hub"):
            hub(default_version = python_version)

def python_register_multi_toolchains(name, python_versions, default_version = None, **others):
    _register_each(name, python_versions, default_version or python_versions[0], others)

def _register_each(name, versions, default, others):
    versions = [version for version in versions if version != default] + [default]
    for version in versions:
        python_register_toolchains(name + "_" + version.replace(".", "_"), version, set_python_version_constraint = version != default, **others)
    python_versions(name = name, prefix = name + "_", versions = versions)
