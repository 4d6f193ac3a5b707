"""The extension for Python toolchains. Each uses a Python of this machine, and downloads none."""

load("@bazel_tools//tools/python/local:hub.bzl", "hub", "toolchain_repository")
load("@bazel_tools//tools/python/version:settings.bzl", "check_version")
load("//python/thyme:toolchains.bzl", "declare_python", "python_versions")

def _default_of(ctx, module):
    """The version that a module wants where nothing names another, or an empty string."""
    for tag in module.tags.defaults:
        from_file = ctx.read(tag.python_version_file, watch = "yes").removeprefix("\357\273\277").strip() if tag.python_version_file else ""
        from_variable = ctx.getenv(tag.python_version_env) if tag.python_version_env else ""
        if from_variable or from_file or tag.python_version:
            return from_variable or from_file or tag.python_version
    tags = module.tags.toolchain
    marked = [tag.python_version for tag in tags if tag.is_default or len(tags) == 1]
    if len(marked) > 1:
        fail("the toolchains for Python %s and %s both have is_default = True" % (marked[0], marked[1]))
    return marked[0] if marked else ""

def _refuse_changes(module):
    for tag in module.tags.single_version_override + module.tags.single_version_platform_override:
        if tag.patches or getattr(tag, "distutils", None) or getattr(tag, "distutils_content", None):
            fail("an override's `patches` and `distutils` are not supported: Thyme uses a Python of this machine as it is")

def _python(ctx):
    pythons, default, preferred = {}, "", ""
    for module in ctx.modules:
        if module.is_root:
            _refuse_changes(module)
            default = _default_of(ctx, module)
        elif module.name == "rules_python":
            preferred = _default_of(ctx, module)
        for tag in module.tags.toolchain:
            check_version(tag.python_version, "python.toolchain")
            pythons[tag.python_version] = "python_" + tag.python_version.replace(".", "_")

            # Before rules_python 0.23, a module named its toolchain and registered it itself.
            if tag.name and module.is_root:
                toolchain_repository(tag.name + "_toolchains", tag.python_version, pythons[tag.python_version], constrained = False)
                if tag.name != pythons[tag.python_version]:
                    declare_python(tag.name, tag.python_version)
    if default:
        check_version(default, "python.defaults")
        pythons[default] = "python_" + default.replace(".", "_")
    for version, name in pythons.items():
        declare_python(name, version)
    hub(pythons, default, preferred)
    python_versions(name = "python_versions", prefix = "python_", versions = pythons.keys())

# The override tags say where an interpreter is downloaded from.
_DOWNLOAD_ATTRS = {
    "patch_strip": attr.int(),
    "patches": attr.label_list(),
    "python_version": attr.string(mandatory = True),
    "strip_prefix": attr.string(),
    "urls": attr.string_list(),
}

python = module_extension(
    _python,
    tag_classes = {
        "defaults": tag_class({
            "python_version": attr.string(),
            "python_version_env": attr.string(),
            "python_version_file": attr.label(),
        }),
        "override": tag_class({
            "auth_patterns": attr.string_dict(),
            "available_python_versions": attr.string_list(),
            "base_url": attr.string(),
            "ignore_root_user_error": attr.bool(),
            "minor_mapping": attr.string_dict(),
            "netrc": attr.string(),
            "register_all_versions": attr.bool(),
        }),
        "single_version_override": tag_class(dict(
            _DOWNLOAD_ATTRS,
            distutils = attr.label(),
            distutils_content = attr.string(),
            sha256 = attr.string_dict(),
        )),
        "single_version_platform_override": tag_class(dict(
            _DOWNLOAD_ATTRS,
            arch = attr.string(),
            coverage_tool = attr.label(),
            os_name = attr.string(),
            platform = attr.string(),
            sha256 = attr.string(),
            target_compatible_with = attr.string_list(),
            target_settings = attr.string_list(),
        )),
        "toolchain": tag_class({
            "configure_coverage_tool": attr.bool(),
            "ignore_root_user_error": attr.bool(),
            "is_default": attr.bool(),
            "name": attr.string(),
            "python_version": attr.string(mandatory = True),
        }),
    },
)
