import json
import subprocess
from pathlib import Path

from tests import host


def test_entries_compile_with_clang_and_nothing_else_is_built(ws):
    ws.keep_cpu_name()
    ws.write(
        {
            "BUILD": """
                genrule(name = "gen", outs = ["answer.h"], cmd = "echo '#define ANSWER 42' >$@")
                cc_library(name = "lib", srcs = ["the lib.cc"], hdrs = ["answer.h"],
                           defines = ["EXTRA=1"])
                cc_binary(name = "app", srcs = ["app.c"], deps = [":lib"])
            """,
            "the lib.cc": '#include "answer.h"\nstatic_assert(ANSWER + EXTRA == 43, "");\n',
            "app.c": '#include "answer.h"\nint main(void) { return ANSWER - EXTRA; }\n',
        }
    )
    ws.run("compdb")
    entries = json.loads(ws.read("compile_commands.json"))
    assert sorted(Path(e["file"]) for e in entries) == [ws.root / "app.c", ws.root / "the lib.cc"]
    assert not (ws.root / f"bazel-bin/app{host.EXE}").exists()
    target = host.pick([], ["--target=x86_64-w64-mingw32"])
    for entry in entries:
        argv = ["clang", *target, "-fsyntax-only", *entry["arguments"][1:], "-MF", "/dev/null"]
        subprocess.run(argv, cwd=entry["directory"], check=True)

    assert json.loads(ws.run("compdb", "--json").out) == entries
    assert len(json.loads(ws.run("compdb", "--json", ":lib").out)) == 1
