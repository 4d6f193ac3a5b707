"""Which interpreter runs a Python program, and which headers an extension gets."""

import os
from pathlib import Path

import pytest

from tests import host

VERSION = "{}.{}".format(*host.PYTHON_VERSION)
ABSENT = "3.19"
ON_PATH = {"PATH": f"{Path(host.PYTHON).parent}:{os.environ['PATH']}"}
FLAG = "--@rules_python//python/config_settings:python_version"
WHO = "import os, sys; print(os.environ.get('VIA', 'plain'), '%d.%d' % sys.version_info[:2])\n"

EXTENSION = {
    "answer.c": """
        #include <Python.h>
        static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "answer"};
        PyMODINIT_FUNC PyInit_answer(void) {
            PyObject *module = PyModule_Create(&definition);
            PyModule_AddIntConstant(module, "minor", PY_MINOR_VERSION);
            return module;
        }
    """,
    "use.py": "import answer, sys; print(answer.minor == sys.version_info.minor)\n",
    "BUILD": f"""
        cc_binary(name = "answer.so", srcs = ["answer.c"], linkshared = True,
                  deps = ["@rules_python//python/cc:current_py_cc_headers"])
        genrule(name = "pyd", srcs = ["answer.so"], outs = ["answer.pyd"], cmd = "cp $< $@")
        py_binary(name = "use", srcs = ["use.py"], data = ["answer.{host.pick("so", "pyd")}"])
        py_binary(name = "plain", srcs = ["use.py"], main = "use.py")
    """,
}


def wrapper(name):
    return host.startable(f'#!/bin/sh\nVIA={name} exec {host.PYTHON} "$@"\n')


def module(*versions, default):
    lines = ['bazel_dep(name = "rules_python", version = "1.6.0")']
    lines += ['python = use_extension("@rules_python//python/extensions:python.bzl", "python")']
    lines += [
        f'python.toolchain(python_version = "{v}", is_default = {v == default})' for v in versions
    ]
    return "\n".join([*lines, 'use_repo(python, python = "python_versions")\n'])


@pytest.fixture
def runtimes(ws):
    ws.write({
        "WORKSPACE": 'workspace(name = "proj")',
        "who.py": WHO,
        "inside.sh": wrapper("inside"),
        "outside.sh": wrapper("outside"),
        "extra.txt": "",
        "probe.bzl": """
            def _impl(ctx):
                info = ctx.attr.program[PyRuntimeInfo]
                print(info.python_version, info.interpreter and info.interpreter.short_path,
                      info.interpreter_path, info.stub_shebang,
                      info.files and [f.short_path for f in info.files.to_list()])
                runfiles = ctx.attr.program.default_runfiles.files.to_list()
                print(sorted([f.short_path for f in runfiles]))

            probe = rule(_impl, attrs = {"program": attr.label()})
        """,
        "BUILD": f"""
            load("@bazel_tools//tools/python:toolchain.bzl", "py_runtime_pair")
            load(":probe.bzl", "probe")
            py_runtime(name = "inside", interpreter = "inside.sh", files = ["extra.txt"],
                       python_version = "PY3")
            py_runtime(name = "outside", interpreter_path = "{ws.root}/outside.sh",
                       python_version = "PY3")
            [py_runtime_pair(name = n + "_pair", py3_runtime = n) for n in ("inside", "outside")]
            [toolchain(name = n + "_toolchain", toolchain = n + "_pair",
                       toolchain_type = "@bazel_tools//tools/python:toolchain_type")
             for n in ("inside", "outside")]
            py_binary(name = "who", srcs = ["who.py"])
            py_test(name = "t", srcs = ["who.py"], main = "who.py")
            probe(name = "probe", program = ":who")
        """,
    })  # fmt: skip
    return ws


def test_a_toolchain_chooses_the_interpreter(runtimes):
    ws = runtimes
    for name in ("inside", "outside"):
        flag = f"--extra_toolchains=//:{name}_toolchain"
        runtime, runfiles = ws.run("build", flag, ":probe").prints()
        assert ('"who.exe", ' in runfiles) == host.IS_WINDOWS
        both = [runtime, runfiles.replace('"who.exe", ', "")]
        ws.agrees(lambda both=both: both)
        assert ws.agrees(lambda flag=flag: ws.run("run", flag, ":who").out.split()[0]) == name


def test_without_toolchains_the_old_flags_choose(runtimes):
    ws = runtimes
    off = "--noincompatible_use_python_toolchains"
    path = f"--python_path={ws.root}/outside.sh"
    assert ws.run("run", off, path, ":who").out.split()[0] == "outside"
    assert ws.run("run", off, path, "--python_top=//:inside", ":who").out.split()[0] == "inside"
    assert ws.run("run", path, ":who").out.split()[0] == "outside"
    assert "toolchains are on" in ws.run("build", "--python_top=//:inside", ":who", code=1).err


def test_a_changed_interpreter_runs_the_tests_again(runtimes):
    ws = runtimes
    words = ["test", "--extra_toolchains=//:outside_toolchain", "--test_output=all", ":t"]
    ws.run(*words)
    assert "(cached)" in ws.run(*words).text
    ws.write({"outside.sh": wrapper("upgraded")})
    assert "upgraded" in ws.run(*words).text


def test_the_python_flag_wins_over_toolchains(runtimes):
    ws = runtimes
    words = ["run", "--extra_toolchains=//:inside_toolchain", ":who"]
    result = ws.run(*words, f"--python={host.PYTHON}")
    assert result.out == f"plain {VERSION}\n"
    assert f"using Python {VERSION}." in result.err
    assert ws.run(*words, f"--python={VERSION}", env=ON_PATH).out == f"plain {VERSION}\n"
    assert "has no such Python" in ws.run(*words, f"--python={ABSENT}", code=1).err
    assert "no such file" in ws.run(*words, "--python=./nothing", code=1).err


def test_python_2_is_refused_unless_it_is_allowed(ws):
    ws.write({
        f"bin/python2{host.EXE}": wrapper("two"),
        "who.py": WHO,
        "BUILD": 'py_binary(name = "who", srcs = ["who.py"], python_version = "PY2")',
    })  # fmt: skip
    assert "Python 2 is not supported" in ws.run("build", ":who", code=1).err
    env = {"PATH": f"{ws.root}/bin:{os.environ['PATH']}"}
    result = ws.run("run", "--noincompatible_python_disable_py2", ":who", env=env)
    assert result.out.split()[0] == "two"


def test_versions_come_from_the_module_the_flag_and_the_target(ws):
    ws.write({
        "MODULE.bazel": module(VERSION, ABSENT, default=ABSENT),
        "who.py": WHO,
        "BUILD": f"""
            load("@python//{VERSION}:defs.bzl", here_binary = "py_binary")
            genrule(name = "which", outs = ["which.txt"], cmd = select({{
                "@rules_python//python/config_settings:is_python_{VERSION}": "echo here >$@",
                "@rules_python//python/config_settings:is_python_{ABSENT}": "echo absent >$@",
            }}))
            py_binary(name = "who", srcs = ["who.py"])
            here_binary(name = "bound", srcs = ["who.py"], main = "who.py")
        """,
    })  # fmt: skip
    ws.run("build", ":which", ":who")
    assert ws.read("bazel-bin/which.txt") == "absent\n"
    assert f"Python {ABSENT} is not on this machine" in ws.run("run", ":who", code=1).err

    result = ws.run("run", ":bound", env=ON_PATH)
    assert result.out == f"plain {VERSION}\n"
    assert f"For the toolchain of Python {VERSION}, using the local Python" in result.err
    for flag in (f"{FLAG}={VERSION}", f"--python={host.PYTHON}"):
        assert ws.run("run", flag, ":who", env=ON_PATH).out == f"plain {VERSION}\n"
        ws.run("build", flag, ":which", env=ON_PATH)
        assert ws.read("bazel-bin/which.txt") == "here\n"
    assert "no toolchain for Python 3.6" in ws.run("build", f"{FLAG}=3.6", ":who", code=1).err
    precompile = "--@rules_python//python/config_settings:precompile=enabled"
    assert "precompile=enabled is not supported" in ws.run("build", precompile, ":who", code=1).err


def test_a_program_for_the_version_in_use_keeps_its_configuration(ws):
    ws.write({
        "MODULE.bazel": module(VERSION, ABSENT, default=ABSENT),
        "who.py": WHO,
        "BUILD": f"""
            [py_binary(name = v, srcs = ["who.py"], main = "who.py", python_version = v)
             for v in ("{VERSION}", "{ABSENT}")]
        """,
    })  # fmt: skip

    def moved(*flags):
        paths = ws.run("cquery", "--output=files", *flags, ":all", env=ON_PATH).out.split()
        return [os.path.basename(path) for path in paths if "-ST-" in path]

    def outputs(name):
        return host.pick([name], [f"{name}.exe", name, f"{name}.zip"])

    assert moved() == outputs(VERSION)
    assert moved(f"{FLAG}={VERSION}") == moved(f"--python={VERSION}") == outputs(ABSENT)


def test_a_workspace_can_name_its_interpreters(ws):
    ws.write({
        "MODULE.bazel": f"""
            bazel_dep(name = "rules_python", version = "1.6.0")
            REPOS = "@rules_python//python/local_toolchains:repos.bzl"
            runtime = use_repo_rule(REPOS, "local_runtime_repo")
            toolchains = use_repo_rule(REPOS, "local_runtime_toolchains_repo")
            runtime(name = "absent", interpreter_path = "no-such-python")
            runtime(name = "mine", interpreter_path = "{host.PYTHON}")
            toolchains(name = "local", runtimes = ["absent", "mine"],
                       target_compatible_with = {{"mine": ["HOST_CONSTRAINTS"]}})
            register_toolchains("@local//:all")
        """,
        "where.py": "import sys; print(sys.executable)",
        "BUILD": 'py_binary(name = "where", srcs = ["where.py"])',
    })  # fmt: skip
    assert (
        ws.run("run", ":where", env={"PATH": "/usr/bin:/bin"}).out
        == host.spelled(host.PYTHON) + "\n"
    )


def test_a_python_that_appears_later_is_found(ws):
    ws.write({
        "MODULE.bazel": module(VERSION, default=VERSION),
        "who.py": WHO,
        "BUILD": 'py_binary(name = "who", srcs = ["who.py"])',
    })  # fmt: skip
    words = [f"--repo_env=PATH={ws.root}/bin", f"--repo_env=HOME={ws.root}", ":who"]
    words += host.pick([], [f"--repo_env=CC={host.spelled(host.GCC)}"])  # for the launcher
    env = {"PYENV_ROOT": str(ws.root / "pyenv")}
    assert "not on this machine" in ws.run("run", *words, env=env, code=1).err
    ws.write({f"pyenv/versions/{VERSION}.0/bin/python3": wrapper("pyenv")})
    assert ws.run("run", *words, env=env).out.split()[1] == VERSION


def test_an_extension_gets_the_headers_of_its_interpreter(ws):
    ws.write(EXTENSION)
    assert ws.run("run", ":use", env=ON_PATH).out == "True\n"


def test_a_missing_python_fails_only_the_actions_that_need_it(ws):
    ws.write({
        **EXTENSION,
        "WORKSPACE": f"""
            load("@rules_python//python:repositories.bzl", "python_register_toolchains")
            python_register_toolchains(name = "python", python_version = "{ABSENT}")
        """,
    })  # fmt: skip
    ws.run("build", ":plain")
    assert f"Python {ABSENT} is not on this machine" in ws.run("build", ":use", code=1).err
    assert ws.run("run", f"--python={host.PYTHON}", ":use").out == "True\n"


def test_a_program_can_embed_python(ws):
    ws.write({
        "embed.c": """
            #include <Python.h>
            int main(void) {
                Py_Initialize();
                return PyRun_SimpleString("import math; print(math.isqrt(1764), flush=True)");
            }
        """,
        "BUILD": """
            cc_binary(name = "embed", srcs = ["embed.c"],
                      deps = ["@rules_python//python/cc:current_py_cc_libs"])
        """,
    })  # fmt: skip
    assert ws.run("run", f"--python={host.PYTHON}", ":embed").out == "42\n"


def test_a_python_for_another_system_is_for_the_target_alone(ws):
    for_windows = ["include", "python.exe", "libs/python312.lib"]
    for_linux = ["include/python3.12", "bin/python3", "lib/python3.12/config-aarch64-linux-gnu/a"]
    headers, *files = host.pick(for_windows, for_linux)
    ws.write({
        **{f"far/{name}": "" for name in [*files, f"{headers}/Python.h"]},
        f"far/{headers}/patchlevel.h": "#define PY_MAJOR_VERSION 3\n#define PY_MINOR_VERSION 12\n",
        "who.py": WHO,
        "BUILD": """
            py_binary(name = "who", srcs = ["who.py"])
            genrule(name = "g", outs = ["g.txt"], tools = [":who"], cmd = "$(location :who) >$@")
        """,
    })  # fmt: skip
    current = "@bazel_tools//tools/python:current_interpreter"
    platform = "--platforms=@bazel_tools//cross:" + host.pick("windows_x86_64", "linux_aarch64")
    ws.run("build", "--python=./far", platform, ":g", current, env=ON_PATH)
    assert ws.read("bazel-bin/g.txt") == f"plain {VERSION}\n"
    named = ws.read("bazel-bin/external/bazel_tools/tools/python/current_interpreter.txt")
    assert named.startswith(str(ws.root / "far"))
    assert "not the target platform" in ws.run("build", "--python=./far", current, code=1).err


def test_a_genrule_can_run_the_current_python(ws):
    ws.write({
        "BUILD": """
            genrule(name = "g", outs = ["g.txt"], cmd = "$(PYTHON3) -c 'print(6 * 7)' >$@",
                    toolchains = ["@rules_python//python:current_py_toolchain"])
        """,
    })  # fmt: skip
    for flags in ([], [f"--python={host.PYTHON}"]):
        ws.run("build", *flags, ":g")
        assert ws.read("bazel-bin/g.txt") == "42\n"


def test_a_program_may_be_a_module_with_interpreter_options(ws):
    ws.write({
        "pkg/start.py": "import sys; print(__spec__.name, sys.flags.optimize, sys.argv[1])\n",
        "BUILD": """
            load("@rules_python//python:defs.bzl", "py_binary")
            py_binary(name = "app", srcs = ["pkg/start.py"], main_module = "pkg.start",
                      interpreter_args = ["-OO"])
        """,
    })  # fmt: skip
    assert ws.run("run", ":app", "--", "word").out == "pkg.start 2 word\n"


def test_an_absolute_folder_in_imports_is_left_out(ws):
    ws.write(
        {
            "r.bzl": """
                def _r(ctx): print(ctx.attr.dep[PyInfo].imports.to_list())
                r = rule(_r, attrs = {"dep": attr.label()})
                """,
            "BUILD": """
                load(":r.bzl", "r")
                py_library(name = "lib", imports = ["/opt/site", "src"])
                r(name = "r", dep = ":lib")
                """,
        }
    )
    built = ws.run("build", ":r")
    ws.agrees(built.prints)
    assert ws.recording or "'/opt/site' in imports has no effect" in built.err
