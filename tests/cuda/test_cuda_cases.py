"""The acceptance cases that need nvcc on PATH."""

import os

import pytest

from tests.cases import test_cases
from tests.conftest import ROOT

CASES = sorted(path for path in (ROOT / "tests/cases/cuda").iterdir() if not path.suffix)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case_holds(case, cuda, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{cuda}/bin", prepend=os.pathsep)
    test_cases.test_case_holds(case, tmp_path)
