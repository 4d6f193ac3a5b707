"""The limits of docs/limits.md. Each run is capped in memory and CPU time, so input past a limit
must be refused early, and input below it is so large that quadratic work would be killed."""

import gzip
import os
import re
import tarfile

import pytest

from tests.conftest import ROOT

MIB = 1 << 20


@pytest.fixture
def capped(ws):
    """The release build, since ASan cannot start under a limit on memory."""
    program = ROOT / "build" / "thyme"
    ws.tool = ["prlimit", f"--data={1024 * MIB}", "--cpu=30", program, *ws.tool[1:]]
    ws.write({"BUILD": ""})
    return ws


@pytest.mark.parametrize("name", ["BUILD", "WORKSPACE", ".bazelrc", ".bazelversion"])
def test_a_huge_file_is_refused_unread(capped, name):
    capped.write({name: ""})
    os.truncate(capped.root / name, 64 << 30)
    result = capped.run("build", "//...", code=None)
    assert result.code in (1, 2)
    assert f"{name}': it has more than 256 MiB [file-too-large]" in result.err


def test_an_endless_file_is_refused(capped):
    capped.write({".bazelrc": "import /dev/zero"})
    assert ".bazelrc:1:8: cannot read '/dev/zero'" in capped.run("build", code=2).err


def test_a_file_of_the_largest_size_is_read(capped):
    end = b"\nprint('end')\n"
    capped.write({"BUILD": b"#" * (256 * MIB - len(end)) + end})
    assert capped.run("build", "//...").prints() == ["end"]
    (capped.root / "BUILD").unlink()


def numbered(template, count=200_000):
    return "".join(template.format(i) for i in range(count))


LONG = {
    "globals": lambda: {"a.bzl": numbered("v{0} = 'a{0}'\n") + "x = v199999"},
    "chain": lambda: {"a.bzl": "x = 0" + numbered(" + {}")},
    "dict": lambda: {"a.bzl": "x = {" + numbered("'k{0}': [{0}],\n") + "}"},
    "functions": lambda: {"a.bzl": numbered("def f{0}(): return {0}\n") + "x = f7()"},
    "elif": lambda: {
        "a.bzl": "def f(n):\n if n < 0: pass\n"
        + numbered(" elif n == {0}: return {0}\n")
        + "x = f(199999)"
    },
    "rc-lines": lambda: {".bazelrc": numbered("build --copt=-D{0} --define=k{0}=v\n", 100_000)},
    "rc-configs": lambda: {".bazelrc": numbered("build:c{0} --copt=-D{0}\n")},
}


@pytest.mark.parametrize("kind", LONG)
def test_a_long_file_takes_linear_work(capped, kind):
    capped.write({"a.bzl": "x = 1", "BUILD": "load('a.bzl', 'x')\nprint(bool(x))", **LONG[kind]()})
    assert capped.run("build", "//...").prints() == ["True"]


def test_a_long_query_takes_linear_work(capped):
    capped.write(
        {
            "BUILD": "[filegroup(name = 't%d' % i) for i in range(100000)]",
            "query": "set()" + numbered(" + //:t{}", 100_000),
        }
    )
    assert capped.run("query", "--query_file=query").out.count("\n") == 100_000


def first_error(ws):
    return re.findall("^ERROR: .*", ws.run("build", "//...", code=1).err, re.MULTILINE)[0]


DEEP = 1_000_000
NESTED = {
    "brackets": lambda: "x = " + "[" * DEEP,
    "signs": lambda: "x = " + "-" * DEEP + "1",
    "not": lambda: "x = " + "not " * DEEP + "1",
    "lambdas": lambda: "x = " + "lambda: " * DEEP + "1",
    "conditions": lambda: "x = " + "1 if 1 else " * DEEP + "1",
    "clauses": lambda: "x = [1 " + "for a in [1] " * DEEP + "]",
    "fields": lambda: "x = 1\ny = x" + " .a" * DEEP,
    "calls": lambda: "x = len" + "()" * DEEP,
    "blocks": lambda: "def f():\n" + "".join(" " * i + "if 1:\n" for i in range(1, 2000)),
    "json": lambda: f"x = json.decode('[' * {DEEP})",
}


@pytest.mark.parametrize("kind", NESTED)
def test_deep_starlark_is_refused(capped, kind):
    capped.write({"a.bzl": NESTED[kind](), "BUILD": "load('a.bzl', 'x')"})
    first = first_error(capped)
    assert "a.bzl:" in first
    assert first.endswith("[starlark-limit]")


def test_a_deep_query_is_refused(capped):
    capped.write({"query": "deps(" * DEEP})
    assert "the limit is 500" in capped.run("query", "--query_file=query", code=2).err


DOUBLING = """
    def doubled():
        x = (1,)
        for _ in range(100):
            x = (x, x)
        return x
    """
ENDLESS = {
    "loop": (
        "def f():\n for a in range(1 << 30):\n  for b in range(1 << 30): pass",
        "500000000 turns",
    ),
    "equality": ("def f(): return doubled() == doubled()", "268435456 parts"),
    "key": ("def f(): return {doubled(): 1}", "268435456 parts"),
}


@pytest.mark.parametrize("kind", ENDLESS)
def test_endless_starlark_is_stopped(capped, kind):
    code, limit = ENDLESS[kind]
    capped.write(
        {
            "a.bzl": DOUBLING,
            "b.bzl": f"load('a.bzl', 'doubled')\n{code}",
            "BUILD": "load('b.bzl', 'f')\nf()",
        }
    )
    first = first_error(capped)
    assert "b.bzl:" in first
    assert f"more than {limit}" in first


def header(name, size=0, link=""):
    info = tarfile.TarInfo(name)
    info.size, info.linkname, info.type = size, link, tarfile.LNKTYPE if link else tarfile.REGTYPE
    return info.tobuf(tarfile.GNU_FORMAT)


def fetch(ws, *parts, code):
    """Each part is some bytes of a tar file, and how often they repeat."""
    members = [gzip.compress(data) * count for data, count in [*parts, (bytes(1024), 1)]]
    ws.write(
        {
            "a.tar.gz": b"".join(members),
            "WORKSPACE": "load('r.bzl', 'r')\nr(name = 'r')",
            "r.bzl": """
                def _r(ctx):
                    ctx.extract(Label("//:a.tar.gz"), stripPrefix = "top")
                    ctx.file("BUILD", "exports_files(['last'])")

                r = repository_rule(_r)
                """,
        }
    )
    result = ws.run("build", "@r//:last", code=code)
    ws.run("clean", "--expunge")
    return result


@pytest.mark.parametrize("name", ["top/zeros", "left-out/zeros"])
def test_an_archive_that_grows_too_much_is_refused(capped, name):
    result = fetch(capped, (header(name, 4096 * MIB), 1), (bytes(MIB), 4096), code=1)
    assert "more than 1024 MiB plus 100 times its size [archive-too-large]" in result.err


def test_hard_links_count_as_the_copies_that_they_become(capped):
    link = header("top/copy", link="top/zeros")
    result = fetch(capped, (header("top/zeros", MIB) + bytes(MIB), 1), (link * 100_000, 1), code=1)
    assert "[archive-too-large]" in result.err


def test_an_archive_has_at_most_a_million_entries(capped):
    last, thousand = header("top/last"), header("left-out") * 1000
    fetch(capped, (thousand, 999), (thousand[512:] + last, 1), code=0)
    result = fetch(capped, (thousand, 1000), (last, 1), code=1)
    assert "more than 1000000 entries [archive-too-large]" in result.err


def test_a_hard_link_may_be_larger_than_a_file_that_is_read(capped):
    parts = (header("top/zeros", 300 * MIB), 1), (bytes(MIB), 300)
    result = fetch(capped, *parts, (header("top/last", link="top/zeros"), 1), code=0)
    assert "ERROR" not in result.err


def test_only_the_start_of_what_an_action_prints_is_kept(capped):
    capped.write({"BUILD": "genrule(name = 'g', outs = ['o'], cmd = 'seq 9000000; touch $@')"})
    result = capped.run("build", ":g")
    assert "more bytes are left out" in result.err
    assert len(result.err) < 2 * MIB


@pytest.mark.parametrize("command", ["build", "test"])
def test_a_command_that_prints_without_end_is_killed(capped, command):
    rules = {
        "build": "genrule(name = 'loud', outs = ['o'], cmd = 'yes')",
        "test": "sh_test(name = 'loud', srcs = ['yes.sh'])",
    }
    capped.write({"BUILD": rules[command], "yes.sh": "#!/bin/sh\nexec yes"})
    result = capped.run(command, ":loud", code=1)
    assert "printed more than 1024 MiB [too-much-output]" in result.err
    files = [path for path in (capped.scratch / "out").rglob("*") if path.is_file()]
    assert max(path.stat().st_size for path in files) <= MIB


def test_a_repository_rules_command_that_prints_without_end_is_killed(capped):
    capped.write(
        {
            "WORKSPACE": "load('r.bzl', 'r')\nr(name = 'r')",
            "r.bzl": "def _r(ctx): ctx.execute(['yes'])\nr = repository_rule(_r)",
        }
    )
    result = capped.run("build", "@r//:all", code=1)
    assert "r.bzl:1:" in result.err
    assert "more than 256 MiB [file-too-large]" in result.err
