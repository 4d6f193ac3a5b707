"""Runs each acceptance case in this folder. A case's header states its promise."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.conftest import ROOT, THYME

CASES = sorted(p for p in Path(__file__).parent.iterdir() if p.is_file() and not p.suffix)
SKIPPED = 77

# ASan cannot start under this case's limit on memory.
PROGRAMS = {"deep-and-wide": ROOT / "build" / "thyme"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case_holds(case, tmp_path):
    # A case that expects a failure would not notice a sanitizer's report in the tool's output.
    reports = f"log_path={tmp_path}/report"
    tool = PROGRAMS.get(case.name, THYME)
    env = {**os.environ, "TOOL": str(tool), "ASAN_OPTIONS": reports, "UBSAN_OPTIONS": reports}
    done = subprocess.run([case], env=env, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode == SKIPPED:
        pytest.skip(done.stdout.strip())
    assert [report.read_text() for report in tmp_path.iterdir()] == []
    assert done.returncode == 0, done.stdout + done.stderr
