"""Detects GCC or Clang, and gives it the flags that Bazel does.

A first build waits for this, so it compiles nothing. It asks the compiler for its name, its
include folders and its linker; what else the two families take is known.
"""

load(
    ":gnu_cc_configure.bzl",
    "NO_DATES",
    "OPT_FLAGS",
    "as_attributes",
    "ask",
    "find_program",
    "flags_in",
    "include_dirs",
    "need_cross_compiler",
    "preprocess",
    "programs_behind",
    "tools_of",
)
load(":lib_cc_configure.bzl", "auto_configure_fail", "which")

_BUILD = """\
load("@bazel_tools//tools/cpp:unix_cc_toolchain_config.bzl", "cc_toolchain_config")

package(default_visibility = ["//visibility:public"])

filegroup(name = "empty")

cc_toolchain_suite(
    name = "toolchain",
    toolchains = {{
        "{cpu}": ":cc-compiler-{cpu}",
        "{cpu}|{compiler}": ":cc-compiler-{cpu}",
    }},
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
    "llvm-profdata": "BAZEL_LLVM_PROFDATA",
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

_HARDENING = ["-Wl,-no-as-needed", "-Wl,-z,relro,-z,now"]

_GCOV_SETTINGS = dict(coverage_compile_flags = ["--coverage"], coverage_link_flags = ["--coverage"])

_IS_OLD_SPELLING = native._era_has("OLD_LINK_SPELLING")

_RUNTIME = ["-lstdc++", "-lm"]
_LINK_LIBS = _RUNTIME if _IS_OLD_SPELLING else [
    flag
    for library in _RUNTIME
    for flag in ["-Wl,--push-state,-as-needed", library, "-Wl,--pop-state"]
]

def _cxx_standard():
    if native._era_has("CXX_17"):
        return "-std=c++17"
    return "-std=c++0x" if native._era_has("CXX_11") else "-std=c++14"

def _find_compiler(repository_ctx, overriden_tools):
    """Returns its path, and "clang", "gcc" or "compiler"."""
    cc = overriden_tools.get("gcc") or find_program(repository_ctx, "gcc", "CC")
    cc = cc or which(repository_ctx, "clang")
    if not cc:
        auto_configure_fail("neither gcc nor clang is on PATH; install one, or set CC")
    result = ask(repository_ctx, cc, "--version")
    if result.return_code != 0:
        auto_configure_fail("'%s --version' failed; set CC to a compiler\n%s" % (cc, result.stderr))
    if "clang" in result.stdout:
        # With -no-canonical-prefixes, Clang looks for its headers beside the path it is run by.
        return str(repository_ctx.path(cc).realpath), "clang"
    return cc, "gcc" if result.stdout.startswith(("gcc ", "gcc-")) else "compiler"

def _find_linker(repository_ctx, cc, is_clang):
    """Returns the value of -fuse-ld for a linker that has --start-lib, or None."""
    for linker in ["lld", "gold"] if native._era_has("PREFERS_LLD") else ["gold"]:
        # Looking it up makes a later installation count as a change.
        repository_ctx.which("ld." + linker)
        result = ask(repository_ctx, cc, "-fuse-ld=" + linker, "-Wl,--version", "-v")
        if result.return_code == 0:
            return result.stderr.splitlines()[-1].split('"')[1] if is_clang else linker
    return None

def _compile_settings(repository_ctx, cc, is_clang):
    search = {name: repository_ctx.getenv(name, "") for name in _SEARCH_VARIABLES}
    conly = flags_in(repository_ctx, "BAZEL_CONLYOPTS", [])
    cxx = flags_in(repository_ctx, "BAZEL_CXXOPTS", [_cxx_standard()])
    keep_paths = ["-no-canonical-prefixes" if is_clang else "-fno-canonical-system-headers"]
    warnings = _CLANG_WARNINGS if is_clang else _WARNINGS

    reports = [
        preprocess(repository_ctx, cc, "c", conly + keep_paths + warnings),
        preprocess(repository_ctx, cc, "c++", cxx + keep_paths),
    ]
    if is_clang:
        reports.append(preprocess(repository_ctx, cc, "c++", keep_paths + ["-stdlib=libc++"]))
    dirs = include_dirs(repository_ctx, cc, reports)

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
        opt_compile_flags = OPT_FLAGS,
        unfiltered_compile_flags = keep_paths + NO_DATES,
    )

def _chosen_linker(repository_ctx, cc, flags):
    """Returns the tool_paths of the program that the last -fuse-ld names."""
    chosen = [flag.partition("=")[2] for flag in flags if flag.startswith("-fuse-ld=")]
    if not chosen or "/" in chosen[-1]:
        return {"real-ld": path for path in chosen[-1:]}
    beside = "%s/ld.%s" % (cc.rpartition("/")[0], chosen[-1])
    path = beside if repository_ctx.path(beside).exists else which(repository_ctx, "ld." + chosen[-1])
    return {"real-ld": path} if path else {}

def _link_settings(repository_ctx, cc, is_clang, ld):
    linker = _find_linker(repository_ctx, cc, is_clang)
    flags = ["-fuse-ld=" + linker] if linker else []
    dirs = [cc.rpartition("/")[0]] + ([] if linker else [ld.rpartition("/")[0]])
    search = ["-B" + dir for dir in {dir: None for dir in dirs}]
    flags += _HARDENING + search if _IS_OLD_SPELLING else search + _HARDENING
    flags += [] if is_clang else ["-pass-exit-codes"]
    first, last = (_RUNTIME, []) if native._era_has("RUNTIME_IN_LINKOPTS") else ([], _LINK_LIBS)
    return dict(
        link_flags = flags + flags_in(repository_ctx, "BAZEL_LINKOPTS", first),
        link_libs = flags_in(repository_ctx, "BAZEL_LINKLIBS", last),
        opt_link_flags = ["-Wl,--gc-sections"],
        supports_start_end_lib = linker != None,
    )

def _coverage_tools(repository_ctx, cc, is_clang):
    """Counts can be read only by the tools of the compiler's own version, which lie beside it."""
    dir, _, name = cc.rpartition("/")
    own = {"gcov": "gcov".join(name.rsplit("gcc", 1))} if "gcc" in name else {}
    if is_clang:
        own = {"gcov": "llvm-cov", "llvm-cov": "llvm-cov", "llvm-profdata": "llvm-profdata"}
    return {
        tool: dir + "/" + file
        for tool, file in own.items()
        if not repository_ctx.getenv(_TOOLS[tool]) and repository_ctx.path(dir + "/" + file).exists
    }

def _coverage_settings(repository_ctx):
    if repository_ctx.getenv("BAZEL_USE_LLVM_NATIVE_COVERAGE") != "1":
        return _GCOV_SETTINGS
    return dict(
        coverage_compile_flags = ["-fprofile-instr-generate", "-fcoverage-mapping"],
        coverage_link_flags = ["-fprofile-instr-generate"],
    )

def _write_build(repository_ctx, cpu, settings):
    repository_ctx.file("BUILD", _BUILD.format(
        cpu = cpu,
        compiler = repr(settings["compiler"])[1:-1],
        settings = as_attributes(settings),
    ))

def configure_unix_toolchain(repository_ctx, cpu_value, overriden_tools):
    """Writes the BUILD file of @local_config_cc."""
    cc, family = _find_compiler(repository_ctx, overriden_tools)
    tools = {
        name: find_program(repository_ctx, name, variable) or "/usr/bin/" + name
        for name, variable in _TOOLS.items()
    } | _coverage_tools(repository_ctx, cc, family == "clang")
    tools |= overriden_tools | {"gcc": cc, "parse_headers": "cc_wrapper.sh"}
    repository_ctx.file("cc_wrapper.sh", _HEADER_PARSER % cc.replace("'", "'\\''"))

    compiler = family if native._era_has("NAMED_COMPILER") else "compiler"
    settings = {
        name: repository_ctx.getenv(variable, "local")
        for name, variable in _DESCRIPTIONS.items()
    } | dict(
        compiler = repository_ctx.getenv("BAZEL_COMPILER", compiler),
        cpu = repository_ctx.getenv("BAZEL_TARGET_CPU", cpu_value),
        tool_paths = tools,
    )
    settings |= _compile_settings(repository_ctx, cc, family == "clang")
    settings |= _coverage_settings(repository_ctx)
    settings |= _link_settings(repository_ctx, cc, family == "clang", tools["ld"])
    settings["tool_paths"] |= _chosen_linker(repository_ctx, cc, settings["link_flags"])
    if family != "clang":
        settings["tool_paths"] |= programs_behind(repository_ctx, cc)

    _write_build(repository_ctx, cpu_value, settings)

def configure_unix_cross_toolchain(repository_ctx, target, cpu_value):
    """Writes the BUILD file of a repository for the GCC of another Linux."""
    cc = need_cross_compiler(repository_ctx, target)
    repository_ctx.file("cc_wrapper.sh", _HEADER_PARSER % cc.replace("'", "'\\''"))
    settings = {name: "local" for name in _DESCRIPTIONS} | dict(
        compiler = "gcc",
        cpu = cpu_value,
        target_system_name = target.triple,
        toolchain_identifier = target.triple,
        tool_paths = tools_of(repository_ctx, cc) | {"parse_headers": "cc_wrapper.sh"},

        # With -B, it would take this machine's linker for its own.
        link_flags = _HARDENING + ["-pass-exit-codes"],
        link_libs = _LINK_LIBS,
        opt_link_flags = ["-Wl,--gc-sections"],
    ) | _compile_settings(repository_ctx, cc, False) | _GCOV_SETTINGS
    settings["tool_paths"] |= programs_behind(repository_ctx, cc)
    _write_build(repository_ctx, cpu_value, settings)
