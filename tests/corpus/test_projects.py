"""Real projects, unchanged. These need Debian's source packages, and some need real Bazel."""

import subprocess
import sys

import pytest

from tests.conftest import ROOT, THYME
from tools import projects


def run_tool(monkeypatch, module, *args):
    monkeypatch.setenv("THYME", str(THYME))
    argv = [sys.executable, "-m", f"tools.{module}", *args]
    done = subprocess.run(argv, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    "project", ["abseil", "googletest", "re2", "abseil-2024", "googletest-2025", "re2-2024"]
)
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
        ("abseil-2024", "^//absl/base:(config|bit_cast)_test$"),
        ("googletest-2025", ":gtest_help_test$"),
        ("re2-2024", ":charclass_test$"),
    ],
)
def test_targets_and_a_slice_of_tests_equal_bazels(monkeypatch, project, only):
    run_tool(monkeypatch, "compare_tests", project, "--only", only)


def test_clangd_opens_a_source_of_re2(ws):
    project = projects.corpus_project("re2")
    ws.root = project.root
    database = ws.run("compdb", "--json", "--symlink_prefix=/", "//:re2").out
    (ws.scratch / "compile_commands.json").write_text(database)
    # The lines limit only the trial of refactorings; the whole file is parsed.
    argv = [
        "clangd",
        f"--compile-commands-dir={ws.scratch}",
        "--check=re2/set.cc",
        "--check-lines=1",
    ]
    done = subprocess.run(argv, cwd=project.root, capture_output=True, text=True)
    assert "Compile command from CDB" in done.stderr
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "name",
    ["abseil", "googletest", "re2", "protobuf", "abseil-2024", "googletest-2025", "re2-2024"],
)
def test_doctor_finds_nothing(ws, name):
    project = projects.corpus_project(name)
    ws.root = project.root
    flags = ["--lockfile_mode=off", *project.flags, *project.build_patterns]
    assert "doctor: 0 errors, 0 warnings" in ws.run("doctor", *flags).err
