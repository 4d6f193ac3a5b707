"""The Windows side of the C++ rules and of genrule, compared with Bazel's.

The toolchain is written out here and never run, so the answers hold on any machine.
"""

from tools.aquery import ActionGraph
from tools.compare_aquery import commands

TOOLCHAIN = {
    ".bazelrc": """
        build --platforms=//tc:windows --cpu=x64_windows --extra_toolchains=//tc:msvc
        build --nocheck_visibility --notrim_test_configuration
        """,
    "tc/BUILD": """
        load("@bazel_tools//tools/cpp:windows_cc_toolchain_config.bzl", "cc_toolchain_config")

        platform(name = "windows",
                 constraint_values = ["@platforms//os:windows", "@platforms//cpu:x86_64"])

        cc_toolchain_config(
            name = "config", cpu = "x64_windows", compiler = "msvc-cl", toolchain_identifier = "m",
            host_system_name = "h", target_system_name = "t", target_libc = "msvcrt",
            abi_version = "a", abi_libc_version = "al",
            msvc_cl_path = "/vc/cl", msvc_ml_path = "/vc/ml", msvc_link_path = "/vc/link",
            msvc_lib_path = "/vc/lib", msvc_env_path = "P", msvc_env_include = "I",
            msvc_env_lib = "L", msvc_env_tmp = "T", archiver_flags = ["/MACHINE:X64"],
            default_link_flags = ["/MACHINE:X64"], dbg_mode_debug_flag = "/DEBUG:FULL",
            fastbuild_mode_debug_flag = "/DEBUG:FASTLINK", supports_parse_showincludes = True,
            tool_paths = {name: "/vc/" + name for name in (
                "gcc ar ld cpp gcov nm objdump objcopy strip".split(" "))},
        )

        filegroup(name = "none")

        cc_toolchain(name = "cc", toolchain_config = "config", all_files = "none",
                     compiler_files = "none", dwp_files = "none", linker_files = "none",
                     objcopy_files = "none", strip_files = "none")

        toolchain(name = "msvc", toolchain = "cc",
                  target_compatible_with = ["@platforms//os:windows"],
                  toolchain_type = "@bazel_tools//tools/cpp:toolchain_type")
        """,
}

TARGETS = {
    "lib/deep/BUILD": """
        cc_library(name = "base", srcs = ["base.c", "a.asm"], hdrs = ["base.h"], includes = ["i"],
                   defines = ["BASE='a b'"], linkopts = ["user32.lib"], copts = ["/W4"])
        cc_library(name = "all", srcs = ["all.cc"], deps = [":base"], alwayslink = True,
                   features = ["windows_export_all_symbols"])
        cc_library(name = "listed", srcs = ["listed.cc"], deps = [":all"], win_def_file = "l.def")
        cc_binary(name = "one.dll", srcs = ["one.cc"], deps = [":all"], linkshared = True,
                  features = ["windows_export_all_symbols", "static_link_msvcrt"])
        filegroup(name = "one_lib", srcs = [":one.dll"], output_group = "interface_library")
        cc_import(name = "one", shared_library = ":one.dll", interface_library = ":one_lib")
        cc_import(name = "system", interface_library = "python3.lib", system_provided = True)
        cc_library(name = "pre", srcs = ["given.lib", "other.dll", "o.obj"])
        cc_shared_library(name = "s1", deps = [":base"])
        cc_shared_library(name = "s2", deps = [":listed"], dynamic_deps = [":s1"],
                          shared_lib_name = "two.dll", win_def_file = "l.def")
        """,
    "app/BUILD": """
        load(":show.bzl", "show")
        L = "//lib/deep:"
        cc_binary(name = "sub/app", srcs = ["m.cc"], linkopts = ["/STACK:9"],
                  deps = [L + "one", L + "system", L + "pre"], features = ["generate_linkmap"])
        cc_test(name = "test", srcs = ["m.cc"], deps = [L + "listed"])
        cc_test(name = "loose", srcs = ["m.cc"], deps = [L + "listed"], linkstatic = False)
        cc_binary(name = "x.so", srcs = ["m.cc"], deps = [L + "base"], linkshared = True)
        cc_binary(name = "bare", srcs = ["m.cc"], linkshared = True)
        cc_binary(name = "dd", srcs = ["m.cc"], deps = [L + "listed"], dynamic_deps = [L + "s2"])
        show(name = "show", testonly = True,
             deps = ["sub/app", "test", "loose", "x.so", "bare", "dd"] +
                    [L + name for name in ["all", "listed", "one.dll", "s1", "s2"]])
        """,
    "app/show.bzl": """
        GROUPS = ["def_file", "dynamic_library", "interface_library", "pdb_file",
                  "runtime_dynamic_libraries"]

        def paths(files):
            return sorted([file.short_path for file in files.to_list()])

        def _show(ctx):
            for dep in ctx.attr.deps:
                groups = dep[OutputGroupInfo]
                facts = {name: paths(groups[name]) for name in GROUPS if name in groups}
                facts["files"] = paths(dep[DefaultInfo].files)
                facts["runfiles"] = paths(dep[DefaultInfo].default_runfiles.files)
                for name, value in facts.items():
                    if value:
                        print(dep.label.name, name, value)

        show = rule(_show, attrs = {"deps": attr.label_list()})
        """,
}

GENRULES = {
    "g/BUILD": """
        VARIABLES = "$@ $< $(@D) $(RULEDIR) $(SRCS) $(OUTS) $(location in/put) a/b $(BINDIR) $$x"
        genrule(name = "bat", srcs = ["in/put"], outs = ["o/bat"], cmd = "no", cmd_bash = "no",
                cmd_bat = VARIABLES)
        genrule(name = "ps", srcs = ["in/put"], outs = ["o/ps"], cmd_bat = "no", cmd_ps = VARIABLES)
        """,
}


def actions(ws, query, *flags):
    result = ws.run("aquery", "--output=jsonproto", "--include_param_files", query, *flags)
    return ActionGraph(result.out)


def command_lines(ws, *flags):
    """Bazel sets VSLANG, since it reads /showIncludes in English only."""
    found = commands(actions(ws, "//app:all + //lib/deep:all", *flags))
    return {
        output: " | ".join(word for word in words if word != "VSLANG=1033")
        for output, words in sorted(found.items())
    }


def shell_commands(ws, *flags):
    """Bazel also changes the user's policy for PowerShell scripts, for good."""
    policy = "Set-ExecutionPolicy -Scope CurrentUser RemoteSigned; "
    found = actions(ws, "//g:all", *flags).actions
    return {action.label: action.arguments[-1].replace(policy, "") for action in found}


def test_command_lines_and_outputs_are_bazels(ws):
    ws.plan_for_linux()
    ws.write(TOOLCHAIN | TARGETS)
    plain = "--features=-compiler_param_file"
    ws.agrees(lambda: ws.run("build", "--nobuild", "//app:show").prints())
    ws.agrees(lambda: command_lines(ws, plain))
    ws.agrees(lambda: command_lines(ws, plain, "-c", "opt", "--dynamic_mode=off"))
    ws.agrees(lambda: command_lines(ws, plain, "-c", "dbg", "--features=static_link_msvcrt"))

    # A genrule's shell is that of the platform that runs it.
    ws.write(GENRULES)
    on_windows = "--extra_execution_platforms=//tc:windows"
    ws.agrees(lambda: shell_commands(ws, on_windows))
