"""What the parts of the benchmark share."""

import shutil
import subprocess
from dataclasses import dataclass

from bench import measure
from tools.projects import Project, Tool


@dataclass
class Row:
    what: str
    unit: str
    thyme: float
    peer_name: str
    peer: float

    def __str__(self) -> str:
        ours, theirs = (f"{n:,.1f} {self.unit}" for n in (self.thyme, self.peer))
        return f"{self.what} | {ours} | {self.peer_name} {theirs} | {self.peer / self.thyme:.2f}"


def build_ms(tool: Tool, project: Project, *flags: str) -> float:
    argv = tool.argv(project, "build", *flags, *project.build_patterns)
    return measure.seconds(argv, project.root) * 1000


def forget(tool: Tool, project: Project) -> None:
    """Leaves the tool with no server and no output base."""
    if tool.output_base.exists():
        tool.run(project, "shutdown")
        subprocess.run(["chmod", "-R", "u+w", tool.output_base], check=True)
        shutil.rmtree(tool.output_base)
