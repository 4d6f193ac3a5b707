"""Real CUDA toolkits, installed on first use under ${XDG_CACHE_HOME:-~/.cache}/thyme-cuda.

CUDA 12 comes in conda's layout, and CUDA 13 and NCCL in pip's. No test needs a GPU.
"""

import re
import subprocess
import sys

import pytest

from tests.installs import CONDA, install

PIP = [sys.executable, "-m", "pip", "install", "--quiet", "--no-cache-dir", "--target"]


@pytest.fixture
def cuda12():
    return install("thyme-cuda/cuda-12", CONDA, "cuda-nvcc-impl=12 cuda-cudart-dev cuda-cuobjdump")


@pytest.fixture
def cuda13():
    parts = ["nvcc", "runtime", "cccl", "cuobjdump"]
    packages = " ".join(f"nvidia-cuda-{part}==13.*" for part in parts)
    return install("thyme-cuda/cuda-13", PIP, packages) / "nvidia/cu13"


@pytest.fixture(params=["cuda12", "cuda13"])
def cuda(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def nccl():
    """Later releases are twice the size."""
    return install("thyme-cuda/nccl-2.20.5", PIP, "nvidia-nccl-cu12==2.20.5") / "nvidia/nccl"


def device_code(toolkit, binary):
    """The architectures of which the file has machine code, and those of which it has PTX."""

    def listed(what):
        command = [toolkit / "bin/cuobjdump", f"--list-{what}", binary]
        text = subprocess.run(command, capture_output=True, text=True).stdout
        return sorted(set(re.findall(r"\.sm_(\d+)\.(?:cubin|ptx)$", text, re.MULTILINE)))

    return listed("elf"), listed("ptx")
