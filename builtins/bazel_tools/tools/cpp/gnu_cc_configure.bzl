"""What GCC says about itself on any system, and finding a GCC for another system."""

load(":lib_cc_configure.bzl", "auto_configure_fail", "escape_string", "split_escaped", "which")

# `names` are tried in order. Debian has MinGW twice, and only the first has std::thread.
AARCH64 = struct(triple = "aarch64-linux-gnu", names = ["gcc"], package = "g++-aarch64-linux-gnu")
MINGW = struct(
    triple = "x86_64-w64-mingw32",
    names = ["gcc-posix", "gcc"],
    package = "g++-mingw-w64-x86-64-posix",
)

OPT_FLAGS = "-g0 -O2 -D_FORTIFY_SOURCE=1 -DNDEBUG -ffunction-sections -fdata-sections".split(" ")

NO_DATES = ["-Wno-builtin-macro-redefined"] + [
    '-D%s="redacted"' % macro
    for macro in ["__DATE__", "__TIMESTAMP__", "__TIME__"]
]

_BINUTILS = ["ar", "cpp", "dwp", "gcov", "ld", "nm", "objcopy", "objdump", "strip"]

def ask(repository_ctx, *words):
    """Runs a tool whose answer is read as English."""
    environment = {"LC_ALL": "C"}
    if repository_ctx.os.name.startswith("windows"):
        environment["PATH"] = words[0].rpartition("/")[0]
    return repository_ctx.execute(list(words), environment = environment)

def _is_absolute(path):
    return path.startswith("/") or path[1:3] == ":/"

def find_program(repository_ctx, name, variable):
    """Returns the program that the variable names, or else the one on PATH, or None."""
    chosen = repository_ctx.getenv(variable, "").strip() if variable else ""
    if repository_ctx.os.name.startswith("windows"):
        chosen = chosen.replace("\\", "/")
    if _is_absolute(chosen):
        return chosen
    if "/" in chosen:
        auto_configure_fail("%s=%s must be an absolute path or a bare name" % (variable, chosen))
    path = which(repository_ctx, chosen or name)
    if chosen and not path:
        auto_configure_fail("%s=%s names no program on PATH" % (variable, chosen))
    return path

def preprocess(repository_ctx, cc, language, flags):
    """Returns what the compiler says about preprocessing nothing."""
    repository_ctx.file("empty.txt", executable = False)
    return ask(repository_ctx, cc, "-E", "-v", "-x" + language, "empty.txt", *flags).stderr

def include_dirs(repository_ctx, cc, reports):
    """Returns the folders that the reports of `preprocess` list, as the keys of a dict."""
    dirs = {}
    for report in reports:
        # Asking makes it count as a change when such a folder appears.
        for rest in report.split('ignoring nonexistent directory "')[1:]:
            repository_ctx.path(rest.partition('"')[0]).exists
        listing = report.partition("#include <...> search starts here:")[2]
        for line in listing.partition("End of search list.")[0].strip().splitlines():
            dirs[str(repository_ctx.path(line.strip()))] = None
    if not dirs:
        auto_configure_fail("%s does not list its include folders:\n%s" % (cc, reports[0]))
    return dirs

def programs_behind(repository_ctx, cc):
    """Returns the tool_paths of what GCC starts for a compile, on which actions then depend."""
    programs = {}
    report = ask(repository_ctx, cc, "-###", "-c", "-xc", "empty.txt", "-xc++", "empty.txt").stderr
    for line in report.splitlines():
        word = line.split('"')[1] if line.startswith(' "') else (line.split(" ") + [""])[1]
        name = word.rpartition("/")[2].rpartition("-")[2].removesuffix(".exe")
        if line.startswith(" ") and name in ("cc1", "cc1plus", "as"):
            programs[name] = word if "/" in word else which(repository_ctx, word)
    return {name: str(repository_ctx.path(path)) for name, path in programs.items() if path}

def flags_in(repository_ctx, variable, default):
    """Returns the options in a variable such as BAZEL_CXXOPTS."""
    text = repository_ctx.getenv(variable)
    return default if text == None else [flag for flag in split_escaped(text, ":") if flag]

def as_attributes(settings):
    """Returns the lines of a BUILD file that give a toolchain's configuration these settings."""
    lines = []
    for name, value in sorted(settings.items()):
        if name.endswith(("_flags", "_libs")):
            value = [escape_string(flag) for flag in value]
        lines.append("    %s = %r,\n" % (name, value))
    return "".join(lines)

_BUILD = """\
load("@bazel_tools//tools/cpp:{kind}_cc_toolchain_config.bzl", "cc_toolchain_config")

package(default_visibility = ["//visibility:public"])

filegroup(name = "empty")

cc_toolchain(
    name = "toolchain",
    all_files = ":empty",
    compiler_files = ":empty",
    linker_files = ":empty",
    toolchain_config = ":config",
)

cc_toolchain_config(
    name = "config",
{settings})
"""

def write_toolchain(repository_ctx, kind, settings):
    """Writes a BUILD file with one toolchain, of the rule in KIND_cc_toolchain_config.bzl."""
    repository_ctx.file("BUILD", _BUILD.format(kind = kind, settings = as_attributes(settings)))

# ---- Cross compilers ----

def _variable(target):
    return "CC_" + target.triple.replace("-", "_")

def find_cross_compiler(repository_ctx, target):
    """Returns the path of GCC for the target, or None."""
    for name in target.names:
        path = find_program(repository_ctx, target.triple + "-" + name, _variable(target))
        if path:
            return path
    return None

def need_cross_compiler(repository_ctx, target):
    """As find_cross_compiler, but fails if there is none."""
    return find_cross_compiler(repository_ctx, target) or auto_configure_fail(
        "%s-gcc is not on PATH; install %s, or set %s" %
        (target.triple, target.package, _variable(target)),
    )

def tools_of(repository_ctx, cc):
    """Returns tool_paths: those beside the compiler that have its prefix, else those on PATH."""
    folder, _, name = cc.rpartition("/")
    prefix = name.partition("gcc")[0] if "gcc" in name else name[:name.rfind("-") + 1]
    suffix = ".exe" if name.lower().endswith(".exe") else ""
    tools = {"gcc": cc}
    for tool in _BINUTILS:
        # A compiler that runs on Windows may have a prefix where its tools have none.
        names = [prefix + tool] + ([tool] if suffix else [])
        beside = ["%s/%s%s" % (folder, name, suffix) for name in names]
        found = [path for path in beside if repository_ctx.path(path).exists]
        tools[tool] = found[0] if found else which(repository_ctx, names[0], beside[0])
    return tools

# ---- MinGW ----

def find_mingw(repository_ctx):
    """Returns MinGW's compiler or None. On Windows it needs no prefix."""
    if repository_ctx.os.name.startswith("windows"):
        is_other = "cl" in repository_ctx.getenv("CC", "").replace("\\", "/").rpartition("/")[2]
        own = find_program(repository_ctx, "gcc", None if is_other else "CC")
        if own:
            return own
    return find_cross_compiler(repository_ctx, MINGW)

def configure_mingw(repository_ctx):
    """Writes the BUILD file of a repository for MinGW."""
    cc = find_mingw(repository_ctx)
    if not cc and repository_ctx.os.name.startswith("windows"):
        auto_configure_fail("MinGW's gcc is not on PATH; add its folder, or set CC")
    cc = cc or need_cross_compiler(repository_ctx, MINGW)

    conly = flags_in(repository_ctx, "BAZEL_CONLYOPTS", [])
    cxx = flags_in(repository_ctx, "BAZEL_CXXOPTS", ["-std=gnu++14"])
    keep_paths = ["-fno-canonical-system-headers"]
    reports = [
        preprocess(repository_ctx, cc, "c", conly + keep_paths),
        preprocess(repository_ctx, cc, "c++", cxx + keep_paths),
    ]
    has_cxx = "End of search list." in reports[1]
    settings = dict(
        tool_paths = tools_of(repository_ctx, cc) | programs_behind(repository_ctx, cc),
        cxx_builtin_include_directories = list(include_dirs(repository_ctx, cc, reports)),

        # Without optimisation, templates soon fill the 32,767 sections of a plain object.
        compile_flags = ["-Wa,-mbig-obj"],
        conly_flags = conly,
        cxx_flags = cxx,
        dbg_compile_flags = ["-g"],
        opt_compile_flags = ["-g0", "-O2", "-DNDEBUG"],
        unfiltered_compile_flags = keep_paths + NO_DATES,
        link_flags = ["-Wl,--no-insert-timestamp"],
        opt_link_flags = ["-Wl,--gc-sections"],
        link_libs = ["-lstdc++"] if has_cxx else [],
    )
    if repository_ctx.os.name.startswith("windows"):
        # The programs behind the compiler load DLLs from its folder.
        settings["search_path"] = escape_string(cc.rpartition("/")[0])
    write_toolchain(repository_ctx, "mingw", settings)
