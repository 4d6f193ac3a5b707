"""The blocks of the manual that need cross compilers, Wine or qemu."""

import sys
from pathlib import Path

from tests.conftest import ROOT
from tests.cross.cross_support import WINE, arm64_python, needs, run
from tests.docs.pages import shown
from tests.docs.terminal import Terminal

pytestmark = needs("x86_64-w64-mingw32-g++-posix", "aarch64-linux-gnu-g++", "qemu-aarch64", "wine")


@shown("cross")
def test_with_cross_compilers(ws, block):
    Terminal(ws, "wordcount").run(block, {"apt-get install": "apt-get install --simulate"})


@shown("cross-wheels")
def test_with_the_pythons_of_other_systems(ws, block):
    pythons = {
        "/opt/python-windows": run(WINE, "--path", "python").strip(),
        "/opt/python-arm64": arm64_python(),
    }
    Terminal(ws, "spelling").with_cache().run(block, pythons)


@shown("thyme-exe")
def test_in_thymes_own_folder(ws, block):
    """The build that tools/check_windows has made serves in place of one more."""
    terminal = Terminal(ws).with_own_home()
    terminal.folder = ROOT
    del terminal.env["TEST_TMPDIR"]
    stand_ins = {
        "--preset windows": "--preset windows-test",
        "build-windows ": "build-windows-test ",
        "thyme-windows": ws.scratch / "installed",
        ".venv/bin": Path(sys.executable).parent,
    }
    terminal.run(block, stand_ins)
