"""The interpreter alone, on the programs of bench/programs, beside starlark-go's `starlark`."""

import shutil
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench import measure
from bench.rows import Row
from bench.workloads import Workload
from tools import projects
from tools.projects import Project

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.star"))


def workspace_for(program: Path, root: Path) -> Project:
    """One package, which loads the program."""
    root.mkdir(parents=True, exist_ok=True)
    (root / "WORKSPACE").touch()
    (root / "BUILD").write_text('load(":program.bzl", "result")\nfilegroup(name = "x")\n')
    shutil.copyfile(program, root / "program.bzl")
    return Project(program.stem, root)


def starlark_rows(work: Workload, _runs: int) -> Iterator[Row]:
    thyme = projects.thyme(work.folder / "thyme-starlark")
    for program in PROGRAMS:
        project = workspace_for(program, work.folder / "starlark")
        commands = thyme.argv(project, "query", "//:x"), ["starlark", "program.bzl"]
        ours, theirs = (
            subprocess.run(argv, cwd=project.root, capture_output=True, text=True).stderr
            for argv in commands
        )
        if not theirs.startswith("result: ") or theirs not in ours:
            raise RuntimeError(f"the results of {program.name} differ:\n{ours}\n{theirs}")
        trials = (partial(measure.milliseconds, argv, project.root) for argv in commands)
        our_ms, their_ms = measure.medians(7, *trials)
        yield Row(f"Starlark: `{program.name}`", "ms", our_ms, "starlark-go", their_ms, 1 / 2)
