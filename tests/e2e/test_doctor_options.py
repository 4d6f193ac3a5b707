"""`thyme doctor` on rc files, the version of Bazel, and compiler flags.

A test of a fault pastes the printed fix, and then wants no finding and a build that succeeds.
"""

import filecmp
import json
import os
import platform
import shutil
from pathlib import Path

import pytest

from tests import host
from tests.conftest import THYME
from tests.e2e.findings_support import cure, doctor, names, needs_mingw, only, words
from tests.e2e.test_cc_windows import TOOLCHAIN

NOTHING = {"BUILD": 'filegroup(name = "nothing")'}
PROGRAM = {"BUILD": 'cc_binary(name = "app", srcs = ["app.c"])', "app.c": "int main(void) {}\n"}
BOUNDS = "_TF_MIN_BAZEL_VERSION = '0.24.1'\n_TF_MAX_BAZEL_VERSION = '0.26.1'\n"
MINGW = "--platforms=@bazel_tools//cross:windows_x86_64"
CLANG_CL = "--platforms=@bazel_tools//cross:windows_x86_64_clang_cl"
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="flags of x86-64")


@pytest.mark.parametrize(
    ("rc", "name", "severity", "cured"),
    [
        (
            "test --test_tag_filters=-slow,gpu\r\ntest --test_tag_filters -gpu,-big -k",
            "option-overridden",
            "warning",
            "test --test_tag_filters=-slow,-gpu,-big -k",
        ),
        (
            "\ufeffbuild -c dbg --copt='-DA=\"a b\"' # why\nbuild -c opt",
            "option-overridden",
            "warning",
            "build --copt='-DA=\"a b\"' # why",
        ),
        (
            "build --define a=1\nbuild --define=a=2",
            "option-overridden",
            "warning",
            "# build --define a=1",
        ),
        (
            "build:a --config=b\nbuild:b --copt=-w\nbuild --config=b -k\nbuild --config=a",
            "config-expanded-twice",
            "warning",
            "build -k",
        ),
        ("build:opt -c opt\nbuild --config otp", "undefined-config", "error", "build --config=opt"),
        ("build -k --config=elsewhere", "undefined-config", "error", "build -k"),
        ("build --keep_goin=yes", "unknown-flag", "error", "build --keep_going=yes"),
        ("build -k \\\n  --quite_unheard_of=1 \\\n  -s", "unknown-flag", "error", " \\"),
        (
            "build --python_version=PY3 --incompatible_depset_union",
            "flag-of-other-era",
            "warning",
            "build --python_version=PY3",
        ),
    ],
)
def test_a_fault_of_an_rc_file(ws, rc, name, severity, cured):
    ws.write({**NOTHING, ".bazelrc": rc.encode()})
    finding = only(doctor(ws), name, severity)
    assert finding["fix"]["paste"] == cured
    cure(ws, finding)


def test_overriding_on_purpose_is_no_finding(ws):
    rc = """
        build -c opt --copt=-O2 --copt=-O2 --define=a=1 --define=b=1
        build -c opt
        build:debug -c dbg --define=a=2
        test --test_tag_filters=-slow --config=debug
        test --test_tag_filters=-slow,-gpu
        import %workspace%/user.rc
    """
    ws.write({**NOTHING, ".bazelrc": rc, "user.rc": "build -c fastbuild"})
    assert doctor(ws, "-c", "dbg", "--test_tag_filters=x") == []


def test_filters_are_compared_across_files(ws):
    rc = "test --test_tag_filters=-slow\nimport %workspace%/user.rc"
    ws.write({**NOTHING, ".bazelrc": rc, "user.rc": "test --test_tag_filters=-gpu"})
    cure(ws, only(doctor(ws), "option-overridden", "warning"))
    assert ws.read("user.rc") == "test --test_tag_filters=-slow,-gpu\n"


def test_the_flags_that_bazel_lacks(ws):
    flags = [
        "--incompatible_depset_union",
        "--incompatible_disallow_dict_plus",
        "--distinct_host_configuration",
        "--experimental_strict_repo_env=false",
        "--experimental_strict_action_env",
        "--experimental_repo_remote_exec",
        "--nolegacy_whole_archive",
    ]

    def is_lacking(flag):
        ws.write({**NOTHING, ".bazelrc": f"build {flag}"})
        if ws.recording:
            return "Unrecognized option" in ws.run("build", "--nobuild", code=None).err
        return "warning flag-of-other-era" in names(doctor(ws))

    ws.agrees(lambda: {flag: is_lacking(flag) for flag in flags})


def test_a_flag_that_came_after_the_era(ws):
    ws.write({**NOTHING, ".bazelversion": "0.24.1", ".bazelrc": "build --repo_env=A=1"})
    assert "0.24.1" in words(only(doctor(ws), "flag-of-other-era", "warning"))
    assert doctor(ws, "--era=7") == []


def test_all_faults_show_in_one_run_although_analysis_fails(ws):
    rc = "build --config=absent --jobs=many --copt=-fno-such-thing\ntest --nonsense"
    ws.write({"BUILD": 'cc_library(name = "a", deps = [":gone"])', "b/BUILD": "(", ".bazelrc": rc})
    found = doctor(ws, env=host.pick({}, {"CC": "gcc"}))  # no compiler is Windows' own
    assert {"undefined-config", "unknown-flag", "compiler-flag"} < {f["name"] for f in found}
    assert {
        Path(f["place"]["file"]).relative_to(ws.root).as_posix() for f in found if f["place"]
    } == {
        ".bazelrc",
        "BUILD",
        "b/BUILD",
    }


def test_a_failed_analysis_alone_is_an_error(ws):
    ws.write({"BUILD": 'filegroup(name = "a", srcs = ["@absent//:b"])'})
    assert "doctor: 1 error" in ws.run("doctor", code=1).err
    assert json.loads(ws.run("doctor", "--json", "//:gone", code=1).out)["analysed"] is False


def test_an_rc_file_that_cannot_be_read_is_a_finding(ws):
    ws.write({**NOTHING, ".bazelrc": "import %workspace%/absent"})
    assert doctor(ws)[0]["place"]["line"] == 1


@pytest.mark.parametrize("wrong", ["--config=absent", "--nonsense", "--silence=nonsense"])
def test_a_wrong_command_line_exits_with_2(ws, wrong):
    ws.write(NOTHING)
    ws.run("doctor", wrong, code=2)


def test_the_plan_is_that_of_build_whatever_test_lines_say(ws):
    ws.write({**PROGRAM, ".bazelrc": "test --build_tests_only --copt=-DTEST"})
    assert "doctor: 0 errors, 0 warnings" in ws.run("doctor", "//...").err
    assert not (ws.root / "bazel-bin").exists()
    assert "(0 packages loaded" in ws.run("build", "//...").err


def test_silencing_from_an_rc_file(ws):
    ws.write({**NOTHING, ".bazelrc": "build --config=x\ndoctor --silence=undefined-config"})
    assert "0 errors, 0 warnings, 1 silenced" in ws.run("doctor").err


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".bazelversion", "5.3.1\n"),
        (".bazeliskrc", "USE_BAZEL_VERSION=0.16.0\n"),
        (".bazelrc", "common --era=5.3.1\n"),
    ],
)
def test_a_pin_outside_the_bounds(ws, file, text):
    ws.write({**NOTHING, "configure.py": BOUNDS, file: text})
    finding = only(doctor(ws), "era-out-of-bounds")
    assert Path(finding["evidence"][0]["place"]["file"]).name == "configure.py"
    cure(ws, finding)
    assert "0.26.1" in ws.read(file)


@pytest.mark.parametrize(
    "script",
    ["echo 'bazel 5.3.1- (@non-git)'", "test $1 = --batch && echo 'Build label: 0.16.0'"],
)
def test_an_installed_bazel_outside_the_bounds(ws, script):
    ws.write({**NOTHING, "configure.py": BOUNDS})
    host.program(ws.root / "bin/bazel", f"#!/bin/sh\n{script}\n")
    env = {"PATH": f"{ws.root}/bin:{os.environ['PATH']}", "HOME": str(ws.scratch)}
    if host.IS_WINDOWS:
        ws.tool[0] = shutil.copy(THYME, ws.scratch)  # the fix writes beside it
    fix = only(doctor(ws, env=env), "installed-bazel", "warning")["fix"]["paste"]
    ws.write({"fix.bat": f"@{fix}\r\n@echo %PATH%\r\n"})
    shell = host.pick(
        ["bash", "-c", fix + '; echo "$PATH"'], [r"C:\windows\system32\cmd.exe", "/c", "fix.bat"]
    )
    shown = host.output_of(shell, cwd=ws.root, env=env).splitlines()[-1]
    env["PATH"] = host.pick(shown, shown.replace("\\", "/").replace("Z:", "").replace(";", ":"))
    found = shutil.which(f"bazel{host.EXE}", path=env["PATH"])
    assert filecmp.cmp(found, THYME, shallow=False)
    assert doctor(ws, env=env) == []


@pytest.mark.parametrize(
    ("flag", "instead"),
    [
        pytest.param("/arch:AVX2", "--copt=-mavx2 ", marks=on_x86),
        ("/std:c11", "--copt=-std=c11 "),
        ("-fno-such-thing", ""),
        ("-march=nonesuch", ""),
    ],
)
def test_a_flag_that_gcc_refuses(ws, flag, instead):
    ws.write({**PROGRAM, ".bazelrc": f"build --copt={flag} --copt=-O1 --copt=-Wno-unheard-of"})
    ws.run("build", ":app", code=1)
    finding = only(doctor(ws), "compiler-flag")
    assert finding["fix"]["paste"] == f"build {instead}--copt=-O1 --copt=-Wno-unheard-of"
    cure(ws, finding, "--silence=cpu-lacks-feature")


def test_a_flag_of_a_build_file_gets_a_select(ws):
    build = 'cc_binary(name = "app", srcs = ["app.c"], copts = %s)'
    ws.write({**PROGRAM, "BUILD": build % '["/O2"]'})
    ws.write({"BUILD": build % only(doctor(ws), "compiler-flag")["fix"]["paste"]})
    assert doctor(ws) == []
    ws.run("build", ":app")


@needs_mingw
def test_microsofts_flags_for_mingw(ws):
    ws.write({**PROGRAM, ".bazelrc": "build --copt=/arch=AVX\nbuild --linkopt=/OPT:REF"})
    found = doctor(ws, MINGW)
    assert [f["fix"]["paste"] for f in found] == [
        "build --copt=-mavx",
        "build --linkopt=-Wl,--gc-sections",
    ]
    cure(ws, found, MINGW)


@pytest.mark.skipif(not shutil.which("lld-link"), reason="no clang-cl and lld-link")
def test_gccs_flags_for_clang_cl(ws):
    rc = "build --copt=-std=c11 --copt=-mavx2 --copt=/GS- --copt=-Wno-sign-compare"
    ws.write(
        {
            "BUILD": 'cc_library(name = "a", srcs = ["a.c"], linkstatic = True)',
            "a.c": "int a;\n",
            ".bazelrc": rc,
        }
    )
    finding = only(doctor(ws, CLANG_CL), "compiler-flag")
    assert "--copt=/std:c11 --copt=-mavx2" in finding["fix"]["paste"]
    cure(ws, finding, CLANG_CL)


GCC_FLAGS = (
    "build --copt=-mavx2\nbuild --cxxopt=-std=gnu++17\n"
    "build --copt=-Wno-unused\nbuild --copt=-fPIC\n"
)
SHARED_FLAGS = "build --copt=-DA --copt=-O2 --copt=-w --copt=-W3 --copt=/arch:AVX --copt=-fp:fast\n"


def test_gccs_flags_for_microsofts_compiler(ws):
    """The toolchain is never run, so the build ends with analysis."""
    ws.write({**TOOLCHAIN, "BUILD": 'cc_binary(name = "app", srcs = ["app.cc"])', "app.cc": ""})
    flags = GCC_FLAGS + SHARED_FLAGS + "build --linkopt=-lws2_32"
    ws.write({".bazelrc": ws.read(".bazelrc") + flags})
    found = doctor(ws, ":app")
    assert {f["subject"]: (f["severity"], f["fix"]["paste"]) for f in found} == {
        "-mavx2": ("error", "build --copt=/arch:AVX2"),
        "-std=gnu++17": ("error", "build --cxxopt=/std:c++17"),
        "-Wno-unused": ("error", "# build --copt=-Wno-unused"),
        "-fPIC": ("warning", "# build --copt=-fPIC"),
        "-lws2_32": ("warning", "build --linkopt=ws2_32.lib"),
    }
    cure(ws, found, "--nobuild", targets=[":app"])


def test_flags_for_microsofts_compiler_where_it_is_not_installed(ws):
    ws.write({**PROGRAM, ".bazelrc": GCC_FLAGS + SHARED_FLAGS + "build --copt=/arch=AVX"})
    found = doctor(ws, MINGW + "_msvc")
    assert [f["name"] for f in found] == ["compiler-flag"] * 5 + ["starlark-fail"]
    assert "build --copt=/arch:AVX" in [f["fix"]["paste"] for f in found[:5]]


@on_x86
def test_instructions_that_this_processor_lacks(ws):
    # No processor has both of these.
    flag = "-mxop" if " xop" not in Path("/proc/cpuinfo").read_text() else "-mavx512f"
    tool = 'genrule(name = "g", outs = ["out"], tools = [":app"], cmd = "$(location :app) >$@")'
    ws.write({**PROGRAM, "BUILD": PROGRAM["BUILD"] + "\n" + tool})
    assert doctor(ws, "--copt=-march=native", f"--copt={flag}", "--copt=-mno-sse3") == []
    ws.write({".bazelrc": f"build --copt={flag}\nbuild --host_copt={flag}"})
    found = doctor(ws)
    assert names(found) == ["error cpu-lacks-feature", "warning cpu-lacks-feature"]
    cure(ws, found)
