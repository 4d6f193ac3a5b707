"""`thyme configure`: what it finds, what it refuses, and the rc file that it writes."""

import json
import os
import pty
import subprocess

import pytest

from tests import host
from tests.e2e.cuda_support import LAYOUTS, cudnn, defines, machine, nccl, put, shared, toolkit

RC = ".configure.bazelrc"
SEEN = """
def _impl(ctx):
    ctx.file("BUILD", 'exports_files(["value"])')
    ctx.file("value", ctx.os.environ.get("NCCL_HDR_PATH", "unset"), legacy_utf8 = False)

seen = repository_rule(_impl, environ = ["NCCL_HDR_PATH"])
"""


@pytest.fixture(autouse=True)
def imported(ws):
    ws.write({".bazelrc": f"try-import %workspace%/{RC}\n"})
    host.program(ws.scratch / "bin/nvidia-smi", "#!/bin/sh\nexit 9\n")


def configure(ws, *args, code=0, **variables):
    run = ws.run("configure", "--json", *args, code=code, env=machine(ws, **variables))
    return json.loads(run.out)


def only_finding(result, name):
    assert [finding["name"] for finding in result["findings"]] == [name]
    return json.dumps(result["findings"][0])


def value(result, name):
    lines = [line for line in result["lines"] if f" {name}=" in line]
    return lines[0].split("=", 1)[1].strip('"') if lines else None


def test_a_machine_without_cuda_gets_its_python_compiler_and_cpu(ws):
    run = ws.run("configure", env=machine(ws))
    rows = {line.split()[0]: line for line in run.out.splitlines()}
    assert "{}.{}.{}".format(*host.PYTHON_VERSION) in rows["Python"]
    gcc = host.output_of([host.GCC, "-dumpfullversion", "-dumpversion"]).strip()
    assert f"GCC {gcc}" in rows["Compiler"]
    with open("/proc/cpuinfo") as info:
        assert ("avx2" in info.read().split()) == ("avx2" in rows["CPU"].split())
    assert "not found" in rows["CUDA"]
    assert "PYTHON_BIN_PATH" in ws.read(RC) and "CUDA" not in ws.read(RC)


def test_the_python_that_was_named_runs_programs(ws):
    python = host.venv(ws.scratch / "e v")
    ws.write({"BUILD": 'py_binary(name = "p", srcs = ["p.py"])'})
    ws.write({"p.py": "import sys\nprint(sys.prefix)"})
    configure(ws, f"--python=../{python.relative_to(ws.scratch)}")
    assert ws.run("run", ":p").out == host.spelled(ws.scratch / "e v") + "\n"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_toolkit_is_found_in_each_layout(ws, layout):
    root = toolkit(ws.scratch / "cuda", layout=layout)
    result = configure(ws)
    found = result["found"]
    assert found["CUDA"]["version"] == "12.4.89"
    assert found["CUDA runtime"]["version"] == "12.4"
    names = [os.path.basename(path) for path in found["CUPTI"]["paths"]]
    assert names == ["cupti.h", "cupti.lib" if layout == "windows" else "libcupti.so.12"]
    assert not found["cuDNN"]["used"] and not found["NCCL"]["used"]
    assert value(result, "CUDA_TOOLKIT_PATH") == str(root)


def test_pips_wheels_are_found_through_python(ws):
    python = host.venv(ws.scratch / "env")
    (site,) = ws.scratch.glob(host.pick("env/lib/*/site-packages", "env/Lib/site-packages"))
    toolkit(site / "nvidia/cu13", "13.2", "pip")
    put(site / "nvidia/nccl/include/nccl.h", defines("NCCL", "2.27.5"))
    put(site / "nvidia/nccl/lib/libnccl.so.2", "NCCL version %d\0NCCL version 2.27.5+cuda13.0")
    result = configure(ws, TF_CUDA_PATHS="", TF_CUDA_VERSION="13.2", PYTHON_BIN_PATH=python)
    assert value(result, "CUDA_TOOLKIT_PATH") == f"{site}/nvidia/cu13"
    assert value(result, "NCCL_HDR_PATH") == f"{site}/nvidia/nccl/include"

    put(site / "nvidia/nccl/lib/libnccl.so.2", "NCCL version 2.21.5+cuda13.0")
    library = site / "nvidia/nccl"
    result = configure(ws, f"--nccl_path={library}", code=1, TF_CUDA_PATHS=site / "nvidia/cu13")
    text = only_finding(result, "cuda-version-mismatch")
    assert "2.27.5" in text and "2.21.5" in text


def test_a_link_on_path_leads_to_its_toolkit(ws):
    root = toolkit(ws.scratch / "elsewhere")
    (ws.scratch / "bin/nvcc").symlink_to(root / "bin/nvcc")
    assert value(configure(ws, TF_CUDA_PATHS=""), "CUDA_TOOLKIT_PATH") == str(root)


def test_the_version_chooses_among_toolkits(ws):
    roots = [toolkit(ws.scratch / release, release) for release in ("11.10", "11.1")]
    both = ",".join(map(str, roots))
    result = configure(ws, "--cuda_version=11.1", TF_CUDA_PATHS=both)
    assert value(result, "CUDA_TOOLKIT_PATH") == str(roots[1])
    result = configure(ws, "--cuda_version=12", code=1, TF_CUDA_PATHS=both)
    text = only_finding(result, "cuda-version-mismatch")
    assert "--cuda_version=12" in text and "11.10.89" in text and "11.1.89" in text


def test_nvcc_and_its_header_must_agree(ws):
    put(toolkit(ws.scratch / "cuda") / "include/cuda.h", "#define CUDA_VERSION 11080\n")
    text = only_finding(configure(ws, "--cuda", code=1), "cuda-version-mismatch")
    assert "nvcc is CUDA 12.4.89" in text and "cuda.h is CUDA 11.8" in text
    assert not (ws.root / RC).exists()


@pytest.mark.parametrize("version", ["7.6.5", "9.10.2"])
def test_cudnn_is_found_with_its_header_apart(ws, version):
    toolkit(ws.scratch / "cuda")
    usr = ws.scratch / "usr"
    cudnn(usr / "include/x86_64-linux-gnu", usr / "lib/x86_64-linux-gnu", version)
    result = configure(ws, CUDNN_INSTALL_PATH=usr / "lib/x86_64-linux-gnu")
    assert result["found"]["cuDNN"]["version"] == version


def test_tensorrt_states_its_version_through_other_macros(ws):
    root = toolkit(ws.scratch / "cuda")
    put(root / "include/NvInfer.h")
    parts = {"MAJOR": 10, "MINOR": 13, "PATCH": 2}
    lines = [f"#define TRT_{name}_ENTERPRISE {part}\r\n" for name, part in parts.items()]
    lines += [f"#define NV_TENSORRT_{name} TRT_{name}_ENTERPRISE //!< it\r\n" for name in parts]
    put(root / "include/NvInferVersion.h", "".join(lines))
    shared(root / "lib64", "nvinfer", "10.13.2")
    assert configure(ws, "--tensorrt")["found"]["TensorRT"]["version"] == "10.13.2"
    assert not configure(ws, "--notensorrt")["found"]["TensorRT"]["used"]


def test_a_header_is_paired_with_the_library_of_its_own_version(ws):
    root = toolkit(ws.scratch / "cuda")
    nccl(root / "include", root / "lib64", "2.18.3", library_version="2.7.8")
    result = configure(ws)
    text = only_finding(result, "cuda-version-mismatch")
    assert "nccl.h is NCCL 2.18.3" in text and "libnccl.so.2 is NCCL 2.7.8" in text
    assert result["written"] and not result["found"]["NCCL"]["used"]
    assert configure(ws, "TF_NCCL_VERSION=2", code=1)["errors"] == 1

    shared(ws.scratch / "other", "nccl", "2.18.3")
    result = configure(ws, TF_CUDA_PATHS=f"{root},{ws.scratch}/other")
    assert value(result, "NCCL_INSTALL_PATH") == f"{ws.scratch}/other"


def test_what_is_asked_for_must_be_there(ws):
    assert "nvcc" in only_finding(configure(ws, code=1, TF_NEED_CUDA=1), "cuda-not-found")
    root = toolkit(ws.scratch / "cuda")
    put(root / "include/nccl.h", defines("NCCL", "2.18.3"))
    text = only_finding(configure(ws, "--nccl_version=2", code=1), "cuda-library-not-found")
    assert "libnccl.so" in text and f"{root}/include/nccl.h" in text and f"{root}/lib64" in text


@pytest.mark.parametrize(
    "variable, given, name",
    [
        ("TF_NEED_CUDA", "maybe", "bad-switch"),
        ("TF_NCCL_VERSION", "two", "bad-cuda-version"),
        ("TF_CUDA_COMPUTE_CAPABILITIES", "7.5;8.0", "bad-compute-capability"),
        ("TF_CUDA_COMPUTE_CAPABILITIES", "75", "bad-compute-capability"),
        ("TF_CUDA_COMPUTE_CAPABILITIES", "3.5", "compute-capability-unsupported"),
        ("TF_CUDA_COMPUTE_CAPABILITIES", "sm_80a", "compute-capability-unsupported"),
        ("TF_NEED_ROCM", "1", "configure-unsupported"),
        ("PYTHON_BIN_PATH", "no-such-python", "python-not-found"),
        ("CC", "no-such-cc", "compiler-not-found"),
        ("CC_OPT_FLAGS", "-mno-such-flag", "compiler-failed"),
    ],
)
def test_a_bad_value_is_refused_by_name(ws, variable, given, name):
    toolkit(ws.scratch / "cuda")
    result = configure(ws, code=1, **{variable: given})
    assert result["findings"][0]["name"] == name
    assert variable in json.dumps(result["findings"][0]) and not result["written"]


def test_a_wrong_command_line_exits_with_2(ws):
    assert "NAME=VALUE" in ws.run("configure", "//...", code=2).err
    ws.run("configure", "--copt=-O2", code=2)


@pytest.mark.parametrize("release", ["10.1", "12.4"])
def test_capabilities_default_to_the_gpus_and_else_to_the_toolkits(ws, release):
    toolkit(ws.scratch / "cuda", release)
    name = "TF_CUDA_COMPUTE_CAPABILITIES"
    assert value(configure(ws), name) == "sm_50,sm_75,sm_80,compute_90"
    host.program(ws.scratch / "bin/nvidia-smi", "#!/bin/sh\nprintf '8.0\\n7.5\\n8.0\\n'\n")
    assert value(configure(ws), name) == "7.5,8.0"
    result = configure(ws, "--cuda_capabilities=sm_90a, compute_80")
    assert value(result, name) == "sm_90a,compute_80"
    host.program(ws.scratch / "bin/nvidia-smi", "#!/bin/sh\necho 12.0\n")
    assert "GPU" in only_finding(configure(ws, code=1), "compute-capability-unsupported")


def test_a_host_compiler_within_the_toolkits_bounds_is_chosen(ws):
    root = toolkit(ws.scratch / "cuda", gcc=8, clang=7)
    text = only_finding(configure(ws, "--cuda", code=1), "cuda-host-compiler")
    assert "up to 8" in text and "g++-8" in text and f"{root}/include/crt/host_config.h" in text

    older = host.program(ws.scratch / "bin/gcc-7", "#!/bin/sh\necho '#define __GNUC__ 7'\n")
    assert value(configure(ws, "--cuda"), "GCC_HOST_COMPILER_PATH") == str(older)
    result = configure(ws, "--cuda", "--cuda_host_compiler=gcc", code=1)
    assert f"GCC_HOST_COMPILER_PATH={older}" in only_finding(result, "cuda-host-compiler")


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the flag is for x86")
def test_opt_flags_beyond_this_cpu_get_a_warning(ws):
    result = configure(ws, "--opt_flags=-O3 -mavx512er")  # only the Xeon Phi has it
    assert "avx512er" in only_finding(result, "opt-flags-beyond-cpu")
    assert "build:opt --copt=-mavx512er" in result["lines"]


@pytest.mark.parametrize("rc", [RC, ".tf_configure.bazelrc"])
def test_an_odd_path_reaches_the_build_unchanged(ws, rc):
    ws.write(
        {
            ".bazelrc": f"import %workspace%/{rc}\n",
            "seen.bzl": SEEN,
            "WORKSPACE": 'load("//:seen.bzl", "seen")\nseen(name = "seen")',
            "BUILD": 'genrule(name = "g", srcs = ["@seen//:value"], outs = ["o"], '
            'cmd = "cp $< $@")',
        }
    )
    toolkit(ws.scratch / "cuda")
    only_on_linux = host.pick('\t"d" \\f \\', "")
    headers = ws.scratch / f"a b 'c' #e $g `h` %workspace%, é{only_on_linux}"
    nccl(headers, ws.scratch / "lib")
    configure(ws, NCCL_HDR_PATH=headers, NCCL_INSTALL_PATH="../lib")
    ws.run("build", ":g", env=machine(ws))
    assert ws.read("bazel-bin/o") == str(headers)


@pytest.mark.parametrize("rc", [RC, ".tf_configure.bazelrc"])
def test_a_path_with_a_newline_is_refused(ws, rc):
    ws.write({".bazelrc": f"import %workspace%/{rc}\n"})
    toolkit(ws.scratch / "cuda")
    configure(ws)
    before = ws.read(rc)
    headers = ws.scratch / "two\nlines"
    nccl(headers, ws.scratch / "lib")
    result = configure(ws, code=1, NCCL_HDR_PATH=headers, NCCL_INSTALL_PATH="../lib")
    assert "NCCL_HDR_PATH has a newline" in only_finding(result, "value-not-writable")
    assert ws.read(rc) == before


def test_the_users_own_lines_stay(ws):
    toolkit(ws.scratch / "cuda")
    configure(ws)
    path = ws.root / RC
    path.write_bytes(b"\xef\xbb\xbf# above\r\n" + path.read_bytes() + b"build --jobs=3\r\n# end")
    path.chmod(0o600)
    configure(ws, "--nocuda")
    text = path.read_bytes()
    assert text.startswith(b"# above\r\n") and text.endswith(b"build --jobs=3\r\n# end")
    assert b"CUDA_TOOLKIT_PATH" not in text and b'TF_NEED_CUDA="0"' in text
    assert host.IS_WINDOWS or path.stat().st_mode & 0o777 == 0o600

    path.write_bytes(text + b"\ncommon --repo_env=TF_NEED_CUDA=1\n")
    assert "TF_NEED_CUDA=0" in only_finding(configure(ws, "--nocuda"), "configure-overridden")

    damaged = text.replace(b"# END", b"# ")
    path.write_bytes(damaged)
    only_finding(configure(ws, code=1), "rc-marks-damaged")
    assert path.read_bytes() == damaged


def test_the_lines_of_a_projects_script_become_comments(ws):
    kept = ["build --action_env MINE=1", "build --config=cuda --jobs=2", "build:x --copt=-O1"]
    stale = ['build --action_env PYTHON_BIN_PATH="/gone"', "build --config=cuda"]
    ws.write({RC: "\n".join(kept + stale)})
    configure(ws)
    after = ws.read(RC).split("# END thyme configure\n")[1].splitlines()
    assert after == kept + [f"# replaced by thyme configure: {line}" for line in stale]


def test_the_line_to_add_is_given_where_nothing_imports_the_file(ws):
    ws.write({".bazelrc": "build --jobs=3\n"})
    result = configure(ws)
    only_finding(result, "rc-not-imported")
    assert ws.read(".bazelrc") == "build --jobs=3\n"
    ws.write({".bazelrc": result["findings"][0]["fix"]["paste"]})
    assert configure(ws)["imported"]


def answer_on_a_terminal(ws, typed, env):
    ours, theirs = pty.openpty()
    os.write(ours, typed)
    command = [*ws.tool, "configure"]
    streams = {"stdin": theirs, "stderr": theirs, "stdout": subprocess.DEVNULL}
    subprocess.run(command, cwd=ws.root, env={**os.environ, **env}, check=True, **streams)
    shown = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    return shown


def test_a_terminal_is_asked_only_where_there_is_a_choice(ws):
    first = toolkit(ws.scratch / "cuda")
    assert "Which" not in answer_on_a_terminal(ws, b"", machine(ws))
    second = toolkit(ws.scratch / "newer", "13.0")
    env = machine(ws, TF_CUDA_PATHS=f"{first},{second}")
    assert answer_on_a_terminal(ws, b"7\n2\n", env).count("2. CUDA 13.0.89") == 2
    assert f'CUDA_TOOLKIT_PATH="{second}"' in ws.read(RC)

    ws.write({".bazelrc": "build:cuda --define=gpu=1\n"})
    assert "1. none" in answer_on_a_terminal(ws, b"\n", machine(ws))
    assert "cuda" not in ws.read(RC).lower()
    answer_on_a_terminal(ws, b"2\n", machine(ws))
    assert "build --config=cuda" in ws.read(RC)
