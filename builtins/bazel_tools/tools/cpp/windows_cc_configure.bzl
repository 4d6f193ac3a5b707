"""Detects the compilers that take Microsoft's options: cl, and clang-cl on any system.

Nothing of Microsoft's is run. The search for Visual Studio is the one of `thyme configure`.
"""

load(":gnu_cc_configure.bzl", "ask", "find_program", "write_toolchain")
load(":lib_cc_configure.bzl", "auto_configure_fail", "auto_configure_warning", "escape_string", "which")

_NO_VISUAL_STUDIO = """Visual C++ was not found; install Visual Studio or its Build Tools with \
"Desktop development with C++", or set BAZEL_VC to its folder VC"""

def _is_on_windows(repository_ctx):
    return repository_ctx.os.name.startswith("windows")

def _folder(repository_ctx, variable):
    return repository_ctx.getenv(variable, "").strip('" ').replace("\\", "/").rstrip("/")

def _search_path(repository_ctx, vs):
    system = _folder(repository_ctx, "SystemRoot")
    return ";".join(vs["PATH"] + ([system + "/System32"] if system else []))

# ---- What workspaces load ----

def find_vc_path(repository_ctx):
    """Returns the folder VC of Visual Studio, or None."""
    return repository_ctx._visual_studio()["vc"] or None

def find_msvc_tool(repository_ctx, vc_path, tool, target_arch = "x64"):
    """Returns the path of a tool such as "cl.exe", or None."""
    if target_arch != "x64":
        fail("Visual C++ is supported only for x64, not for " + target_arch)
    folder = repository_ctx._visual_studio(vc_path)["bin_dir"]
    return folder + "/" + tool if folder and repository_ctx.path(folder + "/" + tool).exists else None

def setup_vc_env_vars(repository_ctx, vc_path, envvars = [], allow_empty = False, escape = True):
    """Returns, as a dict, what vcvarsall.bat sets of INCLUDE, LIB, PATH and WINDOWSSDKDIR."""
    vs = repository_ctx._visual_studio(vc_path)
    known = {
        "INCLUDE": ";".join(vs["INCLUDE"]),
        "LIB": ";".join(vs["LIB"]),
        "PATH": _search_path(repository_ctx, vs),
        "WINDOWSSDKDIR": vs["sdk"],
    }
    found = {name: known.get(name.upper(), "") for name in envvars or known}
    for name, value in found.items():
        if not value and not allow_empty:
            auto_configure_fail("%s is not known for the Visual C++ in %s" % (name, vc_path))
    return {name: escape_string(value) if escape else value for name, value in found.items()}

# ---- The toolchains ----

def has_msvc(repository_ctx):
    """Returns whether Microsoft's compiler is installed."""
    return bool(repository_ctx._visual_studio()["bin_dir"])

def named_compiler(repository_ctx):
    """Returns the name of the program in CC, without folder and extension."""
    return _folder(repository_ctx, "CC").rpartition("/")[2].lower().removesuffix(".exe")

def _need_sdk(vs):
    if not vs["sdk"]:
        auto_configure_fail(
            "the Visual C++ in %s has no Windows SDK with it; add one in " % vs["vc"] +
            "Visual Studio Installer, or set WindowsSdkDir to its folder",
        )

def _write(repository_ctx, compiler, tools, includes, libraries, own_includes = [], **rest):
    settings = dict(
        compiler = compiler,
        toolchain_identifier = compiler.replace("-", "_") + "_x64",
        cpu = "x64_windows",
        target_libc = "msvcrt",
        abi_libc_version = "local",
        abi_version = "local",
        host_system_name = "local",
        target_system_name = "x86_64-pc-windows-msvc",
        tool_paths = dict(gcc = tools["cl"], cpp = tools["cl"], ld = tools["link"], ar = tools["lib"]),
        cxx_builtin_include_directories = own_includes + includes,
        msvc_env_include = escape_string(";".join(includes)),
        msvc_env_lib = escape_string(";".join(libraries)),
        archiver_flags = ["/MACHINE:X64"],
        default_link_flags = ["/MACHINE:X64"],
        dbg_mode_debug_flag = "/DEBUG",
        fastbuild_mode_debug_flag = "/DEBUG",
        supports_parse_showincludes = True,
    ) | {"msvc_%s_path" % name: path for name, path in tools.items()} | rest
    write_toolchain(repository_ctx, "windows", settings)

def configure_msvc(repository_ctx):
    """Writes the BUILD file of a repository for Microsoft's compiler."""
    vs = repository_ctx._visual_studio()
    if not vs["bin_dir"]:
        auto_configure_fail("%s has no cl.exe for x64" % vs["vc"] if vs["vc"] else _NO_VISUAL_STUDIO)
    _need_sdk(vs)
    names = {"cl": "cl", "lib": "lib", "link": "link", "ml": "ml64"}
    tools = {role: "%s/%s.exe" % (vs["bin_dir"], name) for role, name in names.items()}
    path = escape_string(_search_path(repository_ctx, vs))
    _write(repository_ctx, "msvc-cl", tools, vs["INCLUDE"], vs["LIB"], msvc_env_path = path)

def _real_folder(repository_ctx, program):
    return str(repository_ctx.path(program).realpath.dirname) if program else ""

def _find_clang_cl(repository_ctx, vs, suffix):
    if named_compiler(repository_ctx).startswith("clang-cl"):
        return find_program(repository_ctx, "clang-cl", "CC")
    llvm = _folder(repository_ctx, "BAZEL_LLVM")
    if llvm:
        path = "%s/bin/clang-cl%s" % (llvm, suffix)
        if not repository_ctx.path(path).exists:
            auto_configure_fail("BAZEL_LLVM=%s has no bin/clang-cl%s" % (llvm, suffix))
        return path
    programs = _folder(repository_ctx, "ProgramFiles")
    for folder in [
        which(repository_ctx, "clang-cl", "").rpartition("/")[0],
        _real_folder(repository_ctx, which(repository_ctx, "clang")),  # Debian has it only there
        programs and programs + "/LLVM/bin",
        vs["vc"] and vs["vc"] + "/Tools/Llvm/x64/bin",
    ]:
        if folder and repository_ctx.path(folder + "/clang-cl" + suffix).exists:
            return folder + "/clang-cl" + suffix
    return auto_configure_fail("clang-cl was not found; install LLVM, or set BAZEL_LLVM to its folder")

def _find_llvm_tool(repository_ctx, cl, name, suffix):
    path = "%s/%s%s" % (_real_folder(repository_ctx, cl), name, suffix)
    return path if repository_ctx.path(path).exists else which(repository_ctx, name)

def _folders_in(repository_ctx, variable):
    folders = repository_ctx.getenv(variable, "").replace("\\", "/").split(";")
    return [folder for folder in folders if folder]

def configure_clang_cl(repository_ctx):
    """Writes the BUILD file of a repository for clang-cl and lld-link."""
    vs = repository_ctx._visual_studio()
    suffix = ".exe" if _is_on_windows(repository_ctx) else ""
    cl = _find_clang_cl(repository_ctx, vs, suffix)
    tools = {"cl": cl, "ml": "%s/ml64.exe" % (vs["bin_dir"] or cl.rpartition("/")[0])}
    for role, name, package in [("link", "lld-link", "lld"), ("lib", "llvm-lib", "llvm")]:
        tools[role] = _find_llvm_tool(repository_ctx, cl, name, suffix) or auto_configure_fail(
            "%s is neither beside %s nor on PATH; install %s" % (name, cl, package),
        )

    if vs["vc"]:
        _need_sdk(vs)
    includes = vs["INCLUDE"] or _folders_in(repository_ctx, "INCLUDE")
    if not includes and suffix:
        auto_configure_fail("clang-cl needs Microsoft's headers and libraries, but " + _NO_VISUAL_STUDIO)
    if not includes:
        auto_configure_warning("clang-cl has no C runtime; for one, set BAZEL_VC, or INCLUDE and LIB")

    result = ask(repository_ctx, cl, "/clang:-print-resource-dir")
    if result.return_code != 0:
        auto_configure_fail("%s does not say where its headers are:\n%s" % (cl, result.stderr))
    _write(
        repository_ctx,
        "clang-cl",
        tools,
        includes,
        vs["LIB"] or _folders_in(repository_ctx, "LIB"),
        own_includes = [result.stdout.strip().replace("\\", "/")],
        default_compile_flags = ["--target=x86_64-pc-windows-msvc"],
    )
