"""What http_archive and git_repository both do with sources once they have them."""

load(":utils.bzl", "get_auth", "patch", "workspace_and_buildfile")

SOURCE_ATTRS = {
    "build_file": attr.label(doc = "Becomes the repository's top BUILD file."),
    "build_file_content": attr.string(),
    "patch_args": attr.string_list(doc = "Anything but -pN makes the `patch` program run."),
    "patch_cmds": attr.string_list(doc = "Bash commands that run after the patches."),
    "patch_cmds_win": attr.string_list(doc = "PowerShell commands that replace them on Windows."),
    "patch_strip": attr.int(),
    "patch_tool": attr.string(),
    "patches": attr.label_list(),
    "remote_module_file_integrity": attr.string(),
    "remote_module_file_urls": attr.string_list(),
    "remote_patch_strip": attr.int(),
    "remote_patches": attr.string_dict(doc = "From a patch's URL to its integrity."),
    "strip_prefix": attr.string(doc = "The folder of the sources that becomes the repository."),
    "workspace_file": attr.label(),
    "workspace_file_content": attr.string(),
}

def finish_sources(ctx):
    """Adds the declared files to the sources, and patches them."""
    workspace_and_buildfile(ctx)
    patch(ctx)
    urls = ctx.attr.remote_module_file_urls
    if urls:
        ctx.download(
            urls,
            "MODULE.bazel",
            auth = get_auth(ctx, urls),
            integrity = ctx.attr.remote_module_file_integrity,
        )
