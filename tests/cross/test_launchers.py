"""The .exe of a py_binary or an sh_binary, run under Wine."""

import json
import zipfile

import pytest

from tests.cross.cross_support import WINDOWS, WINE, needs, run

pytestmark = needs("x86_64-w64-mingw32-g++-posix", "wine", "micromamba")

ARGUMENTS = ["two words", 'a"b', "end\\", '\\\\"', "", "*", "caf\u00e9"]

PROGRAM = {
    "tool/BUILD": """
        py_binary(name = "tool", srcs = ["tool.py"], deps = [":lib"], data = ["data.txt"])
        py_library(name = "lib", srcs = ["lib.py"])
        """,
    "tool/lib.py": "NAME = 'lib'",
    "tool/data.txt": "data",
    "tool/tool.py": """
        import json, os, sys
        import tool.lib
        data = open(os.path.join(os.path.dirname(__file__), "data.txt")).read()
        print(json.dumps([sys.platform, tool.lib.NAME, data, *sys.argv[1:]]))
        sys.exit(7)
        """,
}


@pytest.fixture(scope="module")
def python():
    return "--python=" + run(WINE, "--path", "python").strip()


@pytest.mark.parametrize("flags", [[], ["--build_python_zip"]])
def test_a_python_program_gets_its_arguments_and_runfiles(ws, python, flags):
    ws.write(PROGRAM)
    ws.run("build", WINDOWS, python, *flags, "//tool")
    printed = run(WINE, ws.root / "bazel-bin/tool/tool.exe", *ARGUMENTS, code=7)
    assert json.loads(printed) == ["win32", "lib", "data", *ARGUMENTS]
    with zipfile.ZipFile(ws.root / "bazel-bin/tool/tool.zip") as archive:
        assert archive.read("runfiles/__main__/tool/data.txt") == b"data"


def test_a_wheel_has_no_launcher(ws, python):
    ws.write(PROGRAM)
    ws.run("wheel", WINDOWS, python, "--wheel_name=tool", "--wheel_version=1", "//tool")
    with zipfile.ZipFile(next((ws.root / "dist").iterdir())) as wheel:
        staged = {name for name in wheel.namelist() if name.startswith("tool/")}
    assert staged == {"tool/data.txt", "tool/lib.py", "tool/tool.py"}


def test_a_script_is_handed_to_bash(ws, monkeypatch):
    """MSYS2's Bash hangs under Wine, so a program that prints what it got stands in for it."""
    ws.write({
        "BUILD": """
            sh_binary(name = "script", srcs = ["script.sh"])
            sh_binary(name = "batch.bat", srcs = ["given.bat"])
            cc_binary(name = "bash", srcs = ["bash.c"])
            """,
        "script.sh": "#!/bin/bash",
        "given.bat": "#!",
        "bash.c": """
            #include <stdio.h>
            #include <windows.h>
            int main() { printf("%s\\n%s\\n", GetCommandLineA(), getenv("RUNFILES_DIR")); }
            """,
    })  # fmt: skip
    ws.run("build", WINDOWS, ":all")
    out = (ws.root / "bazel-bin").resolve()
    assert not (out / "batch.bat.exe").exists()
    monkeypatch.setenv("WINEPATH", str(out))
    command, runfiles = run(WINE, out / "script.exe", "a\\b c", '"').splitlines()
    assert command.endswith(f'bash.exe" "Z:{out}/script" "a\\\\b c" "\\""')
    assert runfiles == f"Z:{out}/script.exe.runfiles"

    monkeypatch.delenv("WINEPATH")
    run(WINE, out / "script.exe", code=127)
