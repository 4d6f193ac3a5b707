"""Builds for Windows with MinGW, and runs the result under Wine."""

from tests.cross.cross_support import WINDOWS, WINE, exports, imports, needs, run
from tests.windows import wine

pytestmark = needs("x86_64-w64-mingw32-g++-posix", "wine", "llvm-readobj")

UNDER_WINE = "--run_under=" + " ".join(wine.COMMAND)

LIBRARIES = {
    "lib/BUILD": """
        package(default_visibility = ["//visibility:public"])
        cc_library(name = "base", srcs = ["base.cc"], features = ["windows_export_all_symbols"])
        cc_library(name = "twice", srcs = ["twice.c"], deps = [":base"], win_def_file = "twice.def")
        cc_library(name = "kept", srcs = ["kept.cc"], alwayslink = True, linkstatic = True)
        cc_shared_library(name = "lower", deps = [":base"],
                          features = ["windows_export_all_symbols"])
        cc_shared_library(name = "upper", deps = [":twice"], dynamic_deps = [":lower"],
                          win_def_file = "twice.def")
        """,
    "lib/base.cc": """
        #include <thread>
        int calls;
        extern "C" int base() {
          std::thread([] { calls += 21; }).join();
          return calls;
        }
        """,
    "lib/twice.c": "int base(void); int hidden(void) { return 2; }"
    "int twice(void) { return hidden() * base(); }",
    "lib/twice.def": "EXPORTS\r\n  twice\r\n",
    "lib/kept.cc": '#include <cstdio>\nstatic int said = std::printf("kept ");',
    "app/BUILD": """
        DEPS = ["//lib:twice", "//lib:kept"]
        cc_binary(name = "static", srcs = ["main.cc"], deps = DEPS)
        cc_binary(name = "dynamic", srcs = ["main.cc"], deps = DEPS, linkstatic = False)
        cc_binary(name = "shared", srcs = ["main.cc"], deps = DEPS, dynamic_deps = ["//lib:upper"])
        cc_test(name = "test", srcs = ["main.cc"], deps = DEPS)
        """,
    "app/main.cc": """
        #include <cstdio>
        extern "C" int twice();
        int main() { std::printf("%d\\n", twice()); }
        """,
}


def test_programs_run_with_their_dlls_beside_them(ws):
    ws.write(LIBRARIES)
    ws.run("build", WINDOWS, "//app:all")
    out = ws.root / "bazel-out" / "x64_windows-fastbuild" / "bin"
    for name in ["static", "dynamic", "shared"]:
        assert run(WINE, out / "app" / f"{name}.exe") == "kept 42\n"

    assert imports(out / "app/static.exe") == {"kernel32.dll", "msvcrt.dll"}
    assert imports(out / "app/test.exe") == {"kernel32.dll", "msvcrt.dll"}
    assert "twice.dll" in imports(out / "app/dynamic.exe")
    assert "lower.dll" in imports(out / "app/upper.dll")
    assert exports(out / "lib/twice.dll") == {"twice"}
    listed = ws.read(out / "lib/base.gen.def").splitlines()
    assert '  "base"' in listed and '  "calls" DATA' in listed


def test_a_test_runs_under_wine(ws):
    ws.write({"BUILD": 'cc_test(name = "t", srcs = ["t.c"])', "t.c": "int main() { return 3; }"})
    variables = [f"--test_env={line}" for line in run(WINE, "--env").splitlines()]
    test = ["test", WINDOWS, UNDER_WINE, "--strategy=TestRunner=local", *variables, ":t"]
    ws.run(*test, code=3)
    ws.write({"t.c": "int main() { return 0; }"})
    ws.run(*test)


def test_coverage_is_collected_through_wine(ws):
    source = "int main(int count) {\nif (count > 1)\nreturn 1;\nreturn 0;\n}\n"
    ws.write({"BUILD": 'cc_test(name = "t", srcs = ["t.c"])', "t.c": source})
    variables = [f"--test_env={line}" for line in run(WINE, "--env").splitlines()]
    flags = [UNDER_WINE, "--strategy=TestRunner=local", "--instrument_test_targets"]
    ws.run("coverage", WINDOWS, *flags, *variables, ":t")
    assert "DA:2,1\nDA:3,0\nDA:4,1\n" in ws.read("bazel-testlogs/t/coverage.dat")
    refused = ws.run("coverage", WINDOWS, "--compiler=clang-cl", ":t", code=1)
    assert "works only with MinGW's gcov" in refused.err


def test_a_long_command_goes_in_a_file(ws):
    ws.write({
        "BUILD": """
            cc_binary(name = "p", srcs = ["p.c"], copts = ["-DTEXT='\\"a \\\\\\\\ b\\"'"],
                      defines = ["A_MACRO_WITH_A_LONG_NAME_%d" % i for i in range(1500)])
            """,
        "p.c": "#include <stdio.h>\nint main() { puts(TEXT); }",
    })  # fmt: skip
    assert "p.o.params" in ws.run("build", "-s", WINDOWS, ":p").err
    assert run(WINE, ws.root / "bazel-bin/p.exe") == "a \\ b\n"
