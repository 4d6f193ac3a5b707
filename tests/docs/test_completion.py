"""`thyme help complete`, and the Tab key in real shells."""

import os
import pty
import re
import select
import subprocess

import pytest

from tests.conftest import ROOT
from tests.docs.terminal import Terminal

FILES = {
    ".bazelrc": "common --not_a_flag",
    "BUILD": 'filegroup(name = "top")',
    "app/BUILD.bazel": "\ufeffcc_binary(\r\n  name='server',\r\n  lib_name = 'no',\r\n)\r\n",
    "app/BUILD": 'filegroup(name = "hidden")',
    "app/deep/BUILD": 'filegroup(name = "$(touch ran)")\nfilegroup(name = "cut',
    "my docs/BUILD": 'filegroup(name = "café")',
    "plain/notes.txt": "",
}


def offers(ws, *words, cwd=""):
    lines = ws.run("--ignore_all_rc_files", "help", "complete", "--", *words, cwd=cwd).out
    return [line.partition("\t")[0] for line in lines.splitlines()]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["wh"], ["whatif", "wheel", "why"]),
        (["--output_base", "test", "cl"], ["clean"]),
        (["help", "aq"], ["aquery"]),
        (["--output_b"], ["--output_base="]),
        (["build", "--output_b"], []),
        (["run", "--script"], ["--script_path="]),
        (["build", "--script"], []),
        (["build", "--nokeep"], ["--nokeep_going"]),
        (["test", "--test_output=s"], ["--test_output=summary", "--test_output=streamed"]),
        (["build", "-c", ""], ["fastbuild", "dbg", "opt"]),
        (["build", "//a"], ["//app/", "//app:"]),
        (["build", "//p"], ["//plain/"]),
        (["build", "//app/"], ["//app/...", "//app/deep/", "//app/deep:"]),
        (["build", "--", "//app:"], ["//app:all", "//app:server"]),
        (["build", "//app/deep:"], ["//app/deep:all", "//app/deep:$(touch ran)"]),
        (["build", "//:t"], ["//:top"]),
        (["build", "//plain:"], []),
        (["run", "//app:server", "--", "a"], []),
        (["audit", "a"], []),
        (["nonsense", "--k"], []),
    ],
)
def test_what_is_offered(ws, words, expected):
    ws.write(FILES)
    assert offers(ws, *words) == expected


def test_labels_start_from_the_working_directory_and_nothing_is_written(ws):
    ws.write(FILES)
    assert offers(ws, "build", ":s", cwd="app") == [":server"]
    assert offers(ws, "build", "d", cwd="app") == ["deep/", "deep:"]
    assert offers(ws, "build", "//:t", cwd="app") == ["//:top"]
    assert not (ws.scratch / "out").exists()


SHELLS = {
    "bash": (["bash", "--norc", "-i"], f"source '{ROOT}/share/bash-completion/completions/thyme'"),
    "zsh": (
        ["zsh", "-f", "-i"],
        f"bindkey -e; fpath+=('{ROOT}/share/zsh/site-functions'); autoload compinit; compinit -uD",
    ),
}
TYPED = {
    "bui\t-k": ["build", "-k"],
    "test --test_outp\terr\t-k": ["test", "--test_output=errors", "-k"],
    "build //app:s\t-k": ["build", "//app:server", "-k"],
    "build //pl\tx": ["build", "//plain/x"],
    "build //my\\ docs:c\t": ["build", "//my docs:café"],
    "build //app/deep:\\$\t": ["build", "//app/deep:$(touch ran)"],
    "audit plain/n\t": ["audit", "plain/notes.txt"],
    "build --target_pattern_file=plain/n\t": ["build", "--target_pattern_file=plain/notes.txt"],
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_in_a_real_shell(ws, shell):
    ws.write(FILES)
    command, set_up = SHELLS[shell]
    env = {**Terminal(ws).env, "TERM": "dumb", "LC_ALL": "C.UTF-8", "PS1": "ready> "}
    keyboard, device = pty.openpty()

    def read_until(pattern):
        seen = b""
        while not (found := re.search(pattern, seen.decode(errors="replace"), re.DOTALL)):
            assert select.select([keyboard], [], [], 120)[0], seen
            seen += os.read(keyboard, 4096)
        return found

    streams = {"stdin": device, "stdout": device, "stderr": device}
    command = ["setsid", "--ctty", *command]
    with subprocess.Popen(command, cwd=ws.root, env=env, **streams) as process:
        try:
            read_until("ready> ")
            os.write(keyboard, f"{set_up}; printf '[%s]' set\n".encode())
            read_until(r"\[set].*ready> ")
            for keys, words in TYPED.items():
                # Ctrl-A goes to the start of the line, so that its words are printed and not run.
                os.write(keyboard, f"thyme {keys}\x01printf '[%s]' \n".encode())
                printed = read_until(r"\[thyme]\[([^\r\n]*)].*ready> ")[1]
                assert printed.split("][") == words
        finally:
            process.kill()
            os.close(keyboard)
            os.close(device)
    assert not (ws.root / "ran").exists()
