"""Runs coverage.py within a py_binary or py_test, whose launcher calls `measure`."""

from __future__ import annotations

import atexit
import importlib
import os
import sys
import tempfile
from typing import Any

# The program may change its environment.
RESULTS = os.environ["COVERAGE_DIR"]


def instrumented_files(runfiles: str) -> dict[str, str]:
    """From the real path of each, by which coverage.py knows it, to its path in a report."""
    with open(os.environ["COVERAGE_MANIFEST"], "rb") as manifest:
        paths = [os.fsdecode(line) for line in manifest.read().splitlines()]
    found = {}
    for path in paths:
        parts = path.split("/")[3 if path.startswith("bazel-out/") else 0 :]
        parts = parts[1:] if parts[0] == "external" else [os.environ["TEST_WORKSPACE"], *parts]
        runfile = os.path.join(runfiles, *parts)
        if path.endswith(".py") and os.path.exists(runfile):
            found[os.path.realpath(runfile)] = path
    return found


def write_result(suffix: str, content: bytes) -> str:
    descriptor, path = tempfile.mkstemp(suffix, "python-", RESULTS)
    with open(descriptor, "wb") as file:
        file.write(content)
    return path


def report(measurement: Any, files: dict[str, str], start_dir: str) -> None:
    measurement.stop()
    reached = sorted(files.keys() & measurement.get_data().measured_files())
    if not reached:
        return
    raw = write_result(".lcov", b"")
    try:
        measurement.lcov_report(reached, outfile=raw)
    except Exception as error:  # at exit, Python would only print it
        write_result(".fault", f"coverage.py failed: {error}".encode())
        raise
    with open(raw, "rb") as file:
        lines = file.read().splitlines()
    for i, line in enumerate(lines):
        if line.startswith(b"SF:"):
            real = os.path.realpath(os.path.join(start_dir, os.fsdecode(line[3:])))
            lines[i] = b"SF:" + os.fsencode(files[real])
    write_result(".dat", b"\n".join(lines))


def measure(runfiles: str, package_dir: str) -> None:
    """`package_dir` is where in the runfiles the runtime has its own coverage.py, if it does."""
    files = instrumented_files(runfiles)
    if not files:
        return
    if package_dir:
        sys.path.append(os.path.join(runfiles, package_dir))
    elif os.environ.get("PYTHON_COVERAGE"):
        sys.path.append(os.path.dirname(os.path.dirname(os.environ["PYTHON_COVERAGE"])))
    try:
        new_measurement = importlib.import_module("coverage").Coverage
        new_measurement.lcov_report  # noqa: B018
    except (ImportError, AttributeError):
        fault = (
            f"{sys.executable} has no coverage.py 6.3 or later. Install it there, add it to the "
            "deps of the test, or leave Python out with --instrumentation_filter"
        )
        write_result(".fault", os.fsencode(fault))
        return
    measurement = new_measurement(data_file=None, branch=True, config_file=False)
    atexit.register(report, measurement, files, os.getcwd())
    measurement.start()
