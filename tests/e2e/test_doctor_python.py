"""`thyme doctor` on extensions, generated code, and the wheels of requirements."""

import shutil
import zipfile

import pytest

from tests import host
from tests.conftest import ROOT
from tests.e2e.findings_support import compile_to, cure, doctor, names, needs_mingw, only, words

WINDOWS = "--platforms=@bazel_tools//cross:windows_x86_64"
LINUX = ["@platforms//os:linux", "@platforms//cpu:x86_64"]
SO = host.pick(".so", ".pyd")
INIT = "// PyInit_old\nvoid *PyInit_fast(void) { return 0; }\n"


def library(name, more='srcs = ["m.c"]'):
    """As in Bazel, only a copy can be named NAME.pyd."""
    built = name.replace(".pyd", ".dll")
    copy = f'genrule(name = "pyd", srcs = ["{built}"], outs = ["{name}"], cmd = "cp $< $@")\n'
    return f'cc_binary(name = "{built}", {more}, linkshared = True)\n' + copy * (built != name)


def extension(ws, name, more=""):
    ws.write({"BUILD": library(name) + more, "m.c": INIT})


def test_a_module_of_another_name_than_its_file(ws):
    extension(ws, f"quick{SO}")
    finding = only(doctor(ws), "extension-init")
    assert finding["fix"]["paste"] == "void *PyInit_quick(void) { return 0; }"
    cure(ws, finding)
    ws.run("audit", f"bazel-bin/quick{SO}")


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("fast.so", ""),
        (host.pick("fast.abi3.so", "fast.cp311-win_amd64.pyd"), ""),
        ("core", 'genrule(name = "g", srcs = ["core"], outs = ["fast.so"], cmd = "cp $< $@")'),
        ("raw.so", 'genrule(name = "g", srcs = ["raw.so"], outs = ["fast.so"], cmd = "cp $< $@")'),
        ("core.so", 'cc_binary(name = "other.so", srcs = ["core.so"], linkshared = True)'),
    ],
)
def test_extensions_that_are_sound(ws, name, more):
    extension(ws, name if more else name.replace(".so", SO), more.replace("fast.so", f"fast{SO}"))
    assert doctor(ws) == []


def test_a_module_name_that_a_macro_gives_is_not_judged(ws):
    build = library(f"a{SO}", 'srcs = ["m.cc"], copts = ["-Dname=a"]')
    for name in ("name", "EXTENSION_NAME"):
        ws.write({"BUILD": build, "m.cc": f"PYBIND11_MODULE({name}, m) {{}}"})
        assert doctor(ws) == []


def test_a_target_with_no_suffix_gets_the_name_of_a_library(ws):
    extension(ws, "fast")
    if host.IS_WINDOWS:
        assert "will not import fast.dll" in only(doctor(ws), "extension-suffix")["message"]
    else:
        finding = only(doctor(ws), "extension-init", "warning")
        assert "name the file fast.so" in finding["fix"]["text"]


def test_a_dll_gets_the_suffix_of_an_extension(ws):
    extension(ws, "fast.dll")
    cure(ws, only(doctor(ws), "extension-suffix"))
    ws.run("audit", f"bazel-bin/fast{SO}")


@needs_mingw
@pytest.mark.parametrize(("name", "severity"), [("fast.so", "warning"), ("fast.dll", "error")])
def test_a_suffix_that_windows_does_not_import(ws, name, severity):
    extension(ws, name)
    cure(ws, only(doctor(ws, WINDOWS), "extension-suffix", severity), WINDOWS)
    ws.run("audit", "bazel-bin/fast.pyd")


def test_a_prebuilt_extension_for_another_system(ws):
    compile_to(ws.root / "fast.so", INIT, "-shared")
    ws.write({"BUILD": 'filegroup(name = "a", srcs = glob(["*.so"]))'})
    ws.write({"linux/BUILD": f'platform(name = "linux", constraint_values = {LINUX})'})
    for_linux = host.pick([], ["--platforms=//linux"])
    assert doctor(ws, *for_linux) == []
    assert "ELF" in words(only(doctor(ws, WINDOWS), "wrong-platform"))
    (ws.root / "fast.so").rename(ws.root / "quick.so")
    only(doctor(ws, *for_linux), "extension-init")


def project(*requirements):
    lines = "".join(f'    "{text}",\n' for text in requirements)
    return f'[project]\nname = "p"\ndynamic = ["version"]\ndependencies = [\n{lines}]\n'


def generated(ws, version):
    protoc = f'#!/bin/sh\ntest $1 = --version && echo "libprotoc {version}" || : >$1\n'
    build = 'genrule(name = "g", outs = ["a_pb2.py"], tools = ["protoc"], cmd = "./protoc $@")'
    ws.write({"protoc": protoc, "BUILD": build})


@pytest.mark.parametrize(
    ("version", "requires", "severity", "cured"),
    [
        ("28.3", "tensorflow==2.14.1", "error", "tensorflow>=2.18"),
        (
            "28.3",
            "protobuf>=4.21,<5; os_name != 'nt'",
            "error",
            "protobuf>=5.28.3; os_name != 'nt'",
        ),
        ("28.3", "protobuf<7", "warning", "protobuf>=5.28.3,<7"),
        ("3.9.2", "protobuf>=3.9", "error", "protobuf>=3.9,<4"),
    ],
)
def test_the_generator_against_the_requirements(ws, version, requires, severity, cured):
    generated(ws, version)
    ws.write(
        {
            "pyproject.toml": project(
                "numpy", requires, *(["protobuf>=5.28.3"] * ("tensorflow" in requires))
            )
        }
    )
    finding = only(doctor(ws), "protobuf-runtime", severity)
    assert finding["fix"]["paste"] == f'    "{cured}",'
    cure(ws, finding)


def test_a_generator_that_is_yet_to_be_built(ws):
    files = {
        "WORKSPACE": 'local_repository(name = "pb", path = "pb")',
        "pb/WORKSPACE": "",
        "pb/BUILD": 'cc_binary(name = "protoc", srcs = ["m.c"],'
        ' visibility = ["//visibility:public"])',
        "pb/m.c": "",
        "pb/src/google/protobuf/stubs/common.h": "#define GOOGLE_PROTOBUF_VERSION 5028003\n",
        "BUILD": 'genrule(name = "g", outs = ["a_pb2.py"], tools = ["@pb//:protoc"], cmd = "")',
        "requirements.txt": "# pinned\n-r other.txt\nprotobuf==5.27.1 \\\n    --hash=sha256:00\n",
    }
    ws.write(files)
    finding = only(doctor(ws, ":g"), "protobuf-runtime")
    assert "protoc 28.3" in words(finding)
    assert finding["fix"]["place"]["line"] == 3


def test_with_no_requirements_any_generator_will_do(ws):
    generated(ws, "3.8.0")
    assert doctor(ws) == []


def test_the_installed_tensorflow_of_a_custom_op(ws):
    generated(ws, "28.3")
    (ws.scratch / "site/tensorflow_cpu-2.14.1.dist-info").mkdir(parents=True)
    flag = f"--action_env=TF_SHARED_LIBRARY_DIR={ws.scratch}/site/tensorflow"
    assert "protobuf>=3.20.3,<5" in words(only(doctor(ws, flag), "protobuf-runtime"))


def test_targets_and_flags_of_tool_thyme_are_the_default(ws):
    extension(ws, f"fast{SO}", 'cc_library(name = "broken", deps = [":gone"])')
    settings = f'[tool.thyme]\ntargets = ["//:fast{SO}"]\nflags = ["--copt=-fnonsense"]\n'
    ws.write({"pyproject.toml": '[project]\nname = "p"\nversion = "1"\n' + settings})
    only(doctor(ws), "compiler-flag")


def publish(folder, name, tag, *requires):
    folder.mkdir(exist_ok=True)
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n"
    with zipfile.ZipFile(folder / f"{name}-1.0-{tag}.whl", "w") as wheel:
        wheel.writestr(
            f"{name}-1.0.dist-info/METADATA",
            metadata + "".join(f"Requires-Dist: {r}\n" for r in requires),
        )
        wheel.writestr(f"{name}-1.0.dist-info/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")


def test_a_requirement_with_no_wheel_for_windows(ws):
    folder = ws.scratch / "wheels"
    publish(folder, "records", "py3-none-manylinux_2_28_x86_64")
    publish(folder, "loader", "py3-none-any", "records")
    publish(folder, "careful", "py3-none-any", 'records; sys_platform != "win32"')
    ws.write({"BUILD": 'filegroup(name = "a")', "pyproject.toml": project("careful", "loader>=1")})
    env = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(folder)}
    assert doctor(ws, env=env) == []
    finding = only(doctor(ws, WINDOWS, env=env), "no-wheel-for-target")
    assert "loader 1.0 -> records" in words(finding)
    assert finding["fix"]["paste"] == "    \"loader>=1; sys_platform != 'win32'\","
    cure(ws, finding, WINDOWS, env=env)

    ws.write({"pyproject.toml": project("unheard")})
    assert names(doctor(ws, WINDOWS, env=env)) == ["warning no-wheel-for-target"]


@pytest.mark.parametrize("name", ["spelling", "wordcount"])
def test_the_examples_have_no_finding(ws, name):
    ws.lend("protoc")
    ws.root = ws.scratch / name
    shutil.copytree(
        ROOT / "examples" / name, ws.root, ignore=shutil.ignore_patterns("bazel-*", "dist")
    )
    # Only `thyme wheel` gives the extension the suffix that Windows wants.
    is_misnamed = host.IS_WINDOWS and name == "spelling"
    assert names(doctor(ws)) == ["warning extension-suffix"] * is_misnamed
