"""Credentials from .netrc files. utils.bzl exports these functions."""

_FIELDS = ["account", "login", "password"]

def _words(contents):
    """Returns the words of the file, without comments and macro definitions."""
    words = []
    in_macro = False
    for line in contents.removeprefix("\357\273\277").splitlines():
        found = [word for word in line.replace("\t", " ").split(" ") if word]
        if in_macro:
            in_macro = bool(found)
        elif found and found[0] == "macdef":
            in_macro = True
        elif found and not found[0].startswith("#"):
            words.extend(found)
    return words

def parse_netrc(contents, filename = None):
    """Returns a dict from machine, or "" for the default, to a dict of its fields."""
    machines = {}
    entry = None
    keyword = None
    for word in _words(contents):
        if keyword == "machine":
            entry = machines.setdefault(word, {})
            keyword = None
        elif keyword:
            entry[keyword] = word
            keyword = None
        elif word == "default":
            entry = machines.setdefault("", {})
        elif word == "machine" or (word in _FIELDS and entry != None):
            keyword = word
        else:
            # The word is not shown, since it may be part of a password.
            fail("%s has a word that is not machine, default, login, password or account" %
                 (filename or "a .netrc file"))
    return machines

def read_netrc(ctx, filename):
    """Parses a .netrc file. A new password does not make the repository out of date."""
    return parse_netrc(ctx.read(filename, watch = "no"), filename)

def read_user_netrc(ctx):
    """Parses the .netrc file in the user's home folder, if there is one."""
    home = ctx.os.environ.get("USERPROFILE" if ctx.os.name.startswith("windows") else "HOME")

    # Asking whether the file exists would make it an input of every download.
    entries = ctx.path(home).readdir(watch = "no") if home and ctx.path(home).is_dir else []
    found = [entry for entry in entries if entry.basename == ".netrc"]
    return read_netrc(ctx, found[0]) if found else {}

def use_netrc(netrc, urls, patterns):
    """Returns the `auth` argument for downloading the URLs.

    Args:
      netrc: the result of parse_netrc.
      urls: a list of strings.
      patterns: a dict from host to the text of its Authorization header, in which <login> and
        <password> stand for its fields. Other hosts get basic authentication.
    """
    auth = {}
    for url in urls:
        scheme, _, rest = url.partition("://")
        host = rest.split("/")[0].rpartition("@")[2].split(":")[0]
        entry = netrc.get(host, netrc.get(""))
        if scheme not in ("http", "https") or entry == None:
            continue
        fields = {name: entry[name] for name in ("login", "password") if name in entry}
        if host in patterns:
            auth[url] = dict(fields, type = "pattern", pattern = patterns[host])
        elif len(fields) == 2:
            auth[url] = dict(fields, type = "basic")
    return auth

def get_auth(ctx, urls):
    """Returns use_netrc's result for the rule's `netrc`, else $NETRC, else the user's file."""
    filename = getattr(ctx.attr, "netrc", "") or ctx.os.environ.get("NETRC")
    netrc = read_netrc(ctx, filename) if filename else read_user_netrc(ctx)
    return use_netrc(netrc, urls, getattr(ctx.attr, "auth_patterns", {}))
