"""--watch: which changes start a run, and that nothing but Ctrl-C ends it."""

import os
import signal
import subprocess
import threading
from queue import SimpleQueue

import pytest

PROJECT = {
    "defs.bzl": 'GREETING = "hello"',
    "BUILD": """
        load(":defs.bzl", "GREETING")
        genrule(name = "g", srcs = glob(["in/*.txt"]), outs = ["out"],
                cmd = "! grep -h bad $(SRCS) && (echo %s $(WHO); cat $(SRCS)) >$@" % GREETING)
    """,
    "in/a.txt": "a\n",
    ".bazelrc": "build --define=WHO=you\ntry-import %workspace%/user.rc\n",
}


class Watcher:
    def __init__(self, ws, *args):
        self.ws, self.lines = ws, SimpleQueue()
        self.process = subprocess.Popen(
            [*ws.tool, *args, "--watch"],
            cwd=ws.root,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            # A shell starts its background jobs with Ctrl-C ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        threading.Thread(target=lambda: [*map(self.lines.put, self.process.stdout)]).start()

    def until(self, words="Watching for changes"):
        text = ""
        while words not in text:
            text += self.lines.get(timeout=120)
        assert "Sanitizer" not in text and "runtime error" not in text, text
        return text

    def change(self, name, text):
        """Saves a file in one step, and gives what the next run prints."""
        staged = self.ws.scratch / "staged"
        staged.write_text(text)
        staged.chmod(0o755)
        staged.replace(self.ws.root / name)
        return self.until()

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(timeout=120)


@pytest.fixture
def watch(ws):
    started = []
    yield lambda *args: started.append(Watcher(ws, *args)) or started[-1]
    for watcher in started:
        watcher.process.kill()
        watcher.process.wait()


@pytest.mark.parametrize("is_built", [False, True])
def test_each_kind_of_change_starts_one_run(ws, watch, is_built):
    ws.write(PROJECT)
    if is_built:
        ws.run("build", ":g")
    watcher = watch("build", ":g")
    watcher.until()
    for name, text, named, output in [
        ("in/a.txt", "A\n", "in/a.txt", "hello you\nA\n"),
        ("in/b.txt", "B\n", "in", "hello you\nA\nB\n"),
        ("defs.bzl", 'GREETING = "hi"', "defs.bzl", "hi you\nA\nB\n"),
        ("user.rc", "build --define=WHO=me", "user.rc", "hi me\nA\nB\n"),
        ("BUILD", 'genrule(name = "g", outs = ["out"], cmd = "echo new >$@")', "BUILD", "new\n"),
    ]:
        assert watcher.change(name, text).splitlines()[0] == f"INFO: {named} has changed."
        assert ws.read("bazel-bin/out") == output
    assert watcher.interrupt() == 8


def test_it_outlives_every_failure(ws, watch):
    ws.write(PROJECT | {"defs.bzl": "GREETING = ("})
    watcher = watch("build", ":g")
    assert "defs.bzl:1" in watcher.until()
    assert "successfully" in watcher.change("defs.bzl", 'GREETING = "hi"')
    for name, bad, fault, good in [
        ("in/a.txt", "bad\n", "[action-failed]", "good\n"),
        ("user.rc", "build --no_such_flag", "no_such_flag", ""),
        ("defs.bzl", 'fail("stop")', "stop", 'GREETING = "bye"'),
    ]:
        assert fault in watcher.change(name, bad)
        assert "ERROR" not in watcher.change(name, good)
    assert ws.read("bazel-bin/out") == "bye you\ngood\n"


def test_other_commands_run_meanwhile_and_start_nothing(ws, watch):
    ws.write(PROJECT)
    watcher = watch("build", ":g")
    watcher.until()
    os.utime(ws.root / "in/a.txt")
    os.utime(ws.root / "BUILD")
    ws.tool.append("--noblock_for_lock")
    ws.run("build", "--define=WHO=them", ":g")
    ws.run("clean", "--expunge")
    assert watcher.change("defs.bzl", 'GREETING = "hi"').startswith("INFO: defs.bzl has changed.")
    assert ws.read("bazel-bin/out") == "hi you\na\n"


def test_a_test_runs_again_for_a_missing_file_and_a_local_repository(ws, watch):
    ws.write(
        {
            "WORKSPACE": 'local_repository(name = "r", path = "../r")',
            "BUILD": 'sh_test(name = "t", srcs = ["t.sh"], data = ["@r//:data"])',
            "../r/WORKSPACE": "",
            "../r/BUILD": 'exports_files(["data"])',
            "../r/data": "no",
        }
    )
    watcher = watch("test", ":t")
    assert "[missing-input]" in watcher.until()
    assert "FAILED" in watcher.change("t.sh", "#!/bin/sh\ngrep yes ../r/data\n")
    assert "PASSED" in watcher.change("../r/data", "yes")


def test_a_change_during_a_run_starts_the_next_and_ctrl_c_stops_that(ws, watch):
    gate = ws.scratch / "gate"
    os.mkfifo(gate)
    script = f"#!/bin/sh\necho waiting\ncat {gate}\n"
    ws.write(
        {"BUILD": 'sh_test(name = "t", srcs = ["t.sh"], data = ["d"])', "t.sh": script, "d": ""}
    )
    watcher = watch("test", "--test_output=streamed", ":t")
    watcher.until("waiting")
    ws.write({"d": "new"})
    gate.write_text("")
    assert "INFO: d has changed." in watcher.until("waiting")
    assert watcher.interrupt() == 8
    assert "Watching" not in watcher.until("[interrupted]")
    assert not list(ws.scratch.glob("out/*/watch.*"))
    ws.tool.append("--noblock_for_lock")
    ws.run("build", ":t")


def test_other_commands_refuse_it_but_pass_over_an_rc_line(ws):
    ws.write(PROJECT)
    assert "not with run" in ws.run("run", "--watch", ":g", code=2).err
    ws.write({"user.rc": "build --watch"})
    ws.run("info", "workspace")
