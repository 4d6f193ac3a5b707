"""examples/spelling as wheels for Windows and Linux arm64, each run by that system's Python."""

import shutil
import zipfile
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.cross.cross_support import ARM64, QEMU, WINDOWS, WINE, arm64_python, needs, run

pytestmark = needs("micromamba", "protoc")

USE = "import platform, spelling; print(platform.machine(), spelling.nearest('tyme'))"


@pytest.fixture
def example(ws):
    ignored = shutil.ignore_patterns("bazel-*", "dist")
    shutil.copytree(ROOT / "examples" / "spelling", ws.root, ignore=ignored, dirs_exist_ok=True)
    return ws


@needs("x86_64-w64-mingw32-g++-posix", "wine")
def test_windows_python_installs_and_runs_the_wheel(example):
    prefix = Path(run(WINE, "--path", "python").strip())
    example.run("wheel", WINDOWS, f"--python={prefix}")
    wheel = example.root / "dist" / "spelling-1.0.0-cp311-cp311-win_amd64.whl"

    python = [WINE, prefix / "python.exe"]
    site = example.scratch / "site"
    install = ["install", "--no-index", "--no-deps", "--no-compile", f"--target=Z:{site}"]
    run(*python, "-m", "pip", *install, f"Z:{wheel}")
    assert {path.name for path in (site / "spelling").glob("*.[pd][yl][dl]")} == {
        "_native.pyd",
        "edits.dll",
    }
    assert run(*python, "-c", USE, cwd=site) == "AMD64 thyme\n"


@needs("aarch64-linux-gnu-g++", "qemu-aarch64")
def test_the_arm64_wheel_imports_and_the_test_passes_under_qemu(example):
    prefix = arm64_python()
    example.run("wheel", ARM64, f"--python={prefix}")
    [wheel] = (example.root / "dist").glob("spelling-1.0.0-cp311-cp311-manylinux_*_aarch64.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(example.scratch / "site")
    printed = run(*QEMU, prefix / "bin" / "python3.11", "-c", USE, cwd=example.scratch / "site")
    assert printed == "aarch64 thyme\n"

    test = ["test", ARM64, "--run_under=" + " ".join(QEMU), "//distance:distance_test"]
    assert "PASSED" in example.run(*test).text
    assert "AArch64" in run("readelf", "-h", example.root / "bazel-bin/distance/distance_test")
