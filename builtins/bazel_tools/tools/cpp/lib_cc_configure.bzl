"""Helpers for repository rules that look for a compiler."""

def auto_configure_fail(msg):
    """Fails the repository rule."""
    fail("cannot configure the C++ toolchain: " + msg)

def auto_configure_warning(msg):
    """Shows a warning."""
    print("while configuring the C++ toolchain: " + msg)

def is_detection_off(repository_ctx):
    """Returns whether the user wants no toolchain of the machine's."""
    return repository_ctx.getenv("BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN") == "1"

def escape_string(arg):
    """Doubles each %, so that a flag_group takes it as it is. None stays None."""
    return None if arg == None else str(arg).replace("%", "%%")

def split_escaped(string, delimiter):
    """Splits at a character. A % in front of it, or of another %, makes that plain text."""
    parts = [""]
    is_escaped = False
    for char in string.elems():
        if is_escaped:
            parts[-1] += char if char in ("%", delimiter) else "%" + char
            is_escaped = False
        elif char == "%":
            is_escaped = True
        elif char == delimiter:
            parts.append("")
        else:
            parts[-1] += char
    if is_escaped:
        parts[-1] += "%"
    return parts if string else []

def get_env_var(repository_ctx, name, default = None, enable_warning = True):
    """Returns the variable or else the default, and fails if there is neither."""
    value = repository_ctx.getenv(name)
    if value != None:
        return value
    if default == None:
        auto_configure_fail("the environment variable %s is not set" % name)
    if enable_warning:
        auto_configure_warning("%s is not set, so '%s' is used" % (name, default))
    return default

def which(repository_ctx, cmd, default = None):
    """Returns the path of a program on PATH, or else the default."""
    path = repository_ctx.which(cmd)
    return default if path == None else str(path)

_CPU_NAMES = {
    "amd64": "k8",
    "arm64": "aarch64",
    "i386": "piii",
    "i686": "piii",
    "ppc64": "ppc",
    "ppc64le": "ppc",
    "x86": "piii",
    "x86_64": "k8",
}

def get_cpu_value(repository_ctx):
    """Returns the machine's name as --cpu has it."""
    arch = repository_ctx.os.arch
    is_arm = arch in ("aarch64", "arm64")
    system = repository_ctx.os.name
    if system.startswith("windows"):
        return "arm64_windows" if is_arm else "x64_windows"
    if system.startswith("mac"):
        return "darwin_arm64" if is_arm else "darwin_x86_64"
    return _CPU_NAMES.get(arch, arch)
