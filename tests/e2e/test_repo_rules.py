"""repository_ctx, and when a repository rule runs again."""

import os
import textwrap

import pytest

from tests import host
from tests.e2e.repo_support import external, leftovers


def write_rule(ws, body, arguments=""):
    """Declares @r, whose rule prints "ran" and then runs the body."""
    ws.write(
        {
            "WORKSPACE": 'load("//:r.bzl", "r")\nr(name = "r")',
            "BUILD": "",
            "r.bzl": 'def _r(ctx):\n    print("ran")\n'
            + '    ctx.file("BUILD", "filegroup(name = \'x\')")\n'
            + textwrap.indent(textwrap.dedent(body), "    ")
            + f"\nr = repository_rule(_r, {arguments})\n",
        }
    )


def runs(ws, *flags, env=None):
    return "ran" in ws.run("build", "@r//:x", *flags, env=env).prints()


def test_the_context_answers_as_bazels(ws):
    write_rule(
        ws,
        """
        here = ctx.path(".")
        def local(value):
            return str(value).replace(str(here), "HERE")
        print(1, ctx.name, ctx.original_name, ctx.attr.name, ctx.attr._hidden, ctx.attr.on)
        print(2, type(ctx), type(ctx.os), type(ctx.attr), type(here), r, ctx.os.name)
        print(3, local([ctx.path("a/../b"), here.get_child("c", "d")]), ctx.path("/").dirname)
        print(4, ctx.path(Label("//:t")) == ctx.workspace_root.get_child("t"), here.basename)
        ctx.file("dir/plain", "é", executable = False, legacy_utf8 = False)
        ctx.template("dir/made", Label("//:t"), {"a": "b", "b": "c"})
        ctx.symlink(Label("//:t"), "dir/link")
        print(5, ctx.read("dir/made"), len(ctx.read("dir/plain")), ctx.path("dir/link").realpath)
        print(6, sorted([p.basename for p in ctx.path("dir").readdir()]), ctx.path("dir").is_dir)
        print(7, ctx.execute(["stat", "-c", "%a", "dir/plain", "dir/made"]).stdout.split("\\n"))
        ctx.file("dir/link", "replaced")
        deleted = [ctx.delete("dir"), ctx.delete("dir")]
        print(8, ctx.read(Label("//:t")), deleted, ctx.path("dir").exists)
        for script in ["echo a; echo b >&2; exit 3", "kill -9 $$", "sleep 9", "echo $A$B; pwd"]:
            done = ctx.execute(
                ["sh", "-c", script], 2, environment = {"A": "1"}, working_directory = "w")
            print(9, type(done), done.return_code, local([done.stdout, done.stderr]))
        print(10, ctx.execute(["no-such-program"]).return_code, ctx.which("no-such-program"))
        print(11, ctx.getenv("B"), ctx.os.environ["C"], ctx.getenv("NO"), ctx.getenv("NO", "d"))
        """,
        'attrs = {"_hidden": attr.int(default = 3), "on": attr.bool()}',
    )
    ws.write({"t": "a b"})
    flags = ["--repo_env=B=repo", "--action_env=B=action", "--action_env=C=action"]
    ws.agrees(lambda: ws.run("build", "@r//:x", *flags).prints())


@pytest.mark.parametrize(
    ("body", "change"),
    [
        ('ctx.read(Label("//:f"))', {"f": "new"}),
        ('ctx.path(Label("//:f"))', {"f": "new"}),
        ('ctx.read(str(ctx.workspace_root) + "/f")', {"f": "new"}),
        ('ctx.watch(ctx.workspace_root.get_child("g"))', {"g": ""}),
        ('ctx.workspace_root.get_child("g").exists', {"g": ""}),
        ('ctx.workspace_root.get_child("d").readdir()', {"d/other": ""}),
        ('ctx.watch_tree(ctx.workspace_root.get_child("d"))', {"d/e/f": "new"}),
        ('ctx.execute([ctx.workspace_root.get_child("tool")])', {"tool": "#!/bin/sh\ntrue"}),
    ],
)
def test_a_rule_runs_again_for_what_it_read_and_nothing_else(ws, body, change):
    write_rule(ws, body)
    files = {"f": "old", "d/e/f": "old", "tool": "#!/bin/sh\n"}
    ws.write(files)
    assert runs(ws)
    ws.write({**files, "BUILD": "# another plan", "unrelated": ""})
    assert not runs(ws, env={"UNRELATED": "1"})
    ws.write(change)
    assert runs(ws)


def test_a_rule_runs_again_for_its_attributes_and_the_files_that_it_loads(ws):
    write_rule(ws, "pass", 'attrs = {"n": attr.int()}')
    ws.write({"r.bzl": 'load(":lib.bzl", "X")\n' + ws.read("r.bzl"), "lib.bzl": "X = 1"})
    assert runs(ws)
    ws.write({"WORKSPACE": "# moved down\n" + ws.read("WORKSPACE")})
    assert not runs(ws)
    ws.write({"lib.bzl": "X = 2"})
    assert runs(ws)
    ws.write({"WORKSPACE": 'load("//:r.bzl", "r")\nr(name = "r", n = 1)'})
    assert runs(ws)


def test_a_rule_runs_again_when_another_repositorys_file_changes(ws):
    write_rule(ws, 'print(ctx.read(Label("@other//:f")))')
    other = """
        def _other(ctx):
            ctx.file("BUILD")
            ctx.file("f", ctx.getenv("WORD")[0])
        other = repository_rule(_other)
    """
    declaration = '\nload("//:other.bzl", "other")\nother(name = "other")'
    ws.write({"other.bzl": other, "WORKSPACE": ws.read("WORKSPACE") + declaration})
    assert runs(ws, env={"WORD": "ab"})
    assert not runs(ws, env={"WORD": "ac"})
    assert ws.run("build", "@r//:x", env={"WORD": "secret"}).prints() == ["ran", "s"]
    marker = (external(ws) / "@other.marker").read_text()
    assert "WORD" in marker and "secret" not in marker


def test_a_rule_runs_again_when_a_program_is_installed_or_upgraded(ws):
    write_rule(ws, 'ctx.execute(["probe"]) if ctx.which("probe") else None')
    path = f"{ws.scratch}/first:{ws.scratch}/second:{os.environ['PATH']}"
    assert runs(ws, env={"PATH": path})
    for folder, script in [("second", ""), ("second", "# 2"), ("first", "")]:
        host.program(ws.scratch / folder / "probe", f"#!/bin/sh\n{script}")
        assert runs(ws, env={"PATH": path})
    assert not runs(ws, env={"PATH": f"{ws.scratch}/empty:{path}"})


@pytest.mark.parametrize("local", [True, False])
def test_shutdown_voids_only_local_rules_and_force_all(ws, local):
    write_rule(ws, "pass", f"local = {local}")
    assert runs(ws)
    ws.run("shutdown")
    assert runs(ws) == local
    assert not ws.run("fetch", "@r//:x").prints()
    for request in ("@r//:x", "@r//:x", "--repo=@r", "--all"):
        assert ws.run("fetch", "--force", request).prints() == ["ran"]
    assert not runs(ws)
    assert not ws.run("fetch", "--force", "--configure").prints()
    assert runs(ws) == local


def test_a_damaged_marker_costs_one_run(ws):
    write_rule(ws, 'ctx.getenv("A")')
    assert runs(ws)
    marker = external(ws) / "@r.marker"
    marker.write_text(marker.read_text().splitlines(keepends=True)[0])
    assert runs(ws)
    assert not runs(ws)


def test_nofetch_uses_what_is_there(ws):
    write_rule(ws, "pass", 'environ = ["A"]')
    assert "--nofetch is set" in ws.run("build", "@r//:x", "--nofetch", code=1).err
    assert runs(ws)
    result = ws.run("build", "@r//:x", "--nofetch", env={"A": "1"})
    assert "out of date" in result.err
    assert not result.prints()
    assert runs(ws, env={"A": "1"})


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('fail("no toolkit")', "no toolkit"),
        ('ctx.file("../escape")', "outside the repository"),
        ("ctx.delete(ctx.workspace_root)", "outside the repository"),
        ('ctx.read("absent")', "absent"),
        ('ctx.symlink("/a", "BUILD")', "exists already"),
        ("ctx.execute([1])", "must be a string"),
        ('ctx.path(Label("@r//:BUILD"))', "cycle"),
        ('ctx.download("file:///absent", "f", sha256 = "abc")', "64 hexadecimal digits"),
    ],
)
def test_a_failed_rule_says_where_and_leaves_nothing(ws, body, message):
    write_rule(ws, body)
    result = ws.run("build", "@r//:x", code=1)
    assert message in result.err
    assert "r.bzl:4:" in result.err
    assert "WORKSPACE:2:" in result.err
    assert not leftovers(ws, "r")
