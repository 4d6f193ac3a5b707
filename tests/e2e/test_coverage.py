"""`coverage`: what is instrumented, and the lcov that comes of it."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import coverage
import pytest

from tests import host

SIGN = """
    #include "lib/sign.h"
    int sign(int n) {
      if (n < 0)
        return -1;
      return twice(n) / (2 * n);
    }
"""
TWICE = """
    inline int twice(int n) {
      return 2 * n;
    }
"""
CC = {
    "lib/BUILD": """
        package(default_visibility = ["//visibility:public"])
        cc_library(name = "twice", hdrs = ["inc/twice.h"], strip_include_prefix = "inc")
        cc_library(name = "sign", srcs = ["sign.cc", "empty.S"], hdrs = ["sign.h"],
                   deps = [":twice"])
        cc_test(name = "plus", srcs = ["plus.cc"], deps = [":sign"])
        cc_test(name = "minus", srcs = ["minus.cc"], deps = [":sign"], linkstatic = True)
    """,
    "lib/inc/twice.h": TWICE,
    "lib/empty.S": '#ifdef __ELF__\n.section .note.GNU-stack,"",@progbits\n#endif\n',
    "lib/sign.h": '#include "twice.h"\nint sign(int n);\n',
    "lib/sign.cc": SIGN,
    "lib/plus.cc": '#include "lib/sign.h"\nint main() { return sign(3) - sign(4); }\n',
    "lib/minus.cc": '#include "lib/sign.h"\nint main() { return sign(-3) + 1; }\n',
}
PY = {
    "py/BUILD": """
        py_library(name = "size", srcs = ["size.py"])
        py_test(name = "t", srcs = ["t.py"], deps = [":size"])
    """,
    "py/size.py": """
        def size(n):
            if n > 9:
                return "big"
            return "small"
    """,
    "py/t.py": """
        import os, sys
        from py.size import size
        assert __name__ == "__main__" and sys.argv[0].endswith("t.py")
        os.chdir("/")
        sys.exit(size(1) != "small")
    """,
}
REPORT = "bazel-out/_coverage/_coverage_report.dat"
WITH_COVERAGE_PY = f"--test_env=PYTHON_COVERAGE={Path(coverage.__file__).parent}/__main__.py"


def lines(ws, path):
    """For each source, how often each line was reached."""
    return {
        name: {int(line): int(count) for line, count in re.findall(r"^DA:(\d+),(\d+)$", body, re.M)}
        for name, body in re.findall(r"^SF:(.*?)\n(.*?)^end_of_record$", ws.read(path), re.M | re.S)
    }


def of_test(ws, name):
    return lines(ws, f"bazel-testlogs/{name}/coverage.dat")


def without_bazels_tools(ws):
    """Bazel would download its merger, which analysis needs only by name."""
    ws.write(
        {
            "merger/WORKSPACE": "",
            "merger/tool": "#!/bin/sh\n",
            "merger/BUILD": """
                [sh_binary(name = name, srcs = ["tool"], visibility = ["//visibility:public"])
                 for name in ["lcov_merger", "coverage_report_generator"]]
            """,
            ".bazelignore": "merger",
        }
    )
    return [f"--override_repository=remote_coverage_tools={ws.root}/merger"] * ws.recording


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--spawn_strategy=local"],
        ["--repo_env=CC=clang"],
        ["--repo_env=CC=clang", "--repo_env=BAZEL_USE_LLVM_NATIVE_COVERAGE=1"],
    ],
    ids=["gcc", "no-sandbox", "clang", "llvm"],
)
def test_each_test_has_its_lines_and_the_report_their_sum(ws, flags):
    ws.write(CC)
    result = ws.run("coverage", "--combined_report=lcov", *flags, "//lib:all")
    assert "testlogs/lib/plus/coverage.dat" in result.out and REPORT in result.err

    def ifs_and_returns(counts):
        assert counts.keys() == {"lib/sign.cc", "lib/inc/twice.h"}
        return [counts["lib/sign.cc"][line] for line in (3, 4, 5)], counts["lib/inc/twice.h"][2]

    assert ifs_and_returns(of_test(ws, "lib/plus")) == ([2, 0, 2], 2)
    assert ifs_and_returns(of_test(ws, "lib/minus")) == ([1, 1, 0], 0)
    assert ifs_and_returns(lines(ws, REPORT)) == ([3, 1, 2], 2)
    report = ws.read(REPORT)
    assert "FNDA:3,_Z4signi\n" in report and "BRF:2\nBRH:2\n" in report


def test_lcov_and_genhtml_read_a_report_of_both_languages(ws):
    ws.write(CC | PY)
    ws.run("coverage", "--combined_report=lcov", WITH_COVERAGE_PY, "//...")
    assert lines(ws, REPORT)["py/size.py"] == {1: 1, 2: 1, 3: 0, 4: 1}
    command = ["genhtml", "--branch-coverage", "--output-directory", ws.scratch / "html", REPORT]
    done = subprocess.run(command, cwd=ws.root, capture_output=True, text=True, check=True)
    assert not done.stderr
    assert "(9 of 10 lines)" in done.stdout and "(3 of 4 branches)" in done.stdout


def test_coverage_is_cached_as_a_test_is_and_never_stale(ws):
    ws.write(CC)
    ws.write({".bazelrc": f"coverage --combined_report=lcov --disk_cache={ws.scratch}/cache"})
    ws.run("coverage", "//lib:all")
    both = ws.read(REPORT)
    assert "Executed 0 out of 2" in ws.run("coverage", "//lib:all").out

    (ws.root / "bazel-testlogs/lib/plus/coverage.dat").write_text("")
    ws.run("coverage", "//lib:all")
    assert ws.read(REPORT) == both
    ws.run("clean")
    assert "sandboxed" not in ws.run("coverage", "//lib:all").err
    assert ws.read(REPORT) == both

    ws.write({"lib/sign.cc": "\n\n" + SIGN})
    ws.run("coverage", "//lib:plus")
    assert lines(ws, REPORT)["lib/sign.cc"] == {4: 2, 5: 2, 6: 0, 7: 2}

    ws.write({"lib/plus.cc": "int main() { return 1; }"})
    ws.run("coverage", "//lib:plus", code=3)
    assert not ws.read(REPORT) and not (ws.root / "bazel-testlogs/lib/plus/coverage.dat").exists()

    ws.run("coverage", "--combined_report=none", "//lib:minus")
    assert not (ws.root / REPORT).exists()
    ws.run("test", "//lib:minus")
    assert not (ws.root / "bazel-testlogs/lib/minus/coverage.dat").exists()


def test_the_filter_and_the_flag_for_tests_choose_the_sources(ws):
    ws.write(CC)
    ws.run("coverage", "--instrument_test_targets", "--instrumentation_filter=-:sign", "//lib:plus")
    assert of_test(ws, "lib/plus").keys() == {"lib/plus.cc", "lib/inc/twice.h"}


def test_a_program_that_a_sharded_test_starts_is_measured(ws):
    ws.write(CC | PY)
    ws.write(
        {
            "BUILD": """
                cc_binary(name = "tool", srcs = ["tool.cc"], deps = ["//lib:sign"])
                py_binary(name = "script", srcs = ["script.py"])
                sh_test(name = "t", srcs = ["t.sh"], data = [":tool", ":script"], shard_count = 2)
            """,
            "tool.cc": '#include "lib/sign.h"\nint main() { return sign(1) - 1; }\n',
            "script.py": "print(1)\n",
            "t.sh": '#!/bin/sh\ntouch "$TEST_SHARD_STATUS_FILE" && '
            f"./tool{host.EXE} && ./tool{host.EXE} && ./script{host.EXE}\n",
        }
    )
    events = ws.scratch / "events.json"
    flags = ["--combined_report=lcov", f"--build_event_json_file={events}", WITH_COVERAGE_PY]
    ws.run("coverage", *flags, "//:t")
    assert of_test(ws, "t/shard_2_of_2")["lib/sign.cc"][3] == 2
    assert lines(ws, REPORT)["lib/sign.cc"][3] == 4
    assert lines(ws, REPORT)["script.py"] == {1: 2}
    results = [json.loads(line).get("testResult") for line in events.read_text().splitlines()]
    assert [r["testActionOutput"][-1]["name"] for r in results if r] == ["test.lcov"] * 2


def python_toolchain(ws, more=""):
    """Of a Python that has no packages."""
    python = host.spelled(host.venv(ws.scratch / "env")).replace("\\", "/")
    ws.write(
        {
            "WORKSPACE": 'register_toolchains("//rt:toolchain")',
            "rt/BUILD": f"""
                load("@bazel_tools//tools/python:toolchain.bzl", "py_runtime_pair")
                filegroup(name = "tool", srcs = glob(["coverage/**"], allow_empty = True))
                py_runtime(name = "rt", interpreter_path = "{python}", {more})
                py_runtime_pair(name = "pair", py3_runtime = ":rt")
                toolchain(name = "toolchain", toolchain = ":pair",
                          toolchain_type = "@bazel_tools//tools/python:toolchain_type")
            """,
        }
    )


def test_python_needs_coverage_py_which_its_runtime_may_bring(ws):
    ws.write(PY)
    python_toolchain(ws)
    result = ws.run("coverage", "--test_output=errors", "//py:t", code=3)
    python = host.pick("env/bin/python", r"env\Scripts\python.exe")
    assert f"{python} has no coverage.py" in result.out
    ws.run("coverage", "--instrumentation_filter=-//py", "//py:t")

    python_toolchain(ws, 'coverage_tool = ":tool"')
    shutil.copytree(Path(coverage.__file__).parent, ws.root / "rt/coverage")
    ws.run("coverage", "//py:t")
    assert of_test(ws, "py/t") == {"py/size.py": {1: 1, 2: 1, 3: 0, 4: 1}}

    python_toolchain(ws, 'coverage_tool = "BUILD"')
    assert "is not coverage.py" in ws.run("coverage", "//py:t", code=1).err


def test_a_gcov_that_cannot_read_the_counts_fails_the_test(ws):
    ws.write(CC)
    gcov = host.program(ws.scratch / "other-gcov", "#!/bin/sh\nexit 1\n")
    flags = ["--test_output=errors", f"--test_env=COVERAGE_GCOV_PATH={gcov}"]
    assert f"{gcov.name} failed" in ws.run("coverage", *flags, "//lib:plus", code=3).out


OWN_RULE = """
    def _impl(ctx):
        print(ctx.label.name, ctx.configuration.coverage_enabled, ctx.coverage_instrumented(),
              [ctx.coverage_instrumented(dep) for dep in ctx.attr.deps + ctx.attr.srcs])
        for dep in ctx.attr.deps:
            info = dep[InstrumentedFilesInfo]
            print(dep.label.name, [sorted([file.short_path for file in files.to_list()])
                                   for files in (info.instrumented_files, info.metadata_files)])
        script = ctx.actions.declare_file(ctx.label.name + ".sh")
        ctx.actions.write(script, ctx.attr.script, is_executable = True)
        return [
            DefaultInfo(executable = script),
            coverage_common.instrumented_files_info(
                ctx, source_attributes = ["srcs"], dependency_attributes = ["deps"],
                extensions = ["own"], metadata_files = [script]),
        ]

    _ATTRS = {
        "srcs": attr.label_list(allow_files = True),
        "deps": attr.label_list(),
        "tool": attr.label(cfg = "exec"),
        "script": attr.string(),
    }
    own = rule(_impl, attrs = _ATTRS, executable = True)
    own_test = rule(_impl, attrs = _ATTRS, test = True)
    plain = rule(lambda ctx: [], attrs = _ATTRS)
"""


def test_a_rule_of_ones_own_writes_lcov_and_is_told_of_a_bad_line(ws):
    def build_file(line):
        record = rf"SF:a é.own\\n{line}\\nend_of_record\\nSF:other\\nDA:1,1\\nend_of_record\\n"
        return f"""
            load(":own.bzl", "own", "own_test")
            own(name = "lib", srcs = ["a é.own"])
            own_test(name = "t", deps = [":lib"], script = '''#!/bin/sh
            for n in 1 2; do printf '{record}' >"$COVERAGE_DIR/$n.dat"; done''')
        """

    ws.write({"own.bzl": OWN_RULE, "BUILD": build_file("DA:7,2"), "a é.own": ""})
    ws.run("coverage", "//:t")
    assert of_test(ws, "t") == {"a é.own": {7: 4}}
    ws.write({"BUILD": build_file("DA:seven")})
    assert "1.dat:2: 'DA:seven'" in ws.run("coverage", "--test_output=errors", ":t", code=3).out


def test_targets_are_instrumented_as_in_bazel(ws):
    ws.write(CC | {"own.bzl": OWN_RULE})
    ws.write(
        {
            "BUILD": """
                load(":own.bzl", "own", "own_test", "plain")
                cc_library(name = "near", srcs = ["near.cc"], deps = ["//lib:sign"])
                cc_library(name = "far", srcs = ["far.cc"], deps = [":near"])
                genrule(name = "gen", outs = ["gen.cc"], cmd = "touch $@")
                cc_library(name = "in_cc", srcs = ["gen.cc", "a.c"], textual_hdrs = ["a.inc"])
                py_library(name = "in_py", srcs = ["a.py"], data = ["a.txt", ":in_sh"])
                sh_library(name = "in_sh", srcs = ["a.sh"])
                filegroup(name = "in_group", srcs = ["b.cc", ":in_py"])
                own(name = "in_own", srcs = ["a.own", "a.txt"], tool = ":in_tool")
                own(name = "in_tool", srcs = ["b.own"])
                plain(name = "in_plain", srcs = ["c.own"], deps = [":in_own"], tool = ":in_cc")
                own_test(name = "in_test", deps = [":far", ":in_cc", ":in_group", ":in_plain"])
            """
        }
    )
    flags = ["--nobuild", "--collect_code_coverage", "--instrumentation_filter=//lib,:in_"]
    flags += without_bazels_tools(ws)
    ws.agrees(lambda: ws.run("build", *flags, ":in_test").prints())
    flags += [
        "--instrument_test_targets",
        "--experimental_collect_code_coverage_for_generated_files",
    ]
    ws.agrees(lambda: ws.run("build", *flags, ":in_test").prints())


def test_an_aspect_may_replace_what_a_target_gives(ws):
    ws.write(
        {
            "defs.bzl": """
                _aspect = aspect(lambda target, ctx: [coverage_common.instrumented_files_info(ctx)])
                def _impl(ctx):
                    print(ctx.attr.dep[InstrumentedFilesInfo].instrumented_files.to_list())
                user = rule(_impl, attrs = {"dep": attr.label(aspects = [_aspect])})
            """,
            "BUILD": """
                load(":defs.bzl", "user")
                sh_library(name = "lib", srcs = ["a.sh"])
                user(name = "user", dep = ":lib")
            """,
        }
    )
    ws.agrees(lambda: ws.run("build", "--nobuild", "--collect_code_coverage", ":user").prints())


def test_a_merger_of_ones_own_is_refused_only_for_coverage(ws):
    ws.write({"BUILD": "", ".bazelrc": "build --coverage_report_generator=//:mine"})
    ws.run("test", "//...", code=4)
    assert ".bazelrc:1:7: --coverage_report_generator" in ws.run("coverage", "//...", code=2).err
    ws.run("coverage", "--coverage_report_generator=@bazel_tools//tools/test:x", "//...", code=4)


def test_the_default_filter_is_that_of_bazel(ws):
    packages = [
        "",
        "a/tests/",
        "a/b/",
        "x/internal/",
        "javatests/q/",
        "y/public/",
        "z/test/java/w/",
    ]
    ws.write({f"{package}BUILD": 'sh_test(name = "t", srcs = ["t.sh"])' for package in packages})
    flags = ["--nobuild", *without_bazels_tools(ws), "--"]
    for patterns in ["//..."], ["//...", "-//:t"], ["//a/b:t"]:
        result = ws.run("coverage", *flags, *patterns, code=None)
        ws.agrees(lambda text=result.err: re.findall(r'--instrumentation_filter: "(.*)"', text))


@pytest.mark.parametrize("toolchain", ["local", "bare"])
def test_commands_are_those_of_bazel(ws, toolchain):
    ws.write(
        {
            "config.bzl": """
                load("@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl", "tool_path")
                config = rule(lambda ctx: cc_common.create_cc_toolchain_config_info(
                    ctx = ctx, toolchain_identifier = "t", compiler = "c", target_cpu = "k8",
                    host_system_name = "h", target_system_name = "t", target_libc = "l",
                    tool_paths = [tool_path(name, "/bin/" + name) for name in
                                  "gcc ar ld cpp gcov nm objdump strip".split(" ")],
                ), provides = [CcToolchainConfigInfo])
            """,
            "BUILD": """
                load(":config.bzl", "config")
                config(name = "config")
                filegroup(name = "none")
                cc_toolchain(name = "cc", toolchain_config = ":config", all_files = ":none",
                             compiler_files = ":none", dwp_files = ":none", linker_files = ":none",
                             objcopy_files = ":none", strip_files = ":none")
                toolchain(name = "bare", toolchain = ":cc",
                          toolchain_type = "@bazel_tools//tools/cpp:toolchain_type")
                cc_library(name = "out", srcs = ["out.cc"])
                cc_binary(name = "in", srcs = ["in.cc"], deps = [":out"], copts = ["-O1"])
            """,
        }
    )
    flags = ["--collect_code_coverage", "--instrumentation_filter=:in", *without_bazels_tools(ws)]
    flags += ["--extra_toolchains=//:bare"] * (toolchain == "bare")

    def commands(*more):
        query = ":in + :out"
        graph = json.loads(ws.run("aquery", "--output=jsonproto", *flags, *more, query).out)
        # Which linker there is depends on the machine.
        return sorted(
            [word for word in action["arguments"][1:] if not word.startswith("-fuse-ld")]
            for action in graph["actions"]
            if "arguments" in action
        )

    ws.agrees(commands)
    ws.agrees(lambda: commands("--experimental_use_llvm_covmap"))
