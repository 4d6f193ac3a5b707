"""Runs a corpus project's tests with Thyme, and compares the outcome with real Bazel's.

    python3 -m tools.compare_tests abseil [--only REGEX] [--output-base DIR]
    python3 -m tools.compare_tests abseil --record

Thyme must find the same targets, and pass every test that passed under Bazel. Bazel's outcome is
kept in tests/corpus/answers/, and --record refreshes it.
"""

import argparse
import json
import re
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from tools import projects
from tools.projects import Project, Tool

ANSWERS = projects.ROOT / "tests" / "corpus" / "answers"
TESTS_FAILED = 3


@dataclass
class Outcome:
    targets: list[str]
    tests: dict[str, str]  # PASSED, FAILED, TIMEOUT...


def read_build_events(path: Path) -> Outcome:
    outcome = Outcome([], {})
    for line in path.read_text().splitlines():
        event = json.loads(line)
        if "configured" in event:
            outcome.targets.append(event["id"]["targetConfigured"]["label"])
        if "testSummary" in event:
            outcome.tests[event["id"]["testSummary"]["label"]] = event["testSummary"][
                "overallStatus"
            ]
    return Outcome(sorted(outcome.targets), dict(sorted(outcome.tests.items())))


def save(name: str, outcome: Outcome) -> None:
    ANSWERS.mkdir(exist_ok=True)
    (ANSWERS / f"{name}.json").write_text(json.dumps(asdict(outcome), indent=1) + "\n")


def record(project: Project, bazel: Tool, events: Path) -> None:
    flags = ["--keep_going", f"--build_event_json_file={events}"]
    bazel.run(project, "test", *flags, *project.patterns, codes=(0, TESTS_FAILED))
    save(project.name, read_build_events(events))


def compare(project: Project, thyme: Tool, only: str) -> list[str]:
    """Returns the faults."""
    bazel = Outcome(**json.loads((ANSWERS / f"{project.name}.json").read_text()))
    targets = set(thyme.run(project, "cquery", " + ".join(project.patterns)).split()[::2])
    faults = [f"only Bazel finds {label}" for label in sorted(set(bazel.targets) - targets)]
    faults += [f"only Thyme finds {label}" for label in sorted(targets - set(bazel.targets))]

    wanted = [t for t, status in bazel.tests.items() if status == "PASSED" and re.search(only, t)]
    unwanted = [f"-{label}" for label in bazel.tests if label not in wanted]
    patterns = wanted if only else [*project.patterns, *unwanted]
    summary = thyme.run(project, "test", "--keep_going", "--", *patterns, codes=(0, TESTS_FAILED))
    passed = set(re.findall(r"^(//\S+) +(?:\(cached\) )?PASSED", summary, re.MULTILINE))
    faults += [f"{label} passes only under Bazel" for label in wanted if label not in passed]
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
            record(project, projects.bazel(output_base), Path(scratch, "events.json"))
            return 0
        faults = compare(project, projects.thyme(output_base), args.only)
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
