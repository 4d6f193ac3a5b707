"""Builds that follow a full build: with nothing to do, after an edit, and in an earlier mode."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from bench import measure
from bench.compiler import TimedCompiler
from bench.ninja_file import NINJA, ninja_from_plan
from bench.rows import NO_SANDBOX, Row, build_ms
from bench.workloads import Workload, editing
from tools import projects

BAZEL_WARM_UP = 10  # runs that let the JVM compile what it uses
PAUSE_SECONDS = 0.02  # after an edit, for the clock that stamps files to tick
SOURCE_LINE = "int bench_edit_{};"
BUILD_LINE = 'genrule(name = "bench_edit", outs = ["bench_edit.txt"], cmd = "echo {} >$@")'
BZL_LINE = "BENCH_EDIT = {}"


class Built:
    """A workload that Thyme and Ninja have built in full."""

    def __init__(self, work: Workload) -> None:
        self.compiler = TimedCompiler(work.folder / "compiler", is_cached=work.kind == "corpus")
        self.compiler.install()
        self.project = replace(work.project, flags=(*work.project.flags, *self.compiler.flags))
        self.thyme = projects.thyme(work.folder / "thyme")
        self.bazel = projects.bazel(work.folder / "bazel", server=True)
        self.thyme_ms()
        if work.kind == "corpus":
            self.ninja_folder = work.folder / "ninja"
            ninja_from_plan(self.thyme, self.project, self.ninja_folder)
        else:
            self.ninja_folder = self.project.root
        self.ninja_env = os.environ | {"PATH": f"{self.compiler.folder}:{os.environ['PATH']}"}
        self.ninja_ms()
        if b"no work to do" not in subprocess.check_output(["ninja", "-n"], cwd=self.ninja_folder):
            raise RuntimeError("Ninja's second build was not a null build")

    def ninja_ms(self) -> float:
        return measure.milliseconds(NINJA, self.ninja_folder, self.ninja_env)

    def thyme_ms(self) -> float:
        return build_ms(self.thyme, self.project, NO_SANDBOX)

    def bazel_ms(self) -> float:
        return build_ms(self.bazel, self.project, NO_SANDBOX)


def after(change: Callable[[], object], trial: Callable[[], float]) -> Callable[[], float]:
    def changed_trial() -> float:
        change()
        time.sleep(PAUSE_SECONDS)
        return trial()

    return changed_trial


def source_row(work: Workload, built: Built) -> Row:
    def beyond_compiler(trial: Callable[[], float]) -> Callable[[], float]:
        def own_ms() -> float:
            built.compiler.take_ms()
            return trial() - built.compiler.take_ms()

        return own_ms

    with editing(work.project.root / work.spots.source, SOURCE_LINE) as edit:
        ours, theirs = measure.medians(
            work.edit_runs,
            after(lambda: edit.apply(variants=2), beyond_compiler(built.thyme_ms)),
            beyond_compiler(built.ninja_ms),
            warm_up=2,
        )
    return Row("One source edited, beyond the compiler", "ms", ours, "Ninja", theirs, 1)


def return_row(work: Workload, built: Built) -> Row:
    """Between the timed builds, another mode analyses everything and builds one program."""
    program = replace(built.project, patterns=(work.spots.program,), unbuildable=())

    def leave() -> None:
        build_ms(built.thyme, built.project, "--nobuild", "-c", "dbg")
        build_ms(built.thyme, program, "-c", "dbg", NO_SANDBOX)

    ours, theirs = measure.medians(
        work.edit_runs, after(leave, built.thyme_ms), built.ninja_ms, warm_up=1
    )
    return Row("Back from `-c dbg`", "ms", ours, "Ninja, with nothing to do,", theirs, 1 / 2)


def ninja_rows(work: Workload, _runs: int) -> Iterator[Row]:
    built = Built(work)
    ours, theirs = measure.medians(work.quick_runs, built.thyme_ms, built.ninja_ms, warm_up=2)
    yield Row("Nothing to do", "ms", ours, "Ninja", theirs, 1 / 2)
    yield return_row(work, built)
    yield source_row(work, built)


def bazel_rows(work: Workload, _runs: int) -> Iterator[Row]:
    if not work.runs_bazel:
        return
    built = Built(work)
    edits = [
        ("One BUILD file edited", work.spots.build_file, BUILD_LINE, 1 / 3),
        ("A widely loaded `.bzl` file edited", work.spots.bzl_file, BZL_LINE, 1 / 2),
    ]
    try:
        ours, theirs = measure.medians(
            work.edit_runs, built.thyme_ms, built.bazel_ms, warm_up=BAZEL_WARM_UP
        )
        yield Row("Nothing to do", "ms", ours, "warm Bazel", theirs, 1 / 10)
        for what, path, line, goal in edits:
            with editing(work.project.root / path, line) as edit:
                ours, theirs = measure.medians(
                    work.edit_runs, after(edit.apply, built.thyme_ms), built.bazel_ms, warm_up=4
                )
            yield Row(what, "ms", ours, "warm Bazel", theirs, goal)
    finally:
        built.bazel.run(built.project, "shutdown")
