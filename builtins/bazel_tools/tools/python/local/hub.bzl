"""Repositories of toolchains. They run no interpreter, so registering them costs nothing."""

load(":build_file.bzl", "write_build_file")
load(":repository.bzl", "chosen_python", "local_python")

_VERSIONS = """\
DECLARED_DEFAULT = %r
DEFAULT_PYTHON_VERSION = %r
PYTHON_VERSIONS = %r
"""

def _toolchain_repository(ctx):
    write_build_file(ctx, ".", Label(":targets.bzl"), ctx.attr.macro, json.decode(ctx.attr.arguments))
    for name, text in ctx.attr.files.items():
        ctx.file(name, text, executable = False)

_toolchains = repository_rule(
    _toolchain_repository,
    attrs = {"arguments": attr.string(), "files": attr.string_dict(), "macro": attr.string()},
    configure = True,
)

def _named_toolchains(ctx):
    names = ["runtimes", "default_runtimes", "exec_compatible_with", "target_compatible_with", "target_settings"]
    write_build_file(ctx, ".", Label(":targets.bzl"), "named_toolchain_targets", {name: getattr(ctx.attr, name) for name in names})

named_toolchains = repository_rule(
    _named_toolchains,
    doc = "The local_runtime_toolchains_repo of rules_python.",
    attrs = {
        "default_runtimes": attr.string_list(),
        "exec_compatible_with": attr.string_list_dict(),
        "runtimes": attr.string_list(),
        "target_compatible_with": attr.string_list_dict(),
        "target_settings": attr.string_list_dict(),
    },
    configure = True,
)

def toolchain_repository(name, version, python, constrained):
    """Declares the toolchains of the repository `python`."""
    _toolchains(name = name, macro = "toolchain_targets", arguments = json.encode({"pythons": [[version, python]], "constrained": constrained}))

def hub(pythons = {}, default_version = "", preferred_version = ""):
    """Declares @pythons_hub, which Thyme always registers.

    Args:
      pythons: from each declared version to its repository.
      default_version: for a build that names none.
      preferred_version: if there is no default, it is taken before the python3 on PATH.
    """
    local_python(name = "pythons_hub_unnamed", version = preferred_version, takes_any = True)
    _toolchains(
        name = "pythons_hub",
        macro = "hub_targets",
        arguments = json.encode({
            "pythons": pythons.items(),
            "default_version": default_version,
            "unnamed": "pythons_hub_unnamed",
            "unnamed_is_on_path": not preferred_version,
        }),
        files = {"versions.bzl": _VERSIONS % (default_version, default_version or preferred_version, pythons.keys())},
    )

def python_configure():
    """Declares and registers what a WORKSPACE file has not."""
    if not native.existing_rule("pythons_hub"):
        hub()
    chosen_python(name = "local_config_chosen_python")
    native.register_toolchains("@pythons_hub//:all")
