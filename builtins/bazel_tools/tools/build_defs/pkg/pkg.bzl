"""pkg_tar. The rule lists the entries, and make_tar.py writes them."""

_COMPRESSIONS = {"tar": "", "tar.bz2": "bz2", "tar.gz": "gz", "tar.xz": "xz", "tgz": "gz"}
_YEAR_2000 = 946684800

def _name_in_archive(ctx, file):
    written = ctx.attr.strip_prefix
    if not written:
        name = file.basename
    else:
        package = ctx.outputs.out.short_path.rpartition("/")[0]
        parts = [written[1:]] if written.startswith("/") else [package, written.removeprefix("./")]
        name = file.short_path.removeprefix("/".join([part for part in parts if part and part != "."]))
    for old, new in ctx.attr.remap_paths.items():
        if name.startswith(old):
            return new + name[len(old):]
    return name

def _pkg_tar(ctx):
    if ctx.attr.extension not in _COMPRESSIONS:
        fail("'%s' is not one of %s" % (ctx.attr.extension, ", ".join(_COMPRESSIONS)), attr = "extension")
    runfiles = [src.default_runfiles.files for src in ctx.attr.srcs if ctx.attr.include_runfiles]
    files = [(file, _name_in_archive(ctx, file)) for file in depset(ctx.files.srcs, transitive = runfiles).to_list()]
    for target, name in ctx.attr.files.items():
        made = target.files.to_list()
        if len(made) != 1:
            fail("%s has %d files, and not one" % (target.label, len(made)), attr = "files")
        files.append((made[0], name))

    recipe = {name: getattr(ctx.attr, name) for name in _PASSED_ON}
    recipe.update(
        archives = [file.path for file in ctx.files.deps],
        compression = _COMPRESSIONS[ctx.attr.extension],
        files = [(file.path, name) for file, name in files],
        mtime = ctx.attr.mtime if ctx.attr.mtime >= 0 else _YEAR_2000 if ctx.attr.portable_mtime else 0,
    )
    recipe_file = ctx.actions.declare_file(ctx.label.name + ".json")
    ctx.actions.write(recipe_file, json.encode(recipe))
    ctx.actions.run(
        mnemonic = "PackageTar",
        executable = ctx.executable._make_tar,
        arguments = [recipe_file.path, ctx.outputs.out.path],
        inputs = [recipe_file] + ctx.files.deps + [file for file, _ in files],
        outputs = [ctx.outputs.out],
        use_default_shell_env = True,
    )

_PASSED_ON = {
    "empty_dirs": attr.string_list(),
    "empty_files": attr.string_list(),
    "mode": attr.string(default = "0555", doc = "In octal."),
    "modes": attr.string_dict(doc = "For single entries, as are `owners` and `ownernames`."),
    "owner": attr.string(default = "0.0", doc = "UID.GID"),
    "ownername": attr.string(default = ".", doc = "USER.GROUP"),
    "ownernames": attr.string_dict(),
    "owners": attr.string_dict(),
    "package_dir": attr.string(default = "/", doc = "The folder of the archive that files go in."),
    "symlinks": attr.string_dict(doc = "From a link's name to its target."),
}

# `query` shows this name, which is Bazel's.
_real_pkg_tar = rule(
    _pkg_tar,
    attrs = _PASSED_ON | {
        "deps": attr.label_list(allow_files = ["." + name for name in _COMPRESSIONS], doc = "Archives to merge in."),
        "extension": attr.string(default = "tar"),
        "files": attr.label_keyed_string_dict(allow_files = True, doc = "From a file to its name."),
        "include_runfiles": attr.bool(),
        "mtime": attr.int(default = -1),
        "portable_mtime": attr.bool(default = True),
        "remap_paths": attr.string_dict(doc = "From the start of a name to what replaces it."),
        "srcs": attr.label_list(allow_files = True),
        "strip_prefix": attr.string(doc = "From the package, or after / from the top. With none, only base names stay."),
        "_make_tar": attr.label(default = ":make_tar.py", allow_files = True, cfg = "exec", executable = True),
    },
    outputs = {"out": "%{name}.%{extension}"},
)

def pkg_tar(**attrs):
    """`files` was once the name of `srcs`."""
    if "srcs" not in attrs and type(attrs.get("files", {})) != "dict":
        attrs["srcs"] = attrs.pop("files")
    _real_pkg_tar(**attrs)
