"""--build_event_json_file, --profile and --execution_log_json_file."""

import hashlib
import json
import re
from pathlib import Path
from urllib.parse import unquote, urlparse

from tests import host

PROJECT = {
    "BUILD": """
        genrule(name = "g", srcs = ["in.txt"], outs = ["out put.txt"], cmd = "cp $< '$@'")
        genrule(name = "broken", outs = ["never"], cmd = "exit 4")
        sh_test(name = "good", srcs = ["test.sh"], args = ["0"], size = "small")
        sh_test(name = "bad", srcs = ["test.sh"], args = ["1"], flaky = True)
        """,
    "in.txt": "text\n",
    "test.sh": "#!/bin/sh\nexit $1\n",
}


def events(ws, *args, code):
    ws.write(PROJECT)
    ws.run(*args, "--build_event_json_file=events", code=code)
    return [json.loads(line) for line in ws.read("events").splitlines()]


def by_label(stream, id_kind, kind, *fields):
    return sorted(
        [event["id"][id_kind]["label"], *(event[kind].get(name) for name in fields)]
        for event in stream
        if kind in event and id_kind in event["id"]
    )


def verdicts(stream):
    (finished,) = (event["finished"] for event in stream if "finished" in event)
    return {
        "configured": by_label(stream, "targetConfigured", "configured", "targetKind", "testSize"),
        "completed": by_label(stream, "targetCompleted", "completed", "success"),
        "attempts": by_label(stream, "testResult", "testResult", "status"),
        "tests": by_label(stream, "testSummary", "testSummary", "overallStatus", "totalRunCount"),
        "actions": by_label(stream, "actionCompleted", "action", "exitCode", "type"),
        "exit": [finished["exitCode"]["name"], finished["exitCode"].get("code", 0)],
    }


def test_events_of_tests(ws):
    ws.agrees(lambda: verdicts(events(ws, "test", ":g", ":good", ":bad", code=3)))


def test_events_of_a_failed_build(ws):
    ws.agrees(lambda: verdicts(events(ws, "build", "-k", ":g", ":broken", code=1)))


def test_each_event_is_announced_and_each_announced_one_comes(ws):
    for args, code in [
        (["test", "-k", "//..."], 1),
        (["build", ":none"], 1),
        (["build", "--nobuild", ":g"], 0),
    ]:
        stream = events(ws, *args, code=code)
        awaited = [stream[0]["id"]]
        for event in stream:
            awaited.remove(event["id"])
            awaited += event.get("children", [])
        assert not awaited and stream[-1]["lastMessage"]


def test_outputs_are_found_through_their_set_and_no_header_is_told(ws):
    ws.keep_cpu_name()
    stream = events(ws, "build", "--remote_header=key=secret", ":g", code=0)
    (completed,) = (event["completed"] for event in stream if "completed" in event)
    (named,) = (
        e for e in stream if e["id"].get("namedSet") == completed["outputGroup"][0]["fileSets"][0]
    )
    (file,) = named["namedSetOfFiles"]["files"]
    assert file["name"] == "out put.txt"
    assert Path(unquote(urlparse(file["uri"]).path)).read_text() == "text\n"
    assert "secret" not in ws.read("events")


def test_the_profile_has_the_phases_and_each_command(ws):
    ws.write(PROJECT)
    ws.run("test", "--profile=trace.json", ":g", ":good")
    spans = {
        e["name"]: e for e in json.loads(ws.read("trace.json"))["traceEvents"] if e["ph"] == "X"
    }
    phase, action = spans["Build artifacts"], spans["Executing genrule //:g"]
    assert action["args"] == {"target": "//:g", "mnemonic": "Genrule", "runner": host.RUNNER}
    assert (
        phase["ts"] <= action["ts"]
        and action["ts"] + action["dur"] <= phase["ts"] + phase["dur"] + 1
    )
    assert "Testing //:good" in spans


def test_the_execution_log(ws):
    def entry():
        ws.write(PROJECT)
        ws.run("build", "--spawn_strategy=local", "--execution_log_json_file=log", ":g")
        (only,) = json.loads("[" + re.sub(r"\n}\s*{", "\n},{", ws.read("log")) + "]")
        files = [f for f in only["inputs"] + only["actualOutputs"] if f["path"].endswith(".txt")]
        return {
            "files": [[f["path"], f["digest"]["hash"], f["digest"]["sizeBytes"]] for f in files],
            **{
                name: only[name]
                for name in ["mnemonic", "targetLabel", "runner", "listedOutputs", "cacheHit"]
            },
        }

    assert ws.agrees(entry)["files"][0] == ["in.txt", hashlib.sha256(b"text\n").hexdigest(), "5"]


def test_a_log_that_cannot_be_written_stops_the_build_before_it_starts(ws):
    ws.write(PROJECT)
    assert "cannot write" in ws.run("build", "--profile=no/such/folder", ":g", code=36).err
    assert not (ws.root / "bazel-bin").exists()
