"""protoc and pybind11 as this machine has them, so that the example needs no download."""

_PROTOBUF_BUILD = """
exports_files(["protoc"])

# The runtime is a dependency of the wheel, which pip supplies.
py_library(name = "protobuf_python", visibility = ["//visibility:public"])
"""

def _installed_protobuf(repository_ctx):
    protoc = repository_ctx.which("protoc")
    if not protoc:
        fail("protoc is not on PATH. On Debian, install protobuf-compiler.")
    repository_ctx.symlink(protoc, "protoc")
    repository_ctx.file("BUILD", _PROTOBUF_BUILD)

installed_protobuf = repository_rule(_installed_protobuf)

_PYBIND11_BUILD = """
cc_library(
    name = "pybind11",
    hdrs = glob(["include/**/*.h"]),
    includes = ["include"],
    visibility = ["//visibility:public"],
    deps = ["@rules_python//python/cc:current_py_cc_headers"],
)
"""

def _installed_pybind11(repository_ctx):
    headers = repository_ctx.path(repository_ctx.getenv("PYBIND11_INCLUDE", "/usr/include") + "/pybind11")
    if not headers.exists:
        fail("%s is missing. On Debian, install pybind11-dev; or set PYBIND11_INCLUDE." % headers)
    repository_ctx.symlink(headers, "include/pybind11")
    repository_ctx.file("BUILD", _PYBIND11_BUILD)

installed_pybind11 = repository_rule(_installed_pybind11)
