"""Wall time and peak memory of commands."""

import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path


def seconds(argv: Sequence[str], cwd: Path) -> float:
    start = time.perf_counter()
    done = subprocess.run(argv, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    elapsed = time.perf_counter() - start
    if done.returncode != 0:
        raise RuntimeError(f"{argv[0]} failed:\n{done.stderr.decode()[-4000:]}")
    return elapsed


def medians(runs: int, *trials: Callable[[], float]) -> list[float]:
    """Takes the trials in turns, so that a change in the machine's load hits all alike."""
    rounds = [[trial() for trial in trials] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def peak_mib(argv: Sequence[str], cwd: Path) -> float:
    """Through GNU time, since a child of this process would count Python's memory as its own."""
    with tempfile.NamedTemporaryFile("r") as report:
        seconds(["time", "--format=%M", f"--output={report.name}", *argv], cwd)
        return int(report.read()) / 1024


def server_peak_mib(output_base: Path) -> float:
    pid = (output_base / "server" / "server.pid.txt").read_text().strip()
    status = Path("/proc", pid, "status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024
