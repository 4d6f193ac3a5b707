"""What goes wrong in mid-build leads to the right result, or to a clear error."""

import hashlib
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.e2e.cache_support import processes
from tests.remote.test_execution import LARGE


class Gated:
    """A build of three steps, whose second tells its process id and waits to be let through."""

    def __init__(self, ws):
        self.ws, self.arrived, self.gate = ws, ws.scratch / "arrived", ws.scratch / "gate"
        wait = f"echo $$$$ >>{self.arrived}; until [ -e {self.gate} ]; do sleep .05; done"
        ws.write(
            {
                "BUILD": f"""
                    genrule(name = "a", outs = ["a.txt"], cmd = "echo first >$@")
                    genrule(name = "b", srcs = ["a.txt"], outs = ["b.txt"],
                            cmd = "{wait}; echo second >$@")
                    genrule(name = "c", srcs = ["a.txt", "b.txt"], outs = ["c.txt"],
                            cmd = "cat $(SRCS) >$@")
                    """
            }
        )

    def runs(self):
        return self.arrived.read_text().split() if self.arrived.exists() else []

    def build(self, disturb, *flags, code=0):
        with ThreadPoolExecutor() as pool:
            build = pool.submit(self.ws.run, "build", *flags, ":c", code=code)
            while not self.runs() and not build.done():
                time.sleep(0.02)
            try:
                disturb()
            finally:
                self.gate.touch()
        result = build.result()
        if code == 0:
            assert self.ws.read("bazel-bin/c.txt") == "first\nsecond\n"
        return result


def blob(worker, content):
    (path,) = (worker.folder / "cas").rglob(hashlib.sha256(content).hexdigest())
    return path


def test_a_killed_command_is_a_clear_failure_that_is_not_kept(ws, worker):
    gated = Gated(ws)
    failed = gated.build(lambda: os.kill(int(gated.runs()[0]), signal.SIGKILL), code=1)
    assert "Executing genrule //:b failed with exit code" in failed.err
    assert processes(gated.build(lambda: None)) == {"remote": 2}


def test_the_action_of_a_killed_worker_goes_to_the_other(ws, cluster):
    def kill_its_worker():
        ancestors, pid = [], gated.runs()[0]
        while pid != "0":
            ancestors.append(int(pid))
            pid = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1]
        (worker,) = [worker for worker in cluster.workers if worker.process.pid in ancestors]
        worker.kill()

    gated = Gated(ws)
    result = gated.build(kill_its_worker, f"--remote_executor={cluster.url}")
    assert processes(result) == {"remote": 3} and len(gated.runs()) == 2


def test_a_restarted_server(ws, worker):
    def restart():
        worker.kill()
        worker.start()

    gated = Gated(ws)
    gated.build(restart, "--remote_retries=200")
    assert len(gated.runs()) == 2


def test_a_server_that_stays_away(ws, worker):
    gated = Gated(ws)
    failed = gated.build(worker.kill, "--remote_retries=1", code=34)
    assert (
        f"{worker.url} cannot be reached" in failed.err and "--remote_local_fallback" in failed.err
    )
    result = gated.build(lambda: None, "--remote_retries=1", "--remote_local_fallback")
    assert processes(result) == {"sandboxed": 3} and "[remote-fallback]" in result.err


def test_a_cut_connection_takes_the_operation_up_again(ws, relay):
    def cut():
        time.sleep(0.5)  # for the name of the operation to arrive
        relay.cut()
        while not relay.writers:
            time.sleep(0.02)
        time.sleep(1)

    gated = Gated(ws)
    gated.build(cut)
    assert len(gated.runs()) == 1


@pytest.mark.parametrize("megabytes", [3, 15], ids=["upload", "download"])
def test_a_connection_cut_within_a_blob(ws, relay, megabytes):
    ws.write(LARGE)
    relay.bytes_until_cut = megabytes << 20
    ws.run("build", ":large")
    assert relay.cuts == 1
    assert (ws.root / "bazel-bin/out.bin").read_bytes() == LARGE["in.bin"] * 2


@pytest.mark.parametrize("downloads", ["all", "toplevel"])
def test_an_evicted_blob(ws, worker, downloads):
    result = Gated(ws).build(
        lambda: blob(worker, b"first\n").unlink(), f"--remote_download_outputs={downloads}"
    )
    assert ("[remote-output-lost]" in result.err) == (downloads == "toplevel")


def test_a_damaged_blob_is_never_used(ws, worker):
    ws.write({"BUILD": 'genrule(name = "g", outs = ["o"], cmd = "echo right >$@")'})
    ws.run("build", ":g")
    blob(worker, b"right\n").write_text("wrong\n")
    ws.run("clean")
    assert "does not match" in ws.run("build", ":g", code=34).err
    assert not (ws.root / "bazel-bin/o").exists()
    ws.run("build", "--remote_local_fallback", ":g")
    assert ws.read("bazel-bin/o") == "right\n"


def test_ctrl_c_ends_the_build_at_once(ws, worker):
    gated = Gated(ws)
    with subprocess.Popen(
        [*ws.tool, "build", ":c"], cwd=ws.root, stderr=subprocess.PIPE, text=True
    ) as build:
        while not gated.runs():
            time.sleep(0.02)
        build.terminate()
        code = build.wait()
        gated.gate.touch()
        assert code == 8, build.stderr.read()
    gated.build(lambda: None)
