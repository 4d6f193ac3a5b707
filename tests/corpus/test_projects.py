"""Real projects, unchanged. These need Debian's source packages, and some need real Bazel."""

import subprocess
import sys

import pytest

from tests.conftest import ROOT, THYME


def run_tool(monkeypatch, module, *args):
    monkeypatch.setenv("THYME", str(THYME))
    argv = [sys.executable, "-m", f"tools.{module}", *args]
    done = subprocess.run(argv, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("project", ["abseil", "googletest", "re2"])
def test_commands_equal_bazels(monkeypatch, project):
    run_tool(monkeypatch, "compare_aquery", project)


def test_optimised_commands_equal_bazels(monkeypatch):
    run_tool(monkeypatch, "compare_aquery", "re2", "--", "-c", "opt", "--copt=-DEXTRA")


@pytest.mark.parametrize(
    ("project", "only"),
    [
        ("abseil", "^//absl/(base:(config|bit_cast|call_once)|strings:(ascii|match))_test$"),
        ("googletest", ":(gtest_samples|gtest_help_test|googletest-env-var-test)$"),
        ("re2", ":(charclass|parse|set)_test$"),
    ],
)
def test_targets_and_a_slice_of_tests_equal_bazels(monkeypatch, project, only):
    run_tool(monkeypatch, "compare_tests", project, "--only", only)
