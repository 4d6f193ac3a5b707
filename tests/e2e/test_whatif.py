"""`thyme whatif`."""

import json

PROJECT = {
    ".bazelrc": "build:plain --define=docs=no",
    "BUILD": """
        config_setting(name = "no_docs", define_values = {"docs": "no"})
        genrule(name = "manual", outs = ["manual.txt"], cmd = "echo >$@")
        genrule(name = "stub", outs = ["stub.txt"], cmd = "echo >$@")
        genrule(name = "stamp", outs = ["stamp.txt"], cmd = "echo $(version) >$@")
        genrule(name = "copy", srcs = ["stamp.txt"], outs = ["copy.txt"], cmd = "cp $< $@")
        filegroup(
            name = "all_files",
            srcs = [":copy"] + select({":no_docs": [":stub"], "//conditions:default": [":manual"]}),
        )
        """,
}
BASE = ["--define=version=1", "--then"]


def ask(ws, *flags):
    return json.loads(ws.run("whatif", "--json", *flags, ":all_files").out)


def stored_state(ws):
    return {
        path: path.read_bytes() for path in ws.scratch.glob("out/*/state/**/*") if path.is_file()
    }


def test_outputs_gained_and_lost(ws):
    ws.write(PROJECT)
    answer = ask(ws, *BASE, "--config=plain")
    assert answer["flags"] == ["--config=plain"]
    assert [(o["path"], o["target"]) for o in answer["lost"]] == [("manual.txt", "//:manual")]
    assert [o["path"] for o in answer["gained"]] == ["stub.txt"]
    assert (answer["to_run"], answer["commands"]) == (1, 3)


def test_the_count_of_commands_is_what_a_build_then_runs(ws):
    ws.write(PROJECT)
    ws.run("build", "--define=version=1", ":all_files")
    answer = ask(ws, *BASE, "--define=version=2")
    (work,) = answer["work"]
    assert (work["new"], work["changed"], work["downstream"]) == (0, 1, 1)
    assert work["example"]["changes"] == {"command": {"gained": ["2"], "lost": ["1"]}}
    assert "2 processes" in ws.run("build", "--define=version=2", ":all_files").err


def test_another_configuration_loses_nothing(ws):
    ws.write(PROJECT)
    text = ws.run("whatif", *BASE, "-c", "opt", ":all_files").out
    assert "Outputs go to bazel-out/k8-opt" in text
    assert "Outputs lost: 0\nOutputs gained: 0\nCommands to run: 3 of 3\n" in text


def test_asking_changes_no_stored_state(ws):
    ws.write(PROJECT)
    ws.run("build", "--define=version=1", ":all_files")
    before = stored_state(ws)
    ask(ws, *BASE, "--config=plain")
    assert stored_state(ws) == before


def test_repositories_are_supplied_either_way(ws):
    ws.write(
        {
            "WORKSPACE": 'local_repository(name = "dep", path = "gone")',
            "dep/WORKSPACE": "",
            "dep/BUILD": 'genrule(name = "g", outs = ["out"], cmd = "echo >$@")',
        }
    )
    override = f"--override_repository=dep={ws.root / 'dep'}"
    assert ws.run("whatif", override, "--copt=-O1", "@dep//:g").out.startswith("With --copt=-O1:")
    assert "no flag to ask about" in ws.run("whatif", override, "@dep//:g", code=2).err


def test_a_failure_says_on_which_side_it_lies(ws):
    ws.write(PROJECT)
    failed = ws.run("whatif", "--define=version=1", ":all_files", code=1)
    assert "Analysis fails without the flags in question" in failed.err
