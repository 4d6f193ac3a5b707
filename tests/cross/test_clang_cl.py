"""The toolchain for Microsoft's options, run with clang-cl and lld-link.

Microsoft's headers and libraries cannot be had, so the programs use no C runtime.
"""

import sys
from pathlib import Path

from tests.cross.cross_support import WINDOWS, WINE, commands_run, exports, imports, needs, run
from tests.e2e.visual_studio import SDK, TOOLS, install_2022

pytestmark = needs("clang", "lld-link", "llvm-lib", "llvm-readobj", "wine")

CLANG_CL = WINDOWS + "_clang_cl"

WORKSPACE = {
    ".bazelrc": "build --copt=/GS- --linkopt=/NODEFAULTLIB",
    "lib/BUILD": """
        package(default_visibility = ["//visibility:public"])
        cc_library(name = "headers", hdrs = ["the answer.h", "unused.h"])
        cc_library(name = "part", srcs = ["part.cc"], deps = [":headers"], alwayslink = True)
        cc_binary(name = "answer.dll", deps = [":part"], linkshared = True, linkopts = ["/NOENTRY"],
                  features = ["windows_export_all_symbols"])
        filegroup(name = "import", srcs = [":answer.dll"], output_group = "interface_library")
        cc_import(name = "answer", shared_library = ":answer.dll", interface_library = ":import")
        """,
    "lib/the answer.h": "#define ANSWER 40",
    "lib/unused.h": "",
    "lib/part.cc": """
        #include "lib/the answer.h"
        int offset = 2;
        const char *text() { return "a literal"; }
        namespace deep { int answer() { return ANSWER; } }
        """,
    "app/BUILD": """
        cc_binary(name = "app", srcs = ["app.cc"], deps = ["//lib:answer"],
                  linkopts = ["/ENTRY:start"])
        """,
    "app/app.cc": """
        __declspec(dllimport) extern int offset;
        namespace deep { int answer(); }
        extern "C" int start() { return deep::answer() + offset; }
        """,
}


def test_a_program_uses_a_dll_and_follows_its_header(ws):
    ws.write(WORKSPACE)
    build = ["build", "-s", CLANG_CL, "//app", "--output_groups=+pdb_file"]
    assert "including file" not in ws.run(*build).err
    out = ws.root / "bazel-bin"
    run(WINE, out / "app/app.exe", code=42)
    assert imports(out / "app/app.exe") == {"answer.dll"}
    assert exports(out / "lib/answer.dll") == {
        "?offset@@3HA",
        "?text@@YAPEBDXZ",
        "?answer@deep@@YAHXZ",
    }
    assert (out / "lib/answer.dll.if.lib").read_bytes().startswith(b"!<arch>")
    assert (out / "app/app.pdb").read_bytes().startswith(b"Microsoft C/C++ MSF")

    ws.write({"lib/unused.h": "// changed"})
    assert commands_run(ws.run(*build)) == []
    ws.write({"lib/the answer.h": "#define ANSWER 50"})
    ran = commands_run(ws.run(*build))
    assert "Compiling lib/part.cc" in ran and "Compiling app/app.cc" not in ran
    run(WINE, out / "app/app.exe", code=52)


def test_an_undeclared_header_is_refused(ws):
    ws.write(
        {"BUILD": 'cc_library(name = "l", srcs = ["l.c"])', "l.c": '#include "h.h"', "h.h": ""}
    )
    err = ws.run(
        "build", "--compiler=clang-cl", WINDOWS, "--spawn_strategy=local", ":l", code=1
    ).err
    assert "[undeclared-inclusion]" in err and "it includes 'h.h'" in err


def test_parameter_files_keep_every_character(ws):
    ws.write({
        "BUILD": r"""
            cc_binary(name = "p", srcs = ["caf\u00e9 p.c"],
                      linkopts = ["/ENTRY:start /NODEFAULTLIB"],
                      copts = ['/DTEXT="a \\\\\\" \u00e9"', "/Ia b\\", "/GS-"],
                      features = ["compiler_param_file", "no_copts_tokenization"])
            """.replace("\\u00e9", "\u00e9"),
        "caf\u00e9 p.c": "int start(void) { return sizeof TEXT; }",
    })  # fmt: skip
    assert ".obj.params" in ws.run("build", "-s", CLANG_CL, ":p").err
    run(WINE, ws.root / "bazel-bin/p.exe", code=len('a \\" \u00e9'.encode()) + 1)


# Stands in for cl.exe in Japanese: the source's name first, code page 932, backslashes and CRLF.
JAPANESE_CL = """\
#!{python}
import os, subprocess, sys
words = ["clang", "--driver-mode=cl", "-w", *sys.argv[1:]]
done = subprocess.run(words, stdout=subprocess.PIPE, text=True)
text = done.stdout.replace(" ./", " C:/ユーザー/root/").replace("/", "\\\\")
text = os.path.basename(sys.argv[-1]) + "\\n" + text
text = text.replace("Note: including file:", "メモ: インクルード ファイル:")
sys.stdout.buffer.write(text.replace("\\n", "\\r\\n").encode("cp932"))
sys.exit(done.returncode)
"""


def test_microsofts_toolchain_takes_its_tools_and_headers_from_visual_studio(ws):
    programs = ws.scratch / "Program Files"
    vc = install_2022(programs)
    tools, sdk = vc / TOOLS, programs / SDK
    search = f'PATH="{Path(run("which", "clang").strip()).parent}:/usr/bin:/bin"'
    ws.write({
        tools / "cl.py": JAPANESE_CL.format(python=sys.executable),
        tools / "bin/Hostx64/x64/cl.exe": f'#!/bin/sh\n{search} exec "{tools}/cl.py" "$@"',
        tools / "bin/Hostx64/x64/link.exe": f'#!/bin/sh\n{search}; exec lld-link "$@"',
        tools / "include/vcruntime.h": "#define FROM_VC 40",
        sdk / "Include/10.0.22621.0/um/windows.h": "#define FROM_SDK 2",
        "BUILD": """cc_binary(name = "p", srcs = ["p.c", "own.h"], copts = ["/GS-"],
                              linkopts = ["/ENTRY:start /NODEFAULTLIB sdk.lib"])""",
        "own.h": "#define OWN 0",
        "p.c": """
            #include "own.h"
            #include <vcruntime.h>
            #include <windows.h>
            int start(void) { return FROM_VC + FROM_SDK + OWN; }
            """,
    })  # fmt: skip
    (sdk / "Lib/10.0.22621.0/um/x64/sdk.lib").write_text("!<arch>\n")
    env = {"ProgramFiles": str(programs), "ProgramFiles(x86)": str(programs)}
    build = ["build", WINDOWS + "_msvc", ":p"]
    assert "From Compiling" not in ws.run(*build, env=env).err
    run(WINE, ws.root / "bazel-bin/p.exe", code=42)

    ws.write({sdk / "Include/10.0.22621.0/um/windows.h": "#define FROM_SDK 3"})
    ws.run(*build, env=env)
    run(WINE, ws.root / "bazel-bin/p.exe", code=43)

    # No line now ends in a path that can be opened.
    ws.write({"p.c": '#include "own.h"\nint start(void) { return OWN; }'})
    ws.run(*build, env=env)
    ws.write({"own.h": "#define OWN 5"})
    ws.run(*build, env=env)
    run(WINE, ws.root / "bazel-bin/p.exe", code=5)
