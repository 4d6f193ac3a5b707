"""The driver: workspaces, output bases, stored plans, links, rc files and the small commands."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests import host

GENRULE = 'genrule(name = "g", outs = ["out"], cmd = "echo $(V) >$@")'
PLAIN = 'genrule(name = "g", outs = ["out"], cmd = "echo hi >$@")'


def work(result):
    """Packages loaded, and processes run."""
    packages = re.search(r"\((\d+) packages? loaded", result.err)
    processes = re.search(r"INFO: (\d+) process", result.err)
    return int(packages[1]), int(processes[1])


def info(ws, key, *flags):
    return ws.run("info", key, *flags).out.strip()


def shown_bin(ws):
    """Wine has no junctions, so there `bazel-bin` would lead other programs nowhere."""
    return info(ws, "bazel-bin") if host.IS_WINDOWS else "bazel-bin"


def test_a_second_build_does_no_work(ws):
    ws.write({"BUILD": PLAIN})
    first = ws.run("build", ":g")
    assert f"Target //:g up-to-date:\n  {shown_bin(ws)}/out\n" in first.err
    assert all(work(first))
    assert work(ws.run("build", ":g", "--jobs=1", "-k")) == (0, 0)


def test_going_back_to_earlier_flags_analyses_nothing_and_moves_the_links(ws):
    ws.write({"BUILD": PLAIN})
    ws.run("build", "-c", "opt", ":g")
    ws.run("build", "-c", "dbg", ":g")
    assert work(ws.run("build", "-c", "opt", ":g")) == (0, 0)
    assert ws.translate(os.readlink(ws.root / "bazel-bin")) == info(ws, "bazel-bin", "-c", "opt")


def test_only_the_last_few_plans_are_kept(ws):
    ws.write({"BUILD": GENRULE})
    for number in range(14):
        ws.run("build", "--nobuild", f"--define=V={number}", ":g")
    assert len(list(Path(info(ws, "output_base"), "state", "plans").iterdir())) == 2 * 12
    assert work(ws.run("build", "--nobuild", "--define=V=13", ":g"))[0] == 0


@pytest.mark.parametrize("pattern", ["*.plan", "*.seal"])
def test_a_damaged_plan_or_seal_is_made_again(ws, pattern):
    ws.write({"BUILD": PLAIN})
    ws.run("build", ":g")
    [path] = Path(info(ws, "output_base"), "state", "plans").glob(pattern)
    damaged = bytearray(path.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    path.write_bytes(damaged)
    packages, processes = work(ws.run("build", ":g"))
    assert packages > 0 and processes == 0


def test_a_failed_analysis_fails_every_time(ws):
    ws.write({"BUILD": PLAIN + '\nfilegroup(name = "bad", srcs = ["//absent:x"])'})
    for _ in range(2):
        assert "absent" in ws.run("build", "-k", ":all", code=1).err
    assert ws.read("bazel-bin/out") == "hi\n"


def test_relative_patterns_start_from_the_working_directory(ws):
    ws.write({"a/BUILD": PLAIN, "b/BUILD": PLAIN})
    assert f"{shown_bin(ws)}/a/out" in ws.run("build", ":g", cwd="a").err
    assert f"{shown_bin(ws)}/b/out" in ws.run("build", ":g", cwd="b").err


def links(ws):
    base = info(ws, "output_base")
    return {
        path.name: ws.translate(os.readlink(path)).replace(base, "BASE")
        for path in sorted(ws.root.iterdir())
        if path.is_symlink()
    }


def test_links_are_those_of_bazel(ws):
    ws.write({"BUILD": PLAIN})
    for flags in (["--symlink_prefix=/"], ["--nobuild"], [], ["--symlink_prefix=x-"]):
        ws.run("build", ":g", *flags)
        ws.agrees(lambda: links(ws))
    ws.run("clean")
    ws.agrees(lambda: links(ws))


def test_a_null_build_mends_links_but_replaces_no_file(ws):
    ws.write({"BUILD": PLAIN})
    ws.run("build", ":g")
    (ws.root / "bazel-bin").unlink()
    (ws.root / "bazel-out").unlink()
    ws.write({"bazel-out": "mine"})
    result = ws.run("build", ":g")
    assert ws.read("bazel-bin/out") == "hi\n"
    assert ws.read("bazel-out") == "mine"
    assert re.search("WARNING.*bazel-out", result.err)


def test_clean_removes_outputs_and_nothing_of_the_users(ws):
    ws.write({"BUILD": PLAIN, "../base/notes.txt": "mine"})
    base = "--output_base=../base"
    ws.run(base, "build", ":g")
    ws.run(base, "clean")
    assert not (ws.root / "bazel-bin").is_symlink()
    assert all(work(ws.run(base, "build", ":g")))
    ws.run(base, "clean", "--expunge")
    assert sorted(os.listdir(ws.scratch / "base")) == ["notes.txt", "thyme.lock"]
    assert "bad-output-base" in ws.run("--output_base=..", "clean", code=2).err


def test_the_default_output_base_is_thymes_own(ws):
    ws.tool = ws.tool[:1]
    env = {"HOME": str(ws.scratch), "USER": "ann", "XDG_CACHE_HOME": "", "TEST_TMPDIR": ""}
    base = ws.run("info", "output_base", env=env).out
    below = host.pick(r"\.cache/thyme/_bazel_ann/[0-9a-f]{32}", "_thyme/[0-9a-f]{10}")
    assert re.fullmatch(f"{ws.scratch}/{below}\n", base)


def test_exit_codes_are_those_of_bazel(ws):
    ws.write({"BUILD": PLAIN + '\ngenrule(name = "bad", outs = ["b"], cmd = "exit 3")'})
    lines = [
        "build",
        "build :bad",
        "build :absent",
        "build //... -//:bad",
        "build -- //... -//:bad",
        "build --no_such_flag",
        "build --jobs=many :g",
        "build --config=absent",
        "test :g",
        "run",
        "run :g",
        "run :all",
        "aquery :absent",
        "aquery deps(:g",
        "info nokey",
        "help nothing",
        "biuld",
    ]
    ws.agrees(lambda: {line: ws.run(*line.split(), code=None).code for line in lines})


def test_info_gives_the_folders_of_bazel(ws):
    ws.write({"WORKSPACE": 'workspace(name = "mine")'})
    keys = [
        "bazel-bin",
        "bazel-genfiles",
        "bazel-testlogs",
        "execution_root",
        "output_path",
        "workspace",
    ]
    base = info(ws, "output_base")
    ws.agrees(lambda: ws.run("info", "-c", "opt", *keys).out.replace(base, "BASE"))


def test_rc_lines_apply_in_the_order_of_bazel(ws):
    ws.write(
        {
            "BUILD": """
                load(":show.bzl", "show")
                show(name = "s", build_setting_default = [])
            """,
            "show.bzl": """
                show = rule(
                    lambda ctx: print(ctx.build_setting_value),
                    build_setting = config.string_list(flag = True, repeatable = True),
                )
            """,
            ".bazelrc": f"""
                build --//:s=build --enable_platform_specific_config --config=a --//:s=after
                common --//:s=common --script_path=unused
                always --//:s=always
                build:{host.OS} --//:s=linux
                build:a --//:s=a --config=b
                common:b --//:s='b # kept' # dropped
                build --flag_alias=short=//:s
            """,
        }
    )
    ws.agrees(lambda: ws.run("build", "--nobuild", ":s", "--short=line").prints())


def test_announce_rc_gives_each_line_its_place(ws):
    ws.write({".bazelrc": "common --announce_rc\n\ninfo --config=x\nbuild:x -k\ntest -k\n"})
    rc = ws.root / ".bazelrc"
    assert ws.run("info", "workspace").err.splitlines() == [
        f"INFO: {rc}:1: common --announce_rc",
        f"INFO: {rc}:3: info --config=x",
        f"INFO: {rc}:4: build:x -k",
    ]


def test_a_bad_value_of_an_execution_flag_has_its_place(ws):
    ws.write({".bazelrc": "build -k\nbuild --jobs=many\n"})
    assert ".bazelrc:2:7: " in ws.run("build", code=2).err


def test_an_unsupported_flag_stops_only_commands_that_build(ws):
    ws.write({"BUILD": PLAIN, ".bazelrc": "common --bes_backend=grpc://cache.invalid\n"})
    assert "--bes_backend" in ws.run("build", ":g", code=2).err
    ws.run("clean")
    ws.run("build", ":g", "--bes_backend=")


def test_patterns_can_come_from_a_file(ws):
    patterns = b"\xef\xbb\xbf//...  # all\r\n\r\n-//b:g\r\n"
    ws.write({"a/BUILD": PLAIN, "b/BUILD": PLAIN, "list": patterns})
    assert "Target //a:g up-to-date" in ws.run("build", "--target_pattern_file=list").err
    ws.run("build", "--target_pattern_file=list", "//b:g", code=2)


def test_the_era_is_what_scripts_read_as_the_version(ws):
    ws.write({".bazelversion": "6.5.0\n", "BUILD": PLAIN})
    assert "Build label: 6.5.0\n" in ws.run("version").out
    assert info(ws, "release") == "release 6.5.0"
    assert info(ws, "era") == "6.5.0 (from .bazelversion)"
    assert "[moving-era]" in ws.run("build", env={"USE_BAZEL_VERSION": "latest"}).err

    assert ws.run("--version").out.startswith("thyme 0.")
    ws.tool[0] = host.as_bazel(ws.scratch)
    assert ws.run("--version").out == "bazel 6.5.0\n"
    ws.run("build", ":g")


def test_another_program_does_not_trust_the_stored_plan(ws):
    ws.write({"BUILD": PLAIN})
    ws.run("build", ":g")
    ws.tool[0] = shutil.copy(ws.tool[0], ws.scratch)
    assert work(ws.run("build", ":g"))[0] > 0


def test_commands_outside_a_workspace(ws):
    ws.write({"BUILD": PLAIN})
    ws.run("build", ":g")
    inside = host.pick("bazel-ws", info(ws, "execution_root"))
    assert "inside-output-base" in ws.run("build", ":g", cwd=inside, code=2).err
    assert "no-workspace" in ws.run("build", ":g", cwd="..", code=2).err
    assert "Commands:" in ws.run(cwd="..").out
    ws.run("shutdown", cwd="..")


def test_help_describes_flags(ws):
    assert "--script_path=TEXT" in ws.run("help", "run").out
    assert "--script_path" not in ws.run("build", "--help").out
    assert "--output_base" in ws.run("help", "startup_options").out
    assert "  --host_jvm_args\n" in ws.run("help", "ignored_flags").out
    assert "unsupported-command" in ws.run("mobile-install", code=2).err


def test_an_answer_that_cannot_be_written_is_an_error(ws):
    with open("/dev/full", "w") as full:
        done = subprocess.run(ws.command("version"), stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 36


def test_info_gives_make_variables_and_the_repository_cache(ws):
    ws.plan_for_linux()
    listed = ws.run("info", "--show_make_env", "-c", "opt", "--define=A=b c").out
    ws.agrees(lambda: re.findall(r"^[A-Z_]+: .*", listed, re.MULTILINE))
    ws.agrees(lambda: info(ws, "COMPILATION_MODE", "--show_make_env"))
    ws.agrees(lambda: ws.run("info", "COMPILATION_MODE", code=None).code)
    ws.agrees(lambda: info(ws, "repository_cache"))
