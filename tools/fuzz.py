"""Builds the fuzzers of tests/fuzz and runs them under libFuzzer, ASan and UBSan.

What each has learnt stays in build-fuzz/corpus for the next run. An input that fails is saved in
tests/fuzz/inputs/NAME, where ./check replays it; give it a name that says what it shows.
"""

import argparse
import math
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FUZZ = ROOT / "tests" / "fuzz"
BUILD = ROOT / "build-fuzz"
NAMES = re.findall(r"^FUZZER\((\w+)\)", (FUZZ / "fuzzers.def").read_text(), re.MULTILINE)

# The fuzzers take turns, so a shallow fault in any of them shows early. Each turn is a new process,
# since Thyme keeps messages and interned names until it ends.
ROUND_SECONDS = 60


def add_language_tests(corpus: Path) -> None:
    """Each short statement of tests/starlark is a seed."""
    for path in (ROOT / "tests" / "starlark").glob("*.star"):
        for index, statement in enumerate(re.split(rb"\n(?=\w)", path.read_bytes())):
            if len(statement) < 500:
                (corpus / f"{path.stem}-{index}").write_bytes(statement.replace(b"\n---", b""))


def run_round(name: str, corpus: Path, seconds: int, seed: int) -> tuple[int, float, str]:
    """Returns the exit status, the CPU seconds and the log."""
    inputs, words = FUZZ / "inputs" / name, FUZZ / "words" / f"{name}.dict"
    command = [
        str(BUILD / "fuzz"),
        f"-max_total_time={seconds}",
        f"-seed={seed}",
        f"-artifact_prefix={inputs}/",
        *("-max_len=4096", "-timeout=30", "-report_slow_units=30", "-rss_limit_mb=4096"),
        *("-print_funcs=0", "-print_final_stats=1"),
        *([f"-dict={words}"] if words.exists() else []),
        str(corpus),
        str(inputs),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        env = {**os.environ, "THYME_FUZZER": name, "TMPDIR": scratch}
        with subprocess.Popen(command, env=env, stderr=subprocess.PIPE) as process:
            assert process.stderr
            log = process.stderr.read().decode(errors="replace")
            _, status, usage = os.wait4(process.pid, 0)
    return status, usage.ru_utime + usage.ru_stime, log


@dataclass
class Fuzzer:
    name: str
    runs: int = 0
    cpu: float = 0
    failed: bool = False


def take_turn(fuzzer: Fuzzer, seconds: int, seed: int) -> None:
    """Only CPU time counts towards `seconds`, so a busy machine does not shorten the search."""
    name = fuzzer.name
    corpus = BUILD / "corpus" / name
    if not corpus.exists():
        corpus.mkdir(parents=True)
        if name == "starlark":
            add_language_tests(corpus)
    left = math.ceil(seconds - fuzzer.cpu)
    status, used, log = run_round(name, corpus, min(left, ROUND_SECONDS), seed)
    if status:
        report = re.split(r"^#\d+\t.*\n", log, flags=re.MULTILINE)[-1]
        print(f"{name}: FAILED\n{report}", flush=True)
        fuzzer.failed = True
        return
    fuzzer.runs += int(re.findall(r"number_of_executed_units: (\d+)", log)[-1])
    fuzzer.cpu += used
    edges = re.findall(r"cov: (\d+)", log)[-1]
    print(
        f"{name}: no finding in {fuzzer.runs:,} runs, {fuzzer.cpu:.0f} s of CPU, {edges} edges",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tools.fuzz", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: {' '.join(NAMES)}")
    parser.add_argument("--seconds", type=int, default=600, help="of CPU for each (default: 600)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="default: one a core")
    parser.add_argument("--seed", type=int, default=0, help="default: a new one each time")
    args = parser.parse_args()
    if unknown := set(args.names) - set(NAMES):
        parser.error(f"there is no fuzzer {min(unknown)}; choose from {' '.join(NAMES)}")
    if args.seconds < 1 or args.jobs < 1:
        parser.error("--seconds and --jobs must be at least 1")

    if not (BUILD / "build.ninja").exists():
        subprocess.run(["cmake", "--preset", "fuzz", "--log-level=WARNING"], cwd=ROOT, check=True)
    subprocess.run(["cmake", "--build", "--preset", "fuzz", f"-j{args.jobs}"], cwd=ROOT, check=True)
    fuzzers = [Fuzzer(name) for name in args.names or NAMES]
    turn = partial(take_turn, seconds=args.seconds, seed=args.seed)
    with ThreadPoolExecutor(args.jobs) as pool:
        while due := [each for each in fuzzers if not each.failed and each.cpu < args.seconds]:
            list(pool.map(turn, due))
    sys.exit(1 if any(each.failed for each in fuzzers) else 0)


if __name__ == "__main__":
    main()
