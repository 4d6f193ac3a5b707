"""Reads a requirements file in which every package is listed, as pip-compile and uv write them."""

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789-_."
_UNSUPPORTED = ["-r", "--requirement", "-e", "--editable", "-c", "--constraint"]

def normalize_name(name):
    """A package's name as it appears in labels: zope_interface for Zope.Interface."""
    return "_".join([part for part in name.lower().replace("-", "_").replace(".", "_").split("_") if part])

def _logical_lines(text):
    """Each with the number of its first line, and without its comment."""
    found, pending = [], None
    for number, line in enumerate(text.removeprefix("\357\273\277").splitlines()):
        line = (" " + line.replace("\t", " ")).partition(" #")[0].strip()
        pending = pending or [number + 1, []]
        pending[1].append(line.removesuffix("\\").strip())
        if not line.endswith("\\"):
            found.append(pending)
            pending = None
    return [(number, " ".join(parts).strip()) for number, parts in found + ([pending] if pending else [])]

def _name_of(line):
    lower = line.lower()
    rest = lower.lstrip(_NAME_CHARACTERS)
    name = lower[:len(lower) - len(rest)]
    return normalize_name(name) if name[:1].isalnum() and rest.lstrip()[:1] in "[=<>!~;@(-" else ""

def parse_lock(text, shown_as):
    """Returns its lines of options, and a dict from each package to its lines."""
    if "\0" in text:
        fail("%s holds NUL bytes, as a file saved in UTF-16 does; save it as UTF-8" % shown_as)
    options, packages = [], {}
    for number, line in _logical_lines(text):
        place = "%s:%d" % (shown_as, number)
        if line.replace("=", " ").partition(" ")[0] in _UNSUPPORTED:
            fail("%s: '%s' is not supported in a lock file; write one that lists every package, as compile_pip_requirements does" % (place, line))
        if line.startswith("-"):
            options.append(line)
        elif line:
            name = _name_of(line) or fail("%s: '%s' does not start with a package's name; write it as NAME==VERSION or NAME @ URL" % (place, line))
            packages.setdefault(name, []).append(line)
    return options, packages

def _fits(patterns, platform):
    for pattern in patterns.split(","):
        pattern = pattern.strip()
        pattern = pattern.partition("_")[2] if pattern.startswith("cp3") else pattern
        if pattern == platform or (pattern.endswith("*") and platform.startswith(pattern[:-1])):
            return True
    return False

def choose_lock(ctx, attrs):
    """The label of the lock file for this machine."""
    system = "windows" if ctx.os.name.startswith("windows") else "osx" if ctx.os.name.startswith("mac") else ctx.os.name
    platform = "%s_%s" % (system, {"amd64": "x86_64", "arm64": "aarch64"}.get(ctx.os.arch, ctx.os.arch))
    for label, patterns in attrs.requirements_by_platform.items():
        if _fits(patterns, platform):
            return label
    own = getattr(attrs, "requirements_" + system.replace("osx", "darwin"), None)
    return own or attrs.requirements_lock or fail("no requirements file is given for %s; set requirements_lock" % platform)

def read_lock(ctx, attrs):
    label = choose_lock(ctx, attrs)
    path = ctx.path(label)
    options, packages = parse_lock(ctx.read(label), str(path))
    return struct(folder = str(path.dirname.realpath), options = options, packages = packages)
