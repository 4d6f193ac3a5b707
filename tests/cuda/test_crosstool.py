"""A project's own toolchain whose compiler is a wrapper around nvcc, as TensorFlow's is."""

from tests.cuda.conftest import device_code

WRAPPER = """#!/usr/bin/env bash
words=("$@")
[[ " $* " == *" -x cuda "* ]] || exec %{gcc} "$@"
for ((i = 0; i < $#; i++)); do
  case ${words[i]} in
    -o) output=${words[++i]} ;;
    -c) source=${words[++i]} ;;
    -MF) dependencies=${words[++i]} ;;
    -nvcc_options=*) options+=("--${words[i]#*=}") ;;
  esac
done
exec %{root}/bin/nvcc -ccbin %{gcc} -gencode arch=compute_%{arch},code=sm_%{arch} "${options[@]}" \\
  -Xcompiler -fPIC -I. -x cu -MD -MF "$dependencies" -c "$source" -o "$output"
"""
CROSSTOOL = """
major_version: "local"
minor_version: ""
toolchain {
  toolchain_identifier: "nvcc"
  abi_version: "local"
  abi_libc_version: "local"
  compiler: "compiler"
  host_system_name: "local"
  target_system_name: "local"
  target_libc: "local"
  target_cpu: "k8"
  needsPic: true
  tool_path { name: "gcc" path: "wrapper" }
  %{tools}
  linker_flag: "-lstdc++"
  cxx_builtin_include_directory: "/usr"
  cxx_builtin_include_directory: "%{root}/include"
}
"""
TOOLCHAIN = """
package(default_visibility = ["//visibility:public"])
cc_toolchain_suite(name = "toolchain", toolchains = {"k8": ":nvcc"})
cc_toolchain(
    name = "nvcc",
    cpu = "k8",
    toolchain_identifier = "nvcc",
    all_files = ":wrapper",
    compiler_files = ":wrapper",
    dwp_files = ":wrapper",
    linker_files = ":wrapper",
    objcopy_files = ":wrapper",
    strip_files = ":wrapper",
    dynamic_runtime_libs = [":wrapper"],
    static_runtime_libs = [":wrapper"],
)
"""
# Like TensorFlow's, it knows one layout, and only capabilities written as X.Y.
RULE = """
def _impl(ctx):
    env = ctx.os.environ
    root = env["CUDA_TOOLKIT_PATH"]
    for name in ["include/cuda.h", "lib64/libcudart_static.a"]:
        if not ctx.path(root + "/" + name).exists:
            fail("no " + name)
    major, minor = env["TF_CUDA_COMPUTE_CAPABILITIES"].split(".")
    tools = ["ar", "cpp", "dwp", "gcov", "ld", "nm", "objcopy", "objdump", "strip"]
    values = {
        "%{root}": root,
        "%{gcc}": env["GCC_HOST_COMPILER_PATH"],
        "%{arch}": major + minor,
        "%{tools}": " ".join(['tool_path{name:"%s" path:"/usr/bin/%s"}' % (t, t) for t in tools]),
    }
    for name in ["BUILD", "CROSSTOOL", "wrapper"]:
        ctx.template("crosstool/" + name, Label("//gpu:" + name + ".tpl"), values)

cuda_configure = repository_rule(_impl, environ = ["CUDA_TOOLKIT_PATH"])
"""


def test_a_wrapper_of_nvcc_compiles_from_the_values_of_configure(ws, cuda):
    ws.write(
        {
            ".bazelversion": "0.19.2",
            ".bazelrc": "import %workspace%/.tf_configure.bazelrc",
            "WORKSPACE": """
                load("//gpu:cuda_configure.bzl", "cuda_configure")
                cuda_configure(name = "local_config_cuda")
            """,
            "gpu/BUILD": "",
            "gpu/cuda_configure.bzl": RULE,
            "gpu/BUILD.tpl": TOOLCHAIN,
            "gpu/CROSSTOOL.tpl": CROSSTOOL,
            "gpu/wrapper.tpl": WRAPPER,
            "BUILD": """
                cc_binary(
                    name = "op.so",
                    srcs = ["kernel.cu.cc"],
                    copts = ["-x cuda", "-nvcc_options=expt-relaxed-constexpr"],
                    linkshared = True,
                )
            """,
            "kernel.cu.cc": """
                constexpr int one() { return 1; }
                __global__ void fill(int *out) { *out = one(); }
            """,
        }
    )
    table = ws.run("configure", f"--cuda_path={cuda}", "--cuda_capabilities=sm_75").out
    assert "CUDA root" in table
    ws.run("build", ":op.so")
    assert device_code(cuda, ws.root / "bazel-bin/op.so") == (["75"], [])
