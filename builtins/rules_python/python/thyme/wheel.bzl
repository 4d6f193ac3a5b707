"""py_wheel and py_package. The wheel's name and metadata are worked out here, and a script packs it."""

PyWheelInfo = provider("A wheel.", fields = {"name_file": "Holds its file name.", "wheel": "The file."})

_DIGITS = "0123456789"
_DATA_FOLDERS = ["data", "headers", "platlib", "purelib", "scripts"]
_DESCRIPTION_TYPES = {"md": "text/markdown", "rst": "text/x-rst"}

# The parts that may follow a release number, in their order, by their spellings. Longer ones come first.
_SUFFIXES = [
    {"alpha": "a", "a": "a", "beta": "b", "b": "b", "preview": "rc", "pre": "rc", "rc": "rc", "c": "rc"},
    {"post": ".post", "rev": ".post", "r": ".post"},
    {"dev": ".dev"},
]

def _take_number(text):
    rest = text.lstrip(_DIGITS)
    digits = text[:len(text) - len(rest)]
    return (str(int(digits, 10)) if digits else ""), rest

def _without_separator(text):
    return text[1:] if text[:1] in ("-", "_", ".") else text

def _take_suffix(text, spellings):
    rest = _without_separator(text)
    for spelling, normal in spellings.items():
        if rest.startswith(spelling):
            rest = rest[len(spelling):]
            number, after = _take_number(_without_separator(rest))
            return normal + (number or "0"), after if number else rest
    if "post" in spellings and text.startswith("-") and rest[:1].isdigit():
        number, after = _take_number(rest)
        return ".post" + number, after
    return "", text

def _normal_version(version):
    """As PEP 440 spells it."""
    public, plus, local = version.strip().lower().removeprefix("v").partition("+")
    epoch, _, rest = public.rpartition("!")
    release = rest[:len(rest) - len(rest.lstrip(_DIGITS + "."))].rstrip(".")
    rest, suffixes = rest[len(release):], ""
    for spellings in _SUFFIXES:
        suffix, rest = _take_suffix(rest, spellings)
        suffixes += suffix
    numbers = release.split(".")
    labels = local.replace("-", ".").replace("_", ".").split(".") if plus else []
    if rest or not all([part.isdigit() for part in numbers + [epoch or "0"]] + [label.isalnum() for label in labels]):
        hint = "; Thyme does not stamp, so pass it as $(NAME) with --define=NAME=..." if "{" in version else ""
        fail("'%s' is no valid version of a Python package%s" % (version, hint), attr = "version")
    epoch = "%d!" % int(epoch, 10) if epoch.strip("0") else ""
    labels = [str(int(label, 10)) if label.isdigit() else label for label in labels]
    return epoch + ".".join([str(int(part, 10)) for part in numbers]) + suffixes + plus + ".".join(labels)

def _escape(text, keep):
    plain = "".join([c if c.isalnum() or c in keep else " " for c in text.elems()])
    return "_".join([word for word in plain.split(" ") if word])

def _expand(ctx, text):
    for name, value in ctx.var.items() if "$(" in text else []:
        text = text.replace("$(%s)" % name, value)
    return text

def _path_in_wheel(file):
    return file.short_path.split("/", 2)[2] if file.short_path.startswith("../") else file.short_path

def _only_file(target, attribute):
    files = target[DefaultInfo].files.to_list()
    return files[0] if len(files) == 1 else fail("%s must be one file, not %d" % (target.label, len(files)), attr = attribute)

def _placed_files(ctx, stem):
    """Each file with its name in the wheel."""
    placed = []
    stubs = [file for dep in ctx.attr.deps if PyInfo in dep for file in dep[PyInfo].direct_pyi_files.to_list()]
    for file in ctx.files.deps + stubs:
        name = _path_in_wheel(file)
        prefixes = [prefix for prefix in ctx.attr.strip_path_prefixes if name.startswith(prefix)]
        placed.append((ctx.attr.add_path_prefix + name.removeprefix(prefixes[0] if prefixes else ""), file))
    for target, name in ctx.attr.extra_distinfo_files.items():
        placed.append(("%s.dist-info/%s" % (stem, name), _only_file(target, "extra_distinfo_files")))
    for target, name in ctx.attr.data_files.items():
        if name.partition("/")[0] not in _DATA_FOLDERS:
            fail("'%s' must start with one of the folders %s" % (name, ", ".join(_DATA_FOLDERS)), attr = "data_files")
        placed.append(("%s.data/%s" % (stem, name), _only_file(target, "data_files")))
    return placed

def _fields(ctx, version):
    a = ctx.attr
    guessed = _DESCRIPTION_TYPES.get(ctx.file.description_file.extension, "text/plain") if a.description_file else ""
    fields = [
        ("Metadata-Version", "2.1"),
        ("Name", a.distribution),
        ("Version", version),
        ("Summary", a.summary),
        ("Author", a.author),
        ("Author-email", a.author_email),
        ("Home-page", a.homepage),
        ("License", a.license),
        ("Description-Content-Type", a.description_content_type or guessed),
        ("Requires-Python", a.python_requires),
    ]
    fields += [("Project-URL", "%s, %s" % pair) for pair in sorted(a.project_urls.items())]
    return [field for field in fields if field[1]] + [("Classifier", text) for text in a.classifiers]

def _requirements(ctx):
    """For the package itself and for each extra: its name, a list, and a file or None."""
    a = ctx.attr
    for listed, file in (("requires", "requires_file"), ("extra_requires", "extra_requires_files")):
        if getattr(a, listed) and getattr(a, file):
            fail("give only one of %s and %s" % (listed, file))
    found = [("", a.requires, ctx.file.requires_file)] + [(extra, listed, None) for extra, listed in sorted(a.extra_requires.items())]
    files = {extra: _only_file(target, "extra_requires_files") for target, extra in a.extra_requires_files.items()}
    return found + [(extra, [], files[extra]) for extra in sorted(files)]

def _texts(ctx, tags):
    lines = ["Wheel-Version: 1.0", "Generator: thyme", "Root-Is-Purelib: " + ("true" if tags[2] == "any" else "false")]
    lines += ["Build: " + ctx.attr.build_tag] if ctx.attr.build_tag else []
    lines += ["Tag: %s-%s-%s" % (x, y, z) for x in tags[0].split(".") for y in tags[1].split(".") for z in tags[2].split(".")]
    texts = {"WHEEL": "\n".join(lines) + "\n"}
    groups = dict(ctx.attr.entry_points)
    if ctx.attr.console_scripts:
        groups["console_scripts"] = groups.get("console_scripts", []) + ["%s = %s" % pair for pair in ctx.attr.console_scripts.items()]
    if groups:
        texts["entry_points.txt"] = "\n".join(["[%s]\n%s\n" % (name, "\n".join(sorted(points))) for name, points in sorted(groups.items())])
    return texts

def _py_wheel(ctx):
    version = _normal_version(_expand(ctx, ctx.attr.version))
    stem = "%s-%s" % (_escape(ctx.attr.distribution.lower(), ""), version)
    tags = [_escape(_expand(ctx, tag), ".") for tag in (ctx.attr.python_tag, ctx.attr.abi, ctx.attr.platform)]
    wheel = ctx.actions.declare_file("-".join([stem] + ([ctx.attr.build_tag] if ctx.attr.build_tag else []) + tags) + ".whl")
    name_file = ctx.actions.declare_file(ctx.label.name + ".name")
    ctx.actions.write(name_file, wheel.basename)

    placed, requirements = _placed_files(ctx, stem), _requirements(ctx)
    job = ctx.actions.declare_file(ctx.label.name + ".json")
    ctx.actions.write(job, json.encode(dict(
        compress = ctx.attr.compress,
        description = ctx.file.description_file.path if ctx.attr.description_file else None,
        dist_info = stem + ".dist-info",
        fields = _fields(ctx, version),
        files = [(name, file.path) for name, file in placed],
        requirements = [(extra, listed, file.path if file else None) for extra, listed, file in requirements],
        texts = _texts(ctx, tags),
        wheel = wheel.path,
    )))
    ctx.actions.run(
        executable = ctx.files._packer[0],
        arguments = [job.path],
        inputs = [job] + ctx.files._packer + ctx.files.description_file + [row[-1] for row in placed + requirements if row[-1]],
        outputs = [wheel],
        mnemonic = "PyWheel",
        progress_message = "Building wheel %{label}",
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([wheel]), runfiles = ctx.runfiles([wheel])), PyWheelInfo(wheel = wheel, name_file = name_file)]

py_wheel = rule(
    _py_wheel,
    attrs = dict(
        {name: attr.string() for name in "add_path_prefix author author_email build_tag description_content_type homepage license python_requires summary".split(" ")},
        abi = attr.string(default = "none"),
        classifiers = attr.string_list(),
        compress = attr.bool(default = True),
        console_scripts = attr.string_dict(),
        data_files = attr.label_keyed_string_dict(allow_files = True),
        deps = attr.label_list(allow_files = True),
        description_file = attr.label(allow_single_file = True),
        distribution = attr.string(mandatory = True),
        entry_points = attr.string_list_dict(),
        extra_distinfo_files = attr.label_keyed_string_dict(allow_files = True),
        extra_requires = attr.string_list_dict(),
        extra_requires_files = attr.label_keyed_string_dict(allow_files = True),
        platform = attr.string(default = "any"),
        project_urls = attr.string_dict(),
        python_tag = attr.string(default = "py3"),
        requires = attr.string_list(),
        requires_file = attr.label(allow_single_file = True),
        stamp = attr.int(default = -1, values = [-1, 0, 1]),
        strip_path_prefixes = attr.string_list(),
        version = attr.string(mandatory = True),
        _packer = attr.label(default = "@bazel_tools//tools/zip:wheel"),
    ),
)

def _py_wheel_dist(ctx):
    folder = ctx.actions.declare_directory(ctx.attr.out)
    wheel = ctx.attr.wheel[PyWheelInfo].wheel
    ctx.actions.run_shell(command = 'cp "$1" "$2"', arguments = [wheel.path, folder.path], inputs = [wheel], outputs = [folder], use_default_shell_env = True)
    return [DefaultInfo(files = depset([folder]), runfiles = ctx.runfiles([folder]))]

py_wheel_dist = rule(
    _py_wheel_dist,
    doc = "A folder that holds the wheel.",
    attrs = {"out": attr.string(mandatory = True), "wheel": attr.label(providers = [PyWheelInfo])},
)

def _py_package(ctx):
    infos = [dep[PyInfo] for dep in ctx.attr.deps if PyInfo in dep]
    sets = [info.transitive_sources for info in infos] + [info.transitive_pyi_files for info in infos]
    for dep in ctx.attr.deps:
        sets += [runfiles.files for runfiles in (dep[DefaultInfo].default_runfiles, dep[DefaultInfo].data_runfiles) if runfiles]
    files = depset(transitive = sets)
    prefixes = tuple([package.replace(".", "/") for package in ctx.attr.packages])
    if prefixes:
        files = depset([file for file in files.to_list() if _path_in_wheel(file).startswith(prefixes)])
    return [DefaultInfo(files = files)]

py_package = rule(
    _py_package,
    doc = "The files of `deps` and of all that they depend on, as far as they lie in `packages`.",
    attrs = {"deps": attr.label_list(), "packages": attr.string_list()},
)
