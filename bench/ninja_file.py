"""Writes a Ninja build of the commands that Thyme ran, so that both do the same work.

Ninja gets a folder of its own with the same links to the sources. Compiles learn their headers
from the compiler, as under Thyme. Ninja makes no runfiles trees, so it has a little less to check.
"""

import os
import shlex
from pathlib import Path

from tools import aquery
from tools.aquery import Action
from tools.projects import Project, Tool

# As many jobs as Thyme runs.
NINJA = ["ninja", "--quiet", f"-j{len(os.sched_getaffinity(0))}"]

RULES = """\
rule run
  command = $command_line
rule compile
  command = $command_line
  depfile = $dependency_file
  deps = gcc
"""


def paths(names: list[str]) -> str:
    return " ".join(n.replace("$", "$$").replace(" ", "$ ").replace(":", "$:") for n in names)


def command_line(action: Action, exec_root: Path) -> str:
    if not action.arguments:  # Thyme wrote or linked this file itself
        return shlex.join(["cp", "-f", str(exec_root / action.outputs[0]), action.outputs[0]])
    env = [f"{name}={shlex.quote(value)}" for name, value in action.env.items()]
    return " ".join([*env, "exec", shlex.join(action.arguments)])


def build_statement(action: Action, inputs: list[str], exec_root: Path) -> str:
    command = "  command_line = " + command_line(action, exec_root).replace("$", "$$")
    if action.mnemonic != "CppCompile":
        return f"build {paths(action.outputs)}: run {paths(inputs)}\n{command}\n"
    source = action.arguments[action.arguments.index("-c") + 1]
    dependency_file = action.arguments[action.arguments.index("-MF") + 1]
    generated = [name for name in inputs if name.startswith("bazel-out/") and name != source]
    return (
        f"build {paths(action.outputs[:1])}: compile {paths([source])} || {paths(generated)}\n"
        f"{command}\n  dependency_file = {paths([dependency_file])}\n"
    )


def ninja_from_plan(thyme: Tool, project: Project, folder: Path) -> None:
    """Takes the actions whose outputs are files in Thyme's execution root."""
    exec_root = Path(thyme.run(project, "info", "execution_root").strip())
    graph = aquery.ActionGraph(aquery.ask(thyme, project))
    folder.mkdir(parents=True, exist_ok=True)
    for entry in exec_root.iterdir():
        if (
            entry.name not in ("bazel-out", "build.ninja")
            and not (folder / entry.name).is_symlink()
        ):
            (folder / entry.name).symlink_to(entry.resolve())

    actions = [action for action in graph.actions if (exec_root / action.outputs[0]).is_file()]
    with open(folder / "build.ninja", "w") as out:
        out.write(RULES)
        for action in actions:
            for name, words in action.param_files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text("".join(shlex.quote(word) + "\n" for word in words))
            inputs = [name for name in graph.inputs(action) if (exec_root / name).is_file()]
            out.write(build_statement(action, inputs, exec_root))
