"""What a build prints in a pipe and on a terminal, and how it stops."""

import fcntl
import os
import pty
import re
import signal
import struct
import subprocess
import termios
import time

from tests import host

NOISY = """
    [genrule(
        name = name,
        outs = [name + ".out"],
        cmd = "for i in 1 2 3 4 5; do echo %s$$i; sleep 0.02; done; touch $@" % name,
    ) for name in ["a", "b"]]
    genrule(name = "bad", outs = ["bad.out"], cmd = "printf 'it'\\\\''s broken'; exit 3")
"""


def test_actions_output_is_never_interleaved(ws):
    ws.write({"BUILD": NOISY})
    err = ws.run("build", ":a", ":b", "--jobs=2", "--local_cpu_resources=2").err
    assert "\033" not in err
    for name in "ab":
        lines = "".join(f"{name}{i}\n" for i in range(1, 6))
        assert f"INFO: From Executing genrule //:{name}:\n{lines}" in err


def test_filters_hide_what_they_name(ws):
    ws.write({"BUILD": NOISY})
    err = ws.run("build", ":a", ":b", "--output_filter=^//:b").err
    assert "b1" in err.splitlines() and "a1" not in err.splitlines()
    assert ws.run("build", ":a", "--ui_event_filters=-info,-stderr").err == ""
    assert "INFO" not in ws.run("build", ":bad", "--ui_event_filters=error", code=1).err
    assert "'info'" in ws.run("build", "--ui_event_filters=-inof", code=2).err


def test_a_printed_command_can_be_pasted(ws):
    ws.keep_cpu_name()
    ws.write({"BUILD": NOISY})
    err = ws.run("build", ":bad", "-s", "--verbose_failures", "--spawn_strategy=local", code=1).err
    commands = re.findall(r"^\(cd .*?'\)$", err, re.MULTILINE | re.DOTALL)
    assert len(commands) == 2
    for command in commands:
        if host.IS_WINDOWS:  # Linux's Bash is what stands behind that name
            command = re.sub(r"\S+/bash\.exe", "/bin/bash", command)
        done = subprocess.run(["bash", "-c", command], capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (3, "it's broken")
    assert "it's broken\nTarget //:bad failed to build\n" in err


def screen(text, columns):
    """What a terminal shows after `text`, for the few control codes that Thyme may use."""
    rows, row = [""], 0
    for token in re.findall(r"\033\[[\d;]*[A-Za-z]|.", text, re.DOTALL):
        if up := re.fullmatch(r"\033\[(\d+)A", token):
            row -= int(up[1])
        elif token == "\033[J":
            rows[row:] = [""]
        elif token.startswith("\033"):
            assert token.endswith("m")
        elif token != "\r":
            if token == "\n" or len(rows[row]) == columns:
                rows.append("")
                row += 1
            rows[row] += token.strip("\n")
    return "\n".join(rows)


def waiting_genrule(ws, name):
    """An action that says when it has started, and waits to be let go."""
    cmd = f"touch {ws.scratch}/started; until [ -e {ws.scratch}/go ]; do sleep 0.02; done; touch $@"
    ws.write({"BUILD": f'genrule(name = "{name}", outs = ["out"], cmd = "{cmd}", local = True)'})


def test_a_terminal_gets_a_live_status_that_leaves_no_trace(ws):
    waiting_genrule(ws, "long" * 20)
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 60, 0, 0))
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    build = subprocess.Popen([*ws.tool, "build", ":all"], cwd=ws.root, env=env, stderr=theirs)
    os.close(theirs)
    shown = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        try:
            while chunk := terminal.read(4096):
                shown += chunk
                if shown.count(b"Executing genrule") >= 2:
                    (ws.scratch / "go").touch()
        except OSError:  # how Linux reports that the other side has closed
            pass
    assert build.wait() == 0
    assert b"\033[32mINFO:" in shown
    final = screen(shown.decode(), 60)
    assert "Build completed successfully" in final
    assert "Executing" not in final and "Analyzing" not in final


def start(ws, *args):
    command = ["env", "--default-signal=INT", *ws.tool, *args]
    return subprocess.Popen(command, cwd=ws.root, stderr=subprocess.PIPE, text=True)


def test_ctrl_c_gives_8_while_building_and_while_waiting(ws):
    waiting_genrule(ws, "g")
    with start(ws, "build", ":g") as first:
        try:
            while not (ws.scratch / "started").exists():
                assert first.poll() is None
                time.sleep(0.02)
            assert f"process {first.pid}" in ws.run("--noblock_for_lock", "clean", code=9).err
            with start(ws, "build", ":g") as second:
                assert "Waiting" in second.stderr.readline()
                second.send_signal(signal.SIGINT)
                assert second.wait() == 8
        finally:
            first.send_signal(signal.SIGINT)
        assert first.stderr.read().count("[interrupted]") == 1
        assert first.wait() == 8


def test_ctrl_c_ends_a_starlark_loop(ws):
    loop = "print('looping')\n[0 for i in range(99999) for j in range(99999) if False]"
    ws.write({"BUILD": loop})
    with start(ws, "build", ":all") as build:
        try:
            assert any("looping" in line for line in build.stderr)
            build.send_signal(signal.SIGINT)
            assert build.wait(timeout=120) == 8
        finally:
            build.kill()
