"""Loading, analysis and execution on more threads than there are cores. It is for a program built
with ThreadSanitizer, whose report fails any `ws.run`."""

import subprocess
import sys

from tests.conftest import ROOT, THYME

THREADS = "--loading_phase_threads=8"
JOBS = [THREADS, "--jobs=8", "--local_resources=cpu=8"]


def generate(ws, *arguments):
    assert b"__tsan_init" in THYME.read_bytes(), "set THYME to build-tsan/thyme"
    (ws.root / "WORKSPACE").unlink()
    tool = ROOT / "tools" / "synthetic"
    subprocess.run([sys.executable, tool, ws.root, *arguments], check=True)


def test_loading_and_analysis(ws):
    generate(ws, "1000")
    rules = ws.run("query", THREADS, "kind('cc_library', //...)").out.splitlines()
    assert len(rules) == 600
    actions = ws.run("aquery", THREADS, "-c", "opt", "//...").out
    ws.run("clean", "--expunge")
    assert actions == ws.run("aquery", "--loading_phase_threads=1", "-c", "opt", "//...").out
    assert ws.run("cquery", THREADS, "kind('cc_library', deps(//...))").out.count("\n") >= 600


def test_execution(ws):
    generate(ws, "400", "--cheap")
    test = ["test", *JOBS, f"--disk_cache={ws.scratch / 'cache'}", "//..."]
    assert "Executed 80 out of 80 tests" in ws.run(*test).text
    assert "Executed 0 out of 80 tests" in ws.run(*test).text
    for header in ws.root.rglob("*.h"):
        header.touch()
    assert "Executed 0 out of 80 tests" in ws.run(*test).text
    ws.run("clean")
    assert "disk cache hit" in ws.run(*test).text
