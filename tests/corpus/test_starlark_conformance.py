"""starlark-go's conformance files pass, but for the places listed in starlark_exclusions.txt."""

import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from tests.conftest import ROOT, THYME
from tests.corpus.starlark_chunks import split

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def files():
    root = subprocess.check_output([ROOT / "tools" / "corpus", "path", "starlark-tests"], text=True)
    found = sorted(Path(root.strip()).glob("*/testdata/*.star"))
    assert len(found) > 20
    return {path.name: path for path in found}


@pytest.fixture(scope="module")
def exclusions():
    """The words after each file's name."""
    words = defaultdict(list)
    for line in (HERE / "starlark_exclusions.txt").read_text().splitlines():
        if line.startswith(" "):
            name, *places = line.split()
            words[name] += places
    return words


def excluded_lines(chunks, places):
    starts = [line for chunk in chunks for line in chunk.statements]
    lines = set()
    for place in places:
        first, _, last = place.partition("-")
        lines |= {int(first)} | {n for n in starts if last and int(first) <= n <= int(last)}
    return lines


def fault_in(program, outcome):
    """What is wrong with the runner's outcome, or None."""
    if program.failing is None:
        return None if outcome == "ok" else outcome
    lines = [] if outcome == "ok" else map(int, outcome.split("\t")[0].split())
    if any(program.failing.first <= line <= program.failing.last for line in lines):
        return None
    return f"line {program.failing.first} must fail, but the outcome is: {outcome}"


def faults_of(path, trials, scratch):
    """Each trial is a chunk and the lines to leave out. Returns a list of faults for each."""
    mode = {"syntax": "parse", "resolve": "resolve"}.get(path.parts[-3], "run")
    programs = [
        (trial, program)
        for trial, (chunk, left_out) in enumerate(trials)
        for program in chunk.programs(left_out, in_order=mode != "resolve")
    ]
    argv = [THYME.with_name("starlark_runner"), mode, HERE / "starlark_prelude.star"]
    for i, (_, program) in enumerate(programs):
        argv.append(scratch / f"{i}.star")
        argv[-1].write_text(program.text, encoding="utf-8")
    outcomes = subprocess.check_output(argv).decode(errors="replace").split("\n")[:-1]

    faults = [[] for _ in trials]
    for (trial, program), outcome in zip(programs, outcomes, strict=True):
        if fault := fault_in(program, outcome):
            faults[trial].append(fault)
    return faults


def test_all_that_is_not_excluded_passes(files, exclusions, tmp_path):
    failures = []
    for name, path in files.items():
        places = exclusions.get(name, [])
        if places != ["all"]:
            chunks = split(path.read_text(encoding="utf-8"))
            left_out = excluded_lines(chunks, places)
            for faults in faults_of(path, [(chunk, left_out) for chunk in chunks], tmp_path):
                failures += [f"{name}: {fault}" for fault in faults]
    assert failures == []


def test_each_exclusion_is_needed(files, exclusions, tmp_path):
    needless = []
    for name, places in exclusions.items():
        chunks = split(files[name].read_text(encoding="utf-8"))
        if places == ["all"]:
            if not any(faults_of(files[name], [(chunk, set()) for chunk in chunks], tmp_path)):
                needless.append(name)
            continue
        left_out = excluded_lines(chunks, places)
        lines = sorted(left_out)
        trials = [(next(c for c in chunks if n in c.lines), left_out - {n}) for n in lines]
        for line, faults in zip(lines, faults_of(files[name], trials, tmp_path), strict=True):
            if not faults:
                needless.append(f"{name}:{line}")
    assert not needless, " ".join(needless)
