"""Measures Thyme beside Bazel and Ninja, in one run.

    python3 -m bench [WORKLOAD...]

A workload is a corpus project such as `abseil`, or `synthetic-N` or `cheap-N` for a generated
workspace of N targets; `cheap` runs cat in place of the compiler. The first run builds each
workload with Thyme and with Ninja, and later runs reuse those builds. The parts `cached`,
`sandbox` and `slots` run only with --only.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from bench import measure
from bench.ninja_file import write_ninja_build
from bench.remote import cached_rows, sandbox_rows, slot_rows
from bench.rows import Row, build_ms, forget
from tools import aquery, projects
from tools.projects import Project, Tool


def workload(name: str, folder: Path) -> Project:
    kind, _, size = name.partition("-")
    if kind not in ("synthetic", "cheap"):
        return projects.corpus_project(name)
    root = folder / "workspace"
    if not root.exists():
        cheap = ["--cheap"] if kind == "cheap" else []
        subprocess.run([projects.ROOT / "tools" / "synthetic", root, size, *cheap], check=True)
    return Project(name, root)


def analysis_rows(project: Project, folder: Path, runs: int) -> Iterator[Row]:
    thyme = projects.thyme(folder / "thyme-analysis")
    bazel = projects.bazel(folder / "bazel", server=True)

    def again(tool: Tool) -> float:
        return build_ms(tool, project, "--nobuild")

    def cold(tool: Tool) -> float:
        forget(tool, project)
        return again(tool)

    try:
        ours, theirs = measure.medians(runs, lambda: cold(thyme), lambda: cold(bazel))
        yield Row("Analysis from nothing", "ms", ours, "Bazel", theirs)
        forget(thyme, project)
        argv = thyme.argv(project, "build", "--nobuild", *project.build_patterns)
        ours, theirs = (
            measure.peak_mib(argv, project.root),
            measure.server_peak_mib(bazel.output_base),
        )
        yield Row("Its peak memory", "MiB", ours, "Bazel", theirs)
        ours, theirs = measure.medians(5, lambda: again(thyme), lambda: again(bazel))
        yield Row("Analysis again", "ms", ours, "warm Bazel", theirs)
    finally:
        forget(bazel, project)


def null_build_rows(project: Project, folder: Path, _runs: int) -> Iterator[Row]:
    thyme = projects.thyme(folder / "thyme")
    build_ms(thyme, project)
    exec_root = Path(thyme.run(project, "info", "execution_root").strip())
    graph = aquery.ActionGraph(aquery.ask(thyme, project))
    count = write_ninja_build(graph, exec_root, folder / "ninja")

    ninja = ["ninja", "-f", ".bench.ninja"]
    measure.seconds(ninja, folder / "ninja")
    if "no work to do" not in subprocess.check_output(ninja, cwd=folder / "ninja", text=True):
        raise RuntimeError("Ninja's second build was not a null build")
    build_ms(thyme, project)
    ours, theirs = measure.medians(
        31,
        lambda: build_ms(thyme, project),
        lambda: measure.seconds(ninja, folder / "ninja") * 1000,
    )
    yield Row(f"Nothing to do, {count:,} actions", "ms", ours, "Ninja", theirs)


PARTS = {
    "analysis": analysis_rows,
    "null": null_build_rows,
    "cached": cached_rows,
    "sandbox": sandbox_rows,
    "slots": slot_rows,
}
DEFAULT_PARTS = ["analysis", "null"]


def main() -> int:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "workloads", nargs="*", default=["abseil", "synthetic-10000", "cheap-10000"]
    )
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--runs", type=int, default=3, help="of each slow measurement")
    parser.add_argument("--dir", type=Path, default=cache / "thyme-bench")
    args = parser.parse_args()

    print("| Workload | Work | Thyme | Peer | Peer / Thyme |\n|---|---|--:|--:|--:|")
    for name in args.workloads:
        folder = (args.dir / name).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        project = workload(name, folder)
        for part in [args.only] if args.only else DEFAULT_PARTS:
            for row in PARTS[part](project, folder, args.runs):
                print(f"| {name} | {row} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
