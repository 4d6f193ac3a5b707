"""The blocks of the manual that need a CUDA toolkit."""

import os
import shutil

from tests.docs.pages import shown
from tests.docs.terminal import Terminal

NO_GPU = 0 if os.path.exists("/dev/nvidiactl") else 3


def in_gpusum(ws, toolkit, nccl):
    """The toolkit is found as a reader's would be, and NCCL as one that pip has installed."""
    terminal = Terminal(ws, "gpusum").with_cache().with_venv()
    terminal.env["CUDA_HOME"] = str(toolkit)
    [packages] = terminal.venv.glob("lib/*/site-packages")
    for installed in nccl.parent.parent.glob("nvidia*"):
        (packages / installed.name).symlink_to(installed)
    return terminal


@shown("cuda")
def test_with_a_toolkit(ws, cuda12, nccl, block):
    headers = shutil.copytree(nccl / "include", ws.scratch / "nccl/include")
    in_gpusum(ws, cuda12, nccl).run(block, {"/opt/nccl/include": headers})


@shown("gpusum")
def test_the_examples_own_page(ws, cuda12, nccl, block):
    output = in_gpusum(ws, cuda12, nccl).run(block, code=NO_GPU)
    assert ("no usable GPU" if NO_GPU else "14.0") in output
