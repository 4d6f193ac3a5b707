"""For `thyme doctor`: a project's requirements, and whether another platform has wheels of them."""

import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.markers import default_environment
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from .fault import Fault
from .project import read_source

Message = dict[str, Any]
NEWEST_GLIBC = 41


def requirements(request: Message) -> Message:
    """Each as it is written, with its line. Nothing else of the project needs to be sound."""
    source = read_source(Path(request["pyproject"]))
    table = source.data.get("project")
    texts = table.get("dependencies") if isinstance(table, dict) else None
    path, lines, start = (
        source.path,
        source.text.splitlines(),
        source.line_of("project.dependencies"),
    )
    if not isinstance(texts, list):
        path, start = path.with_name("requirements.txt"), 1
        lines = path.read_text("utf-8-sig", "replace").splitlines() if path.is_file() else []
        texts = [re.split(r"\s#|\s--|\\$", line)[0].strip() for line in lines]
    rows = []
    for text in texts:
        try:
            Requirement(str(text))
        except InvalidRequirement:
            continue  # a comment or an option; `thyme wheel` names one of pyproject.toml
        whole = re.compile(rf"""(^|["'])\s*{re.escape(text)}\s*($|["'#\\]|--)""")
        found = (n for n in range(max(start, 1), len(lines) + 1) if whole.search(lines[n - 1]))
        start = next(found, start)
        rows.append({"text": text, "file": path.as_posix(), "line": start})
    return {"requirements": rows}


@dataclass
class Target:
    tags: list[str]
    environment: dict[str, str]
    elsewhere: str  # a marker that holds on other platforms


def target_of(os: str, cpu: str, python: str) -> Target:
    environment = {key: str(value) for key, value in default_environment().items()}
    if "." in python:
        environment |= {"python_version": python, "python_full_version": f"{python}.99"}
    machines = {"x86_64": "AMD64", "aarch64": "ARM64"}
    if os == "windows" and cpu in machines:
        system = {"os_name": "nt", "sys_platform": "win32", "platform_system": "Windows"}
        environment |= {**system, "platform_machine": machines[cpu]}
        return Target([f"win_{machines[cpu].lower()}"], environment, 'sys_platform != "win32"')
    if os != "linux":
        raise Fault("unknown-platform", f"Thyme knows no wheel tag for {os} on {cpu}")
    system = {"os_name": "posix", "sys_platform": "linux", "platform_system": "Linux"}
    environment |= {**system, "platform_machine": cpu}
    kinds = ["linux", "manylinux2014", *(f"manylinux_2_{n}" for n in range(5, NEWEST_GLIBC + 1))]
    return Target([f"{kind}_{cpu}" for kind in kinds], environment, f'platform_machine != "{cpu}"')


@dataclass
class Need:
    requirement: Requirement
    index: int  # of the project's own requirement that brings it
    chain: list[str]

    @property
    def name(self) -> str:
        return canonicalize_name(self.requirement.name)

    @property
    def text(self) -> str:
        return f"{self.name}{self.requirement.specifier}"


def ask_pip(texts: list[str], tags: list[str], python: str) -> tuple[list[Message], str]:
    """The metadata of the wheels that pip would take, or else its complaint."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "pip", "install", "--dry-run", "--quiet", "--report=-"]
        command += ["--no-deps", "--ignore-installed", "--only-binary=:all:", "--retries=1"]
        command += ["--no-input", "--disable-pip-version-check", f"--target={scratch}"]
        command += [f"--python-version={python}", *(f"--platform={tag}" for tag in tags)]
        done = subprocess.run(
            [*command, *texts], capture_output=True, encoding="utf-8", errors="replace", check=False
        )
    if done.returncode:
        return [], done.stderr.strip() or f"it exited with {done.returncode}"
    return [item["metadata"] for item in json.loads(done.stdout)["install"]], ""


def marked(text: str, marker: str) -> str:
    head, _, own = text.partition(";")
    return f"{head}; ({own.strip()}) and {marker}" if own else f"{head}; {marker}"


def applies(requirement: Requirement, target: Target, extras: set[str]) -> bool:
    marker = requirement.marker
    return not requirement.url and (
        not marker
        or any(marker.evaluate({**target.environment, "extra": e}) for e in {"", *extras})
    )


def find_wheels(needs: list[Need], target: Target) -> tuple[list[Message], list[tuple[Need, str]]]:
    """pip stops at the first that it cannot find, so it is asked again without that one."""
    absent: list[tuple[Need, str]] = []
    while needs:
        found, said = ask_pip(
            [n.text for n in needs], target.tags, target.environment["python_version"]
        )
        if not said:
            return found, absent
        named = re.search(r"No matching distribution found for ([\w.-]+)", said)
        lacking = [need for need in needs if named and need.name == canonicalize_name(named[1])]
        if not lacking:
            raise Fault("pip-failed", f"pip failed: {said.splitlines()[-1]}")
        why = re.search(r"Could not find a version.*", said) or named
        absent += [(need, why[0] if why else said) for need in lacking]
        needs = [need for need in needs if need not in lacking]
    return [], absent


def availability(request: Message) -> Message:
    """pip reads markers as if for this machine, so it gets one level of dependencies at a time."""
    target = target_of(request["os"], request["cpu"], request["python"])
    python = target.environment["python_version"]
    is_usual = (request["os"], request["cpu"]) == ("linux", "x86_64")
    other = target_of("windows" if is_usual else "linux", "x86_64", python)
    own = [Requirement(text) for text in request["requirements"]]
    level = [Need(r, i, []) for i, r in enumerate(own) if applies(r, target, set())]
    seen: set[tuple[str, frozenset[str]]] = set()
    rows = []
    while level:
        needs = []
        for need in level:
            if (key := (need.name, frozenset(need.requirement.extras))) not in seen:
                seen.add(key)
                needs.append(need)
        found, absent = find_wheels(needs, target)
        rows += [
            {
                "index": need.index,
                "chain": [*need.chain, need.text],
                "said": said,
                "has_other_wheel": not ask_pip([need.text], other.tags, python)[1],
                "marked": marked(request["requirements"][need.index], target.elsewhere),
            }
            for need, said in absent
        ]
        level = [
            Need(requirement, need.index, [*need.chain, f"{need.name} {metadata['version']}"])
            for metadata in found
            for need in needs
            if need.name == canonicalize_name(metadata["name"])
            for requirement in map(Requirement, metadata.get("requires_dist", []))
            if applies(requirement, target, need.requirement.extras)
        ]
    return {"absent": rows, "platform": target.tags[0], "other": other.tags[0], "python": python}
