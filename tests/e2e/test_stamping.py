"""--stamp and --workspace_status_command."""

import calendar
import time

from tests import host

PROJECT = {
    "BUILD": """
        genrule(name = "g", srcs = ["in"], outs = ["out"], stamp = 1,
                cmd = "cat bazel-out/stable-status.txt bazel-out/volatile-status.txt >$@")
        """,
    "in": "",
    **host.pick({"bin/status": "#!/bin/sh\ncat values\n"}, {"bin/status.bat": "@type values\r\n"}),
}


def stamped(ws, values):
    ws.write({"values": values})
    ws.run("build", "--stamp", "--embed_label=v 1", "--workspace_status_command=bin/status", ":g")
    lines = ws.read("bazel-bin/out").splitlines()
    return [line for line in lines if line.split()[0] in {"BUILD_EMBED_LABEL", "STABLE_A", "B"}]


def test_only_stable_keys_cause_a_rebuild(ws):
    ws.write(PROJECT)
    ws.agrees(lambda: stamped(ws, "B 1\nSTABLE_A one two\n"))
    ws.agrees(lambda: stamped(ws, "B 2\nSTABLE_A one two\n"))
    ws.agrees(lambda: stamped(ws, "B 3\nSTABLE_A other\n"))
    ws.write({"in": "changed"})
    ws.agrees(lambda: stamped(ws, "B 4\nSTABLE_A other\n"))


def test_without_stamping_the_files_say_nothing_of_the_machine(ws):
    ws.write(PROJECT)
    stamped(ws, "")
    assert "redacted" not in ws.read("bazel-bin/out")
    ws.run("build", ":g")
    assert "BUILD_USER redacted\nBUILD_TIMESTAMP 0\n" in ws.read("bazel-bin/out")


def test_a_command_that_fails_stops_the_build(ws):
    ws.write(PROJECT)
    command = host.pick("echo sorry >&2; exit 3", "echo sorry>&2 & exit 3")
    failed = ws.run("build", f"--workspace_status_command={command}", ":g", code=1)
    assert "exit code 3: sorry" in failed.err


def test_lines_are_read_and_the_date_is_given_as_by_bazel(ws):
    ws.write(PROJECT)
    stamped(ws, "STABLE_A   one  two \nSTABLE_BARE\nSTABLE_EMPTY \nSTABLE_B 1\nSTABLE_B 2\n")
    lines = ws.read("bazel-bin/out").splitlines()
    ws.agrees(lambda: [line for line in lines if line.startswith("STABLE_")])
    values = dict(line.split(" ", 1) for line in lines)
    date = time.strptime(values["FORMATTED_DATE"], "%Y %b %d %H %M %S %a")
    assert calendar.timegm(date) == int(values["BUILD_TIMESTAMP"])
