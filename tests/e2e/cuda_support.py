"""Imitations of CUDA installations, with only the files that a search looks at."""

import os

from tests import host

# Where each layout has the programs, libdevice, the headers, the libraries, and CUPTI's two.
LAYOUTS = {
    "installer": "bin nvvm/libdevice include lib64 extras/CUPTI/include extras/CUPTI/lib64",
    "conda": "bin nvvm/libdevice targets/x86_64-linux/include targets/x86_64-linux/lib",
    "debian": "bin lib/nvidia-cuda-toolkit/libdevice include lib/x86_64-linux-gnu",
    "pip": "bin nvvm/libdevice include lib",
    "windows": "bin nvvm/libdevice include lib/x64 extras/CUPTI/include extras/CUPTI/libx64",
}
MATH = {
    "cublas": "cublas_api.h",
    "cusolver": "cusolver_common.h",
    "curand": "curand.h",
    "cufft": "cufft.h",
    "cusparse": "cusparse.h",
}

NVCC = """#!/bin/sh
case $1 in
--version) echo 'Cuda compilation tools, release {release}, V{release}.89' ;;
--list-gpu-code) {listing} ;;
--help) echo "Allowed values for this option: {quoted}" ;;
*) exit 1 ;;
esac
"""
HOST_CONFIG = """#if __GNUC__ > {gcc}

#error -- unsupported GNU version!
#endif
#if (__clang_major__ >= {clang}) || (__clang_major__ < 3)
#error -- unsupported clang version!
#endif
"""


def put(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    if text.startswith("#!"):
        path.chmod(0o755)
    return path


def defines(prefix, version, names=("MAJOR", "MINOR", "PATCH")):
    parts = zip(names, version.split("."), strict=False)
    return "".join(f"#define {prefix}_{name} {part}\n" for name, part in parts)


def shared(folder, stem, version):
    """The real file, and the link that programs load it by."""
    real = put(folder / f"lib{stem}.so.{version}")
    if "." in version:
        (folder / f"lib{stem}.so.{version.split('.')[0]}").symlink_to(real.name)


def toolkit(
    root, release="12.4", layout="installer", codes="50 75 80 90 90a", gcc=99, clang=99, full=False
):
    """Makes a toolkit. With `full` it has all that TensorFlow's rules want of one."""
    folders = [root / name for name in LAYOUTS[layout].split()]
    programs, libdevice, headers, libraries, cupti_headers, cupti = (folders + folders[2:])[:6]
    major, minor = map(int, release.split("."))
    names = [f"sm_{code}" for code in codes.split()]
    plain = " ".join(name for name in names if name[-1].isdigit())
    put(
        programs / "nvcc",
        NVCC.format(
            release=release,
            listing=f"printf '%s\\n' {plain}" if major >= 11 else "exit 1",
            quoted=",".join(f"'{name}'" for name in ["compute_75", *names]),
        ),
    )
    put(libdevice / "libdevice.10.bc")
    number = major * 1000 + minor * 10
    put(headers / "cuda.h", f"#define CUDA_VERSION {number}\n")
    put(headers / "cuda_runtime_api.h", f"#define CUDART_VERSION  {number}\n")
    put(headers / "cuda_runtime.h")
    put(headers / "crt/host_config.h", HOST_CONFIG.format(gcc=gcc, clang=clang + 1))
    put(cupti_headers / "cupti.h")
    put(cupti_headers / "cupti_version.h", "#define CUPTI_API_VERSION 22\n")
    if layout == "windows":
        put(libraries / "cudart.lib")
        put(cupti / "cupti.lib")
        return root
    named = release if major < 11 else major
    put(libraries / f"libcudart.so.{named}")
    put(cupti / f"libcupti.so.{named}")
    put(cupti / "libcupti.so.2024.1.0")
    if full:
        put(libraries / "stubs/libcuda.so")
        put(libraries / "libcudart_static.a")
        for stem, header in MATH.items():
            put(headers / header, defines(f"{stem.upper()}_VER", f"{major}.1.0"))
            put(libraries / f"lib{stem}.so.{release if (major, minor) < (10, 1) else major}")
    return root


def nccl(headers, libraries, version="2.18.3", library_version=None):
    put(headers / "nccl.h", defines("NCCL", version))
    shared(libraries, "nccl", library_version or version)


def cudnn(headers, libraries, version="7.6.5"):
    put(headers / "cudnn.h")
    name = "cudnn.h" if version.startswith("7") else "cudnn_version.h"
    put(headers / name, defines("CUDNN", version, ("MAJOR", "MINOR", "PATCHLEVEL")))
    shared(libraries, "cudnn", version)


def machine(ws, **variables):
    """Variables under which nothing of this machine's own CUDA is seen."""
    steering = ("TF_", "CUDA", "CUDNN", "NCCL", "TENSORRT", "GCC_HOST", "CONDA", "CC", "PYTHON")
    cleared = {name: "" for name in os.environ if name.startswith(steering)}
    return {
        **cleared,
        "PATH": f"{ws.scratch}/bin:/usr/bin:/bin",
        "PYTHON_BIN_PATH": host.PYTHON,
        "TF_CUDA_PATHS": f"{ws.scratch}/cuda",
        **{name: str(value) for name, value in variables.items()},
    }
