"""Reads the output of `aquery --output=jsonproto`, from Thyme or Bazel."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

from tools.projects import Project, Tool


@dataclass(frozen=True)
class Action:
    label: str
    mnemonic: str
    arguments: list[str]
    env: dict[str, str]
    outputs: list[str]  # the primary one first
    input_sets: list[int]
    param_files: dict[str, list[str]]


class ActionGraph:
    def __init__(self, text: str) -> None:
        data = json.loads(text)

        def table(name: str) -> dict[int, Any]:
            return {row["id"]: row for row in data.get(name, [])}

        fragments = table("pathFragments")

        @cache
        def path(fragment: int) -> str:
            row = fragments[fragment]
            parent = path(row["parentId"]) + "/" if "parentId" in row else ""
            return parent + str(row.get("label", ""))

        self._paths = {key: path(row["pathFragmentId"]) for key, row in table("artifacts").items()}
        self._sets = table("depSetOfFiles")
        labels = {key: row["label"] for key, row in table("targets").items()}
        self.actions = [self._action(row, labels) for row in data.get("actions", [])]

    def _action(self, row: dict[str, Any], labels: dict[int, str]) -> Action:
        outputs = dict.fromkeys([row["primaryOutputId"], *row["outputIds"]])
        return Action(
            label=labels[row["targetId"]],
            mnemonic=row["mnemonic"],
            arguments=row.get("arguments", []),
            env={
                pair["key"]: pair.get("value", "") for pair in row.get("environmentVariables", [])
            },
            outputs=[self._paths[output] for output in outputs],
            input_sets=row.get("inputDepSetIds", []),
            param_files={f["execPath"]: f.get("arguments", []) for f in row.get("paramFiles", [])},
        )

    def inputs(self, action: Action) -> list[str]:
        seen = set(action.input_sets)
        pending = list(seen)
        files: set[int] = set()
        while pending:
            row = self._sets[pending.pop()]
            files.update(row.get("directArtifactIds", []))
            children = set(row.get("transitiveDepSetIds", [])) - seen
            seen |= children
            pending += children
        return sorted(self._paths[file] for file in files)


def ask(tool: Tool, project: Project, *flags: str) -> str:
    """The actions of the project's targets and of all that they depend on."""
    query = f"deps({' + '.join(project.patterns)})"
    return tool.run(project, "aquery", "--output=jsonproto", "--include_param_files", *flags, query)
