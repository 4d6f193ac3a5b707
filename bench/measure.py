"""Wall time and peak memory of commands."""

import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Figure:
    """The median of some runs, and the least and the greatest of them."""

    median: float
    low: float
    high: float
    runs: int

    @staticmethod
    def of(*values: float) -> "Figure":
        return Figure(statistics.median(values), min(values), max(values), len(values))


def milliseconds(argv: Sequence[str], cwd: Path, env: dict[str, str] | None = None) -> float:
    start = time.perf_counter()
    done = subprocess.run(argv, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    elapsed = time.perf_counter() - start
    if done.returncode != 0:
        raise RuntimeError(f"{argv[0]} failed in {cwd}:\n{done.stdout.decode()[-4000:]}")
    return elapsed * 1000


def medians(runs: int, *trials: Callable[[], float], warm_up: int = 0) -> list[Figure]:
    """Takes the trials in turns, so that a change in the machine's load hits all alike."""
    rounds = [[trial() for trial in trials] for _ in range(warm_up + runs)][warm_up:]
    return [Figure.of(*column) for column in zip(*rounds, strict=True)]


def peak_mib(argv: Sequence[str], cwd: Path) -> float:
    """Through GNU time, since a child of this process would count Python's memory as its own."""
    with tempfile.NamedTemporaryFile("r") as report:
        milliseconds(["time", "--format=%M", f"--output={report.name}", *argv], cwd)
        return int(report.read()) / 1024


def server_peak_mib(output_base: Path) -> float:
    pid = (output_base / "server" / "server.pid.txt").read_text().strip()
    status = Path("/proc", pid, "status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024
