"""The Python that runs pip.

It has a repository of its own, so that packages are installed again only for a Python of another
kind, and not whenever another virtual environment is active.
"""

load("@bazel_tools//tools/python/local:find.bzl", "find_chosen", "find_on_path", "find_version", "probe")
load("@bazel_tools//tools/python/version:settings.bzl", "minor_of")

def _named_path(ctx, name, target):
    if target:
        return ctx.path(Label(target))
    return ctx.path(name) if "/" in name else ctx.which(name) or fail("python_interpreter: '%s' is not on PATH" % name)

def _result(facts, other_version = ""):
    kind = other_version or " ".join([facts["abi_tag"], facts["os"], facts["cpu"]])
    return struct(executable = facts["executable"], other_version = other_version, kind = kind)

def find_python(ctx, name, target, version):
    """The `executable`, and the `other_version` to get wheels for if the one that is wanted is missing."""
    if name or target:
        path = _named_path(ctx, name, target)
        toolchain = path.dirname.get_child("facts.json")
        if not toolchain.exists:
            facts = probe(ctx, path)
            return _result(facts) if type(facts) == "dict" else fail(facts)
        version = json.decode(ctx.read(toolchain))["version"]
    elif not version and ctx.getenv("--python"):
        version = find_chosen(ctx)["version"]
    facts = find_version(ctx, version) if version else None
    if facts:
        return _result(facts)
    return _result(find_on_path(ctx) or fail("pip needs a Python, but there is no python3 on PATH"), minor_of(version))

def _pip_python(ctx):
    python = find_python(ctx, ctx.attr.interpreter, ctx.attr.target, ctx.attr.version)
    for name, text in (("BUILD.bazel", ""), ("kind", python.kind), ("python.json", json.encode(python))):
        ctx.file(name, text, executable = False)

_repository = repository_rule(
    _pip_python,
    attrs = {"interpreter": attr.string(), "target": attr.string(), "version": attr.string()},
    configure = True,
)

def declare_python(name, settings, version):
    """Returns the name."""
    _repository(name = name, interpreter = settings["python_interpreter"], target = settings["python_interpreter_target"], version = version)
    return name

def read_python(ctx, name):
    """`name` is that of a repository which was declared beside the running one."""
    prefix = ctx.name.removesuffix(ctx.original_name)
    label = Label("%s%s//:kind" % ("@@" + prefix if prefix else "@", name))
    return struct(**json.decode(ctx.read(ctx.path(label).dirname.get_child("python.json"), watch = "no")))
