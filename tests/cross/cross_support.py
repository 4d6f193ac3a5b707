"""Running what a cross build made."""

import shutil
import subprocess

import pytest

from tests.conftest import ROOT
from tests.installs import CONDA, install

WINDOWS = "--platforms=@bazel_tools//cross:windows_x86_64"
ARM64 = "--platforms=@bazel_tools//cross:linux_aarch64"
WINE = ROOT / "tools" / "wine"
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {missing}")


def run(*words, code=0, **options):
    """Returns what the program printed, with plain line ends."""
    done = subprocess.run(
        words, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300, **options
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


def arm64_python():
    return install("thyme-arm64/python", CONDA, "--platform=linux-aarch64 python=3.11")


def imports(path):
    lines = run("llvm-readobj", "--coff-imports", path).splitlines()
    return {line.split()[1].lower() for line in lines if line.strip().startswith("Name:")}


def exports(path):
    lines = run("llvm-readobj", "--coff-exports", path).splitlines()
    return {line.split()[1] for line in lines if len(line.split()) == 2 and "Name:" in line}


def commands_run(result):
    """What `build -s` ran, by the messages of the actions."""
    lines = [line for line in result.err.splitlines() if line.startswith("SUBCOMMAND")]
    return sorted(line.partition("[action '")[2].removesuffix("']") for line in lines)
