"""Each row of the era table, on both sides of its flip, and flipped by its flag."""

import json
import re
import shutil
import subprocess

import pytest

from tests.conftest import ROOT
from tests.eras.probe import ANSWERS, FAILS, VERSIONS, sides
from tests.eras.probes import PROBES
from tools import eras

ROWS = {row.name: row for row in eras.read_rows()}


def ask(ws, probe, version, *flags):
    def thyme(*args):
        env = {"HOME": str(ws.scratch / "home"), "USE_BAZEL_VERSION": version}
        result = ws.run(*args, code=None, env=env)
        return subprocess.CompletedProcess(args, result.code, result.out, result.err)

    if probe.show:
        ws.run("clean")  # an action outside the sandbox would see what an earlier one left
    shutil.rmtree(ws.root)
    ws.tool = [word for word in ws.tool if word != "--nohome_rc"]
    return probe.ask(ws.root, thyme, flags)


def check(row, probe, holds, answer, output):
    expected = probe.holds if holds else probe.otherwise
    if expected == FAILS and probe.thyme_instead_of_failing:
        expected = probe.thyme_instead_of_failing
    assert answer == expected, output
    if answer == FAILS and probe.is_explained:
        assert row.doc in output


@pytest.mark.parametrize("name", PROBES)
def test_a_row_flips_where_it_does_in_bazel(ws, name):
    row, probe = ROWS[name.partition("/")[0]], PROBES[name]
    recorded = json.loads(ANSWERS.read_text())[name]
    for version, holds in sides(row):
        if version in VERSIONS:
            assert recorded[version]["answer"] == (probe.holds if holds else probe.otherwise)
        check(row, probe, holds, *ask(ws, probe, version))
        if row.flag:
            check(row, probe, not holds, *ask(ws, probe, version, row.flag_for(not holds)))


def test_every_row_is_tested():
    """A row with no probe is named by the end-to-end test that has it on both sides."""
    others = "".join(path.read_text() for path in (ROOT / "tests" / "e2e").glob("test_*.py"))
    assert set(ROWS) - set(PROBES) - set(re.findall(r"\w+", others)) == set()


def test_the_reader_of_the_table_misses_no_row():
    table = (ROOT / "src" / "era" / "era.def").read_text()
    assert list(ROWS) == re.findall(r"^ERA\w*\((\w+)", table, re.MULTILINE)


def test_the_manual_has_the_current_table():
    assert eras.PAGE.read_text() == eras.page(), "run: python3 -m tools.eras"
