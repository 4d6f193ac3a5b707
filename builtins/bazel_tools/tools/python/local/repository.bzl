"""A repository for a Python of this machine, with the targets of those that rules_python downloads.

One that is missing, or lacks its headers, is no error here. Stand-ins fail the actions that need it.
"""

load("//tools/python:runtime.bzl", "shell_quote")
load("//tools/python/version:settings.bzl", "minor_of")
load(":build_file.bzl", "write_build_file")
load(":find.bzl", "find_chosen", "find_on_path", "find_version", "how_to_get", "probe")

_DEFS = """\
load("%s//python/thyme:versioned.bzl", "versioned_rules")

_RULES = versioned_rules(%r)

compile_pip_requirements = _RULES.compile_pip_requirements
py_binary = _RULES.py_binary
py_console_script_binary = _RULES.py_console_script_binary
py_test = _RULES.py_test
"""

def versioned_defs(rules_python, version):
    """The text of a defs.bzl whose rules are bound to a version."""
    return _DEFS % (rules_python, version)

def _link_headers(ctx, facts, missing):
    """Returns the folder that holds Python.h."""
    folder = "include/python" + minor_of(facts["version"])
    if facts.get("include_dir"):
        ctx.symlink(facts["include_dir"], folder)
        return folder
    if not missing:
        ctx.path("%s/%s/Python.h" % (facts["prefix"], folder)).exists  # so that installing it is noticed
        missing = "%s has no headers; install them, as with `apt install python3-dev`" % facts["executable"]
    ctx.file(folder + "/Python.h", "#error %s\n" % json.encode(missing), executable = False)
    return folder

def _link_library(ctx, facts):
    """Returns the file to link for embedding, or on Windows also for extending; or None."""
    minor = minor_of(facts["version"])
    stem = "libpython" + minor + facts.get("abi_tag", "").removeprefix("cp" + minor.replace(".", ""))
    names = [stem + ending for ending in (".so.1.0", ".so", ".dylib", ".a")] if facts.get("lib_dir") else []
    for path in [facts.get("import_library")] + [facts["lib_dir"] + "/" + name for name in names]:
        if path and ctx.path(path).exists:
            name = "lib/" + ctx.path(path).basename
            ctx.symlink(path, name)
            return name
    return None

def _link_interpreter(ctx, facts, missing):
    for name in ("python", "bin/python3"):
        if missing:
            ctx.file(name, "#!/bin/sh\necho %s >&2\nexit 1\n" % shell_quote(missing))
        else:
            ctx.symlink(facts["executable"], name)

def _find(ctx):
    """Returns the facts, and why there are none but the version."""
    version = ctx.attr.version
    facts = find_version(ctx, version) if version else None
    if not facts and (ctx.attr.takes_any or not version):
        facts = find_on_path(ctx)
    if facts:
        return facts, ""
    if version:
        return {"version": version}, "Python %s is not on this machine; %s" % (version, how_to_get(version))
    return {"version": "3.0"}, "there is no python3 on PATH; install it, or name one with --python=PATH"

def _write(ctx, facts, missing, **more):
    _link_interpreter(ctx, facts, missing)
    ctx.file("facts.json", json.encode(facts), executable = False)
    write_build_file(ctx, ".", Label(":targets.bzl"), "python_targets", dict(
        facts = facts,
        missing = missing,
        headers = _link_headers(ctx, facts, missing),
        library = _link_library(ctx, facts),
        **more
    ))

def _local_python(ctx):
    facts, missing = _find(ctx)
    if ctx.attr.version and not missing:
        ctx._inform("For the toolchain of Python %s, using the local Python %s at %s" % (ctx.attr.version, facts["version"], facts["executable"]))
    _write(ctx, facts, missing)
    if ctx.attr.rules_python:
        interpreter = "interpreter = str(Label(\"//:python\"))\nhost_platform = \"host\"\n"
        ctx.file("defs.bzl", versioned_defs(ctx.attr.rules_python, ctx.attr.version) + interpreter, executable = False)

local_python = repository_rule(
    _local_python,
    attrs = {
        "rules_python": attr.string(doc = "That repository's name, if a defs.bzl is wanted."),
        "takes_any": attr.bool(doc = "Without that version, take the python3 on PATH."),
        "version": attr.string(doc = "Empty for the python3 on PATH."),
    },
    configure = True,
)

def _named_python(ctx):
    name = ctx.attr.interpreter_path
    path = name if "/" in name or "\\" in name else ctx.which(name)
    facts = probe(ctx, ctx.path(path)) if path else "'%s' is not on PATH" % name
    if type(facts) == "dict":
        _write(ctx, facts, "")
        return
    if ctx.attr.on_failure == "fail":
        fail(facts)
    if ctx.attr.on_failure == "warn":
        ctx._inform("@%s is passed over: %s" % (ctx.name, facts))
    _write(ctx, {"version": "3.0"}, facts)

named_python = repository_rule(
    _named_python,
    doc = "The local_runtime_repo of rules_python.",
    attrs = {
        "interpreter_path": attr.string(default = "python3"),
        "on_failure": attr.string(default = "skip", values = ["fail", "skip", "warn"]),
    },
    configure = True,
)

def _chosen_python(ctx):
    facts = find_chosen(ctx)
    if not facts:
        ctx.file("BUILD", "", executable = False)
        return
    ctx._inform("For --python, using Python %s at %s" % (facts["version"], facts["executable"] or facts["prefix"]))
    facts["executable"] = facts["executable"] or facts["prefix"]
    _write(ctx, facts, "", is_chosen = True)

chosen_python = repository_rule(_chosen_python, doc = "The Python of --python, with its toolchains.", configure = True)
