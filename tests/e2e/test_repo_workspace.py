"""WORKSPACE, local repositories, overrides and the built-in repositories."""

import re

import pytest

from tests import host
from tests.e2e.repo_support import EXPORT, HTTP, OFFLINE, declare, external, make_tar

SAY = """
    def _say(ctx):
        print(ctx.name, ctx.attr.text, ctx.attr.file)
        ctx.file("BUILD", "filegroup(name = 'x')")
        ctx.file("defs.bzl", "TEXT = %r" % ctx.attr.text)

    say = repository_rule(_say, attrs = {"text": attr.string(), "file": attr.label()})
"""


def copy_of(label):
    return f'genrule(name = "g", srcs = ["{label}"], outs = ["out"], cmd = "cat $(SRCS) >$@")'


def test_declarations_combine_as_in_bazel(ws):
    ws.write(
        {
            "WORKSPACE": """
                workspace(name = "me")
                load("//:say.bzl", "say")
                say(name = "a", text = "first")
                say(name = "a", text = "same chunk", file = "sub/f.txt")
                WORD = "kept"
                load("@a//:defs.bzl", "TEXT")
                load("//:macros.bzl", "declare")
                say(name = "a", text = "later chunk")
                say(name = "b", text = TEXT + " " + WORD, file = "@me//:BUILD")
                say(name = "unused")
                declare()
                local_repository(name = "m", path = "m", repo_mapping = {"@alias": "@b"})
            """,
            "say.bzl": SAY,
            "macros.bzl": """
                load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")
                load(":say.bzl", "say")

                def declare():
                    maybe(say, name = "b", text = "too late")
                    maybe(say, name = "c", text = "new")
                    native.bind(name = "bound", actual = "@c//:x")
                    rule = native.existing_rule("a")
                    print(rule["kind"], rule["text"], native.existing_rule("none"))
                    print([n for n in native.existing_rules() if n in ("a", "c", "bound")])
            """,
            "BUILD": 'filegroup(name = "top", srcs = ["@m//:y", "@me//:z"])\nfilegroup(name = "z")',
            "m/WORKSPACE": "",
            "m/BUILD": """
                load("@alias//:defs.bzl", "TEXT")
                print(TEXT, repository_name(), package_relative_label("@me//:z").workspace_name)
                filegroup(name = "y", visibility = ["//visibility:public"])
            """,
        }
    )
    lines = ws.run("build", ":top", "//external:bound", "--nocheck_visibility").prints()
    ws.agrees(lambda: sorted({re.sub("@+//", "//", line) for line in lines}))


def test_the_workspace_name_is_the_execution_roots(ws):
    assert ws.run("info", "execution_root").out.endswith("/__main__\n")
    ws.write({"WORKSPACE.bazel": 'workspace(name = "me")\nload("@absent//:x.bzl", "x")'})
    assert ws.run("info", "execution_root").out.endswith("/me\n")


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ('load("//:say.bzl", "say")\nworkspace(name = "me")', 2, "above the first load()"),
        ('load("@a//:defs.bzl", "TEXT")\nlocal_repository(name = "a", path = ".")', 1, "before"),
        ('local_repository(name = "a/b", path = ".")', 1, "not a valid repository name"),
        ('local_repository(name = "a", paht = ".")', 1, "'path'"),
        ('local_repository(name = "a", path = ".", repo_mapping = {"x": "@y"})', 1, "'@'"),
        ('register_toolchains(":x")', 1, "start with // or @"),
    ],
)
def test_a_mistake_is_shown_at_its_line(ws, text, line, message):
    ws.write({"WORKSPACE": text, "say.bzl": SAY, "BUILD": ""})
    result = ws.run("build", "//...", code=1)
    assert f"WORKSPACE:{line}:" in result.err
    assert message in result.err


def test_an_undeclared_repository_gets_the_nearest_name(ws):
    ws.write(
        {"WORKSPACE": 'local_repository(name = "zlib", path = ".")', "BUILD": copy_of("@zlb//:x")}
    )
    assert "did you mean 'zlib'" in ws.run("build", ":g", code=1).err


def test_a_rule_cannot_be_called_from_a_build_file(ws):
    ws.write({"say.bzl": SAY, "BUILD": 'load(":say.bzl", "say")\nsay(name = "a")'})
    assert "only from WORKSPACE" in ws.run("build", "//...", code=1).err


def test_new_local_repository_follows_its_folder_and_leaves_it_alone(ws):
    ws.write(
        {
            "WORKSPACE": declare(
                "new_local_repository", name="n", path="../ß x", build_file="n.BUILD"
            ),
            "n.BUILD": 'filegroup(name = "t", srcs = glob(["*.txt"]), '
            'visibility = ["//visibility:public"])',
            "BUILD": copy_of("@n//:t"),
            "../ß x/a.txt": "a",
            "../ß x/BUILD": "not Starlark",
        }
    )
    ws.run("build", ":g")
    ws.write({"../ß x/b.txt": "b"})
    ws.run("build", ":g")
    assert ws.read("bazel-bin/out") == "ab"
    assert sorted(p.name for p in (ws.scratch / "ß x").iterdir()) == ["BUILD", "a.txt", "b.txt"]


def test_a_stored_plan_is_not_used_with_another_requests_links(ws):
    ws.write({"WORKSPACE": 'local_repository(name = "d", path = "../one")'})
    ws.write({"BUILD": copy_of("@d//:f")})
    for name in ("one", "two", "three"):
        ws.write({f"../{name}/BUILD": EXPORT, f"../{name}/f": name})
    for name in ("one", "two", "three", "one", "two", "one"):
        flags = [f"--override_repository=d=%workspace%/../{name}"] * (name != "one")
        ws.run("build", ":g", *flags)
        assert ws.read("bazel-bin/out") == name
    assert ws.read("../two/f") == "two"


def test_an_override_needs_no_declaration(ws):
    ws.write(
        {
            "WORKSPACE": 'load("@d//:defs.bzl", "X")\nprint(X)',
            "BUILD": "",
            "../d/BUILD": "",
            "../d/defs.bzl": 'X = Label("@other//:x").workspace_name',
        }
    )
    assert ws.run("build", "//...", "--override_repository=d=../d").prints() == ["other"]
    assert "not a folder" in ws.run("build", "//...", "--override_repository=d=../e", code=1).err


def test_the_pinned_repository_is_fetched_only_for_a_label_outside_the_built_in_one(ws):
    archive = ws.scratch / "rules_python.tar.gz"
    ws.write(
        {
            "WORKSPACE": HTTP + declare("http_archive", name="rules_python", url=archive.as_uri()),
            "BUILD": 'load("@rules_python//python:defs.bzl", "py_library")',
            "more/BUILD": 'load("@rules_python//python:more.bzl", "MORE")\nprint(MORE)\n'
            + copy_of("@rules_python//data:f"),
        }
    )
    ws.run("build", ":all", OFFLINE)
    assert "'@rules_python' is missing" in ws.run("build", "//more:g", code=1).err

    files = {
        "python/BUILD": "",
        "python/defs.bzl": 'fail("hidden")',
        "python/more.bzl": 'load(":defs.bzl", "py_library")\nMORE = py_library',
        "data/BUILD": EXPORT,
        "data/f": "pinned",
    }
    archive.write_bytes(make_tar(files))
    assert "py_library" in ws.run("build", "//more:g").prints()[0]
    assert ws.read("bazel-bin/more/out") == "pinned"
    assert "hidden" not in (external(ws) / "rules_python/python/defs.bzl").read_text()

    ws.write({f"../over/{name}": text for name, text in {**files, "data/f": "over"}.items()})
    ws.run("build", "//more:g", "--override_repository=rules_python=../over")
    assert ws.read("bazel-bin/more/out") == "over"
    ws.run("build", "//more:g")
    assert ws.read("bazel-bin/more/out") == "pinned"


def test_a_patch_of_a_hidden_file_is_reported(ws):
    ws.write(
        {
            "WORKSPACE": HTTP
            + declare("http_archive", name="rules_python", url="file:///absent", patches=["//:p"]),
            "p": "--- a/python/defs.bzl\n+++ b/python/defs.bzl\n@@ -1 +1 @@\n-a\n+b\n",
            "BUILD": 'load("@rules_python//python:defs.bzl", "py_library")',
        }
    )
    assert "change to 'python/defs.bzl' has no effect" in ws.run("build", ":all").err


def test_built_in_files_that_were_removed_come_back(ws):
    ws.write({"BUILD": copy_of("@bazel_tools//tools/build_defs/repo:cache.bzl")})
    ws.run("build", ":g")
    (external(ws) / "bazel_tools").rename(external(ws) / "moved")
    ws.run("clean")
    ws.run("build", ":g")
    assert "canonical" in ws.read("bazel-bin/out")


def test_what_thyme_lacks_is_refused_by_name_and_only_when_needed(ws):
    ws.write(
        {
            "WORKSPACE": """
                load("@bazel_tools//tools/build_defs/repo:java.bzl", "java_import_external")
                java_import_external(name = "junit", jar_urls = [], licenses = [])
                android_sdk_repository(name = "sdk", api_level = 30)
            """,
            "BUILD": "",
        }
    )
    ws.run("build", "//...")
    assert "not support java_import_external" in ws.run("build", "@junit//:x", code=1).err
    assert "not support android_sdk_repository" in ws.run("build", "@sdk//:x", code=1).err
    message = ws.run("build", "@bazel_tools//src/condition:linux", code=1).err
    assert "built-in '@bazel_tools' has no 'src/condition'" in message
    assert "did you mean 'src/conditions'" in message


def test_every_built_in_condition_and_the_host_platform_analyse(ws):
    choice = """select({
        "@bazel_tools//src/conditions:linux": "echo linux >$@",
        "@bazel_tools//src/conditions:windows": "echo windows >$@",
    })"""
    ws.write({"BUILD": f'genrule(name = "g", outs = ["out"], cmd = {choice})'})
    ws.run("build", ":g", "@bazel_tools//src/...", "--platforms=@local_config_platform//:host")
    assert ws.read("bazel-bin/out") == f"{host.OS}\n"
