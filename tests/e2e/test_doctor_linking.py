"""`thyme doctor` on C++ ABIs and lost registrations, and the explanation of a failed link."""

import re
import subprocess
from pathlib import Path

import pytest

from tests import host
from tests.conftest import ROOT
from tests.e2e.findings_support import compile_to, cure, doctor, only, words

MACRO = "-D_GLIBCXX_USE_CXX11_ABI="
HEADER = """
    #include <string>
    namespace store { int Open(const std::string& path); std::string Name(); int Version(); }
"""
LIBRARY = """
    #include <string>
    namespace store {
    int Open(const std::string& path) { return path.size(); }
    int Version() { return 0; }
    }
"""
CALLS = '#include "vendor/store.h"\nint main() { return store::Open(""); }\n'
IMPORT = (
    'cc_import(name = "store", hdrs = ["vendor/store.h"], static_library = "vendor/libstore.a")\n'
)
APP = 'cc_binary(name = "app", srcs = ["main.cc"], deps = [":store"])\n'


def prebuild(path, source, abi):
    how = {"compiler": host.pick("g++", "x86_64-w64-mingw32-g++-posix"), "language": "c++"}
    if path.suffix != ".a":
        compile_to(path, source, MACRO + str(abi), "-shared", **how)
        return
    compile_to(path.with_suffix(".o"), source, MACRO + str(abi), "-c", **how)
    subprocess.run(["ar", "rcs", path, path.with_suffix(".o")], check=True)


def store(ws, abi, library=LIBRARY, **files):
    ws.write({"vendor/store.h": HEADER, "main.cc": CALLS, "BUILD": IMPORT + APP, **files})
    prebuild(ws.root / "vendor/libstore.a", library, abi)


def test_the_report_in_the_readme_is_real(ws):
    store(ws, 1)
    rc = f"""
        build --cxxopt={MACRO}0
        test --test_tag_filters=-slow
        test --test_tag_filters=-gpu
    """
    ws.write({".bazelrc": rc})
    report = ws.run("doctor", "//:app", code=1).err.replace(str(ws.root), "/src/app")
    report = report[report.index("ERROR") : report.index("INFO: doctor")]
    assert f"$ thyme doctor //:app\n{report}```" in (ROOT / "README.md").read_text(), report

    found = doctor(ws)
    failure = ws.run("build", ":app", code=1).err
    assert "[cxx11-abi-mismatch]" in failure
    assert "store::Open(std::string const&)" in failure
    assert found[1]["fix"]["paste"] in failure
    cure(ws, found)


def test_a_function_that_only_returns_a_string(ws):
    library = '#include <string>\nnamespace store { std::string Name() { return "a"; } }'
    store(ws, 0, library, **{"main.cc": CALLS.replace('Open("")', "Name().size()")})
    cure(ws, only(doctor(ws), "cxx11-abi-mismatch"))


def test_tools_need_the_host_flag(ws):
    tool = 'genrule(name = "g", outs = ["out"], tools = [":app"], cmd = "$(location :app) >$@")'
    store(ws, 0, BUILD=IMPORT + APP + tool, **{".bazelrc": f"build --cxxopt={MACRO}0"})
    finding = only(doctor(ws), "cxx11-abi-mismatch")
    assert finding["fix"]["paste"] == f"build --host_cxxopt={MACRO}0"
    cure(ws, finding, targets=[":g"])


def test_the_macro_of_a_target_is_changed_there(ws):
    store(ws, 1, BUILD=IMPORT + APP.replace("deps", f'copts = ["{MACRO}0"], deps'))
    finding = only(doctor(ws), "cxx11-abi-mismatch")
    assert Path(finding["fix"]["place"]["file"]).name == "BUILD"


@pytest.mark.parametrize(
    "build",
    [
        'cc_library(name = "store", hdrs = ["vendor/store.h"], srcs = ["libstore.so"])\n'
        'genrule(name = "copy", outs = ["libstore.so"], cmd = \'cp -f "DIR/libstore.so" "$@"\')\n',
        'cc_library(name = "store", hdrs = ["vendor/store.h"], linkopts = ["-LDIR", "-lstore"])\n',
        'cc_import(name = "store", hdrs = ["vendor/store.h"],'
        ' shared_library = "vendor/libstore.so")\n',
    ],
    ids=["copied", "linkopts", "shared"],
)
def test_other_ways_to_a_prebuilt_library(ws, build):
    prebuild(ws.root / "vendor/libstore.so", LIBRARY, 0)
    build = build.replace("DIR", str(ws.root / "vendor")) + APP
    ws.write({"vendor/store.h": HEADER, "main.cc": CALLS, "BUILD": build})
    assert "store::Open" in words(only(doctor(ws), "cxx11-abi-mismatch"))
    assert doctor(ws, f"--cxxopt={MACRO}0") == []


def test_a_c_interface_hides_the_abi(ws):
    library = LIBRARY + 'extern "C" int store_open() { return store::Open("a"); }'
    files = {
        "vendor/store.h": 'extern "C" int store_open(); // not store::Open\n',
        "main.cc": '#include "vendor/store.h"\nint Open() { return store_open(); }\n'
        "int main() {}\n",
    }
    store(ws, 0, library, **files)
    assert doctor(ws) == []
    ws.run("build", ":app")


def test_a_wrapper_of_the_right_abi_is_sound(ws):
    wrapper = f'cc_library(name = "w", srcs = ["w.cc"], copts = ["{MACRO}0"], deps = [":store"])\n'
    files = {
        "w.cc": CALLS.replace("main", "Open"),
        "main.cc": "int Open();\nint main() { Open(); }\n",
    }
    store(ws, 0, BUILD=IMPORT + wrapper + APP.replace(":store", ":w"), **files)
    assert doctor(ws) == []
    ws.run("build", ":app")


def test_a_header_whose_strings_are_not_used_is_a_warning(ws):
    store(ws, 0, **{"main.cc": CALLS.replace('Open("")', "Version()")})
    only(doctor(ws), "cxx11-abi-mismatch", "warning")


def test_two_prebuilt_libraries_of_different_abis(ws):
    user = 'cc_import(name = "user", static_library = "vendor/libuser.a", deps = [":store"])\n'
    files = {"main.c": "int user(void);\nint main(void) { return user(); }\n"}
    store(ws, 0, BUILD=IMPORT + user + APP.replace(":store", ":user").replace(".cc", ".c"), **files)
    prebuild(
        ws.root / "vendor/libuser.a",
        HEADER + 'extern "C" int user() { return store::Open(""); }',
        1,
    )
    assert only(doctor(ws), "cxx11-abi-mismatch")["fix"]["paste"] == MACRO + "0"
    assert "rebuild libuser.a" in ws.run("build", ":app", code=1).err


@pytest.mark.parametrize("linkopt", ["-fuse-ld=bfd", "-Wl,--no-demangle"])
def test_a_failed_link_of_own_targets_is_explained(ws, linkopt):
    own = 'cc_library(name = "store", hdrs = ["vendor/store.h"],'
    own += f' srcs = ["s.cc"], copts = ["{MACRO}0"])\n'
    ws.write({"vendor/store.h": HEADER, "main.cc": CALLS, "s.cc": LIBRARY, "BUILD": own + APP})
    failure = ws.run(
        "build", f"--linkopt={linkopt}", "--features=-supports_start_end_lib", ":app", code=1
    ).err
    assert "s.cc has the old ABI" in failure
    assert f'copts = ["{MACRO}1"]' in failure


def test_mangled_names_are_demangled_and_plain_failures_left_alone(ws):
    ws.write(
        {
            "BUILD": 'cc_binary(name = "app", srcs = ["main.cc"])',
            "main.cc": "int f(char*);\nint main() { f(0); }\n",
        }
    )
    assert len(re.findall("^ERROR: /", ws.run("build", ":app", code=1).err, re.M)) == 1
    assert "\n  f(char*)\n" in ws.run("build", "--linkopt=-Wl,--no-demangle", ":app", code=1).err


REGISTRY = """
    extern int count;
    #define REGISTER_OP(name) static int op = ++count
"""
OPS = """
    cc_library(name = "ops", srcs = ["op.cc"], hdrs = ["op.h"])
    cc_binary(name = "ops.so", srcs = ["count.cc"], linkshared = True, deps = [":ops"])
"""


def registered(ws):
    code = "import ctypes as c; print(c.c_int.in_dll(c.CDLL('./bazel-bin/ops.so'), 'count').value)"
    ws.run("build", ":ops.so")
    return int(host.output_of([host.PYTHON, "-c", code], cwd=ws.root))


@pytest.mark.parametrize("opening", ["cc_library(", "cc_library(\n    "])
def test_a_registration_that_would_be_lost(ws, opening):
    op = '#include "op.h"\nstatic int helper() { return 1; }\nREGISTER_OP("Add");\n'
    ws.write(
        {
            "BUILD": OPS.replace("cc_library(", opening),
            "op.h": REGISTRY,
            "op.cc": op,
            "count.cc": "int count;\n",
        }
    )
    finding = only(doctor(ws), "registration-lost", "warning")
    assert finding["evidence"][0]["place"]["line"] == 3
    assert registered(ws) == 0
    cure(ws, finding)
    assert registered(ws) == 1


def test_a_registration_beside_a_function_in_use_is_kept(ws):
    files = {
        "op.h": REGISTRY + "int Add();\n",
        "op.cc": '#include "op.h"\nint Add() { return 1; }\nREGISTER_OP("Add");\n',
        "count.cc": '#include "op.h"\nint count;\nint Use() { return Add(); }\n',
    }
    ws.write({"BUILD": OPS, **files})
    assert doctor(ws) == []
    assert registered(ws) == 1
