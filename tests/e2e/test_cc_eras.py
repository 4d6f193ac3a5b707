"""The C and C++ rows of the era table, compared with real Bazels on both sides of each flip."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.versions import use_version

BUILD = ["build", "--subcommands", "--spawn_strategy=standalone", "--keep_going"]


def commands_run(result):
    """By output: the environment and the words, with parameter files read in."""
    found = {}
    pattern = r"^\(cd (\S+) && \\\n\s*exec env - \\\n(.*?)\)$"
    for root, text in re.findall(pattern, result.err, re.DOTALL | re.MULTILINE):
        words = []
        for word in shlex.split(text.replace("\\\n", " ")):
            prefix, at, path = word.partition("@bazel-out/")
            if at and path.endswith(".params"):
                words += [prefix + "@"] if prefix else []
                words += shlex.split(Path(root, "bazel-out", path).read_text())
            elif not word.startswith(("PATH=", "LD_LIBRARY_PATH=")):
                words.append(word)
        if "-o" in words:
            start = next(i for i, word in enumerate(words) if word.startswith("/"))
            line = " ".join(sorted(words[:start]) + words[start:]).replace("bazel-out/k8-", "")
            found[words[words.index("-o") + 1].partition("/bin/")[2]] = line
    return dict(sorted(found.items()))


# A probe that its Bazel refuses prints nothing.
PROBES = {
    "dep_cc": """
        cc = ctx.attr.dep.cc
        print("cc", [f.basename for f in cc.transitive_headers.to_list()], cc.defines,
              cc.system_include_directories, cc.link_flags, cc.compile_flags,
              [f.basename for f in cc.libs.to_list()])
        """,
    "old_fields": """
        linking = ctx.attr.dep[CcInfo].linking_context
        print("linking", type(linking.libraries_to_link), linking.user_link_flags)
        """,
    "old_arguments": """
        made = cc_common.create_linking_context(libraries_to_link = [], user_link_flags = ["-x"])
        print("made", made.user_link_flags)
        """,
    "no_ctx": """
        cc_common.configure_features(cc_toolchain = ctx.attr._cc[cc_common.CcToolchainInfo])
        print("no ctx")
        """,
    "compiler": """
        print("compiler", ctx.attr._cc[cc_common.CcToolchainInfo].compiler)
        """,
}

PROBE_RULE = """
    def _probe(ctx):%s
    probe = rule(_probe, fragments = ["cpp"], attrs = {
        "dep": attr.label(default = "//p:base"),
        "_cc": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    })
    """

SOURCES = {
    "WORKSPACE": 'local_repository(name = "ext", path = "ext")',
    "ext/WORKSPACE": "",
    "ext/e/BUILD": 'cc_binary(name = "t", srcs = ["t.c", "libq.so"])',
    "ext/e/t.c": "int main(void) { return 0; }",
    "p/BUILD": """
        genrule(name = "gen", outs = ["v.lds"], cmd = "echo '{ global: *; };' >$@")
        cc_library(name = "base", srcs = ["base.cc"], hdrs = ["base.h"], includes = ["inc"],
                   defines = ["BASE"], linkopts = ["-ldl", "-Wl,-O1"], linkstatic = 1,
                   visibility = ["//visibility:public"])
        cc_binary(name = "libv.so.1.2", srcs = ["own.c"], deps = [":base", "v.lds"],
                  linkshared = 1, linkopts = ["-Wl,--version-script", "$(location v.lds)"])
        cc_binary(name = "user", srcs = ["main.c", ":libv.so.1.2"])
        """,
    "p/base.cc": "",
    "p/base.h": "",
    "p/own.c": "",
    "p/main.c": "int main(void) { return 0; }",
    "less/BUILD": """
        cc_library(name = "less", srcs = ["less.c"], linkstatic = 1, copts = ["-Wextra", "-O1"],
                   nocopts = "-W.*|-O")
        """,
    "less/less.c": "",
}

# By version, the rows that it is the first of these to have flipped.
VERSIONS = {
    "0.24.1": "",
    "0.25.1": "LEGACY_CC_PROVIDER",
    "0.26.1": "",
    "0.27.0": "SPLIT_LINK_COMMAND FEATURES_NEED_NO_CTX LIBRARIES_TO_LINK_LIST",
    "0.29.0": "",
    "1.0.0": "LEGACY_WHOLE_ARCHIVE NOCOPTS",
    "2.1.0": "",
    "4.2.2": "OLD_CC_LINKING_API RUNTIME_IN_LINKOPTS SOLIB_NAMES_REPOSITORY",
    "5.4.1": "PREFERS_LLD RPATH_ACROSS_REPOSITORIES",
    "6.0.0": "RPATH_TO_OWN_RUNFILES MALLOC_IN_LIBRARIES NAMED_COMPILER",
    "6.5.0": "CXX_11",
    "7.7.1": "CURRENT_REPOSITORY_EVERYWHERE OLD_LINK_SPELLING",
}


@pytest.mark.parametrize("version", VERSIONS)
def test_the_detected_toolchain_and_the_starlark_api_follow_the_era(ws, version):
    use_version(ws, version)
    ws.write(SOURCES)
    for name, body in PROBES.items():
        build = f'load(":probe.bzl", "probe")\nprobe(name = "{name}")'
        ws.write({f"{name}/probe.bzl": PROBE_RULE % body, f"{name}/BUILD": build})
    subprocess.run(["gcc", "-shared", "-oext/e/libq.so", "p/own.c"], cwd=ws.root, check=True)
    # So that the answers do not depend on whether the machine has lld.
    (ws.scratch / "ld.lld").symlink_to(shutil.which("ld.gold"))
    env = {"PATH": f"/usr/bin:/bin:{ws.scratch}", "CC": "gcc"}

    targets = ["//p:user", "@ext//e:t", "//less", *[f"//{name}" for name in PROBES]]
    result = ws.run(*BUILD, *targets, code=None, env=env)
    assert "p/user" in ws.agrees(lambda: commands_run(result))
    ws.agrees(result.prints)


@pytest.mark.parametrize("version", ["0.26.1", "4.2.2"])
def test_a_library_of_headers_has_a_place_in_the_link_order_from_bazel_4(ws, version):
    use_version(ws, version)
    build = """
        [cc_library(name = name, srcs = ["empty.c"]) for name in ["x", "y"]]
        cc_library(name = "headers", deps = [":x"])
        cc_library(name = "all", deps = [":headers", ":y", ":x"])
        cc_binary(name = "app", srcs = ["main.c"], deps = [":all"])
        """
    ws.write({"BUILD": build, "empty.c": "", "main.c": "int main(void) { return 0; }"})
    ws.agrees(lambda: re.findall(r"_objs/(\w+)", commands_run(ws.run(*BUILD, ":app"))["app"]))


def test_from_bazel_8_the_standard_is_cxx_17(ws):
    """CXX_17, as in Bazel 8.7.0 with rules_cc 0.1.1. Recording has only a stand-in for that."""
    ws.write(SOURCES)
    assert "-std=c++17" in ws.run("aquery", "--era=8.0", "--enable_workspace", "//p:base").out


def test_the_standard_is_cxx_14_from_bazel_6_4(ws):
    """Neither version can be recorded. The change is bazelbuild/bazel's pull request 19794."""
    ws.write(SOURCES)
    assert "-std=c++0x" in ws.run("aquery", "--era=6.3.2", "//p:base").out
    assert "-std=c++14" in ws.run("aquery", "--era=6.4.0", "//p:base").out


def test_another_era_detects_the_toolchain_again(ws):
    ws.write(SOURCES)
    assert "-std=c++0x" in ws.run("aquery", "--era=5.4", "//p:base").out
    assert "-std=c++14" in ws.run("aquery", "--era=7.7", "//p:base").out


TOOLS = "".join(
    f'tool_path {{ name: "{name}" path: "/usr/bin/{name}" }}\n'
    for name in ["ar", "cpp", "dwp", "gcc", "gcov", "ld", "nm", "objcopy", "objdump", "strip"]
)

CROSSTOOL = """
    major_version: "1" minor_version: "" %(top)s
    toolchain {
      toolchain_identifier: "mine" target_cpu: "local" compiler: "compiler" abi_version: "a"
      abi_libc_version: "al" host_system_name: "h" target_system_name: "t" target_libc: "l"
      cxx_builtin_include_directory: "/usr"
      %(tools)s
      needsPic: true
      compiler_flag: "-DALL=100%%" cxx_flag: "-DCXX" unfiltered_cxx_flag: "-DLAST"
      linker_flag: "-L/all" dynamic_library_linker_flag: "-L/library"
      compilation_mode_flags { mode: OPT compiler_flag: "-DOPT" cxx_flag: "-DOPT_CXX"
                               linker_flag: "-L/opt" }
      compilation_mode_flags { mode: DBG compiler_flag: "-DDBG" }
      linking_mode_flags { mode: DYNAMIC linker_flag: "-L/dynamic" }
      linking_mode_flags { mode: MOSTLY_STATIC linker_flag: "-L/static" }
      make_variable { name: "MINE" value: "-DMINE" }
      feature { name: "opt" implies: "extra" }
      feature {
        name: "extra"
        flag_set {
          action: "c-compile" expand_if_all_available: "source_file"
          flag_group { flag: "-DBOTH" expand_if_all_available: ["pic", "output_file"] }
          flag_group { expand_if_none_available: "pic" flag_group { flag: "-DNO_PIC" } }
        }
        env_set { action: "c-compile" env_entry { key: "SOURCE" value: "%%{source_file}" } }
      }
    }
    """

CROSSTOOL_BUILD = """
    package(default_visibility = ["//visibility:public"])
    filegroup(name = "none")
    cc_toolchain(name = "cc", all_files = "none", compiler_files = "none", dwp_files = "none",
                 linker_files = "none", objcopy_files = "none", strip_files = "none", %s)
    cc_toolchain_suite(name = "suite", toolchains = {"%s": ":cc"})
    """

CROSSTOOL_USERS = {
    "p/BUILD": """
        cc_library(name = "lib", srcs = ["lib.cc"], copts = ["$(MINE)"])
        cc_binary(name = "app", srcs = ["main.c"], deps = [":lib"], linkstatic = 0)
        cc_binary(name = "all.so", srcs = ["main.c"], deps = [":lib"], linkshared = 1)
        """,
    "p/lib.cc": "",
    "p/main.c": "int main(void) { return 0; }",
}

BY_CROSSTOOL = [*BUILD, "-c", "opt", "--crosstool_top=//tc:suite", "//p:app", "//p:all.so"]


@pytest.mark.parametrize("version", ["0.24.1", "0.25.1"])
def test_a_crosstool_file_is_read_until_bazel_0_25(ws, version):
    """CROSSTOOL_FILE and LEGACY_CROSSTOOL_FIELDS."""
    use_version(ws, version)
    ws.write(CROSSTOOL_USERS)
    ws.write(
        {
            "tc/CROSSTOOL": CROSSTOOL % {"top": "", "tools": TOOLS},
            "tc/BUILD": CROSSTOOL_BUILD % ('toolchain_identifier = "mine"', "k8"),
        }
    )
    ws.agrees(lambda: commands_run(ws.run(*BY_CROSSTOOL, code=None)))
    if version == "0.24.1":
        refused = "--incompatible_disable_legacy_crosstool_fields"
        assert ws.agrees(lambda: ws.run(*BY_CROSSTOOL, refused, code=None).code) == 1


def test_an_old_suite_is_keyed_by_the_default_toolchain(ws):
    use_version(ws, "0.17.2")
    ws.write(CROSSTOOL_USERS)
    top = 'default_target_cpu: "x" default_toolchain { cpu: "k8" toolchain_identifier: "mine" }'
    old = 'cpu = "local", static_runtime_libs = ["none"], dynamic_runtime_libs = ["none"]'
    ws.write(
        {
            "tc/CROSSTOOL": CROSSTOOL % {"top": top, "tools": TOOLS},
            "tc/BUILD": CROSSTOOL_BUILD % (old, "local|compiler"),
        }
    )
    # Every library of that Bazel depends on an empty one in @bazel_tools, and C gets no seed.
    allowed = r" -iquote \S*external/bazel_tools| -frandom-seed=\S*main\S*"
    found = commands_run(ws.run(*BY_CROSSTOOL))
    ws.agrees(lambda: {output: re.sub(allowed, "", line) for output, line in found.items()})
