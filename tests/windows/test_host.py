"""What is particular to thyme.exe. Nothing here has a bash."""

import io
import os
import shutil
import subprocess
import tarfile
import time

import pytest

from tests import host

# This GCC takes no name of 260 characters, so only their folders bring its files past that.
DEEP = "/".join(f"a_package_folder_with_a_long_name_{i}" for i in range(5))
DEEPER = f"{DEEP}/{DEEP}"

WRITE = """
def _write(ctx):
    ctx.actions.write(ctx.outputs.out, ctx.attr.text)

write = rule(_write, attrs = {"out": attr.output(), "text": attr.string()})
"""

# Prints its arguments, and then the file `data.txt` as its runfiles have it.
SHOW = r"""
#include <fstream>
#include <iostream>
#include <memory>
#include "tools/cpp/runfiles/runfiles.h"
using bazel::tools::cpp::runfiles::Runfiles;
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) std::cout << "[" << argv[i] << "]";
    std::unique_ptr<Runfiles> runfiles(Runfiles::Create(argv[0]));
    std::cout << std::ifstream(runfiles->Rlocation("__main__/data.txt")).rdbuf();
    std::cout.clear();
    std::cout << (std::ifstream("data.txt") ? " in a tree" : " by the manifest");
}
"""


@pytest.fixture(autouse=True)
def as_it_comes(ws, monkeypatch):
    ws.wants_trees = False
    monkeypatch.delenv("BAZEL_SH")


def on_drive(path):
    return "Z:" + str(path).replace("/", "\\")


def assert_does_nothing(result):
    assert "(0 packages loaded, 0 targets configured)" in result.err
    assert "INFO: 0 processes." in result.err


def test_a_cc_workspace_builds_under_a_space_an_accent_and_long_paths(ws):
    ws.root = ws.root.rename(ws.scratch / f"my wörk space {'x' * 60}")
    ws.tool = [word for word in ws.tool if not str(word).startswith("--output_user_root")]
    ws.tool.append(f"--output_user_root={on_drive(ws.scratch / 'my résults')}")
    ws.write(
        {
            "BUILD": f"""
                cc_test(name = "top_test", srcs = ["top_test.cc"], deps = ["//{DEEP}:sum"],
                        data = ["//{DEEPER}:data"])
            """,
            "write.bzl": WRITE,
            f"{DEEPER}/BUILD": """
                load("//:write.bzl", "write")
                write(name = "data", out = "data.txt", text = "deep",
                      visibility = ["//visibility:public"])
            """,
            "top_test.cc": f"""
                #include "{DEEP}/sum.h"
                int main() {{ return sum(2, 3) != EXPECTED; }}
            """,
            f"{DEEP}/BUILD": """
                genrule(name = "base", outs = ["base.h"], cmd_bat = "echo #define BASE 0 >$@")
                cc_library(name = "sum", srcs = glob(["sum.c*"]) + ["base.h"], hdrs = ["sum.h"],
                           visibility = ["//visibility:public"])
                cc_test(name = "sum_test", srcs = ["test.cc"], deps = [":sum"])
            """,
            f"{DEEP}/sum.h": "#define EXPECTED 5\nint sum(int, int);\n",
            f"{DEEP}/sum.cc": f"""
                #include <numeric>
                #include "{DEEP}/base.h"
                int sum(int a, int b) {{ return std::accumulate(&a, &a + 1, b + BASE); }}
            """,
            f"{DEEP}/test.cc": '#include "sum.h"\nint main() { return sum(1, 4) != EXPECTED; }\n',
        }
    )
    assert "Executed 2 out of 2 tests: 2 tests pass." in ws.run("test", "//...").text
    assert len(str(ws.root / DEEP)) > 260 < len(str((ws.root / "bazel-bin" / DEEP).resolve()))
    assert ws.read(f"bazel-bin/{DEEPER}/data.txt") == "deep"
    again = ws.run("test", "//...")
    assert_does_nothing(again)
    assert "Executed 0 out of 2 tests: 2 tests pass." in again.text

    ws.write({f"{DEEP}/sum.h": "#define EXPECTED 6\nint sum(int, int);\n"})
    assert ws.run("test", "//...", code=3).text.count("FAILED in") == 2
    ws.run("clean", "--expunge")
    assert [path.name for path in (ws.scratch / "my résults").glob("*/*")] == ["thyme.lock"]


def test_flags_and_rc_files_take_drive_letters_and_either_slash(ws):
    doubled = on_drive(ws.scratch / "other").replace("\\", "\\\\")
    ws.write(
        {
            "../other/WORKSPACE": "",
            "../other/BUILD": 'filegroup(name = "found")',
            ".bazelrc": f"""
                startup --output_base={on_drive(ws.scratch / ".base")}
                import %workspace%\\tools\\more.rc
            """,
            "tools/more.rc": f"""
                query --override_repository=a={on_drive(ws.scratch / "other")}
                query --override_repository=b={doubled}
                query --override_repository=c=z:{ws.scratch}/OTHER
            """,
            "WORKSPACE": 'local_repository(name = "d", path = "..\\\\other")',
        }
    )
    assert ws.run("info", "output_base").out == f"{ws.scratch}/.base\n"
    found = ws.run("query", "@a//:all + @b//:all + @c//:all + @d//:all").out.split()
    assert found == [f"@{name}//:found" for name in "abcd"]


def test_a_header_may_be_included_in_another_case_and_still_counts(ws):
    ws.write(
        {
            "p/BUILD": 'cc_binary(name = "m", srcs = ["m.c", "Value.h"])',
            "p/m.c": '#include "P/VALUE.H"\nint main() { return VALUE; }\n',
            "p/Value.h": "#define VALUE 41\n",
        }
    )
    ws.run("run", "//p:m", code=41)
    ws.write({"p/Value.h": "#define VALUE 42\n"})
    ws.run("run", "//p:m", code=42)


def test_outputs_that_differ_only_in_case_are_refused(ws):
    ws.write(
        {
            "write.bzl": WRITE,
            "BUILD": """
                load(":write.bzl", "write")
                write(name = "a", out = "Readme")
                write(name = "b", out = "README")
            """,
        }
    )
    assert "are one file on this system" in ws.run("build", ":all", code=1).err
    shown = ws.run("build", ":a").err
    assert f"{ws.scratch}/out/" in shown, "no other program could follow bazel-bin here"


def test_runfiles_are_a_manifest_or_copies_that_follow_their_originals(ws):
    ws.write(
        {
            "BUILD": """
                cc_test(name = "show", srcs = ["show.cc"], data = ["data.txt"],
                        deps = ["@bazel_tools//tools/cpp/runfiles"])
            """,
            "show.cc": SHOW,
        }
    )
    for flags, way in [([], "by the manifest"), (["--enable_runfiles"], "in a tree")]:
        for word in ("one", "two"):
            ws.write({"data.txt": word})
            os.utime(ws.root / "data.txt", (1e9, 1e9))
            assert ws.run("run", *flags, ":show").out == f"{word} {way}"
            assert f"{word} {way}" in ws.run("test", "--test_output=all", *flags, ":show").text

    (ws.root / "bazel-bin/show.exe.runfiles/__main__/data.txt").write_text("bad")
    assert ws.run("run", "--enable_runfiles", ":show").out == "two in a tree"


def test_run_and_its_batch_file_pass_arguments_unchanged(ws):
    ws.write(
        {
            "BUILD": 'cc_binary(name = "echo", srcs = ["echo.c"])',
            "echo.c": """
                #include <stdio.h>
                int main(int n, char **v) { while (*++v) printf("[%s]", *v); return 9; }
            """,
        }
    )
    words = ["a b", "", "c\\", "*", "d&e", "%OS%"]
    expected = "".join(f"[{word}]" for word in words)
    assert ws.run("run", ":echo", "--", *words, 'f"g', code=9).out == expected + '[f"g]'

    script = ws.scratch / "start.bat"
    ws.run("run", f"--script_path={on_drive(script)}", ":echo", "--", *words)
    done = host.run(["cmd", "/c", on_drive(script), "more"])
    assert (done.returncode, done.stdout) == (9, expected + "[more]")


def test_a_link_past_the_limit_of_a_command_line_goes_through_a_file(ws):
    flags = [f"-Wl,--defsym=a_symbol_with_a_rather_long_name_{i}=0" for i in range(900)]
    ws.write(
        {
            "BUILD": f'cc_binary(name = "m", srcs = ["m.c"], linkopts = {flags})',
            "m.c": "int main() { return 5; }\n",
        }
    )
    assert len(" ".join(flags)) > 32767
    ws.run("run", ":m", code=5)


def test_a_program_is_rebuilt_while_it_runs_and_ends_with_its_thyme(ws):
    source = """
        #include <stdio.h>
        #include <windows.h>
        int main(int n, char **v) {
            if (n == 1) return CODE;
            CreateFileA(v[1], GENERIC_WRITE, 0, 0, CREATE_NEW, FILE_FLAG_DELETE_ON_CLOSE, 0);
            Sleep(600000);
        }
    """
    ws.write({"BUILD": 'cc_binary(name = "m", srcs = ["m.c"])', "m.c": source.replace("CODE", "1")})
    alive = ws.scratch / "alive"
    command = ws.command("run", ":m", on_drive(alive))
    with subprocess.Popen(command, cwd=ws.root, stdin=subprocess.DEVNULL) as first:
        try:
            while not alive.exists():
                assert first.poll() is None
                time.sleep(0.02)
            ws.write({"m.c": source.replace("CODE", "2")})
            ws.run("run", ":m", code=2)
            assert alive.exists()
        finally:
            first.kill()
    for _ in range(3000):
        if not alive.exists():
            return
        time.sleep(0.02)
    pytest.fail("the program has outlived the Thyme that ran it")


def test_an_archive_has_its_accents_and_links_and_a_linked_file_is_followed(ws):
    archive = ws.scratch / "ärchive.tar.gz"
    with tarfile.open(archive, "w:gz", format=tarfile.PAX_FORMAT) as tar:
        for name, target in [("first", "second"), ("second", "dir/日本é"), ("folder", "dir")]:
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, target
            tar.addfile(link)
        entry = tarfile.TarInfo("dir/日本é")
        entry.size = 4
        tar.addfile(entry, io.BytesIO(b"text"))
    shutil.copy(archive, ws.root)
    ws.write(
        {
            "BUILD": "",
            "repo.bzl": """
                def _repo(ctx):
                    ctx.extract(ctx.workspace_root.get_child("ärchive.tar.gz"))
                    print(ctx.read("first"), ctx.read("folder/日本é"))
                    ctx.symlink(ctx.workspace_root.get_child("other.BUILD"), "BUILD")

                repo = repository_rule(_repo)
            """,
            "WORKSPACE": 'load(":repo.bzl", "repo")\nrepo(name = "r")',
        }
    )
    for name in ("one", "two"):
        ws.write({"other.BUILD": f'filegroup(name = "{name}")'})
        result = ws.run("query", "@r//:all")
        assert (result.prints(), result.out) == (["text text"], f"@r//:{name}\n")
