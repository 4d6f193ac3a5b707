"""Loading: its error messages, and where it does better than Bazel."""

import pytest

LIB = {
    "lib/defs.bzl": """
        def wrapper(name, inputs):
            native.filegroup(name = name, srcs = inputs)
    """,
    "lib/strings/BUILD": 'filegroup(name = "format", visibility = ["//visibility:public"])',
    "lib/strings/notes.txt": "",
    "lib/BUILD": "",
    "app/sub/BUILD": "",
}


def group(srcs):
    return f'filegroup(\n  name = "x",\n  srcs = [\n    # {srcs})\n        {srcs},\n  ],\n)\n'


@pytest.mark.parametrize(
    ("text", "place", "name", "fix"),
    [
        (group('"//lib/strings:fromat"'), "5:9", "no-such-target", "'//lib/strings:format'"),
        (group('"//lib/strnigs:format"'), "5:9", "no-such-package", "'//lib/strings'"),
        (group('"//lbi/strngs:format"'), "5:9", "no-such-package", "'//lib/strings'"),
        (group('":hlper"') + 'filegroup(name = "helper")', "5:9", "no-such-target", "//app:helper"),
        (group('"//lib/strings:notes.txt"'), "5:9", "no-such-target", "exports_files"),
        (group('"//lib:strings/notes.txt"'), "5:9", "crosses-package", "//lib/strings:notes.txt"),
        (group('"sub/a.txt"'), "5:9", "crosses-package", "'//app/sub:a.txt'"),
        ('filegroup(\n  name = "x",\n  scrs = [],\n)', "3:3", "no-such-attribute", "'srcs'"),
        ('filegroup(name = "x", srcs = "a")', "1:23", "attribute-type", 'srcs = ["a"]'),
        ('sh_test(name = "x", size = "smal")', "1:21", "attribute-value", "'small'"),
        ('load("//lib:dfes.bzl", "wrapper")', "1:6", "no-such-file", "'//lib:defs.bzl'"),
        ('load("//lbi:defs.bzl", "wrapper")', "1:6", "no-such-package", "'//lib'"),
        ('load("//lib:defs.bzl", "wraper")', "1:24", "", "'wrapper'"),
        ('filegruop(name = "x")', "1:1", "", "'filegroup'"),
        (
            'load("//lib:defs.bzl", "wrapper")\nwrapper("x", inputs = ["//lib/strings:forma"])',
            "2:24",
            "no-such-target",
            "'//lib/strings:format'",
        ),
    ],
)
def test_a_typo_gets_its_place_and_the_nearest_name(ws, text, place, name, fix):
    ws.write({**LIB, "app/BUILD": text})
    err = ws.run("build", "//app:x", code=1).err
    assert f"app/BUILD:{place}: " in err
    assert f"{name}]" in err
    assert fix in err


@pytest.mark.parametrize(
    ("pattern", "fix"),
    [
        ("//lib/strings:fromat", "'//lib/strings:format'"),
        ("//lib/strnigs:all", "'//lib/strings'"),
        ("lib/strnigs/...", "'//lib/strings/...'"),
    ],
)
def test_a_typo_in_a_pattern_gets_the_nearest_name(ws, pattern, fix):
    ws.write(LIB)
    assert fix in ws.run("build", pattern, code=1).err


def test_a_folder_that_a_later_pattern_takes_out_is_not_read(ws):
    ws.write({"good/BUILD": 'print("good")', "broken/BUILD": "oops"})
    assert ws.run("build", "--", "//...", "-broken/...", "good/:all").prints() == ["good"]
    ws.run("build", "--", "-broken/...", "//...", code=1)


def test_print_shows_a_label_as_a_user_writes_it(ws):
    ws.write({
        "defs.bzl": 'X = print(Label("//a"), Label("@bazel_tools//a:b"))',
        "BUILD": 'load(":defs.bzl", "X")',
    })  # fmt: skip
    assert ws.run("build", ":all").prints() == ["//a:a @bazel_tools//a:b"]


def test_a_wildcard_finds_every_missing_repository_in_one_run(ws):
    declare = 'http_archive(name = "{0}", urls = ["file:///nowhere/{0}.tar"])\n'.format
    ws.write({
        "WORKSPACE": 'load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")\n'
        + declare("one") + declare("two"),
        "a/BUILD": 'load("@one//:defs.bzl", "x")',
        "b/BUILD": 'load("@two//:defs.bzl", "x")',
    })  # fmt: skip
    err = ws.run("build", "//...", code=1).err
    assert "'@one'" in err
    assert "'@two'" in err


def test_wildcards_leave_out_settings_and_platforms(ws):
    ws.write(
        {
            "BUILD": """
            config_setting(name = "opt", values = {"compilation_mode": "opt"})
            platform(name = "machine")
            filegroup(name = "files")
        """
        }
    )
    assert "Found 1 target" in ws.run("build", ":all").err


def test_a_cycle_of_loads_prints_its_chain_once(ws):
    ws.write({
        "BUILD": "",
        "a.bzl": 'load(":b.bzl", "B")\nA = 1',
        "b.bzl": 'load(":a.bzl", "A")\nB = 1',
        **{f"p{i}/BUILD": 'load("//:a.bzl", "A")' for i in range(100)},
    })  # fmt: skip
    err = ws.run("build", "-k", "//...", code=1).err
    assert err.count("[dependency-cycle]") == 1
    assert ".-> //:a.bzl" in err
    assert "|   //:b.bzl" in err


def test_a_chain_of_a_thousand_loads_works(ws):
    ws.write({f"{i}.bzl": f'load(":{i + 1}.bzl", m = "n")\nn = m + 1' for i in range(1000)})
    ws.write({"1000.bzl": "n = 0", "BUILD": 'load(":0.bzl", "n")\nprint(n)'})
    assert ws.run("build", ":all").prints() == ["1000"]


def test_a_glob_names_a_loop_of_links_and_stays_out_of_excluded_folders(ws):
    ws.write({"p/BUILD": 'print(glob(["**/*.txt"]))', "p/a.txt": "", "p/v/b.txt": ""})
    (ws.root / "p/v/circle").symlink_to("../v")
    assert "p/v/circle leads back" in ws.run("build", "//p:all", code=1).err
    ws.write({"p/BUILD": 'print(glob(["**/*.txt"], exclude = ["v/circle/**"]))'})
    result = ws.run("build", "//...")
    assert result.prints() == ['["a.txt", "v/b.txt"]']
    assert "WARNING: the link" in result.err

    (ws.root / "p/self.txt").symlink_to("self.txt")
    assert "p/self.txt leads into a loop" in ws.run("build", "//p:all", code=1).err


@pytest.mark.parametrize("prefix", ["bazel-", "out/"])
def test_outputs_are_never_seen_as_sources(ws, prefix):
    ws.write({
        "a.txt": "",
        "BUILD": 'genrule(name = "g", srcs = glob(["**/*.txt"]), outs = ["g.txt"],'
        ' cmd = "echo $(SRCS) >$@")',
    })  # fmt: skip
    ws.run("build", f"--symlink_prefix={prefix}", "//...")
    ws.write({"b.txt": ""})
    ws.run("build", f"--symlink_prefix={prefix}", "//...")
    assert ws.read(f"{prefix}bin/g.txt") == "a.txt b.txt\n"


def test_a_deleted_package_is_part_of_the_one_above(ws):
    ws.write({"a/BUILD": 'print(glob(["**"]))', "a/b/BUILD": "oops"})
    assert ws.run("build", "--deleted_packages=a/b", "//...").prints() == ['["BUILD", "b/BUILD"]']
    err = ws.run("build", "--deleted_packages=//a/b", "//a/b:all", code=1).err
    assert "--deleted_packages names it" in err
    ws.run("build", "--deleted_packages=a:b", "//...", code=2)


def test_an_empty_glob_fails_from_bazel_8_on(ws):
    ws.write({"BUILD": 'glob(["*.none"])', "MODULE.bazel": ""})
    ws.run("build", ":all")
    assert "[empty-glob]" in ws.run("--era=8.0", "build", ":all", code=1).err
    ws.run("build", "--incompatible_disallow_empty_glob", ":all", code=1)


def test_repo_bazel_sets_defaults_and_ignores_folders(ws):
    ws.write({
        "REPO.bazel": 'repo(default_visibility = ["//b:__pkg__"])\nignore_directories(["**/junk"])',
        "a/BUILD": 'filegroup(name = "a")',
        "a/junk/deep/BUILD": "oops",
        "b/BUILD": 'filegroup(name = "b", srcs = ["//a"])',
    })  # fmt: skip
    ws.run("build", "//...")
    ws.write({"REPO.bazel": ""})
    ws.run("build", "//b", code=1)
    ws.run("build", "--nocheck_visibility", "//b")


def test_files_as_windows_saves_them_load(ws):
    bom = b"\xef\xbb\xbf"
    ws.write({
        ".bazelignore": bom + b"bad one\r\n",
        "bad one/BUILD": "oops",
        "café/BUILD": bom + b'print(glob(["*.txt"]))\r\nfilegroup(name = "x", srcs = [":y"])\r\n',
        "café/é è.txt": "",
        "café/y": "",
    })  # fmt: skip
    assert ws.run("build", "//...").prints() == ['["é è.txt"]']


def test_rules_of_other_languages_load_and_are_refused_by_name(ws):
    ws.write({
        "defs.bzl": """
            def _impl(ctx):
                java_common.compile(ctx)
            jar = rule(_impl, attrs = {"deps": attr.label_list(providers = [JavaInfo])})
        """,
        "BUILD": """
            load(":defs.bzl", "jar")
            java_binary(name = "j", srcs = ["J.java"], main_class = "J")
            jar(name = "own")
            filegroup(name = "source", srcs = ["J.java"])
        """,
        "J.java": "",
    })  # fmt: skip
    ws.run("build", ":source")
    assert "java_binary" in ws.run("build", ":j_deploy.jar", code=1).err
    assert "does not support java_common.compile" in ws.run("build", ":own", code=1).err


def test_an_initializer_changes_what_the_rule_is_given(ws):
    ws.write({
        "defs.bzl": """
            def _initialize(name, words = []):
                return {"words": words + [name]}
            r = rule(lambda ctx: print(ctx.attr.words), attrs = {"words": attr.string_list()},
                     initializer = _initialize)
        """,
        "BUILD": 'load(":defs.bzl", "r")\nr(name = "x", words = ["a"], tags = ["t"])',
    })  # fmt: skip
    assert ws.run("build", ":x").prints() == ['["a", "x"]']
