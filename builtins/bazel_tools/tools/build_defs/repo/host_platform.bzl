"""The repository that describes the machine that Thyme runs on."""

# From the names that repository_ctx.os has to those of @platforms, where they differ.
_SYSTEMS = {"mac os x": "osx"}
_PROCESSORS = {"amd64": "x86_64", "x86": "x86_32"}

_BUILD = """\
load(":constraints.bzl", "HOST_CONSTRAINTS")

package(default_visibility = ["//visibility:public"])

platform(
    name = "host",
    constraint_values = HOST_CONSTRAINTS,
)

exports_files(["constraints.bzl"])
"""

def _local_config_platform_impl(ctx):
    constraints = [
        "@platforms//cpu:" + _PROCESSORS.get(ctx.os.arch, ctx.os.arch),
        "@platforms//os:" + _SYSTEMS.get(ctx.os.name, ctx.os.name),
    ]
    ctx.file("BUILD.bazel", _BUILD, executable = False)
    ctx.file("constraints.bzl", "HOST_CONSTRAINTS = %r\n" % constraints, executable = False)

local_config_platform = repository_rule(
    _local_config_platform_impl,
    doc = "Provides the platform `:host`, and its constraints as HOST_CONSTRAINTS.",
    local = True,
)
