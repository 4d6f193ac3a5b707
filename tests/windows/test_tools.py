"""The compilers and shells that thyme.exe finds by itself."""

import json
import os
import subprocess

import pytest

from tests.e2e import cuda_support
from tests.e2e.visual_studio import SDK, TOOLS, install_2022, touch


@pytest.fixture(autouse=True)
def no_bash(monkeypatch):
    monkeypatch.delenv("BAZEL_SH")


def machine(ws):
    """Wine resets the variables that name Windows' folders, but a flag can give them."""
    programs = ws.scratch / "Program Files"
    names = ["ProgramFiles", "ProgramFiles(x86)"]
    return programs, [f"--repo_env={name}=Z:{programs}" for name in names]


def test_only_the_actions_that_need_bash_miss_it(ws):
    ws.write({
        "in put.txt": "text",
        "BUILD": """
            genrule(name = "bat", srcs = ["in put.txt"], outs = ["sub/copy"], cmd = "exit 1",
                    cmd_bat = "type $(location in put.txt) >$@")
            genrule(name = "long", outs = ["long.txt"], cmd_bat = "rem %s\\r\\n" % ("x" * 99) * 99 +
                    "echo done>$@")
            genrule(name = "bash", outs = ["never"], cmd = "touch $@")
            """,
    })  # fmt: skip
    err = ws.run("build", "--keep_going", ":all", code=1).err
    assert "//:bash needs Bash" in err and "BAZEL_SH" in err
    assert ws.read("bazel-bin/sub/copy") == "text"
    assert ws.read("bazel-bin/long.txt") == "done\n"


def test_bash_is_found_by_way_of_git_and_is_never_that_of_wsl(ws):
    ws.write({"BUILD": 'genrule(name = "g", outs = ["o"], cmd = "touch $@")'})
    touch(ws.scratch, "System32/bash.exe", "Git/cmd/git.exe", "Git/usr/bin/bash.exe")
    env = {"PATH": f"{ws.scratch}/System32:{ws.scratch}/Git/cmd"}
    assert f"{ws.scratch}/Git/usr/bin/bash.exe" in ws.run("aquery", ":g", env=env).out
    ws.run("configure", env=env)
    written = ws.read(".configure.bazelrc")
    assert "--shell_executable" in written and "/Git/usr/bin/bash.exe" in written


def compiler(ws, *flags):
    planned = ws.run("aquery", "--output=jsonproto", *flags, 'mnemonic("CppCompile", :l)').out
    return json.loads(planned)["actions"][0]["arguments"][0]


def test_visual_studio_comes_before_mingw_once_it_is_installed(ws):
    ws.write({"BUILD": 'cc_library(name = "l", srcs = ["l.c"])', "l.c": ""})
    programs, flags = machine(ws)
    assert compiler(ws, *flags).endswith("/gcc.exe")
    vc = install_2022(programs)
    assert compiler(ws, *flags) == f"{vc}/{TOOLS}/bin/Hostx64/x64/cl.exe"
    assert compiler(ws, *flags, "--compiler=mingw-gcc").endswith("/gcc.exe")
    bazels_way = "--extra_toolchains=@local_config_cc//:cc-toolchain-x64_windows_mingw"
    assert compiler(ws, *flags, bazels_way).endswith("/gcc.exe")
    err = ws.run("build", *flags, "--repo_env=USE_CLANG_CL=1", ":l", code=1).err
    assert "clang-cl was not found" in err


NVCC = r"""
#include <stdio.h>
#include <string.h>
int main(int count, char **words) {
    int is_version = count > 1 && !strcmp(words[1], "--version");
    puts(is_version ? "Cuda compilation tools, release 12.4, V12.4.89" : "sm_75");
}
"""


def test_configure_finds_visual_studio_and_puts_cupti_on_path(ws):
    programs = ws.scratch / "Program Files"
    vc = install_2022(programs)
    cuda = cuda_support.toolkit(programs / "CUDA/v12.4", layout="windows")
    (cuda / "bin/nvcc").unlink()
    build = ["x86_64-w64-mingw32-gcc", "-xc", "-", "-o", cuda / "bin/nvcc.exe"]
    subprocess.run(build, input=NVCC, text=True, check=True)

    env = {"CUDA_PATH": f"Z:{cuda}".replace("/", "\\"), "TF_CUDA_COMPUTE_CAPABILITIES": "7.5"}
    env["VS170COMNTOOLS"] = f"Z:{vc.parent}/Common7/Tools"
    env["WindowsSdkDir"] = f"Z:{programs / SDK}"
    table = ws.run("configure", "--cuda", env=env).text
    assert "14.38.33130" in table and "extras/CUPTI/libx64/cupti.lib" in table
    written = ws.read(".configure.bazelrc")
    assert "BAZEL_VC=" in written and SDK in written
    [path] = [line for line in written.splitlines() if "=PATH=" in line.replace('"', "")]
    assert f"{cuda}/extras/CUPTI/libx64;" in path and f"{cuda}/bin;" in path
    assert os.environ["WINEPATH"].rpartition("/")[2] in path


def test_cuda_library_is_refused_by_name(ws):
    load = 'load("@rules_cuda//cuda:defs.bzl", "cuda_library")\n'
    ws.write({"BUILD": load + 'cuda_library(name = "k", srcs = ["k.cu"])', "k.cu": ""})
    assert "cuda_library works only on Linux" in ws.run("build", ":k", code=1).err
