"""Runs a corpus project's tests with Thyme, and compares the outcome with real Bazel's.

    python3 -m tools.compare_tests abseil [--only REGEX] [--output-base DIR]
    python3 -m tools.compare_tests abseil --record [--only REGEX]

Thyme must find the same targets and tests, and pass every test but those that are known to fail
under Bazel too. Bazel's answers are kept in tests/corpus/answers/. --record refreshes the lists,
and the status of the tests that it runs; a test that Bazel has not run is expected to pass.
"""

import argparse
import json
import re
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tools import projects
from tools.projects import Project, Tool

ANSWERS = projects.ROOT / "tests" / "corpus" / "answers"
TESTS_FAILED = 3


@dataclass
class Answer:
    targets: list[str]
    tests: dict[str, str | None]  # PASSED, FAILED, TIMEOUT..., or None if it was not run


def load(name: str) -> Answer:
    path = ANSWERS / f"{name}.json"
    return Answer(**json.loads(path.read_text())) if path.exists() else Answer([], {})


def build_events(project: Project, bazel: Tool, *args: str) -> list[dict[str, Any]]:
    with tempfile.NamedTemporaryFile("r") as events:
        command, *rest = args
        flag = f"--build_event_json_file={events.name}"
        bazel.run(project, command, flag, "--keep_going", *rest, codes=(0, 1, TESTS_FAILED))
        return [json.loads(line) for line in Path(events.name).read_text().splitlines()]


def record(project: Project, bazel: Tool, only: str) -> None:
    earlier, answer = load(project.name), Answer([], {})
    for event in build_events(project, bazel, "build", "--nobuild", *project.patterns):
        if "configured" in event:
            label = event["id"]["targetConfigured"]["label"]
            answer.targets.append(label)
            if "testSize" in event["configured"]:
                answer.tests[label] = earlier.tests.get(label)
    answer.targets.sort()

    chosen = [label for label in answer.tests if re.search(only, label)]
    for event in build_events(project, bazel, "test", *chosen) if chosen else []:
        if "testSummary" in event:
            label = event["id"]["testSummary"]["label"]
            answer.tests[label] = event["testSummary"]["overallStatus"]
    text = json.dumps(asdict(answer), indent=1, sort_keys=True)
    (ANSWERS / f"{project.name}.json").write_text(text + "\n")


def compare(project: Project, thyme: Tool, only: str) -> list[str]:
    """Returns the faults."""
    bazel = load(project.name)
    everything = f"({' + '.join(project.patterns)})"
    query = f"{everything} - attr(tags, '[\\[ ]manual[,\\]]', {everything})"
    query += f" - kind(test_suite, {everything})"  # a build takes a suite's tests in its place
    targets = set(thyme.run(project, "cquery", query).split()[::2])
    faults = [f"only Bazel finds {label}" for label in sorted(set(bazel.targets) - targets)]
    faults += [f"only Thyme finds {label}" for label in sorted(targets - set(bazel.targets))]

    failing = [label for label, status in bazel.tests.items() if status not in ("PASSED", None)]
    wanted = [label for label in bazel.tests if label not in failing and re.search(only, label)]
    patterns = wanted if only else [*project.build_patterns, *(f"-{label}" for label in failing)]
    summary = thyme.run(project, "test", "--keep_going", *patterns, codes=(0, TESTS_FAILED))
    passed = set(re.findall(r"^(//\S+) +(?:\(cached\) )?PASSED", summary, re.MULTILINE))
    faults += [f"{label} does not pass" for label in wanted if label not in passed]
    faults += [f"only Thyme runs {label}" for label in sorted(passed - set(wanted))]
    print(f"{project.name}: {len(targets)} targets; {len(passed)} of {len(wanted)} tests passed")
    return faults if wanted else ["no test matches"]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("project")
    parser.add_argument("--only", default="", help="run just the tests whose labels match this")
    parser.add_argument("--output-base", type=Path, help="keeps the build for the next run")
    parser.add_argument("--record", action="store_true")
    args = parser.parse_args()

    project = projects.corpus_project(args.project)
    with tempfile.TemporaryDirectory() as scratch:
        output_base = (args.output_base or Path(scratch, "out")).absolute()
        if args.record:
            record(project, projects.bazel(output_base), args.only)
            return 0
        faults = compare(project, projects.thyme(output_base), args.only)
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
