"""`thyme why`."""

import json

from tests import host

CHAIN = {
    "BUILD": """
        genrule(name = "first", srcs = ["a.txt", "b.txt"], outs = ["one"], cmd = "cat $(SRCS) >$@")
        genrule(name = "second", srcs = ["one"], outs = ["two", "too"],
                cmd = "cat $< | tee $(OUTS) # $${MOOD:-}")
        sh_test(name = "check", srcs = ["check.sh"], data = ["two", "data.txt"])
        """,
    "a.txt": "a\n",
    "b.txt": "b\n",
    "data.txt": "data\n",
    "check.sh": "#!/bin/sh\n",
}


def reasons(ws, subject, **kwargs):
    return json.loads(ws.run("why", "--json", subject, **kwargs).out)["reasons"]


def summary(ws, subject, **kwargs):
    return [(reason["kind"], reason["name"]) for reason in reasons(ws, subject, **kwargs)]


def test_a_change_is_followed_back_through_generated_files(ws):
    ws.write(CHAIN)
    ws.run("build", ":second")
    assert summary(ws, "//:second") == [("first", None)]
    ws.write({"b.txt": "new\n"})
    ws.run("build", ":second")
    ws.run("build", ":second")  # one with nothing to do changes no answer
    (reason,) = reasons(ws, "//:second")
    assert (reason["kind"], reason["name"]) == ("input", "b.txt")
    assert [step["output"].rpartition("/")[2] for step in reason["chain"]] == ["one", "two"]
    assert "because\n  b.txt changed\n" in ws.run("why", ":second").out


def test_outputs_are_named_by_path_or_label(ws):
    ws.write(CHAIN)
    ws.run("build", ":second")
    ws.write({"a.txt": "new\n"})
    ws.run("build", ":second")
    for name in ["bazel-bin/too", "//:too", "second", f"bazel-out/{host.CPU}-fastbuild/bin/two"]:
        assert summary(ws, name) == [("input", "a.txt")]


def test_an_edit_of_the_rule_shows_as_words(ws):
    ws.write(CHAIN)
    ws.run("build", ":first")
    ws.write({"BUILD": ws.read("BUILD").replace("cat $(SRCS)", "sort $(SRCS)")})
    ws.run("build", ":first")
    (reason,) = reasons(ws, ":first")
    assert reason["changes"] == {"command": {"gained": ["sort"], "lost": ["cat"]}}


def test_a_new_input_is_no_changed_one(ws):
    ws.write(CHAIN)
    ws.run("build", ":first")
    ws.write({"BUILD": ws.read("BUILD").replace('"b.txt"]', '"b.txt", "data.txt"]')})
    ws.run("build", ":first")
    (reason,) = reasons(ws, ":first")
    assert reason["changes"]["inputs"] == {"gained": ["data.txt"], "lost": []}


def test_a_variable_is_named_and_its_value_is_not_stored(ws):
    ws.write(CHAIN)
    for value in ["first-secret", "second-secret"]:
        ws.run("build", "--action_env=MOOD", ":first", env={"MOOD": value})
    assert summary(ws, ":first") == [("variable", "MOOD")]
    journal = next(ws.scratch.glob("out/*/state/journal"))
    assert b"secret" not in journal.read_bytes()


def test_a_removed_output_is_the_reason(ws):
    ws.write(CHAIN)
    ws.run("build", ":second")
    (ws.root / "bazel-bin/too").unlink()
    ws.run("build", ":second")
    assert summary(ws, ":second") == [("output", "bazel-out/k8-fastbuild/bin/too")]


def test_reasons_of_a_test(ws):
    ws.write(CHAIN)
    ws.run("test", ":check")
    ws.write({"data.txt": "new\n"})
    ws.run("test", ":check")
    copies = host.pick([], [("output", "bazel-out/k8-fastbuild/bin/check.exe.runfiles")])
    assert summary(ws, ":check") == [("input", "data.txt"), *copies]
    ws.run("test", "--test_arg=x", ":check")
    assert summary(ws, ":check") == [("command", None)]
    ws.run("test", "--test_arg=x", "--nocache_test_results", ":check")
    assert summary(ws, ":check") == [("not-reused", None)]


def test_a_replaced_program_is_named(ws):
    tool = ws.root / "tool"
    ws.write(
        {
            "tool": '#!/bin/sh\necho 1 >"$1"\n',
            "rule.bzl": f"""
                def _impl(ctx):
                    out = ctx.actions.declare_file("out")
                    ctx.actions.run(executable = "{tool}", arguments = [out.path], outputs = [out])
                    return DefaultInfo(files = depset([out]))
                made = rule(_impl)
                """,
            "BUILD": 'load(":rule.bzl", "made")\nmade(name = "m")',
        }
    )
    ws.run("build", ":m")
    ws.write({"tool": '#!/bin/sh\necho 2 >"$1"\n'})
    ws.run("build", ":m")
    assert summary(ws, ":m") == [("input", str(tool))]


def test_what_was_never_built_is_refused(ws):
    ws.write(CHAIN)
    assert "no recent build" in ws.run("why", ":first", code=1).err
    ws.run("build", ":first")
    assert "did you mean '//:first'" in ws.run("why", "//:frist", code=1).err
    assert "no recent build" in ws.run("why", "bazel-bin/none", code=1).err
    ws.run("why", code=2)
