"""Damage to state is mended, and sources are left as they are."""

import itertools
import os
import subprocess
from pathlib import Path

import pytest

from tests.trust.crashes import KILLED, saboteur


def external(ws):
    return Path(ws.run("info", "output_base").out.strip()) / "external"


def replace_in(path, old, new):
    assert old in path.read_text()
    path.chmod(0o644)
    path.write_text(path.read_text().replace(old, new))


def test_a_marker_that_has_lost_a_line_does_not_hold(ws):
    ws.write(
        {
            "WORKSPACE": 'load("//:r.bzl", "r")\nr(name = "r")',
            "BUILD": 'load("@r//:v.bzl", "V")\nprint(V)',
            "r.bzl": """
                def _r(ctx):
                    ctx.file("BUILD")
                    ctx.file("v.bzl", "V = %r" % ctx.getenv("SHADE"))
                r = repository_rule(_r)
                """,
        }
    )
    assert ws.run("query", ":all", env={"SHADE": "red"}).prints() == ["red"]
    marker = external(ws) / "@r.marker"
    (line,) = [line for line in marker.read_text().splitlines(True) if "SHADE" in line]
    replace_in(marker, line, "")
    assert ws.run("query", ":all", env={"SHADE": "tan"}).prints() == ["tan"]


def test_an_extension_runs_again_when_its_stored_result_is_altered(ws):
    (ws.root / "WORKSPACE").unlink()
    ws.write(
        {
            "MODULE.bazel": 'use_repo(use_extension("//:e.bzl", "e"), "r")',
            "BUILD": 'load("@r//:v.bzl", "V")\nprint(V)',
            "e.bzl": """
                def _r(ctx):
                    ctx.file("BUILD")
                    ctx.file("v.bzl", "V = %r" % ctx.attr.shade)
                r = repository_rule(_r, attrs = {"shade": attr.string()})
                e = module_extension(lambda _: r(name = "r", shade = "red"))
                """,
        }
    )
    ws.run("query", ":all")
    (calls,) = external(ws).glob("*~e.extension/calls")
    replace_in(calls, "red", "tan")
    assert ws.run("query", ":all").prints() == ["red"]


@pytest.mark.parametrize(
    "name",
    [
        "@bazel_tools.builtin/tools/python/launcher/launcher.py",  # only an action reads it
        "@platforms.builtin/os/BUILD",
        "local_config_platform/BUILD.bazel",
    ],
)
@pytest.mark.parametrize("is_removed", [False, True])
def test_a_repository_that_thyme_wrote_is_mended(ws, name, is_removed):
    ws.write({"BUILD": 'py_binary(name = "p", srcs = ["p.py"])', "p.py": ""})
    ws.run("build", ":p")
    launcher, path = ws.read("bazel-bin/p"), external(ws) / name
    text = path.read_text()
    path.unlink() if is_removed else replace_in(path, text, "\0" * len(text))
    ws.run("build", ":p")
    assert (ws.read("bazel-bin/p"), path.read_text()) == (launcher, text)


def test_a_kill_while_the_links_are_made_leaves_nothing_else_in_the_workspace(ws):
    ws.write({"BUILD": 'filegroup(name = "f")'})
    ws.run("build", ":f")
    for call in itertools.count(1):
        for link in ws.root.glob("bazel-*"):
            link.unlink()
        command = [saboteur(ws.scratch), "kill", str(call), *ws.tool, "build", ":f"]
        code = subprocess.run(command, cwd=ws.root, capture_output=True).returncode
        others = [name for name in os.listdir(ws.root) if not name.startswith("bazel-")]
        assert sorted(others) == ["BUILD", "WORKSPACE"]
        if code != KILLED:
            break
    assert code == 0 and call > len(list(ws.root.glob("bazel-*"))) > 0


def test_an_output_that_is_a_hard_link_leaves_its_source_writable(ws):
    rule = 'genrule(name = "g", srcs = ["in"], outs = ["out"], cmd = "ln $< $@", local = True)'
    ws.write({"p/BUILD": rule, "p/in": "text"})
    mode = (ws.root / "p/in").stat().st_mode
    ws.run("build", "//p:g")
    assert (ws.root / "bazel-bin/p/out").samefile(ws.root / "p/in")
    assert (ws.root / "p/in").stat().st_mode == mode
