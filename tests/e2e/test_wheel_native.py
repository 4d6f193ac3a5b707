"""`thyme wheel`: extensions, the libraries that they need, and tags."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys

import pytest

from tests import host
from tests.e2e.wheel_support import (
    HEADERS,
    PYPROJECT,
    PYTHON_TAG,
    extension_source,
    make_wheel,
    package_files,
    run_unpacked,
    unpack,
)

MACHINE = platform.machine()
PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
WINDOWS = "--platforms=@bazel_tools//cross:windows_x86_64"
needs_mingw = pytest.mark.skipif(not shutil.which("x86_64-w64-mingw32-gcc"), reason="no MinGW")


def write_package(ws, value="1", before="", attributes="", data="[]", name="_ext.so"):
    ws.write(
        {
            **HEADERS,
            "pyproject.toml": PYPROJECT,
            "demo/ext.c": extension_source("_ext", value, before),
            "demo/__init__.py": "from ._ext import value",
            "demo/BUILD": f"""
                cc_library(name = "code", srcs = ["ext.c"], deps = ["@python"], alwayslink = True)
                cc_binary(name = "{name}", linkshared = True, {attributes or 'deps = [":code"]'})
                py_library(name = "demo", srcs = ["__init__.py"], data = ["{name}"] + {data})
            """,
        }
    )


def compile_library(path, source, *flags):
    path.parent.mkdir(parents=True, exist_ok=True)
    command = ["gcc", "-shared", "-fPIC", f"-Wl,-soname,{path.name}", "-xc", "-", "-o", path]
    subprocess.run([*command, *flags], input=source.encode(), check=True)


def run_path(file):
    said = subprocess.run(["readelf", "-d", file], capture_output=True, text=True, check=True)
    return re.findall(r"Library r(?:un)?path: \[(.*)\]", said.stdout)


def value_of(ws, wheel):
    return run_unpacked(ws, wheel, "import demo; print(demo.value)")


def test_built_libraries_come_in_by_need_and_find_each_other(ws):
    attributes = 'deps = [":code", "//lib:outer"], dynamic_deps = ["//lib:outside"]'
    write_package(ws, "outer()", "int outer(void);", attributes)
    ws.write(
        {
            "lib/inner.c": "int inner(void) { return 40; }",
            "lib/outer.c": "int inner(void); int outer(void) { return inner() + 2; }",
            "lib/BUILD": PUBLIC
            + 'cc_library(name = "inner", srcs = ["inner.c"])\n'
            + 'cc_library(name = "outer", srcs = ["outer.c"], deps = [":inner"])\n'
            + 'cc_shared_library(name = "inside", deps = [":inner"])\n'
            + 'cc_shared_library(name = "outside", deps = [":outer"], dynamic_deps = [":inside"])',
        }
    )
    wheel, _ = make_wheel(ws, "--linkopt=-Wl,-rpath,$ORIGIN/../other")
    staged = ["demo/__init__.py", "demo/_ext.so", "demo/libinside.so", "demo/liboutside.so"]
    assert package_files(wheel) == staged
    ws.run("clean")
    assert value_of(ws, wheel) == "42"
    assert run_path(unpack(ws, wheel) / "demo/_ext.so") == ["$ORIGIN:$ORIGIN/../other"]

    # Those that lie in a package stay in their place, and are not there twice.
    wheel, _ = make_wheel(ws, "//demo", "//lib:outside", "--rename=lib=demo/lib")
    assert package_files(wheel)[2:] == ["demo/lib/libinside.so", "demo/lib/liboutside.so"]
    assert value_of(ws, wheel) == "42"


def test_libraries_of_a_dynamic_link_keep_the_names_that_are_needed(ws):
    write_package(
        ws,
        "one()",
        "int one(void);",
        'srcs = ["ext.c"], linkstatic = False, ' + 'deps = ["@python", "//lib:one"]',
    )
    ws.write(
        {
            "lib/one.c": "int one(void) { return 1; }",
            "lib/BUILD": PUBLIC + 'cc_library(name = "one", srcs = ["one.c"])',
        }
    )
    wheel, _ = make_wheel(ws)
    (library,) = package_files(wheel)[2:]
    assert re.fullmatch(host.pick(r"demo/liblib_Slibone\.so", r"demo/one_\w+\.dll"), library)
    assert value_of(ws, wheel) == "1"


def test_a_prebuilt_library_gets_the_run_path_that_it_lacks(ws):
    write_package(ws, "outer()", "int outer(void);", 'deps = [":code", "//lib"]')
    ws.write({"lib/BUILD": PUBLIC + 'cc_library(name = "lib", srcs = glob(["*.so*"]))'})
    lib = ws.root / "lib"
    compile_library(lib / "libinner.so.1", "int inner(void) { return 5; }")
    outer = "int inner(void); int outer(void) { return inner(); }"
    compile_library(lib / "libouter.so", outer, f"-L{lib}", "-l:libinner.so.1")
    before = (lib / "libouter.so").read_bytes()
    wheel, _ = make_wheel(ws)
    assert run_path(unpack(ws, wheel) / "demo/libouter.so") == ["$ORIGIN"]
    assert value_of(ws, wheel) == "5"
    assert (lib / "libouter.so").read_bytes() == before

    wheel, _ = make_wheel(ws, "--exclude=libouter.so", "--exclude=lib/*.1")
    assert package_files(wheel) == ["demo/__init__.py", "demo/_ext.so"]
    assert "manylinux" in wheel.name


def test_a_library_of_the_machine_costs_the_manylinux_tag_unless_it_is_grafted(ws):
    system = ws.scratch / "system"
    compile_library(system / "libsys.so", "int sys(void) { return 9; }")
    write_package(ws, "sys()", "int sys(void);")
    flags = [f"--linkopt={flag}" for flag in [f"-L{system}", "-lsys", "-Wl,--no-as-needed"]]
    wheel, result = make_wheel(ws, *flags)
    assert wheel.name.endswith(f"-linux_{MACHINE}.whl")
    assert "[not-manylinux]" in result.err and "demo/_ext.so needs libsys.so" in result.err

    wheel, _ = make_wheel(ws, *flags, "--repair")
    first = wheel.read_bytes()
    assert make_wheel(ws, *flags, "--repair")[0].read_bytes() == first
    system.rename(ws.scratch / "gone")
    assert "manylinux" in wheel.name and value_of(ws, wheel) == "9"


@pytest.mark.parametrize(
    "value, library", [('dlopen("absent", RTLD_NOW) == NULL', "dl"), ("1", ":libexpat.so.1")]
)
def test_the_manylinux_tag_is_the_one_that_auditwheel_finds(ws, value, library):
    write_package(ws, value, "#include <dlfcn.h>")
    wheel, _ = make_wheel(ws, f"--linkopt=-l{library}")
    command = [sys.executable, "-m", "auditwheel", "show", wheel]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    found = re.search(r'platform\s+tag:\s+"(\w+)"', said)[1]
    assert wheel.name == f"demo-1.0-{PYTHON_TAG}-{PYTHON_TAG}-{found}.whl"


def test_a_manylinux_tag_out_of_reach_is_refused_before_the_build(ws):
    write_package(ws)
    result = ws.run("wheel", "--platform_tag=manylinux2014", code=1)
    assert "[manylinux-out-of-reach]" in result.err
    assert not (ws.root / "bazel-bin/demo").exists()
    fix = re.search(r"--platform_tag=(manylinux_2_\d+)", result.err)
    assert make_wheel(ws, fix[0])[0].name.endswith(f"-{fix[1]}_{MACHINE}.whl")


def test_the_python_and_abi_tags_follow_the_binaries(ws):
    if not host.IS_WINDOWS:  # which has no such suffix
        write_package(ws, name="_ext.abi3.so")
        assert f"-{PYTHON_TAG}-abi3-manylinux" in make_wheel(ws)[0].name
    ws.write(
        {
            "pyproject.toml": PYPROJECT,
            "tool/main.c": "int main(void) { return 0; }",
            "tool/BUILD": 'cc_binary(name = "tool", srcs = ["main.c"])',
        }
    )
    assert (
        host.pick("-py3-none-manylinux", "-py3-none-win_amd64") in make_wheel(ws, "//tool")[0].name
    )


def test_the_wheel_is_for_the_python_that_the_toolchain_chose(ws):
    write_package(ws)
    # It says what this Python says, but for the version.
    other = f"""
        #!/bin/sh
        "{host.PYTHON}" "$@" | sed 's/"version": \\[3, [0-9]*/"version": [3, 42/'
    """
    runtime = """
        load("@rules_python//python:defs.bzl", "py_runtime_pair")
        py_runtime(name = "three", interpreter = "other", python_version = "PY3")
        py_runtime_pair(name = "pair", py3_runtime = ":three")
        toolchain(name = "toolchain", toolchain = ":pair",
                  toolchain_type = "@bazel_tools//tools/python:toolchain_type")
    """
    ws.write({"py/other": other, "py/BUILD": runtime})
    anyway = host.pick([], ["--silence=wrong-python"])  # there the extension names its Python
    for flag in (
        "--extra_toolchains=//py:toolchain",
        f"--action_env=PYTHON_BIN_PATH={ws.root}/py/other",
    ):
        assert "-cp342-cp342-" in ws.run("wheel", flag, *anyway).err
    # For Windows, analysis asks first, since the extension is linked with its Python.
    refusal = host.pick("[python-not-found]", "--python=3.41: this machine has no such Python")
    assert refusal in ws.run("wheel", "--python=3.41", code=1).err


def test_an_extension_that_python_cannot_import_is_refused(ws):
    write_package(ws, name="_other.so")
    result = ws.run("wheel", code=1)
    assert "[extension-init]" in result.err and "[wheel-refused]" in result.err
    assert os.listdir(ws.root / "dist") == []


def test_flags_that_harm_a_wheel_are_named_with_their_line(ws):
    write_package(ws)
    ws.write({".bazelrc": "build --config=fast\nbuild:fast --copt=-march=native\n"})
    result = make_wheel(ws)[1]
    found = {finding["name"] for finding in json.loads(result.out)["findings"]}
    assert found == {"native-cpu-flag", "unoptimized-wheel"}
    assert re.search(r"WARNING: \S+/\.bazelrc:2:\d+: -march=native", result.err)
    ws.write({".bazelrc": "build -c opt --host_copt=-march=native\n"})
    assert "WARNING" not in make_wheel(ws)[1].err


def test_an_editable_tree_follows_sources_and_outlasts_clean(ws):
    write_package(ws, "3")
    wheel, _ = make_wheel(ws, "--editable")
    assert package_files(wheel) == ["_demo_editable.pth"]
    ws.run("clean")
    ws.write({"demo/__init__.py": "from . import _ext; value = _ext.value + 1"})
    code = "import site; site.addsitedir('.'); import demo; print(demo.value)"
    assert run_unpacked(ws, wheel, code) == "4"


WINDOWS_PACKAGE = {
    "pyproject.toml": PYPROJECT,
    "lib/one.c": "__declspec(dllexport) int one(void) { return 1; }",
    "lib/BUILD": PUBLIC
    + 'cc_library(name = "code", srcs = ["one.c"])\n'
    + 'cc_shared_library(name = "one", deps = [":code"])',
    "demo/ext.c": "int one(void); __declspec(dllexport) int PyInit__ext(void) { return one(); }",
    "demo/__init__.py": "",
    "demo/BUILD": """
        [cc_binary(name = name, srcs = ["ext.c"], deps = ["//lib:code"], linkshared = True,
                   dynamic_deps = ["//lib:one"]) for name in ["_ext.so", "sub/_ext.so"]]
        genrule(name = "copy", srcs = ["_ext.so"], outs = ["_ext.pyd"], cmd = "cp $< $@")
        py_library(name = "demo", srcs = ["__init__.py"], data = ["_ext.so", "sub/_ext.so"])
    """,
}


@needs_mingw
def test_on_windows_each_extension_is_a_pyd_with_its_dlls_beside_it(ws):
    ws.write(WINDOWS_PACKAGE)
    wheel, result = make_wheel(ws, WINDOWS)
    assert wheel.name == f"demo-1.0-{PYTHON_TAG}-{PYTHON_TAG}-win_amd64.whl"
    staged = ["__init__.py", "_ext.pyd", "one.dll", "sub/_ext.pyd", "sub/one.dll"]
    assert package_files(wheel) == [f"demo/{name}" for name in staged]
    assert "demo/_ext.so is a Windows extension, so it is staged as demo/_ext.pyd" in result.err
    # A rule's own copy is taken instead.
    assert package_files(make_wheel(ws, WINDOWS, "//demo", "//demo:copy")[0]) == package_files(
        wheel
    )


@needs_mingw
def test_delvewheel_grafts_a_dll_of_the_machine(ws):
    system = ws.scratch / "system"
    system.mkdir()
    command = ["x86_64-w64-mingw32-gcc", "-shared", "-xc", "-", "-o", system / "one.dll"]
    subprocess.run(command, input=WINDOWS_PACKAGE["lib/one.c"].encode(), check=True)
    build = f"""
        cc_binary(name = "_ext.so", srcs = ["ext.c"], linkshared = True,
                  linkopts = ["-L{system}", "{system}/one.dll"])
        py_library(name = "demo", srcs = ["__init__.py"], data = ["_ext.so"])
    """
    ws.write({**WINDOWS_PACKAGE, "demo/BUILD": build})
    ws.lend_as("delvewheel", f"{host.PYTHON} -m delvewheel")
    assert "[library-missing]" in ws.run("wheel", WINDOWS, code=1).err
    files = package_files(make_wheel(ws, WINDOWS, "--repair")[0])
    assert [name for name in files if re.fullmatch(r"demo\.libs/one-\w+\.dll", name)]


@pytest.mark.skipif(not shutil.which("aarch64-linux-gnu-gcc"), reason="no compiler for arm64")
def test_tags_follow_the_targets_python_and_platform(ws):
    ws.write(
        {
            "pyproject.toml": PYPROJECT,
            "demo/ext.c": "void *PyInit__ext(void) { return 0; }",
            "demo/BUILD": 'cc_binary(name = "_ext.so", srcs = ["ext.c"], linkshared = True)',
            "arm/bin/python3": b"\x7fELF",
            "arm/include/python3.13/patchlevel.h": "#define PY_MAJOR_VERSION 3\n"
            "#define PY_MINOR_VERSION 13\n",
            "arm/lib/python3.13/config-3.13-aarch64-linux-gnu/Makefile": "",
        }
    )
    args = ["//demo:_ext.so", f"--python={ws.root}/arm"]
    fix = re.search(r"--platforms=\S+", ws.run("wheel", *args, code=2).err)[0]
    assert make_wheel(ws, *args, fix)[0].name == "demo-1.0-cp313-cp313-manylinux_2_17_aarch64.whl"


def test_a_windows_python_is_for_the_processor_of_its_program(ws):
    arm64_program = b"MZ".ljust(60) + b"\x40\0\0\0PE\0\0\x64\xaa".ljust(300, b"\0")
    version = "#define PY_MAJOR_VERSION 3\n#define PY_MINOR_VERSION 13\n"
    ws.write({"win/python.exe": arm64_program, "win/include/patchlevel.h": version})
    ws.write({"pyproject.toml": PYPROJECT, "BUILD": 'exports_files(["a.py"])', "a.py": ""})
    assert "is for windows on aarch64" in ws.run("wheel", ":a.py", "--python=./win", code=2).err
