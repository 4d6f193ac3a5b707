"""Repositories that the `git` program fetches."""

load(":sources.bzl", "SOURCE_ATTRS", "finish_sources")

_CHECKOUT = ".checkout"

# These would point git at the repository of whatever started the build, such as a hook.
_ENVIRONMENT = {
    "GIT_ALTERNATE_OBJECT_DIRECTORIES": None,
    "GIT_COMMON_DIR": None,
    "GIT_DIR": None,
    "GIT_INDEX_FILE": None,
    "GIT_OBJECT_DIRECTORY": None,
    "GIT_PREFIX": None,
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_WORK_TREE": None,
}

def _try_git(ctx, *args):
    return ctx.execute(
        ["git"] + list(args),
        environment = _ENVIRONMENT,
        quiet = not ctx.attr.verbose,
        timeout = 3600,
        working_directory = _CHECKOUT,
    )

def _git(ctx, *args):
    result = _try_git(ctx, *args)
    if result.return_code:
        fail("git failed for '@%s':\n%s" % (ctx.name, result.stderr))

def _revision(ctx):
    """Returns what to ask the remote for, and what to check out afterwards."""
    if len([name for name in (ctx.attr.commit, ctx.attr.tag, ctx.attr.branch) if name]) != 1:
        fail("'@%s' needs exactly one of commit, tag and branch" % ctx.name)
    if ctx.attr.commit:
        return ctx.attr.commit, ctx.attr.commit
    if ctx.attr.shallow_since:
        fail("'@%s' can have shallow_since only with commit" % ctx.name)
    if ctx.attr.tag:
        tag = "refs/tags/" + ctx.attr.tag
        return "+%s:%s" % (tag, tag), tag
    branch = "refs/remotes/origin/" + ctx.attr.branch
    return "+refs/heads/%s:%s" % (ctx.attr.branch, branch), branch

def _clone(ctx):
    wanted, revision = _revision(ctx)
    pin = ctx.attr.commit or ctx.attr.tag or ctx.attr.branch
    ctx._allow_clone(ctx.attr.remote, pin)
    _git(ctx, "init", "--quiet")
    _git(ctx, "remote", "add", "--", "origin", ctx.attr.remote)

    # Not every server gives a commit by its name, or a part of the history.
    depth = "--shallow-since=" + ctx.attr.shallow_since if ctx.attr.shallow_since else "--depth=1"
    if _try_git(ctx, "fetch", depth, "--", "origin", wanted).return_code:
        result = _try_git(ctx, "fetch", "--tags", "origin")
        if result.return_code:
            ctx._fail_clone(ctx.attr.remote, pin, result.stderr)
    _git(ctx, "checkout", "--quiet", "--force", "--detach", revision, "--")
    if ctx.attr.init_submodules or ctx.attr.recursive_init_submodules:
        recursive = ["--recursive"] if ctx.attr.recursive_init_submodules else []
        _git(ctx, "-c", "protocol.file.allow=always", "submodule", "update", "--init", *recursive)

def _move_sources_up(ctx):
    sources = ctx.path(_CHECKOUT).get_child(ctx.attr.strip_prefix)
    if not sources.is_dir:
        fail("'@%s' has no folder '%s' to strip" % (ctx.name, ctx.attr.strip_prefix))
    for entry in sources.readdir():
        ctx.rename(entry, entry.basename)
    ctx.delete(_CHECKOUT)

def _git_repository_impl(ctx):
    if not ctx._take_supplied(ctx.attr.strip_prefix):
        _clone(ctx)
        _move_sources_up(ctx)
    finish_sources(ctx)
    ctx.delete(".git")

git_repository = repository_rule(
    _git_repository_impl,
    attrs = SOURCE_ATTRS | {
        "branch": attr.string(),
        "commit": attr.string(),
        "init_submodules": attr.bool(),
        "recursive_init_submodules": attr.bool(),
        "remote": attr.string(mandatory = True),
        "shallow_since": attr.string(),
        "tag": attr.string(),
        "verbose": attr.bool(),
    },
    doc = "Checks out one revision of a git repository.",
)

new_git_repository = git_repository
