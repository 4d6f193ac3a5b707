"""`thyme configure` in workspaces that, like TensorFlow, have a script and rules of their own."""

import os
from pathlib import Path

import pytest

from tests import host
from tests.e2e.cuda_support import cudnn, machine, nccl, put, toolkit
from tests.e2e.test_configure import configure, only_finding, value

RC_FILES = """
build:cuda --crosstool_top=@local_config_cuda//crosstool:toolchain
try-import %workspace%/.tf_configure.bazelrc
"""
# Only what `configure` reads from such rules: the names that they mention.
WANTED = '["cudart", "cudart_static", "cublas", "cupti", "cudnn", "stubs", "CUDNN_MAJOR"]'
ONE_ROOT = f"def _find_cuda_lib():\n    return {WANTED}\n"
ROOTS = ONE_ROOT + "find_cuda_config = cuda_lib_version = None\n"
NEWER = ROOTS + 'MORE = ["cudart_version", "compute_", "cudnn_version.h"]\n'

FINDER = """
import glob, os, sys

root = os.environ["CUDA_TOOLKIT_PATH"]
for name in "bin/nvcc nvvm/libdevice/* include/cuda.h lib64/libcudart.so.* lib64/stubs/*".split():
    if not glob.glob(os.path.join(root, name)):
        sys.exit("no " + name)
if "nccl" in sys.argv and os.environ["TF_NCCL_VERSION"] != "2":
    sys.exit("only NCCL 2")
"""
SCRIPT = """
# Writes .tf_configure.bazelrc, imports it in .bazelrc, and writes tools/python_bin_path.sh.
NAMES = ["PYTHON_BIN_PATH", "PYTHON_LIB_PATH", "--python_path", "TF_SYSTEM_LIBS", "action_env"]
LINES = ["test --flaky_test_attempts=3", "build:opt --host_copt=-march=native"]
FILTERS = ["test --test_tag_filters=-benchmark-test,-no_oss", "-gpu", "-no_gpu"]
default_cc_opt_flags = '/arch:AVX'
default_cc_opt_flags = '-march=native -Wno-sign-compare'

def main():
  set_build_var(env, 'TF_NEED_ONE', 'One (the first), really',
                'with_one', True)
  set_build_var(env, 'TF_NEED_TWO', 'Two', 'with_two', False, 'two')
"""


def project(ws, rule, nccl_rule="find_cuda_config = None"):
    ws.write(
        {
            ".bazelrc": RC_FILES,
            "third_party/gpus/cuda_configure.bzl": rule,
            "third_party/nccl/nccl_configure.bzl": nccl_rule,
        }
    )
    host.program(ws.scratch / "bin/nvidia-smi", "#!/bin/sh\nexit 9\n")


def whole_toolkit(ws, release="10.0", layout="installer", cudnn_version="7.6.5"):
    root = toolkit(ws.scratch / "cuda", release, layout, full=True)
    cudnn(root / "include", root / "lib", cudnn_version)
    return root


def test_cuda_stays_off_unless_it_is_asked_for(ws):
    project(ws, ROOTS)
    root = whole_toolkit(ws)
    result = configure(ws)
    assert f"--cuda would use {root}/bin/nvcc" in result["found"]["CUDA"]["remark"]
    assert "build --config=cuda" not in result["lines"]
    lines = configure(ws, "--cuda")["lines"]
    assert lines.index("build --config=cuda") < lines.index('build --action_env TF_NEED_CUDA="1"')
    assert f'build --action_env CUDA_TOOLKIT_PATH="{root}"' in lines


def test_what_the_rules_mention_is_needed(ws):
    project(ws, ROOTS)
    toolkit(ws.scratch / "cuda", "10.0", full=True)
    assert "cudnn.h" in only_finding(configure(ws, "--cuda", code=1), "cuda-library-not-found")


@pytest.mark.parametrize("layout", ["conda", "debian", "pip"])
def test_another_layout_gets_a_root_of_links(ws, layout):
    project(ws, ROOTS)
    ws.write({"third_party/gpus/find_cuda_config.py": FINDER})
    real = whole_toolkit(ws, layout=layout)
    put(real / "include/stdio.h")
    result = configure(ws, "--cuda")
    root = Path(value(result, "CUDA_TOOLKIT_PATH"))
    assert root.is_relative_to(ws.scratch / "out") and value(result, "TF_CUDA_PATHS") == str(root)
    assert (root / "bin/nvcc").resolve() == real / "bin/nvcc"
    assert (root / "extras/CUPTI/include/cupti.h").exists()
    assert not (root / "include/stdio.h").exists()
    assert configure(ws, "--cuda")["lines"] == result["lines"]
    assert configure(ws, f"--cuda_path={root}")["found"]["CUDA"]["paths"] == [f"{root}/bin/nvcc"]


def test_the_workspaces_own_search_has_the_last_word(ws):
    project(ws, ROOTS)
    ws.write({"third_party/gpus/find_cuda_config.py": FINDER})
    root = whole_toolkit(ws)
    nccl(root / "include", root / "lib64", "3.0.0")
    assert "only NCCL 2" in only_finding(configure(ws, "--cuda", code=1), "cuda-rules-refuse")
    assert not (ws.root / ".tf_configure.bazelrc").exists()


@pytest.mark.parametrize(
    "rule, release, cudnn_version, complaint",
    [
        (ONE_ROOT, "10.2", "7.6.5", "libcublas.so.10.2"),
        (ROOTS, "10.2", "7.6.5", None),
        (ROOTS, "12.4", "7.6.5", "libcudart.so.12.4"),
        (ROOTS, "10.2", "9.1.0", "cudnn_version.h"),
        (NEWER, "12.4", "9.1.0", None),
    ],
)
def test_rules_too_old_for_the_files_are_named(ws, rule, release, cudnn_version, complaint):
    project(ws, rule)
    whole_toolkit(ws, release, cudnn_version=cudnn_version)
    result = configure(ws, "--cuda", code=1 if complaint else 0)
    assert not complaint or complaint in only_finding(result, "cuda-rules-refuse")


@pytest.mark.parametrize("rule, spelled", [(ROOTS, "7.5,8.0"), (NEWER, "sm_75,compute_80")])
def test_capabilities_are_spelled_as_the_rules_take_them(ws, rule, spelled):
    project(ws, rule)
    whole_toolkit(ws)
    result = configure(ws, TF_CUDA_COMPUTE_CAPABILITIES="sm_75,compute_80")
    assert value(result, "TF_CUDA_COMPUTE_CAPABILITIES") == spelled


def test_nccl_apart_is_worded_for_each_generation(ws):
    whole_toolkit(ws)
    headers, libraries = ws.scratch / "dev/include", ws.scratch / "run/lib/x86_64-linux-gnu"
    nccl(headers, libraries)

    def written(rule, nccl_rule):
        project(ws, rule, nccl_rule)
        result = configure(ws, NCCL_HDR_PATH=headers, NCCL_INSTALL_PATH=libraries)
        assert value(result, "TF_NCCL_VERSION") == "2"
        return value(result, "NCCL_INSTALL_PATH"), value(result, "NCCL_HDR_PATH")

    assert written(ROOTS, "find_cuda_config")[0] == f"{libraries},{headers}"
    assert written(ONE_ROOT, "NCCL_HDR_PATH") == (str(libraries), str(headers))
    prefix = Path(written(ONE_ROOT, "NCCL_INSTALL_PATH")[0])
    assert (prefix / "include/nccl.h").resolve() == headers / "nccl.h"
    assert (prefix / "lib/libnccl.so.2").resolve() == libraries / "libnccl.so.2.18.3"


def test_a_repo_env_of_the_workspace_does_not_win(ws):
    project(ws, NEWER)
    used = "build:cuda --repo_env=TF_CUDA_COMPUTE_CAPABILITIES=sm_50\n"
    ws.write({".bazelrc": used + "build:cluster --repo_env=TF_NEED_CUDA=1" + RC_FILES})
    whole_toolkit(ws)
    lines = configure(ws, "--cuda_capabilities=7.5")["lines"]
    twins = [line for line in lines if "--repo_env" in line]
    assert twins == ['build --repo_env TF_CUDA_COMPUTE_CAPABILITIES="7.5"']


@pytest.mark.parametrize("era, count", [("3.1.0", 1), ("7.7.1", 2)])
def test_rules_with_a_toolchain_and_no_config_get_one(ws, era, count):
    project(ws, ROOTS + "crosstool = None")
    ws.write({".bazelrc": "import %workspace%/.tf_configure.bazelrc", ".bazelversion": era})
    whole_toolkit(ws)
    lines = configure(ws, "--cuda")["lines"]
    assert sum(line.startswith("build:cuda ") for line in lines) == count
    assert configure(ws, "--cuda")["lines"] == lines
    assert "--crosstool_top=@local_config_cuda//crosstool:toolchain" in ws.run("rc").out


def test_the_scripts_other_options_are_written_in_its_words(ws):
    ws.write({"configure.py": SCRIPT})
    result = configure(ws, TF_SYSTEM_LIBS="zlib curl")
    python = result["found"]["Python"]["paths"][0]
    assert set(result["lines"]) >= {
        f"build --python_path={python}",
        "build:opt --copt=" + host.pick("-Wno-sign-compare", "/arch:AVX"),
        "build:two --define with_two=true",
        'build --action_env TF_SYSTEM_LIBS="curl,zlib"',
        "test --flaky_test_attempts=3",
        "test --test_tag_filters=-benchmark-test,-no_oss,-gpu,-oss_serial",
    }
    # On Windows, the script turns every optional feature off.
    assert ("build --define with_one=true" in result["lines"]) != host.IS_WINDOWS
    assert os.path.isdir(value(result, "PYTHON_LIB_PATH"))
    assert ws.read("tools/python_bin_path.sh") == f"export PYTHON_BIN_PATH={python}\n"
    assert ws.read(".bazelrc") == "import %workspace%/.tf_configure.bazelrc\n"

    lines = configure(ws, TF_NEED_ONE=0, TF_NEED_TWO=1)["lines"]
    assert [line for line in lines if "with_" in line] == ["build --define with_two=true"]


def test_a_custom_op_gets_the_installed_frameworks_headers_library_and_abi(ws):
    ws.write({"tf/tf_configure.bzl": 'NAME = "TF_HEADER_DIR"', "tensorflow/__init__.py": ""})
    ws.write({".bazelrc": "try-import %workspace%/.op_configure.bazelrc"})
    package = ws.scratch / "site packages/tensorflow"
    put(package / "include/op.h")
    put(package / "libtensorflow_framework.so.2")
    put(package / "__init__.py", "raise ImportError('no driver')")
    env = {"PYTHONPATH": package.parent}
    assert "no driver" in only_finding(configure(ws, code=1, **env), "framework-not-found")
    assert "TensorFlow" not in configure(ws, "--nocustom_op", **env)["found"]

    compile_flags = [f"-I{package}/include", "-D_GLIBCXX_USE_CXX11_ABI=0", "--std=c++17"]
    link_flags = [f"-L{package}", "-l:libtensorflow_framework.so.2"]
    put(
        package / "__init__.py",
        "import types\nprint('a greeting')\n__version__ = '2.14.1'\n"
        f"sysconfig = types.SimpleNamespace(get_compile_flags=lambda: {compile_flags},"
        f" get_link_flags=lambda: {link_flags})\n",
    )
    result = configure(ws, **env)
    assert result["found"]["TensorFlow"]["version"] == "2.14.1"
    assert value(result, "TF_HEADER_DIR") == f"{package}/include"
    assert value(result, "TF_SHARED_LIBRARY_NAME") == "libtensorflow_framework.so.2"
    assert "-D_GLIBCXX_USE_CXX11_ABI=0" in ws.run("rc", env=machine(ws)).out
