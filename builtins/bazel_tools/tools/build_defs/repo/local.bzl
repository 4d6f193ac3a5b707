"""Repositories that are folders of this machine. WORKSPACE has these rules without a load."""

_UNSET = "<unset>"

def _folder(ctx):
    folder = ctx.workspace_root.get_child(ctx.attr.path)
    if not folder.is_dir:
        fail("the path of '@%s', '%s', is not a folder" % (ctx.name, folder))
    return folder

def _local_repository_impl(ctx):
    ctx.symlink(_folder(ctx), ".")

local_repository = repository_rule(
    _local_repository_impl,
    attrs = {
        "path": attr.string(mandatory = True, doc = "Absolute, or relative to the workspace."),
    },
    doc = "Uses a folder that has BUILD files of its own.",
    local = True,
)

def _new_local_repository_impl(ctx):
    if (ctx.attr.build_file == None) == (ctx.attr.build_file_content == _UNSET):
        fail("'@%s' needs exactly one of build_file and build_file_content" % ctx.name)
    for entry in _folder(ctx).readdir():
        ctx.symlink(entry, entry.basename)

    ctx.delete("BUILD")
    if ctx.attr.build_file:
        ctx.file("BUILD.bazel", ctx.read(ctx.attr.build_file), executable = False)
    else:
        ctx.file("BUILD.bazel", ctx.attr.build_file_content, executable = False)
    if ctx.attr.workspace_file:
        ctx.file("WORKSPACE", ctx.read(ctx.attr.workspace_file), executable = False)
    elif ctx.attr.workspace_file_content:
        ctx.file("WORKSPACE", ctx.attr.workspace_file_content, executable = False)

new_local_repository = repository_rule(
    _new_local_repository_impl,
    attrs = {
        "build_file": attr.label(),
        "build_file_content": attr.string(default = _UNSET),
        "path": attr.string(mandatory = True, doc = "Absolute, or relative to the workspace."),
        "workspace_file": attr.label(),
        "workspace_file_content": attr.string(),
    },
    doc = "Uses a folder with a BUILD file that is supplied. The folder is not changed.",
    local = True,
)
