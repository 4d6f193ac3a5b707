"""Finds the Pythons of this machine for a repository rule, which runs again if the answer changes.

Each function gives a dict of facts, whose keys are in src/repo/ctx/python.c, or None.
"""

load("//tools/python/version:settings.bzl", "minor_of")

def _watch_shim(ctx, path):
    """What a shim of pyenv starts depends on more than the shim."""
    root, separator, _ = path.rpartition("/shims/")
    if separator:
        ctx.getenv("PYENV_VERSION")
        ctx.watch(root + "/version")
        ctx.watch(ctx.workspace_root.get_child(".python-version"))

def probe(ctx, path):
    """Gives a string in place of facts if that is no usable Python."""
    _watch_shim(ctx, str(path))
    return ctx._probe_python(str(path))

def _first(ctx, paths, minor):
    for path in paths:
        facts = probe(ctx, path) if path else None
        if type(facts) == "dict" and facts["runs_here"] and minor in ("", minor_of(facts["version"])):
            return facts
    return None

def _by_numbers(path):
    return [int(part) if part.isdigit() else -1 for part in path.basename.replace("-", ".").split(".")]

def _installed(ctx, minor):
    """Interpreters that pyenv, uv and the manylinux images keep off PATH, newest first."""
    home = ctx.getenv("HOME") or ctx.getenv("USERPROFILE") or ""
    data = ctx.getenv("XDG_DATA_HOME") or home + "/.local/share"
    short = minor.replace(".", "")
    places = [
        ((ctx.getenv("PYENV_ROOT") or home + "/.pyenv") + "/versions", minor + "."),
        (ctx.getenv("UV_PYTHON_INSTALL_DIR") or data + "/uv/python", "cpython-%s." % minor),
        ("/opt/python", "cp%s-cp%s" % (short, short)),
    ]
    if ctx.getenv("LOCALAPPDATA"):
        places.append((ctx.getenv("LOCALAPPDATA") + "/Programs/Python", "Python" + short))
    found = []
    for folder, prefix in places:
        entries = ctx.path(folder).readdir() if ctx.path(folder).is_dir else []
        entries = [entry for entry in entries if entry.basename.startswith(prefix)]

        # A free-threaded build cannot load ordinary extensions, so it must be asked for by path.
        entries = [entry for entry in entries if not entry.basename.endswith("t") and "freethreaded" not in entry.basename]
        found += sorted(entries, key = _by_numbers, reverse = True)
    return found

def find_on_path(ctx):
    return _first(ctx, [ctx.which("python3"), ctx.which("python")], "")

def _search(ctx, minor):
    on_path = [ctx.which("python3") if minor.startswith("3.") else None, ctx.which("python" + minor)]
    return _first(ctx, on_path, minor) or _first(ctx, _installed(ctx, minor) + [ctx.which("python")], minor)

def _is_version(request):
    return "." in request and request.replace(".", "").isdigit()

def find_version(ctx, version):
    """One with that major and minor version: that of --python if it fits, or else the first on PATH."""
    request = ctx.getenv("--python")
    minor = minor_of(version)
    named = request and not _is_version(request) and _first(ctx, [_path_of(ctx, request)], minor)
    return named or _search(ctx, minor)

def _path_of(ctx, request):
    return request if "/" in request else ctx.which("python3" if request == "3" else request)

def how_to_get(version):
    return "install it, as with `uv python install %s`, or name another with --python=VERSION_OR_PATH" % minor_of(version)

def find_chosen(ctx):
    """That of --python, which may be for another system. Fails if the flag names none."""
    request = ctx.getenv("--python")
    if not request:
        return None
    if _is_version(request):
        return _search(ctx, minor_of(request)) or fail("--python=%s: this machine has no such Python; %s" % (request, how_to_get(request)))
    path = _path_of(ctx, request)
    if not path or not ctx.path(path).exists:
        fail("--python=%s: there is no such %s" % (request, "file or folder" if path else "program on PATH"))
    facts = probe(ctx, path)
    return facts if type(facts) == "dict" else fail("--python=%s: %s" % (request, facts))
