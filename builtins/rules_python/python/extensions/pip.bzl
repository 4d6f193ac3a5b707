"""The extension for packages from a Python index.

Each package of the root module has a repository, and is installed when a target needs it. Another
module's lock file would have to be fetched to learn its names, so its packages share one.
"""

load("@bazel_tools//tools/python/version:settings.bzl", "check_version", "minor_of")
load("//python/thyme:lock.bzl", "normalize_name", "read_lock")
load("//python/thyme:pip_attrs.bzl", "LOCK_ATTRS", "PIP_ATTRS", "package_annotation", "settings_of")
load("//python/thyme:pip_hub.bzl", "pip_hub")
load("//python/thyme:pip_packages.bzl", "pip_package", "pip_packages")
load("//python/thyme:pip_python.bzl", "declare_python")

def _lock_labels(tag):
    labels = {name: str(getattr(tag, name)) for name in LOCK_ATTRS if getattr(tag, name)}
    labels["requirements_by_platform"] = {str(label): platforms for label, platforms in tag.requirements_by_platform.items()}
    return labels

def _parse(ctx, tag, hub, is_root):
    check_version(tag.python_version, "pip.parse")
    version = minor_of(tag.python_version)
    if version in hub.versions:
        fail("pip.parse is called twice for the hub '%s' and Python %s" % (tag.hub_name, version))
    hub.versions.append(version)
    hub.aliases.update(tag.extra_hub_aliases)
    stem = "%s_%s" % (tag.hub_name, version.replace(".", ""))
    settings = settings_of(tag)
    shared = dict(settings = json.encode(settings), python = declare_python(stem + "__python", settings, version))
    if not is_root:
        locks = {name: getattr(tag, name) for name in LOCK_ATTRS}
        pip_packages(name = stem, annotation_files = tag.whl_modifications, dependency = "//{name}:{target}", **dict(shared, **locks))
        hub.unread[version] = [stem, _lock_labels(tag)]
        return
    lock = read_lock(ctx, tag)
    for name, lines in lock.packages.items():
        pip_package(
            name = stem + "_" + name,
            annotation_files = {label: name for label, other in tag.whl_modifications.items() if normalize_name(other) == name},
            dependency = "@%s//{name}:{target}" % tag.hub_name,
            folder = lock.folder,
            lines = lock.options + lines,
            package = name,
            **shared
        )
        hub.places.setdefault(name, {})[version] = "@%s_%s//" % (stem, name)

def _annotations(ctx):
    ctx.file("BUILD.bazel", 'exports_files(glob(["*.json"]))\n', executable = False)
    for name, text in ctx.attr.annotations.items():
        ctx.file(name + ".json", text, executable = False)

_annotation_repository = repository_rule(_annotations, attrs = {"annotations": attr.string_dict()})

def _annotation_of(ctx, tag):
    content = ctx.read(tag.additive_build_content_file) if tag.additive_build_content_file else tag.additive_build_content
    return package_annotation(content, tag.copy_files, tag.copy_executables, tag.data, tag.data_exclude_glob, tag.srcs_exclude_glob)

def _pip(ctx):
    hubs, annotations = {}, {}
    for module in ctx.modules:
        if module.is_root and module.tags.override:
            fail("pip.override is not supported: Thyme does not patch wheels")
        for tag in module.tags.whl_mods:
            annotations.setdefault(tag.hub_name, {})[tag.whl_name] = _annotation_of(ctx, tag)
        for tag in module.tags.parse:
            hub = hubs.setdefault(tag.hub_name, struct(module = module.name, versions = [], places = {}, unread = {}, aliases = {}))
            if hub.module != module.name:
                fail("the modules '%s' and '%s' both have a pip hub named '%s'; give one another hub_name" % (hub.module, module.name, tag.hub_name))
            _parse(ctx, tag, hub, module.is_root)
    for name, texts in annotations.items():
        _annotation_repository(name = name, annotations = texts)
    for name, hub in hubs.items():
        pip_hub(name = name, hub = name, places = json.encode(hub.places), unread = json.encode(hub.unread), extra_hub_aliases = hub.aliases)

pip = module_extension(
    _pip,
    tag_classes = {
        # It describes the platforms that rules_python picks wheels for. Here pip picks them.
        "default": tag_class({
            "arch_name": attr.string(),
            "config_settings": attr.string_list(),
            "env": attr.string_dict(),
            "marker": attr.string(),
            "netrc": attr.string(),
            "os_name": attr.string(),
            "platform": attr.string(),
            "whl_abi_tags": attr.string_list(),
            "whl_platform_tags": attr.string_list(),
        }),
        "override": tag_class({"file": attr.string(), "patch_strip": attr.int(), "patches": attr.label_list()}),
        "parse": tag_class(dict(
            PIP_ATTRS,
            hub_name = attr.string(mandatory = True),
            python_version = attr.string(mandatory = True),
            whl_modifications = attr.label_keyed_string_dict(),
            **LOCK_ATTRS
        )),
        "whl_mods": tag_class({
            "additive_build_content": attr.string(),
            "additive_build_content_file": attr.label(),
            "copy_executables": attr.string_dict(),
            "copy_files": attr.string_dict(),
            "data": attr.string_list(),
            "data_exclude_glob": attr.string_list(),
            "hub_name": attr.string(mandatory = True),
            "srcs_exclude_glob": attr.string_list(),
            "whl_name": attr.string(mandatory = True),
        }),
    },
)
