"""Rules for CUDA, under the names and with the attributes of rules_cuda."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_test")
load("//cuda/builtin:rules.bzl", _cuda_library = "cuda_library", _cuda_objects = "cuda_objects")

cuda_library = _cuda_library
cuda_objects = _cuda_objects

_OF_THE_LIBRARY = """alwayslink archs copts defines deps hdrs host_copts host_defines host_linkopts
host_local_defines includes linkopts local_defines ptxasopts rdc srcs""".replace("\n", " ").split(" ")

_OF_BOTH = ["features", "tags", "target_compatible_with", "testonly"]

def _program(make, name, attrs):
    library = {key: value for key, value in attrs.items() if key in _OF_THE_LIBRARY + _OF_BOTH}
    cuda_library(name = "_" + name, visibility = ["//visibility:private"], **({"alwayslink": True} | library))
    make(name = name, deps = ["_" + name], **{key: value for key, value in attrs.items() if key not in _OF_THE_LIBRARY})

def cuda_binary(name, **attrs):
    """A cc_binary whose sources nvcc compiles."""
    _program(cc_binary, name, attrs)

def cuda_test(name, **attrs):
    """A cc_test whose sources nvcc compiles."""
    _program(cc_test, name, {"testonly": True} | attrs)

def _when(condition, value, otherwise):
    return select({Label(condition): value, "//conditions:default": otherwise})

def requires_cuda():
    """For `target_compatible_with`: skips the target where CUDA is off or absent."""
    never = [Label("@platforms//:incompatible")]
    return _when("//cuda:is_enabled", [], never) + _when("//cuda:is_valid_toolchain_found", [], never)

def if_linux(if_true, if_false = []):
    return _when("@platforms//os:linux", if_true, if_false)

def if_windows(if_true, if_false = []):
    return _when("@platforms//os:windows", if_true, if_false)
