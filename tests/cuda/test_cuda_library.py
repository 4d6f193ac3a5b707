"""The built-in cuda_library with a real nvcc."""

import os
import shutil

from tests.cuda.conftest import device_code

LOAD = 'load("@rules_cuda//cuda:defs.bzl", "cuda_binary", "cuda_library", "cuda_objects")\n'
KERNEL = "namespace { __global__ void fill(int *out) { *out = 1; } }\n"
START = "void start(int *out) { fill<<<1, 1>>>(out); }\n"


def configure(ws, toolkit):
    ws.write({".bazelrc": "import %workspace%/.configure.bazelrc"})
    ws.run("configure", f"--cuda_path={toolkit}", "--cuda_capabilities=sm_75")


def compiles(ws, *args):
    return ws.run("build", "--subcommands", *args).err.count(" -x cu ")


def test_device_code_is_linked_across_targets_and_text_stays_text(ws, cuda):
    configure(ws, cuda)
    ws.write(
        {
            "BUILD": LOAD
            + r"""
cuda_objects(
    name = "twice",
    srcs = ["twice.cu"],
    hdrs = ["include/twice.cuh"],
    includes = ["include"],
    defines = [r'TEXT="a, b \\ $HOME `c` ' + "'d'\""],
)
cuda_binary(name = "main", srcs = ["main.cu"], deps = [":twice"], rdc = True, defines = ["N=4"])
""",
            "include/twice.cuh": "__device__ int twice(int x);",
            "twice.cu": "#include <twice.cuh>\n__device__ int twice(int x) { return 2 * x; }",
            "main.cu": """
                #include <cstdio>
                #include <twice.cuh>
                __global__ void fill(int *out) { *out = twice(N); }
                int main() { std::printf("%s %d %s\\n", TEXT, N, __DATE__); }
            """,
        }
    )
    assert ws.run("run", ":main").out == "a, b \\ $HOME `c` 'd' 4 redacted\n"
    assert device_code(cuda, ws.root / "bazel-bin/main") == (["75"], [])


def test_a_change_to_a_header_or_to_the_toolkit_compiles_again(ws, cuda13):
    own = shutil.copytree(cuda13, ws.scratch / "own toolkit", copy_function=os.symlink)
    configure(ws, own)
    ws.write(
        {
            "BUILD": LOAD + 'cuda_library(name = "k", srcs = ["k.cu", "a.h", "unused.h"])',
            "k.cu": '#include "a.h"\n' + KERNEL + START,
            "a.h": "",
            "unused.h": "",
        }
    )

    def append(path):
        text, mode = path.read_bytes(), path.stat().st_mode
        path.unlink()
        path.write_bytes(text + b"\n")
        path.chmod(mode)

    assert compiles(ws, ":k") == 1
    first = (ws.root / "bazel-bin/_objs/k/k.cu.o").read_bytes()
    append(ws.root / "unused.h")
    assert compiles(ws, ":k") == 0
    for changed in ws.root / "a.h", own / "include/vector_types.h", own / "bin/ptxas":
        append(changed)
        assert compiles(ws, ":k") == 1, changed
    assert (ws.root / "bazel-bin/_objs/k/k.cu.o").read_bytes() == first

    ws.write({"BUILD": LOAD + 'cuda_library(name = "k", srcs = ["k.cu"])'})
    assert "undeclared inclusion" in ws.run("build", "--spawn_strategy=local", ":k", code=1).err
