"""Caches, a cluster and the sandbox."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench import measure
from bench.measure import Figure
from bench.rows import Row, build_ms, forget, fresh_build_ms
from bench.workloads import Workload
from tools import projects
from tools.projects import Project
from tools.remote_servers import Relay, Server

SLOTS, ROUNDS, ACTION_SECONDS, DELAY_SECONDS = 256, 6, 5, 0.05


def cached_rows(work: Workload, runs: int) -> Iterator[Row]:
    """Each tool fills the server's cache with a first build, which is not counted."""
    project, folder = work.project, work.folder
    thyme = projects.thyme(folder / "thyme-cached")
    bazel = projects.bazel(folder / "bazel-cached", server=True)
    with Server("worker", folder / "server") as server:
        flag = f"--remote_cache={server.url}"
        try:
            for tool in (thyme, bazel):
                fresh_build_ms(tool, project, flag)
            ours, theirs = measure.medians(
                runs,
                lambda: fresh_build_ms(thyme, project, flag),
                lambda: fresh_build_ms(bazel, project, flag),
            )
        finally:
            forget(bazel, project)
    yield Row("All from a remote cache, fresh output base", "ms", ours, "Bazel", theirs, 1 / 5)


def sandbox_rows(work: Workload, runs: int) -> Iterator[Row]:
    project, thyme = work.project, projects.thyme(work.folder / "thyme-sandbox")
    ours, theirs = measure.medians(
        runs,
        lambda: fresh_build_ms(thyme, project, "--spawn_strategy=sandboxed"),
        lambda: fresh_build_ms(thyme, project, "--spawn_strategy=local"),
    )
    yield Row("Full build in the sandbox", "ms", ours, "without", theirs, 1.05)


def sleeping_build_ms(kind: str, *server_flags: str) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "workspace")
        root.mkdir()
        (root / "WORKSPACE").touch()
        rule = 'genrule(name = "g{0}", outs = ["o{0}"], cmd = "echo {0} >$@; exec sleep {1}")\n'
        rules = (rule.format(i, ACTION_SECONDS) for i in range(SLOTS * ROUNDS))
        (root / "BUILD").write_text("".join(rules))
        with (
            Server(kind, Path(scratch, "server"), *server_flags) as server,
            Relay(server.port, DELAY_SECONDS) as relay,
        ):
            thyme = projects.thyme(Path(scratch, "out"))
            flags = [f"--remote_executor={relay.url}", f"--jobs={2 * SLOTS}"]
            return build_ms(thyme, Project("slots", root), *flags)


def slot_rows(_work: Workload, runs: int) -> Iterator[Row]:
    """Has a workload of its own: actions that sleep. Each run has a new server."""
    simulated, real = measure.medians(
        runs,
        lambda: sleeping_build_ms("simulated", str(SLOTS), str(ACTION_SECONDS)),
        lambda: sleeping_build_ms("worker", f"--jobs={SLOTS}"),
    )
    ideal = Figure.of(ROUNDS * ACTION_SECONDS * 1000)
    what = f"{SLOTS} slots, {DELAY_SECONDS * 1000:.0f} ms away"
    yield Row(f"{what}, simulated", "ms", simulated, "all busy", ideal, 1 / 0.9)
    yield Row(f"{what}, a real worker on the same cores", "ms", real, "all busy", ideal, 1 / 0.9)
