"""compile_pip_requirements: NAME.update writes a lock file, and NAME.test checks it."""

load(":rules.bzl", _py_binary = "py_binary", _py_test = "py_test")

_SCRIPT = Label(":compile.py")

# By these the test finds the user's index.
_INHERITED = ["HOME", "PIP_CERT", "PIP_CONFIG_FILE", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_INDEX_URL", "PIP_NO_INDEX", "SSL_CERT_FILE"] + [
    spelling
    for name in ("http_proxy", "https_proxy", "no_proxy")
    for spelling in (name, name.upper())
]

def _quoted(word):
    return "'%s'" % word.replace("'", "'\\''")

def compile_pip_requirements(
        name,
        srcs = None,
        src = None,
        requirements_in = None,
        requirements_txt = None,
        requirements_darwin = None,
        requirements_linux = None,
        requirements_windows = None,
        constraints = [],
        extra_args = [],
        extra_deps = [],
        generate_hashes = True,
        py_binary = _py_binary,
        py_test = _py_test,
        data = [],
        env = {},
        env_inherit = [],
        tags = None,
        timeout = "short",
        visibility = ["//visibility:private"],
        **test_attrs):
    """Both need pip-tools only when they run, and install it then if the Python lacks it."""
    if len([given for given in (srcs, src, requirements_in) if given]) > 1:
        fail("give only one of srcs, src and requirements_in")
    sources = srcs or [src or requirements_in or "pyproject.toml"]
    locks = {"": requirements_txt or name + ".txt", "darwin": requirements_darwin, "linux": requirements_linux, "win32": requirements_windows}
    locks = {platform: lock for platform, lock in locks.items() if lock}
    native.filegroup(name = name, srcs = data + [locks[""]], visibility = visibility)

    args = [_quoted("--name=//%s:%s" % (native.package_name(), name))]
    args += ["--source=$(rootpath %s)" % source for source in sources]
    args += ["--lock=%s=$(rootpath %s)" % pair for pair in locks.items()]
    args += ["--"] + ["--constraint=$(rootpath %s)" % file for file in constraints]
    shared = dict(
        srcs = [_SCRIPT],
        main = _SCRIPT,
        args = args + (["--generate-hashes"] if generate_hashes else []) + extra_args,
        data = {file: None for file in [name] + sources + locks.values() + constraints}.keys(),
        deps = extra_deps,
        env = env,
        python_version = test_attrs.pop("python_version", None),
        tags = (tags or []) + ["no-remote-exec", "no-sandbox", "requires-network"],
        visibility = visibility,
    )
    py_binary(name = name + ".update", **shared)
    py_test(name = name + ".test", timeout = timeout, env_inherit = {variable: None for variable in env_inherit + _INHERITED}.keys(), **dict(shared, **test_attrs))
    native.alias(name = name + "_test", actual = name + ".test", tags = ["manual"], testonly = True, visibility = visibility)
