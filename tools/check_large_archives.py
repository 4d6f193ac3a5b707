"""Writes a wheel and a Python zip above 4 GiB, and ones with 70,000 files, and reads them back.

    python3 -m tools.check_large_archives [--scratch FOLDER] [large | many]

Both need zip64. It takes some minutes and 9 GiB of disk, so CI does not run it. Peak memory is that
of the largest process, Thyme or one that it starts, sampled five times a second.
"""

import argparse
import contextlib
import os
import random
import re
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

from tools import projects

MIB = 1 << 20
LARGE_MIB = 4200
FILE_COUNT = 70_000
MEMORY_LIMIT_MIB = 400

BUILD = """\
py_library(name = "bulk", srcs = ["__init__.py"], data = glob(["data/**"]))

py_binary(name = "main", srcs = ["main.py"], deps = [":bulk"])
"""


def write_large(data: Path) -> None:
    """Deflate sees 32 KiB at a time, so to it a repeated block is noise."""
    block = random.Random(1).randbytes(MIB)
    with (data / "noise").open("wb") as file:
        for _ in range(LARGE_MIB):
            file.write(block)


def write_many(data: Path) -> None:
    for number in range(FILE_COUNT):
        (data / str(number // 1000)).mkdir(exist_ok=True)
        (data / str(number // 1000) / f"{number}.txt").write_text(f"{number}\n")


# Each kind's writer, its number of files, and the least size of an archive of them.
KINDS: dict[str, tuple[Callable[[Path], None], int, int]] = {
    "large": (write_large, 1, 1 << 32),
    "many": (write_many, FILE_COUNT, 1),
}


def peak_kib_below(folder: Path) -> int:
    """The highest peak so far of the processes that work in that folder or below it."""
    peak = 0
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "cwd").readlink().is_relative_to(folder):
                found = re.search(r"VmHWM:\s*(\d+)", (process / "status").read_text())
                peak = max(peak, int(found[1]) if found else 0)
    return peak


def run_measured(command: list[str], workspace: Path) -> tuple[float, int]:
    """Seconds and MiB. What Thyme starts does not count in its own usage, so all are sampled."""
    started, peak = time.monotonic(), 0
    with subprocess.Popen(command, cwd=workspace) as process:
        while process.poll() is None:
            peak = max(peak, peak_kib_below(workspace.parent))
            time.sleep(0.2)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.monotonic() - started, peak // 1024


def check(kind: str, scratch: Path) -> bool:
    write, count, least_size = KINDS[kind]
    workspace = scratch / "workspace"
    (workspace / "bulk/data").mkdir(parents=True)
    for name in ["WORKSPACE", "bulk/__init__.py", "bulk/main.py"]:
        (workspace / name).touch()
    (workspace / "bulk/BUILD").write_text(BUILD)
    write(workspace / "bulk/data")

    thyme = [*projects.thyme(scratch / "out").program, f"--output_base={scratch / 'out'}"]
    commands = {
        "dist/bulk-1-py3-none-any.whl": ["wheel", "--wheel_name=bulk", "--wheel_version=1"],
        "bazel-bin/bulk/main.zip": ["build", "--output_groups=python_zip_file", "//bulk:main"],
    }
    held = True
    for name, command in commands.items():
        seconds, peak = run_measured([*thyme, *command], workspace)
        size = os.path.getsize(workspace / name)
        with zipfile.ZipFile(workspace / name) as archive:
            found = sum("bulk/data/" in member for member in archive.namelist())
            is_whole = archive.testzip() is None and found == count and size >= least_size
        (workspace / name).unlink()
        holds = is_whole and peak <= MEMORY_LIMIT_MIB
        figures = f"{size:,} bytes, {found:,} data files, {seconds:.0f} s, {peak} MiB"
        print(f"{'held' if holds else 'BROKE'}: {kind} {name}: {figures}", flush=True)
        held &= holds
    return held


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("kind", nargs="?", choices=list(KINDS), help="by default, both")
    parser.add_argument("--scratch", help="a folder with room for the files")
    arguments = parser.parse_args()
    held = True
    for kind in [arguments.kind] if arguments.kind else KINDS:
        with tempfile.TemporaryDirectory(dir=arguments.scratch) as scratch:
            held &= check(kind, Path(scratch).resolve())
    return 0 if held else 1


if __name__ == "__main__":
    sys.exit(main())
