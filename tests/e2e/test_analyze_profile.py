"""`analyze-profile`."""

import gzip
import json
import re

import pytest


def tables(text):
    return {
        title: re.findall(r"%  (.*)", rows)
        for title, rows in re.findall(r"^(\w[\w ]*) \(.*\):\n((?: .*\n)*)", text, re.M)
    }


def test_the_critical_path_is_a_chain_of_what_ran(ws):
    ws.write(
        {
            "BUILD": """
                genrule(name = "a", outs = ["a.txt"], cmd = "touch $@")
                genrule(name = "b", srcs = [":a", "in"], outs = ["b.txt"], cmd = "cat $(SRCS) >$@")
                filegroup(name = "group", srcs = [":b"])
                sh_test(name = "t", srcs = ["t.sh"], data = [":group"])
                sh_binary(name = "other", srcs = ["t.sh"])
            """,
            "t.sh": "#!/bin/sh\n",
            "in": "1",
        }
    )

    def analysed():
        ws.run("test", "--profile=é 1.json", ":t")
        return ws.run("analyze-profile", "é 1.json").out

    ws.run("build", ":other")  # on Windows the first script has a launcher compiled
    chain = ["Executing genrule //:a", "Executing genrule //:b", "Testing //:t"]
    found = tables(analysed())
    assert found["Phases"] == ["Load and analyze dependencies", "Build artifacts"]
    assert found["Critical path"][-3:] == chain
    assert {"Genrule (2)", "TestRunner (1)"} <= set(found["Kinds of action"])
    ws.write({"in": "2"})
    assert tables(analysed())["Critical path"] == chain[1:]
    assert "No action ran" in analysed()


def test_shares_and_order_with_phases_marked_as_bazel_does(ws):
    def action(name, seconds):
        return {"cat": "action processing", "name": name, "ts": 1e6, "dur": seconds * 1e6}

    events = [
        {"cat": "build phase marker", "name": "Second", "ph": "i", "ts": 1e6},
        {"cat": "build phase marker", "name": "First", "ph": "i", "ts": 0},
        *(action(f"quick {i:02}", 0.25) for i in range(12)),
        action("slow", 3),
    ]
    ws.write({"p": b"\xef\xbb\xbf" + json.dumps({"traceEvents": events}).encode()})
    text = ws.run("analyze-profile", "p").out
    assert "     1.000 s  25.0%  First\n     3.000 s  75.0%  Second\n" in text
    assert "Slowest actions (6.000 s in all):\n     3.000 s  50.0%  slow\n" in text
    assert tables(text)["Slowest actions"] == ["slow", *(f"quick {i:02}" for i in range(9))]


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (b"", "is not JSON"),
        (b'{"traceEvents": [\n{"cat": }', "line 2, column 9"),
        (b"[" * 100_000, "is not JSON"),
        (b'{"traceEvents": [1, {"cat": 2}]}', "has no phases"),
        (gzip.compress(b"{}", mtime=0), "gunzip"),
    ],
    ids=["empty", "cut", "deep", "other", "compressed"],
)
def test_another_file_is_refused(ws, content, fault):
    ws.write({"p": content})
    assert fault in ws.run("analyze-profile", "p", code=2).err


def test_it_needs_a_file(ws):
    assert "--profile=FILE" in ws.run("analyze-profile", code=2).err
    assert "nothing" in ws.run("analyze-profile", "nothing", code=2).err
