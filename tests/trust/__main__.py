"""Long runs of the random tests. Each seed makes one workspace, and repeats its changes exactly."""

import argparse
import math
import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

os.environ.setdefault("THYME", str(Path(__file__).parents[2] / "build" / "thyme"))

from tests.trust import bazel, crashes, damage, outputs, plans  # noqa: E402
from tests.trust.trial import Trial, remove_tree  # noqa: E402

RUNS = {
    "plans": plans.run,
    "outputs": outputs.run,
    "damage": damage.run,
    "bazel": bazel.run,
} | crashes.RUNS


def main():
    parser = argparse.ArgumentParser(prog="python3 -m tests.trust", description=__doc__)
    parser.add_argument("test", choices=RUNS)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=10, help="how many workspaces")
    parser.add_argument("--steps", type=int, default=50, help="how many changes or crashes in each")
    parser.add_argument("--minutes", type=float, default=math.inf, help="start no seed after this")
    args = parser.parse_args()

    tally, failures, end = Counter(), 0, time.monotonic() + args.minutes * 60
    for seed in range(args.first_seed, args.first_seed + args.seeds):
        top = Path(tempfile.mkdtemp(prefix=f"thyme-trust-{seed}-")).resolve()
        trial = Trial(top, seed)
        try:
            RUNS[args.test](trial, args.steps)
            remove_tree(top)
        except AssertionError as fault:
            print(f"{fault}\nThe files are kept in {top}\n", flush=True)
            failures += 1
        tally += trial.tally
        if time.monotonic() > end:
            break
    for name, count in sorted(tally.items()):
        print(f"{count:8} {name}")
    print(f"{failures} of {seed + 1 - args.first_seed} seeds failed")
    return 1 if failures else 0


sys.exit(main())
