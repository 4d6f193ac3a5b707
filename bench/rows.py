"""What the parts of the benchmark share."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bench import measure
from bench.measure import Figure
from tools.projects import Project, Tool

NO_SANDBOX = "--spawn_strategy=local"
HEADING = "| Workload | Work | Thyme | Peer | Thyme / peer | Goal |\n|---|---|--:|--:|--:|---|"


def significant(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:#.3g}".rstrip(".")


def with_spread(figure: Figure, unit: str) -> str:
    scale, unit = (1000, "s") if unit == "ms" and figure.median >= 1000 else (1, unit)
    median, low, high = (significant(n / scale) for n in (figure.median, figure.low, figure.high))
    return f"{median} {unit}" + (f" ({low} to {high})" if figure.runs > 1 else "")


@dataclass
class Row:
    what: str
    unit: str
    thyme: Figure
    peer_name: str
    peer: Figure
    goal: float  # the most that Thyme's median may be, as a multiple of the peer's

    def __str__(self) -> str:
        ratio = self.thyme.median / self.peer.median
        ours, theirs = (with_spread(figure, self.unit) for figure in (self.thyme, self.peer))
        goal = f"{self.goal:.3g}" + ("" if ratio <= self.goal else ", **missed**")
        return f"{self.what} | {ours} | {self.peer_name} {theirs} | {ratio:.3g} | {goal}"


@cache
def _without_oracle(argv: tuple[str, ...], root: Path) -> list[str]:
    env = os.environ | {"ORACLE_PRINT": "1"}
    return subprocess.check_output(argv, cwd=root, env=env, text=True).splitlines()


def build_argv(tool: Tool, project: Project, *flags: str) -> list[str]:
    """Bazel is started directly, so that the time of tools/oracle does not count against it."""
    argv = tool.argv(project, "build", *flags, *project.build_patterns)
    return _without_oracle(tuple(argv), project.root) if argv[0].endswith("oracle") else argv


def build_ms(tool: Tool, project: Project, *flags: str) -> float:
    return measure.milliseconds(build_argv(tool, project, *flags), project.root)


def forget(tool: Tool, project: Project) -> None:
    """Leaves the tool with no server and no output base."""
    if tool.output_base.exists():
        tool.run(project, "shutdown")
        subprocess.run(["chmod", "-R", "u+w", tool.output_base], check=True)
        shutil.rmtree(tool.output_base)


def fresh_build_ms(tool: Tool, project: Project, *flags: str) -> float:
    forget(tool, project)
    return build_ms(tool, project, *flags)
