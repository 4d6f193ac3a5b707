"""examples/gpusum, from `configure` to an installed wheel."""

import os
import shutil
import subprocess
import sys
import zipfile

from tests.conftest import ROOT
from tests.cuda.conftest import device_code


def test_the_example_becomes_a_wheel_for_just_the_asked_for_gpus(ws, cuda, nccl):
    (ws.root / "WORKSPACE").unlink()
    made = shutil.ignore_patterns("bazel-*", "dist", ".configure.bazelrc")
    shutil.copytree(ROOT / "examples/gpusum", ws.root, dirs_exist_ok=True, ignore=made)
    headers = shutil.copytree(nccl / "include", ws.scratch / "nccl dev/include")
    libraries = ws.scratch / "runtime/lib/x86_64-linux-gnu"
    libraries.mkdir(parents=True)
    (libraries / "libnccl.so.2").symlink_to(nccl / "lib/libnccl.so.2")

    table = ws.run(
        "configure",
        f"--python={sys.executable}",
        f"--cuda_path={cuda}",
        "--cuda_capabilities=sm_75,compute_80",
        f"--nccl_header_path={headers}",
        f"--nccl_path={libraries}",
    )
    assert "2.20.5" in table.out
    assert "WARNING" not in ws.run("doctor", "//...").err
    assert "doctor: 0 errors, 0 warnings" in ws.run("doctor").err
    ws.run("wheel")

    (wheel,) = ws.root.glob("dist/gpusum-1.0-cp3*-manylinux*.whl")
    site = ws.scratch / "site"
    zipfile.ZipFile(wheel).extractall(site)
    assert sorted(os.listdir(site / "gpusum")) == ["__init__.py", "__main__.py", "_op.so"]
    assert device_code(cuda, site / "gpusum/_op.so") == (["75", "80"], ["80"])

    def python(*args):
        return subprocess.run([sys.executable, *args], cwd=site, capture_output=True, text=True)

    (site / "nvidia").symlink_to(nccl.parent)
    assert python("-c", "import gpusum; print(gpusum.nccl_version())").stdout == "22005\n"
    run = python("-m", "gpusum", "1", "2", "3")
    if os.path.exists("/dev/nvidiactl"):
        assert run.stdout == "14.0\n"
    else:
        assert run.returncode == 3 and "no usable GPU" in run.stderr
