"""Helpers for repository rules."""

load(
    ":netrc.bzl",
    _get_auth = "get_auth",
    _parse_netrc = "parse_netrc",
    _read_netrc = "read_netrc",
    _read_user_netrc = "read_user_netrc",
    _use_netrc = "use_netrc",
)

get_auth = _get_auth
parse_netrc = _parse_netrc
read_netrc = _read_netrc
read_user_netrc = _read_user_netrc
use_netrc = _use_netrc

def maybe(repo_rule, name, **kwargs):
    """Declares the repository unless one of that name is declared already."""
    if not native.existing_rule(name):
        repo_rule(name = name, **kwargs)

def update_attrs(orig, keys, override):
    """Returns `name` and those of `keys` that are set in `orig`, with `override` applied."""
    attrs = {key: getattr(orig, key) for key in keys if getattr(orig, key) != None}
    attrs["name"] = orig.name
    attrs.update(override)
    return attrs

def _supply_file(ctx, name, attribute):
    label = getattr(ctx.attr, attribute)
    content = getattr(ctx.attr, attribute + "_content")
    if label and content:
        fail("'@{0}' has both {1} and {1}_content".format(ctx.name, attribute))
    if label or content:
        ctx.file(name, ctx.read(label) if label else content)

def workspace_and_buildfile(ctx):
    """Writes the files that `build_file`, `workspace_file` and their `_content` forms give."""
    _supply_file(ctx, "WORKSPACE", "workspace_file")
    _supply_file(ctx, "BUILD.bazel", "build_file")

def download_remote_files(ctx, auth = None):
    """Adds the files of `remote_file_urls`, checked against `remote_file_integrity`."""
    pending = [
        ctx.download(
            urls,
            path,
            auth = get_auth(ctx, urls) if auth == None else auth,
            block = False,
            integrity = ctx.attr.remote_file_integrity.get(path, ""),
        )
        for path, urls in ctx.attr.remote_file_urls.items()
    ]
    for download in pending:
        download.wait()

def _run(ctx, command, what):
    result = ctx.execute(command)
    if result.return_code:
        fail("%s failed:\n%s%s" % (what, result.stderr, result.stdout))

def _apply_remote_patches(ctx, auth):
    for url, integrity in getattr(ctx.attr, "remote_patches", {}).items():
        path = ".remote_patches/" + url.split("/")[-1]
        ctx.download(
            url,
            path,
            auth = get_auth(ctx, [url]) if auth == None else auth,
            integrity = integrity,
        )
        ctx.patch(path, ctx.attr.remote_patch_strip)
        ctx.delete(".remote_patches")

def _apply_patches(ctx, patches, tool, args):
    strip = getattr(ctx.attr, "patch_strip", 0)
    if strip:
        args = ["-p%d" % strip] + args
    if tool or not all([arg.startswith("-p") and arg[2:].isdigit() for arg in args]):
        for file in patches:
            # The tool's text is the start of a shell command. The rest is passed as data.
            script = 'file=$1; shift; %s "$@" <"$file"' % (tool or "patch")
            _run(ctx, [_bash(ctx), "-c", script, "patch", file] + args, "applying %s" % file)
    else:
        for file in patches:
            ctx.patch(file, int(args[-1][2:]) if args else 0)

def _bash(ctx):
    return ctx.os.environ.get("BAZEL_SH", "bash")

def patch(ctx, patches = None, patch_cmds = None, patch_cmds_win = None, patch_tool = None, patch_args = None, auth = None):
    """Applies remote patches, then patch files, then commands.

    Each argument that is None is taken from the rule's attribute of that name, if it has one.
    """

    def given(value, name, default):
        return getattr(ctx.attr, name, default) if value == None else value

    _apply_remote_patches(ctx, auth)
    _apply_patches(
        ctx,
        given(patches, "patches", []),
        given(patch_tool, "patch_tool", ""),
        given(patch_args, "patch_args", []),
    )
    windows_commands = given(patch_cmds_win, "patch_cmds_win", [])
    if windows_commands and ctx.os.name.startswith("windows"):
        shell, commands = ["powershell.exe", "/c"], windows_commands
    else:
        shell, commands = [_bash(ctx), "-c"], given(patch_cmds, "patch_cmds", [])
    for command in commands:
        _run(ctx, shell + [command], "the patch command `%s`" % command)
