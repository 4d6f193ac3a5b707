"""`thyme doctor` on CUDA's variables, with imitated toolkits, and on old TensorFlow's Python."""

import shlex

import pytest

from tests import host
from tests.e2e import cuda_support as fake
from tests.e2e.findings_support import cure, doctor, names, only, words

WRAPPER = "third_party/gpus/crosstool/clang/bin/crosstool_wrapper_driver_is_not_gcc.tpl"


@pytest.fixture
def cuda(ws):
    ws.write({"BUILD": 'filegroup(name = "nothing")'})
    return fake.toolkit(ws.scratch / "cuda", gcc=98)


def ask_for(ws, **variables):
    lines = [f'build --action_env {name}="{value}"' for name, value in variables.items()]
    ws.write({".bazelrc": "\n".join(["build --action_env TF_NEED_CUDA=1", *lines])})
    return fake.machine(ws)


@pytest.mark.parametrize(
    ("asked", "offered"),
    [("3.5,7.5", "7.5"), ("sm_35", "sm_50"), ("compute_86", "compute_80"), ("12.0", "9.0")],
)
def test_a_capability_that_the_toolkit_lacks(ws, cuda, asked, offered):
    env = ask_for(ws, TF_CUDA_COMPUTE_CAPABILITIES=asked)
    finding = only(doctor(ws, env=env), "compute-capability-unsupported")
    assert finding["fix"]["paste"].endswith(f"CAPABILITIES={offered}")
    cure(ws, finding, env=env)


def test_cuda_that_is_not_asked_for_is_not_looked_at(ws, cuda):
    assert doctor(ws, env=fake.machine(ws, TF_CUDA_COMPUTE_CAPABILITIES="3.5")) == []
    env = ask_for(ws, TF_CUDA_COMPUTE_CAPABILITIES="3.5", TF_CUDA_CONFIG_REPO="@elsewhere//:a")
    assert doctor(ws, env=env) == []


def test_the_default_capabilities_of_the_rule(ws, cuda):
    ws.write({"gpus/cuda_configure.bzl": '_DEFAULT_CUDA_COMPUTE_CAPABILITIES = ["3.5", "5.0"]'})
    env = ask_for(ws)
    cure(ws, only(doctor(ws, env=env), "compute-capability-unsupported"), env=env)
    assert "TF_CUDA_COMPUTE_CAPABILITIES=5.0" in ws.read(".bazelrc")


def test_a_host_compiler_that_is_too_new(ws, cuda):
    newer = fake.put(ws.scratch / "gcc-99", "#!/bin/sh\necho '#define __GNUC__ 99'\n")
    env = ask_for(ws, GCC_HOST_COMPILER_PATH=newer)
    finding = only(doctor(ws, env=env), "cuda-host-compiler")
    assert "up to 98" in words(finding)
    cure(ws, finding, env=env)


def test_another_version_of_the_toolkit(ws, cuda):
    env = ask_for(ws, TF_CUDA_VERSION="11.8")
    cure(ws, only(doctor(ws, env=env), "cuda-version-mismatch"), env=env)


def test_nccl_apart_and_of_another_version(ws, cuda):
    headers, libraries = ws.scratch / "nccl headers", ws.scratch / "nccl libraries"
    fake.nccl(headers, libraries, "2.18.3")
    env = ask_for(ws, NCCL_INSTALL_PATH=libraries, NCCL_HDR_PATH=headers, TF_NCCL_VERSION="2.3")
    finding = only(doctor(ws, env=env), "cuda-version-mismatch")
    assert "2.18.3" in words(finding)
    assert finding["place"]["line"] == 4
    cure(ws, finding, env=env)


def test_a_header_folder_with_no_header(ws, cuda):
    fake.nccl(cuda / "include", cuda / "lib64")
    env = ask_for(ws, NCCL_HDR_PATH=ws.scratch, TF_NCCL_VERSION="2")
    cure(ws, only(doctor(ws, env=env), "cuda-library-not-found"), env=env)


def test_a_cudnn_whose_version_the_rules_cannot_read(ws, cuda):
    ws.write({"gpus/cuda_configure.bzl": 'LIBRARY = "cudnn"\nMACRO = "CUDNN_MAJOR"\n'})
    fake.cudnn(cuda / "include", cuda / "lib64", "8.9.7")
    finding = only(doctor(ws, env=ask_for(ws)), "cuda-rules-refuse")
    assert "cudnn_version.h" in words(finding)
    fake.cudnn(ws.scratch / "seven/include", ws.scratch / "seven/lib64")
    assert doctor(ws, env=ask_for(ws, CUDNN_INSTALL_PATH=ws.scratch / "seven")) == []


def python_without(ws, *modules):
    """A Python in which those modules do not import, and others are empty."""
    for name in ("distutils", "numpy", "pipes"):
        fake.put(ws.scratch / f"site/{name}.py", "raise ImportError" if name in modules else "")
    script = f'#!/bin/sh\nPYTHONPATH={ws.scratch}/site exec {host.PYTHON} -S "$@"\n'
    return host.program(ws.scratch / "bin/python", script)


def test_a_python_that_lacks_what_the_rules_import(ws):
    rule = """
        def _impl(ctx):
            code = "from distutils import __name__; import numpy"
            if ctx.execute([ctx.os.environ["PYTHON_BIN_PATH"], "-c", code]).return_code:
                fail("Problem getting a path")
            ctx.file("BUILD", 'filegroup(name = "h", visibility = ["//visibility:public"])')
        configure = repository_rule(_impl)
    """
    files = {
        "third_party/py/python_configure.bzl": rule,
        "third_party/py/BUILD": "",
        "WORKSPACE": 'load("//third_party/py:python_configure.bzl", "configure")\n'
        'configure(name = "py")',
        "BUILD": 'filegroup(name = "a", srcs = ["@py//:h"])',
    }
    ws.write(files)
    python = python_without(ws, "distutils", "numpy")
    env = fake.machine(ws, PYTHON_BIN_PATH=python)
    found = doctor(ws, env=env)
    assert [shlex.split(f["fix"]["paste"]) for f in found[:2]] == [
        [str(python), "-m", "pip", "install", package] for package in ("setuptools", "numpy")
    ]
    assert "Problem getting a path" in words(found[2])
    ws.write({"b/BUILD": "("})
    assert names(doctor(ws, "//b/...", env=env)) == ["error starlark-syntax"]
    ws.write({"b/BUILD": ""})
    python_without(ws)
    assert doctor(ws, env=env) == []


def test_a_python_with_no_pipes_for_the_nvcc_wrapper(ws, cuda):
    ws.write({WRAPPER: "#!/usr/bin/env python\nimport pipes\n"})
    python_without(ws, "pipes")
    assert doctor(ws, env=fake.machine(ws)) == []
    assert names(doctor(ws, env=ask_for(ws))) == ["error python-module-missing"]
    ws.write({WRAPPER: "#!/usr/bin/env python1\nimport pipes\n"})
    assert names(doctor(ws, env=ask_for(ws))) == ["error script-python-missing"]
