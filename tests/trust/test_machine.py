"""Changes to the machine that no rule declares, and that Bazel does not notice."""

import os
import re
import shutil
import subprocess
import sys

import pytest

MAIN = "#include <deep/shade.h>\nint main(void) { return SHADE; }\n"


def exit_code_of(ws, name):
    return subprocess.run([ws.root / "bazel-bin" / name]).returncode


@pytest.mark.parametrize("first_has", ["first/deep/other.h", "first/other.h", "no-such-folder"])
def test_a_new_system_header_that_hides_another_is_noticed(ws, first_has):
    env = {"C_INCLUDE_PATH": f"{ws.scratch}/first:{ws.scratch}/second"}
    flags = ["--action_env=C_INCLUDE_PATH", f"--disk_cache={ws.scratch}/cache"]
    ws.write({"BUILD": 'cc_binary(name = "main", srcs = ["main.c"])', "main.c": MAIN})
    ws.write({f"../{first_has}": "", "../second/deep/shade.h": "#define SHADE 2\n"})
    ws.run("build", *flags, ":main", env=env)
    assert exit_code_of(ws, "main") == 2

    ws.write({"../second/deep/new.h": ""})
    assert "INFO: 0 processes" in ws.run("build", *flags, ":main", env=env).err

    ws.write({"../first/deep/shade.h": "#define SHADE 1\n"})
    ws.run("build", *flags, ":main", env=env)
    assert exit_code_of(ws, "main") == 1


def test_folders_of_headers_that_lead_back_to_themselves_are_listed_once(ws):
    ws.write({"BUILD": 'cc_binary(name = "main", srcs = ["main.c"])', "main.c": MAIN})
    for folder in "first", "second":
        ws.write({f"../{folder}/deep/shade.h": "#define SHADE 3\n"})
        for name in "abc":
            (ws.scratch / folder / name).symlink_to(".")
    env = {"C_INCLUDE_PATH": f"{ws.scratch}/first:{ws.scratch}/second"}
    ws.run("build", "--action_env=C_INCLUDE_PATH", ":main", env=env)
    assert exit_code_of(ws, "main") == 3


def test_replacing_a_program_behind_gcc_runs_what_it_took_part_in(ws):
    def install(name, release):
        real = subprocess.check_output(["gcc", f"-print-prog-name={name}"], text=True).strip()
        script = f'#!/bin/sh\necho {name} {release} >&2\nexec {shutil.which(real)} "$@"\n'
        ws.write({f"../bin/{name}": script})

    def programs_that_ran():
        env = {"CC": f"{ws.scratch}/bin/gcc", "BAZEL_LINKOPTS": "-fuse-ld=gold"}
        text = ws.run("build", f"--disk_cache={ws.scratch}/cache", ":main", env=env).err
        return sorted(re.findall(r"^\S+ [12]$", text, re.MULTILINE))

    ws.write(
        {
            "BUILD": 'cc_binary(name = "main", srcs = ["main.c", "other.cc"])',
            "main.c": "int main(void) { return 0; }",
            "other.cc": "",
            "../bin/gcc": f'#!/bin/sh\nexec {shutil.which("gcc")} -B{ws.scratch}/bin "$@"\n',
        }
    )
    for name in "cc1", "cc1plus", "as", "ld.gold":
        install(name, 1)
    programs_that_ran()
    for name, expected in [
        ("cc1", ["as 1", "cc1 2"]),
        ("cc1plus", ["as 1", "cc1plus 2"]),
        ("as", ["as 2", "as 2", "cc1 2", "cc1plus 2"]),
        ("ld.gold", ["ld.gold 2"]),
    ]:
        install(name, 2)
        assert programs_that_ran() == expected


def test_a_test_and_a_tool_run_again_when_the_python3_on_the_path_changes(ws):
    def install(folder, release):
        script = f'#!/bin/sh\nRELEASE={release} exec {sys.executable} "$@"\n'
        ws.write({f"../{folder}/python3": script})

    def releases():
        path = f"{ws.scratch}/first:{ws.scratch}/second:{os.environ['PATH']}"
        ws.run("test", f"--disk_cache={ws.scratch}/cache", ":all", env={"PATH": path})
        return ws.read("bazel-testlogs/t/test.log") + ws.read("bazel-bin/out")

    ws.write(
        {
            "BUILD": """
                py_test(name = "t", srcs = ["p.py"], main = "p.py")
                py_binary(name = "p", srcs = ["p.py"])
                genrule(name = "g", outs = ["out"], tools = [":p"], cmd = "$(location :p) >$@")
                """,
            "p.py": 'import os\nprint(os.environ["RELEASE"], end="")',
        }
    )
    install("second", 1)
    assert releases() == "11"
    install("second", 2)
    assert releases() == "22"
    install("first", 3)
    assert releases() == "33"
