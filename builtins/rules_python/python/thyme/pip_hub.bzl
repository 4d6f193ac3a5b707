"""The repository that users name, @pypi: aliases and requirements.bzl. It installs nothing."""

load("@bazel_tools//tools/python/local:build_file.bzl", "write_build_file")
load(":lock.bzl", "normalize_name", "read_lock")
load(":pip_attrs.bzl", "LOCK_ATTRS", "PIP_ATTRS", "settings_of")
load(":pip_packages.bzl", "install")
load(":pip_python.bzl", "find_python")

_REQUIREMENTS = """\
load("{lock_bzl}", "normalize_name")
{loads}
_NAMES = {names}

def _label(name, target):
    return {template}.format(name = normalize_name(name), target = target)

def requirement(name):
    return _label(name, "pkg")

def whl_requirement(name):
    return _label(name, "whl")

def data_requirement(name):
    return _label(name, "data")

def dist_info_requirement(name):
    return _label(name, "dist_info")

def entry_point(pkg, script = None):
    return {scripts}.format(name = normalize_name(pkg), target = "rules_python_wheel_entry_point_" + (script or pkg))

all_requirements = [requirement(name) for name in _NAMES]
all_data_requirements = [data_requirement(name) for name in _NAMES]
all_whl_requirements = [whl_requirement(name) for name in _NAMES]
all_whl_requirements_by_package = dict(zip(_NAMES, all_whl_requirements))
"""

_INSTALL_DEPS = """
def install_deps(**overrides):
    declare_packages(%r, overrides)
"""

def _own_name(ctx):
    return ("@@" if str(Label(":BUILD")).startswith("@@") else "@") + ctx.name

def _write_requirements(ctx, names, template, scripts = None, loads = "", more = ""):
    ctx.file("BUILD.bazel", 'exports_files(["requirements.bzl"])\n', executable = False)
    text = _REQUIREMENTS.format(lock_bzl = Label(":lock.bzl"), loads = loads, names = repr(sorted(names)), template = repr(template), scripts = repr(scripts or template))
    ctx.file("requirements.bzl", text + more, executable = False)

def _write_aliases(ctx, hub, places, extra_aliases):
    extra = {normalize_name(name): targets for name, targets in extra_aliases.items()}
    for name, by_version in places.items():
        arguments = dict(name = name, hub = hub, places = by_version, extra = extra.get(name, []))
        write_build_file(ctx, name, Label(":pip_targets.bzl"), "hub_aliases", arguments)

def _pip_hub(ctx):
    places = json.decode(ctx.attr.places)
    for version, (repository, labels) in json.decode(ctx.attr.unread).items():
        attrs = {name: Label(text) for name, text in labels.items() if name in LOCK_ATTRS and name != "requirements_by_platform"}
        by_platform = {Label(text): platforms for text, platforms in labels["requirements_by_platform"].items()}
        for name in read_lock(ctx, struct(**dict({name: None for name in LOCK_ATTRS}, requirements_by_platform = by_platform, **attrs))).packages:
            places.setdefault(name, {})[version] = "@%s//%s" % (repository, name)
    _write_aliases(ctx, ctx.attr.hub, places, ctx.attr.extra_hub_aliases)
    _write_requirements(ctx, places.keys(), _own_name(ctx) + "//{name}:{target}")

pip_hub = repository_rule(
    _pip_hub,
    doc = "The hub of pip.parse.",
    attrs = {
        "extra_hub_aliases": attr.string_list_dict(),
        "hub": attr.string(),
        "places": attr.string(doc = "JSON: for each package and version of Python, where its targets are."),
        "unread": attr.string(doc = "JSON: for each version, a pip_packages and the labels of its lock files."),
    },
    configure = True,
)

def _pip_parse(ctx):
    lock = read_lock(ctx, ctx.attr)
    prefix = ctx.attr.repo_prefix or ctx.name + "_"
    dependency = "@%s{name}//:{target}" % prefix
    _write_aliases(ctx, ctx.name, {name: {"": "@%s%s//" % (prefix, name)} for name in lock.packages}, ctx.attr.extra_hub_aliases)
    _write_requirements(
        ctx,
        lock.packages.keys(),
        "@%s//{name}:{target}" % ctx.name,
        scripts = dependency,
        loads = 'load("%s", "declare_packages")\n' % Label(":pip_packages.bzl"),
        more = _INSTALL_DEPS % dict(
            annotations = ctx.attr.annotations,
            dependency = dependency,
            folder = lock.folder,
            options = lock.options,
            packages = lock.packages,
            prefix = prefix,
            settings = settings_of(ctx.attr),
        ),
    )

pip_parse = repository_rule(
    _pip_parse,
    doc = "The hub in a WORKSPACE file. Its install_deps() declares a repository for each package.",
    attrs = dict(PIP_ATTRS, annotations = attr.string_dict(), repo_prefix = attr.string(), **LOCK_ATTRS),
    configure = True,
)

def _pip_install(ctx):
    path = ctx.path(ctx.attr.requirements)
    template = "@%s//pypi__{name}:{target}" % ctx.name
    lines = ["-r " + json.encode(str(path))]
    annotations = {normalize_name(name): text for name, text in ctx.attr.annotations.items()}
    settings = settings_of(ctx.attr)
    python = find_python(ctx, settings["python_interpreter"], settings["python_interpreter_target"], "")
    names = install(ctx, settings, lines, [], str(path.dirname), python, "pypi__{name}", template, annotations)
    _write_requirements(ctx, names, template)

pip_install = repository_rule(
    _pip_install,
    doc = "Has pip choose the versions, and so installs everything at once.",
    attrs = dict(PIP_ATTRS, annotations = attr.string_dict(), requirements = attr.label(mandatory = True)),
)
