"""The built-in rules_cuda, by the commands that it plans. tests/cuda/ runs them."""

import json

import pytest

from tests.e2e.cuda_support import cudnn, machine, nccl, shared, toolkit

LOAD = 'load("@rules_cuda//cuda:defs.bzl", "cuda_library", "requires_cuda")\n'


@pytest.fixture
def env(ws):
    root = toolkit(ws.scratch / "cuda", layout="conda")
    ws.write({"k.cu": "", "main.cc": ""})
    return machine(ws, CUDA_TOOLKIT_PATH=root, TF_CUDA_COMPUTE_CAPABILITIES="sm_75,8.0")


def command(ws, env, mnemonic, target, *flags):
    query = f"mnemonic({mnemonic}, {target})"
    graph = json.loads(ws.run("aquery", "--output=jsonproto", *flags, query, env=env).out)
    return graph["actions"][0]["arguments"]


@pytest.mark.parametrize(
    "attribute, flag, expected",
    [
        ([], "", ["75,code=sm_75", "80,code=sm_80", "80,code=compute_80"]),
        ([], "compute_80:sm_86;compute_90", ["80,code=sm_86", "90,code=compute_90"]),
        (["sm_100,sm_90a"], "sm_75", ["90a,code=sm_100", "90a,code=sm_90a"]),
    ],
)
def test_archs_come_from_the_target_the_flag_or_configure(ws, env, attribute, flag, expected):
    ws.write({"BUILD": LOAD + f'cuda_library(name = "k", srcs = ["k.cu"], archs = {attribute})'})
    words = command(ws, env, "CudaCompile", ":k", f"--@rules_cuda//cuda:archs={flag}")
    assert words[0] == f"{ws.scratch}/cuda/bin/nvcc"
    assert [word for word in words if "gencode" in word] == [
        f"-gencode=arch=compute_{rest}" for rest in expected
    ]


def test_each_kind_of_option_reaches_its_own_users(ws, env):
    ws.write(
        {
            "BUILD": LOAD
            + """
cuda_library(
    name = "low",
    srcs = ["k.cu"],
    defines = ["FOR_CUDA"],
    local_defines = ["OWN"],
    host_defines = ["FOR_ALL"],
    host_local_defines = ["OWN_HOST"],
    copts = ["--use_fast_math"],
    host_copts = ["-Wextra"],
    ptxasopts = ["-v"],
    host_linkopts = ["-lown"],
)
cuda_library(name = "high", srcs = ["k.cu"], deps = [":low"])
cc_binary(name = "main", srcs = ["main.cc"], deps = [":high"])
"""
        }
    )
    ours = {"-DFOR_CUDA", "-DOWN", "-DFOR_ALL", "-DOWN_HOST"}
    low = command(ws, env, "CudaCompile", ":low", "-c", "opt", "--cxxopt=-std=gnu++2a")
    assert set(low) >= ours | {"--use_fast_math", "-Xcompiler=-Wextra", "-Xcompiler=-O2", "-Xptxas"}
    assert [word for word in low if "-std=" in word] == ["-std=c++20"]
    skip = "--@rules_cuda//cuda:cc_host_compile_flags_to_skip=-Wall"
    high = command(ws, env, "CudaCompile", ":high", skip)
    assert ours & set(high) == {"-DFOR_CUDA", "-DFOR_ALL"}
    assert "-Xcompiler=-Wall" in set(low) - set(high)
    assert ours & set(command(ws, env, "CppCompile", ":main")) == {"-DFOR_ALL"}
    link = " ".join(command(ws, env, "CppLink", ":main"))
    assert "-lown" in link and "libcudart.so.12" in link


def test_the_libraries_that_configure_found_are_targets(ws, env):
    ws.write(
        {
            "MODULE.bazel": """
                bazel_dep(name = "rules_cuda", version = "0.2.5")
                cuda = use_extension("@rules_cuda//cuda:extensions.bzl", "toolchain")
                cuda.toolkit(name = "cuda", toolkit_path = "")
                use_repo(cuda, "cuda")
            """,
            ".bazelrc": "try-import %workspace%/.configure.bazelrc",
            "BUILD": 'cc_binary(name = "main", srcs = ["main.cc"], '
            'deps = ["@cuda//:nccl", "@cuda//:cudnn"])',
        }
    )
    refusal = ws.run("configure", code=1, env=env).err
    assert "nccl.h was not found" in refusal and "BUILD:1:1: a target depends on it" in refusal
    assert "NCCL was not found" in ws.run("build", "--keep_going", ":main", code=1, env=env).err

    nccl(ws.scratch / "a/include", ws.scratch / "b")
    cudnn(ws.scratch / "c", ws.scratch / "d", "9.1.0")
    shared(ws.scratch / "d", "cudnn_ops", "9.1.0")
    shared(ws.scratch / "d", "cudnn", "8.9.0")
    ws.run("configure", "--nccl_path=../b,../a", "--cudnn_path=../c,../d", env=env)
    link = " ".join(command(ws, env, "CppLink", ":main"))
    assert all(name in link for name in ["libnccl.so.2", "libcudnn.so.9", "libcudnn_ops.so.9"])
    assert "libcudnn.so.8" not in link
    inputs = ws.run("aquery", "mnemonic(CppCompile, :main)", env=env).out
    assert "include/nccl.h" in inputs and "include/cudnn_version.h" in inputs


def test_without_cuda_a_target_fails_with_the_fix_or_is_skipped(ws):
    ws.write(
        {
            "k.cu": "",
            "BUILD": LOAD + 'cuda_library(name = "k", srcs = ["k.cu"])',
            "maybe/BUILD": LOAD
            + 'cuda_library(name = "k", target_compatible_with = requires_cuda())',
        }
    )
    env = machine(ws, CUDA_TOOLKIT_PATH=ws.scratch)
    assert "Run `thyme configure`" in ws.run("build", ":k", code=1, env=env).err
    ws.run("build", "//maybe/...", env=env)
    assert "incompatible" in ws.run("build", "//maybe:k", code=1, env=env).err

    toolkit(ws.scratch)
    ws.run("build", "//maybe:k", env=env)
    ws.run("build", "//maybe:k", "--no@rules_cuda//cuda:enable", code=1, env=env)


def test_another_platform_is_refused(ws, env):
    other = 'platform(name = "other", constraint_values = ["@platforms//cpu:riscv64"])'
    ws.write({"BUILD": other})
    run = ws.run("build", "--platforms=:other", "@bazel_tools//tools/cuda:toolkit", code=1, env=env)
    assert "another platform" in run.err


@pytest.mark.parametrize("flag", ["compiler=clang", "archs=8.0"])
def test_what_is_not_supported_is_refused_by_name(ws, env, flag):
    ws.write({"BUILD": LOAD + 'cuda_library(name = "k", srcs = ["k.cu"])'})
    run = ws.run("build", ":k", f"--@rules_cuda//cuda:{flag}", code=1, env=env)
    assert flag.split("=")[1] in run.err


@pytest.mark.parametrize(
    "file, text",
    [
        ("WORKSPACE", 'local_repository(name = "rules_cuda", path = "own")'),
        (
            "MODULE.bazel",
            'bazel_dep(name = "rules_cuda")\n'
            'local_path_override(module_name = "rules_cuda", path = "own")',
        ),
        (".bazelrc", "common --override_repository=rules_cuda=%workspace%/own"),
    ],
)
def test_a_rules_cuda_that_the_workspace_chooses_is_used_as_it_is(ws, file, text):
    ws.write(
        {
            file: text,
            "own/MODULE.bazel": 'module(name = "rules_cuda")',
            "own/cuda/BUILD.bazel": "",
            "own/cuda/defs.bzl": 'WHOSE = "own"',
            "BUILD": 'load("@rules_cuda//cuda:defs.bzl", "WHOSE")\nprint(WHOSE)',
        }
    )
    assert ws.run("build", ":all").prints() == ["own"]
