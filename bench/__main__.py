"""Measures Thyme beside Bazel, Ninja and starlark-go, in one run.

    python3 -m bench [WORKLOAD...] [--only PART]

A workload is a corpus project such as `abseil`, or `synthetic-N` or `cheap-N` for a generated
workspace of N targets; `cheap` runs cat in place of the compiler. With no argument it prints the
first table of docs/performance.md. The first run builds each workload with each tool, and later
runs reuse those builds.
"""

import argparse
import os
import sys
from pathlib import Path

from bench import cold, incremental, remote, starlark
from bench.rows import HEADING
from bench.workloads import workload

PARTS = {
    "start": cold.start_rows,
    "ninja": incremental.ninja_rows,
    "bazel": incremental.bazel_rows,
    "analysis": cold.analysis_rows,
    "full": cold.full_rows,
    "growth": cold.growth_rows,
    "starlark": starlark.starlark_rows,
    "cached": remote.cached_rows,
    "sandbox": remote.sandbox_rows,
    "slots": remote.slot_rows,
}
USUAL_PARTS = ["ninja", "bazel", "analysis", "full"]
TABLE = {
    "abseil": ["start", "starlark", *USUAL_PARTS],
    "protobuf": USUAL_PARTS,
    "synthetic-1000": ["full"],
    "synthetic-10000": ["ninja", "bazel", "analysis"],
    "synthetic-100000": ["growth"],
    "cheap-10000": ["ninja", "full"],
    "cheap-100000": ["ninja", "growth"],
}
NEED_NO_WORKLOAD = {"start", "starlark", "slots"}


def main() -> int:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("workloads", nargs="*", default=list(TABLE))
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--runs", type=int, default=3, help="of each slow measurement")
    parser.add_argument("--dir", type=Path, default=cache / "thyme-bench")
    args = parser.parse_args()

    print(HEADING)
    for name in args.workloads:
        work = workload(name, args.dir.absolute())
        for part in args.only or TABLE.get(name, USUAL_PARTS):
            for row in PARTS[part](work, args.runs):
                print(f"| {'' if part in NEED_NO_WORKLOAD else name} | {row} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
