"""The steps that `thyme wheel` asks for. src/tools/wheel/helper.h has the protocol."""

import json
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import archive, availability, editable, project, repair
from .fault import Fault

Message = dict[str, Any]


def load(request: Message) -> project.Project:
    return project.load(Path(request["pyproject"]), request["name"], request["version"])


def describe(request: Message) -> Message:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = load(request)
        found.dist_info()  # so that its faults show before the build
    archive.timestamp()
    return {
        "module": found.module_name,
        "dependencies": [str(requirement) for requirement in found.metadata.dependencies],
        "targets": found.targets,
        "flags": found.flags,
        "requires_python": str(found.metadata.requires_python or ""),
        "pythons": [f"3.{minor}" for minor in range(100) if found.supports(f"3.{minor}")],
        "warnings": sorted({str(warning.message) for warning in caught}),
    }


def pack(request: Message) -> Message:
    found = load(request)
    members = [archive.Member(*row) for row in request.pop("members")]
    texts = {}
    if request["editable"]:
        texts = editable.write_tree(found, members, request["editable"])
        members = []
    path = archive.write_wheel(
        found,
        members,
        texts=texts,
        tag=request["tag"],
        generator=request["generator"],
        level=request["level"],
        folder=Path(request["folder"]),
    )
    if "repair" in request:
        path = repair.repair(path, **request["repair"])
    return {"wheel": path.as_posix()}


STEPS: dict[str, Callable[[Message], Message]] = {
    "describe": describe,
    "pack": pack,
    "requirements": availability.requirements,
    "availability": availability.availability,
}


def answer(request: Message) -> Message:
    try:
        return STEPS[request["step"]](request)
    except OSError as error:
        return {"fault": {"name": "io-error", "message": str(error)}}
    except Fault as fault:
        return {"fault": {**vars(fault), "file": fault.file.as_posix() if fault.file else ""}}


def main(request_file: str) -> None:
    with open(request_file, "rb") as file:
        print(json.dumps(answer(json.load(file))))
