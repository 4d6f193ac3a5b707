"""Work from nothing: starting, analysis, full builds, and how they grow with the workspace."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bench import measure
from bench.incremental import Built
from bench.measure import Figure
from bench.ninja_file import NINJA, ninja_from_plan
from bench.rows import NO_SANDBOX, Row, build_argv, forget, fresh_build_ms
from bench.workloads import Workload
from tools import projects

START_GOAL_MS = 2
GROWTH, GROWTH_GOAL = 10, 12


def start_rows(work: Workload, _runs: int) -> Iterator[Row]:
    argv = [*projects.thyme(work.folder).program, "version"]
    [ours] = measure.medians(101, lambda: measure.milliseconds(argv, work.project.root), warm_up=3)
    yield Row("`thyme version`", "ms", ours, "budget", Figure.of(START_GOAL_MS), 1)


def analysis_ms(work: Workload) -> float:
    return fresh_build_ms(projects.thyme(work.folder / "thyme-analysis"), work.project, "--nobuild")


def analysis_mib(work: Workload) -> float:
    thyme = projects.thyme(work.folder / "thyme-analysis")
    forget(thyme, work.project)
    return measure.peak_mib(build_argv(thyme, work.project, "--nobuild"), work.project.root)


def analysis_rows(work: Workload, runs: int) -> Iterator[Row]:
    if not work.runs_bazel:
        return
    bazel = projects.bazel(work.folder / "bazel-analysis", server=True)
    try:
        our_ms, their_ms, our_mib, their_mib = measure.medians(
            runs,
            lambda: analysis_ms(work),
            lambda: fresh_build_ms(bazel, work.project, "--nobuild"),
            lambda: analysis_mib(work),
            lambda: measure.server_peak_mib(bazel.output_base),
        )
    finally:
        forget(bazel, work.project)
    yield Row("Analysis from nothing", "ms", our_ms, "cold Bazel", their_ms, 1 / 20)
    yield Row("Its peak memory", "MiB", our_mib, "cold Bazel", their_mib, 1 / 10)


def full_rows(work: Workload, runs: int) -> Iterator[Row]:
    project = replace(work.project, patterns=work.spots.slice, unbuildable=())
    thyme, folder = projects.thyme(work.folder / "thyme-full"), work.folder / "ninja-full"

    def ninja_ms() -> float:
        shutil.rmtree(folder, ignore_errors=True)
        ninja_from_plan(thyme, project, folder)
        return measure.milliseconds(NINJA, folder)

    ours, theirs = measure.medians(
        runs, lambda: fresh_build_ms(thyme, project, NO_SANDBOX), ninja_ms
    )
    what = "Full build" + (" of a slice" if work.kind == "corpus" else "") + ", no sandbox"
    yield Row(what, "ms", ours, "Ninja", theirs, 1 if work.kind == "cheap" else 1.03)


def growth_rows(work: Workload, runs: int) -> Iterator[Row]:
    """Only cheap workspaces are built; the others are only analysed."""
    pair = (work, work.sibling(work.size // GROWTH))
    tenth = f"{pair[1].size:,} targets:"
    for what, unit, trial in (
        ("Analysis from nothing", "ms", analysis_ms),
        ("Its peak memory", "MiB", analysis_mib),
    ):
        large, small = measure.medians(max(runs, 5), *(partial(trial, one) for one in pair))
        yield Row(what, unit, large, tenth, small, GROWTH_GOAL)
    if work.kind == "cheap":
        trials = [Built(one).thyme_ms for one in pair]
        large, small = measure.medians(work.quick_runs, *trials, warm_up=2)
        yield Row("Nothing to do", "ms", large, tenth, small, GROWTH_GOAL)
