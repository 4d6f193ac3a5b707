"""Detects GCC or Clang, and gives it the flags that Bazel does.

A first build waits for this, so it compiles nothing. It asks the compiler for its name, its
include folders and its linker; what else the two families take is known.
"""

load(":lib_cc_configure.bzl", "auto_configure_fail", "escape_string", "split_escaped", "which")

_BUILD = """\
load("@bazel_tools//tools/cpp:unix_cc_toolchain_config.bzl", "cc_toolchain_config")

package(default_visibility = ["//visibility:public"])

filegroup(name = "empty")

alias(
    name = "toolchain",
    actual = ":cc-compiler-{cpu}",
)

cc_toolchain(
    name = "cc-compiler-{cpu}",
    all_files = "cc_wrapper.sh",
    compiler_files = ":empty",
    linker_files = ":empty",
    supports_header_parsing = True,
    toolchain_config = ":local",
)

cc_toolchain_config(
    name = "local",
{settings})
"""

# A check of syntax writes nothing, but an action needs an output: its last argument.
_HEADER_PARSER = """\
#!/bin/sh
'%s' "$@" || exit
for output; do :; done
: >"$output"
"""

# The other tools, and the variable that may name each.
_TOOLS = {
    "ar": "AR",
    "cpp": None,
    "dwp": None,
    "gcov": "GCOV",
    "ld": None,
    "llvm-cov": "BAZEL_LLVM_COV",
    "nm": None,
    "objcopy": None,
    "objdump": None,
    "strip": None,
}

# Attributes that only describe the toolchain, and the variable that replaces each one's "local".
_DESCRIPTIONS = {
    "abi_libc_version": "ABI_LIBC_VERSION",
    "abi_version": "ABI_VERSION",
    "host_system_name": "BAZEL_HOST_SYSTEM",
    "target_libc": "BAZEL_TARGET_LIBC",
    "target_system_name": "BAZEL_TARGET_SYSTEM",
    "toolchain_identifier": "CC_TOOLCHAIN_NAME",
}

# The compiler reads these itself.
_SEARCH_VARIABLES = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "GCC_EXEC_PREFIX"]

_WARNINGS = ["-Wunused-but-set-parameter", "-Wno-free-nonheap-object"]
_CLANG_WARNINGS = ["-Wthread-safety", "-Wself-assign"] + _WARNINGS

_OPT_FLAGS = "-g0 -O2 -D_FORTIFY_SOURCE=1 -DNDEBUG -ffunction-sections -fdata-sections".split(" ")

_NO_DATES = ["-Wno-builtin-macro-redefined"] + [
    '-D%s="redacted"' % macro
    for macro in ["__DATE__", "__TIMESTAMP__", "__TIME__"]
]

_LINK_LIBS = [
    flag
    for library in ["-lstdc++", "-lm"]
    for flag in ["-Wl,--push-state,-as-needed", library, "-Wl,--pop-state"]
]

def _run(repository_ctx, *words):
    # The answers are read as English.
    return repository_ctx.execute(list(words), environment = {"LC_ALL": "C"})

def _find_program(repository_ctx, name, variable):
    chosen = repository_ctx.getenv(variable, "").strip() if variable else ""
    if chosen.startswith("/"):
        return chosen
    if "/" in chosen:
        auto_configure_fail("%s=%s must be an absolute path or a bare name" % (variable, chosen))
    path = which(repository_ctx, chosen or name)
    if chosen and not path:
        auto_configure_fail("%s=%s names no program on PATH" % (variable, chosen))
    return path

def _find_compiler(repository_ctx, overriden_tools):
    """Returns its path, and "clang", "gcc" or "compiler"."""
    cc = overriden_tools.get("gcc") or _find_program(repository_ctx, "gcc", "CC")
    cc = cc or which(repository_ctx, "clang")
    if not cc:
        auto_configure_fail("neither gcc nor clang is on PATH; install one, or set CC")
    result = _run(repository_ctx, cc, "--version")
    if result.return_code != 0:
        auto_configure_fail("'%s --version' failed; set CC to a compiler\n%s" % (cc, result.stderr))
    if "clang" in result.stdout:
        # With -no-canonical-prefixes, Clang looks for its headers beside the path it is run by.
        return str(repository_ctx.path(cc).realpath), "clang"
    return cc, "gcc" if result.stdout.startswith(("gcc ", "gcc-")) else "compiler"

def _preprocess(repository_ctx, cc, language, flags):
    """Returns what the compiler says about preprocessing nothing."""
    return _run(repository_ctx, cc, "-E", "-v", "-x" + language, "/dev/null", *flags).stderr

def _include_dirs(repository_ctx, report):
    listing = report.partition("#include <...> search starts here:\n")[2]
    lines = listing.partition("End of search list.")[0].splitlines()
    return [str(repository_ctx.path(line.strip())) for line in lines]

def _find_linker(repository_ctx, cc, is_clang):
    """Returns the value of -fuse-ld for a linker that has --start-lib, or None."""
    for linker in ["lld", "gold"]:
        # Looking it up makes a later installation count as a change.
        repository_ctx.which("ld." + linker)
        result = _run(repository_ctx, cc, "-fuse-ld=" + linker, "-Wl,--version", "-v")
        if result.return_code == 0:
            return result.stderr.splitlines()[-1].split('"')[1] if is_clang else linker
    return None

def _flags_in(repository_ctx, variable, default):
    text = repository_ctx.getenv(variable)
    return default if text == None else [flag for flag in split_escaped(text, ":") if flag]

def _compile_settings(repository_ctx, cc, is_clang):
    search = {name: repository_ctx.getenv(name, "") for name in _SEARCH_VARIABLES}
    conly = _flags_in(repository_ctx, "BAZEL_CONLYOPTS", [])
    cxx = _flags_in(repository_ctx, "BAZEL_CXXOPTS", ["-std=c++14"])
    keep_paths = ["-no-canonical-prefixes" if is_clang else "-fno-canonical-system-headers"]
    warnings = _CLANG_WARNINGS if is_clang else _WARNINGS

    reports = [
        _preprocess(repository_ctx, cc, "c", conly + keep_paths + warnings),
        _preprocess(repository_ctx, cc, "c++", cxx + keep_paths),
    ]
    if is_clang:
        reports.append(_preprocess(repository_ctx, cc, "c++", keep_paths + ["-stdlib=libc++"]))
    dirs = {dir: None for report in reports for dir in _include_dirs(repository_ctx, report)}
    if not dirs:
        auto_configure_fail("%s does not list its include folders:\n%s" % (cc, reports[0]))

    # Sanitizers' lists of exceptions lie beside Clang's own headers, and show up in depfiles.
    for dir in list(dirs):
        if "/clang/" in dir and dir.endswith("/include"):
            dirs[dir.removesuffix("include") + "share"] = None

    known = [flag for flag in warnings if "unknown warning option '%s'" % flag not in reports[0]]
    colour = ["-fcolor-diagnostics"] if is_clang else []
    cxx_dirs = [repository_ctx.path(dir) for dir in search["CPLUS_INCLUDE_PATH"].split(":") if dir]
    return dict(
        cxx_builtin_include_directories = list(dirs),
        compile_flags = ["-fstack-protector", "-Wall"] + known + colour + [
            "-fno-omit-frame-pointer",
        ],
        conly_flags = conly,
        cxx_flags = cxx + ["-I%s" % dir for dir in cxx_dirs],
        dbg_compile_flags = ["-g"],
        opt_compile_flags = _OPT_FLAGS,
        unfiltered_compile_flags = keep_paths + _NO_DATES,
    )

def _link_settings(repository_ctx, cc, is_clang, ld):
    linker = _find_linker(repository_ctx, cc, is_clang)
    flags = ["-fuse-ld=" + linker] if linker else []
    dirs = [cc.rpartition("/")[0]] + ([] if linker else [ld.rpartition("/")[0]])
    flags += ["-B" + dir for dir in {dir: None for dir in dirs}]
    flags += ["-Wl,-no-as-needed", "-Wl,-z,relro,-z,now"]
    flags += [] if is_clang else ["-pass-exit-codes"]
    return dict(
        link_flags = flags + _flags_in(repository_ctx, "BAZEL_LINKOPTS", []),
        link_libs = _flags_in(repository_ctx, "BAZEL_LINKLIBS", _LINK_LIBS),
        opt_link_flags = ["-Wl,--gc-sections"],
        supports_start_end_lib = linker != None,
    )

def _literal(name, value):
    if name.endswith(("_flags", "_libs")):
        value = [escape_string(flag) for flag in value]
    return "    %s = %r,\n" % (name, value)

def configure_unix_toolchain(repository_ctx, cpu_value, overriden_tools):
    """Writes the BUILD file of @local_config_cc."""
    cc, family = _find_compiler(repository_ctx, overriden_tools)
    tools = {
        name: _find_program(repository_ctx, name, variable) or "/usr/bin/" + name
        for name, variable in _TOOLS.items()
    } | overriden_tools | {"gcc": cc, "parse_headers": "cc_wrapper.sh"}
    repository_ctx.file("cc_wrapper.sh", _HEADER_PARSER % cc.replace("'", "'\\''"))

    settings = {
        name: repository_ctx.getenv(variable, "local")
        for name, variable in _DESCRIPTIONS.items()
    } | dict(
        compiler = repository_ctx.getenv("BAZEL_COMPILER", family),
        cpu = repository_ctx.getenv("BAZEL_TARGET_CPU", cpu_value),
        tool_paths = tools,
    )
    settings |= _compile_settings(repository_ctx, cc, family == "clang")
    settings |= _link_settings(repository_ctx, cc, family == "clang", tools["ld"])

    lines = [_literal(name, value) for name, value in sorted(settings.items())]
    repository_ctx.file("BUILD", _BUILD.format(cpu = cpu_value, settings = "".join(lines)))
