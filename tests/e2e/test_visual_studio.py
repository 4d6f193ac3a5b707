"""Finding Visual Studio, as a toolchain's repository rule sees it."""

import json

import pytest

from tests import host
from tests.e2e.visual_studio import SDK, TOOLS, install_2022, install_sdk, install_tools, touch

PROBE = {
    "WORKSPACE": 'load(":probe.bzl", "probe")\nprobe(name = "probe")',
    "BUILD": "",
    "probe.bzl": """
        load("@bazel_tools//tools/cpp:windows_cc_configure.bzl", "find_msvc_tool", "find_vc_path",
             "setup_vc_env_vars")

        def _probe(ctx):
            vc = find_vc_path(ctx)
            facts = vc and dict(setup_vc_env_vars(ctx, vc), cl = find_msvc_tool(ctx, vc, "cl.exe"))
            ctx.file("facts", json.encode(facts or {}))
            ctx.file("BUILD",
                     'genrule(name = "g", srcs = ["facts"], outs = ["o"], cmd = "cp $< $@")')

        probe = repository_rule(_probe)
        """,
}


class Machine:
    def __init__(self, ws):
        self.ws = ws
        self.top = ws.scratch / "C"
        self.programs = self.top / "Program Files"
        self.x86 = self.top / "Program Files (x86)"
        self.env = {
            "ProgramFiles": self.spell(self.programs),
            "ProgramFiles(x86)": self.spell(self.x86),
            "ProgramData": self.spell(self.top / "ProgramData"),
            "SystemRoot": self.spell(self.top / "Windows"),
        }
        ws.write(PROBE)

        # Wine sets this variable anew in each program.
        self.build = ["build", "@probe//:g"]
        self.build += host.pick([], [f"--repo_env=SystemRoot={self.env['SystemRoot']}"])

    @staticmethod
    def spell(path):
        return host.spelled(path).replace("/", "\\")

    def facts(self, **env):
        self.ws.run(*self.build, env=self.env | env)
        return json.loads(self.ws.read("bazel-bin/external/probe/o").replace(f"{self.top}/", ""))

    def error(self, **env):
        return self.ws.run(*self.build, env=self.env | env, code=1).err


@pytest.fixture
def machine(ws):
    return Machine(ws)


def test_the_newest_tools_and_sdk_give_the_folders_of_vcvarsall(machine):
    assert machine.facts() == {}
    vc = install_2022(machine.programs)
    install_tools(vc, "14.9.1")
    install_tools(machine.x86 / "Microsoft Visual Studio/2019/Enterprise/VC", "14.29.30133")
    install_sdk(machine.x86 / SDK, "10.0.22621.0")
    install_sdk(machine.x86 / SDK, "10.0.9600.0")
    touch(machine.x86 / SDK, "Include/10.0.26100.0/ucrt/stdio.h", "Include/wdf/kmdf/x.h")

    tools = f"Program Files/Microsoft Visual Studio/2022/Community/VC/{TOOLS}"
    sdk = f"Program Files (x86)/{SDK}"
    headers = [f"{sdk}/Include/10.0.22621.0/{part}" for part in ["ucrt", "um", "shared"]]
    libraries = [f"{sdk}/Lib/10.0.22621.0/{part}/x64" for part in ["ucrt", "um"]]
    assert machine.facts() == {
        "cl": f"{tools}/bin/Hostx64/x64/cl.exe",
        "INCLUDE": ";".join([f"{tools}/include", *headers]),
        "LIB": ";".join([f"{tools}/lib/x64", *libraries]),
        "PATH": f"{tools}/bin/Hostx64/x64;{sdk}/bin/10.0.22621.0/x64;Windows/System32",
        "WINDOWSSDKDIR": sdk,
    }

    install_tools(vc, "14.40.33807")
    assert "/14.40.33807/" in machine.facts()["cl"]
    older = machine.facts(BAZEL_VC_FULL_VERSION="14.9.1", BAZEL_WINSDK_FULL_VERSION="10.0.9600.0")
    assert "/14.9.1/" in older["cl"] and "/10.0.9600.0/um" in older["INCLUDE"]
    err = machine.error(BAZEL_VC_FULL_VERSION="14.1")
    assert "BAZEL_VC_FULL_VERSION=14.1" in err and "14.40.33807, 14.38.33130, 14.9.1" in err


def test_variables_come_before_vswhere_and_that_before_the_usual_folders(machine):
    install_sdk(machine.x86 / SDK, "10.0.19041.0")
    old = machine.x86 / "Microsoft Visual Studio 14.0/VC"
    touch(old, "bin/amd64/cl.exe", "include/vcruntime.h", "lib/amd64/msvcrt.lib")
    facts = machine.facts()
    assert facts["cl"].endswith("14.0/VC/bin/amd64/cl.exe") and "VC/lib/amd64;" in facts["LIB"]

    install_tools(
        machine.x86 / "Microsoft Visual Studio/2017/BuildTools/VC", "14.16.27023", "HostX64"
    )
    assert machine.facts()["cl"].endswith(
        f"2017/BuildTools/VC/Tools/MSVC/14.16.27023/bin/Host{host.pick('X', 'x')}64/x64/cl.exe"
    )

    for name in ["prompt", "Entwicklung \u00e4", "by vs", "by vc"]:
        install_tools(machine.top / name / "VC", "14.29.30133")
    prompt = {"VS160COMNTOOLS": machine.spell(machine.top / "prompt/Common7/Tools") + "\\"}
    assert machine.facts(**prompt)["cl"].startswith("prompt/")

    asked = "-latest -products * -requires Microsoft.VisualStudio.Component.VC.Tools.x86.x64"
    host.program(
        machine.x86 / "Microsoft Visual Studio/Installer/vswhere.exe",
        f"""#!/bin/sh
            [ "$*" = '{asked} -property installationPath -utf8' ] || exit 87
            printf '%s\\r\\n' '{machine.spell(machine.top / "Entwicklung ä")}'
        """,
    )
    assert machine.facts(**prompt)["cl"].startswith("Entwicklung \u00e4/")

    named = {"BAZEL_VS": f'"{machine.spell(machine.top / "by vs")}\\"'}
    assert machine.facts(**named)["cl"].startswith("by vs/")
    assert machine.facts(**named, BAZEL_VC=str(machine.top / "by vc/VC"))["cl"].startswith("by vc/")

    err = machine.error(BAZEL_VC=str(machine.top / "by vc"))
    assert "BAZEL_VC leads to" in err and "[no-visual-studio]" in err


def test_an_sdk_on_another_drive_is_found_in_the_registry(machine):
    install_tools(machine.programs / "Microsoft Visual Studio/2022/Preview/VC", "14.44.35207")
    assert "WINDOWSSDKDIR is not known" in machine.error()
    install_sdk(machine.top / "D/Kits", "10.0.26100.0")
    host.program(
        machine.top / "Windows/System32/reg.exe",
        f"""#!/bin/sh
            printf '\\r\\n%s\\r\\n    KitsRoot10    REG_SZ    %s\\r\\n\\r\\n' "$2" \\
              '{machine.spell(machine.top)}\\D\\Kits\\'
        """,
    )
    assert machine.facts()["WINDOWSSDKDIR"] == "D/Kits"


def test_configure_writes_what_it_found(machine):
    vc = install_2022(machine.programs)
    install_sdk(machine.x86 / SDK, "10.0.22621.0")
    ws = machine.ws
    ws.write({".bazelrc": "try-import %workspace%/.configure.bazelrc"})
    env = machine.env | {"BAZEL_VS": machine.spell(vc.parent), "TF_NEED_CUDA": "0"}
    table = ws.run("configure", env=env).text
    assert "14.38.33130" in table and "10.0.22621.0" in table and "found by BAZEL_VS" in table

    machine.env = {}
    assert machine.facts()["cl"].endswith(f"Community/VC/{TOOLS}/bin/Hostx64/x64/cl.exe")
    err = ws.run("configure", env={"BAZEL_VC": str(vc)}, code=1).text
    assert "[no-windows-sdk]" in err
