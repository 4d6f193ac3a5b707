"""aquery: which actions an expression selects, and how they are printed."""

import json
import re

import pytest

FILES = {
    "rules.bzl": """
        def _make(ctx):
            written = ctx.actions.declare_file(ctx.label.name + ".written")
            ctx.actions.write(written, "con\\ntent", is_executable = True)
            filled = ctx.actions.declare_file(ctx.label.name + ".filled")
            ctx.actions.expand_template(
                output = filled,
                template = written,
                substitutions = {"a": "b"},
            )
            tree = ctx.actions.declare_directory(ctx.label.name + ".tree")
            args = ctx.actions.args().add("x y").add("z")
            args.use_param_file("@%s", use_always = True)
            ctx.actions.run(
                outputs = [tree],
                inputs = depset([filled], transitive = [depset(ctx.files.deps)]),
                executable = "true",
                arguments = [args],
                env = {"A": "2 3", "B": "1"},
                execution_requirements = {"local": ""},
                mnemonic = "Make",
            )
            return DefaultInfo(files = depset([tree]))

        make = rule(_make, attrs = {"deps": attr.label_list(allow_files = True)})
    """,
    "BUILD": """
        load(":rules.bzl", "make")
        make(name = "top", deps = [":middle"])
        make(name = "middle", deps = [":bottom"], tags = ["manual"])
        make(name = "bottom", deps = ["source.txt"])
        make(name = "apart", deps = [":bottom"])
    """,
    "source.txt": "",
}

# Bazel's lines that Thyme lacks, or whose value is Thyme's own.
LEFT_OUT = re.compile(r"^(  ActionKey:|  Execution platform:|# ).*\n", re.MULTILINE)


def test_expressions_select_what_they_do_in_bazel(ws):
    ws.write(FILES)
    queries = [
        ":top",
        "mnemonic(Make, //...)",
        "mnemonic('M.k', //...)",
        "mnemonic(Make, deps(:top))",
        "mnemonic(Make, deps(:top, 1))",
        "mnemonic(Make, deps(deps(:top, 1), 1))",
        "mnemonic(Make, (:top union deps(':apart')))",
        "inputs('.*txt', //:all)",
        "outputs('.*/top.*', inputs('.*written', :top + :apart))",
    ]

    def selected(query):
        return sorted(re.findall(r"Outputs: \[.*/(.*)\]", ws.run("aquery", query).out))

    ws.agrees(lambda: {query: selected(query) for query in queries})


@pytest.mark.parametrize(
    "flags",
    ["--include_file_write_contents", "--noinclude_artifacts --noinclude_commandline"],
)
def test_text_is_laid_out_as_in_bazel(ws, flags):
    ws.write(FILES)
    ws.agrees(lambda: LEFT_OUT.sub("", ws.run("aquery", ":top", *flags.split()).out))


def spell_out(text):
    """The actions of a jsonproto answer, with each id replaced by what it names."""
    graph = json.loads(text)

    def row(table, key):
        return next(row for row in graph[table] if row["id"] == key)

    def path(key):
        fragment = row("pathFragments", key)
        parent = path(fragment["parentId"]) + "/" if "parentId" in fragment else ""
        return parent + fragment["label"]

    def file(key):
        artifact = row("artifacts", key)
        return path(artifact["pathFragmentId"]) + "/" * artifact.get("isTreeArtifact", False)

    def files(key):
        node = row("depSetOfFiles", key)
        below = [name for child in node.get("transitiveDepSetIds", []) for name in files(child)]
        return [file(item) for item in node.get("directArtifactIds", [])] + below

    for action in graph["actions"]:
        del action["actionKey"]
        action.pop("executionPlatform", None)
        target = row("targets", action.pop("targetId"))
        action["target"] = [target["label"], row("ruleClasses", target["ruleClassId"])["name"]]
        action["config"] = row("configuration", action.pop("configurationId"))["mnemonic"]
        action["inputs"] = sorted(f for key in action.pop("inputDepSetIds", []) for f in files(key))
        action["outputs"] = [file(key) for key in action.pop("outputIds")]
        action["primary"] = file(action.pop("primaryOutputId"))
    return sorted(graph["actions"], key=lambda action: action["primary"])


def test_jsonproto_holds_what_bazels_does(ws):
    ws.write(FILES)
    flags = ["--output=jsonproto", "--include_file_write_contents", "--include_param_files"]
    ws.agrees(lambda: spell_out(ws.run("aquery", "deps(:apart)", *flags).out))
    ws.agrees(
        lambda: json.loads(ws.run("aquery", "mnemonic(None, :top)", *flags).out).get("actions")
    )


def test_the_expression_and_the_answer_can_be_files(ws):
    ws.write({**FILES, "query": b"\xef\xbb\xbfdeps(\r\n  :apart)\r\n"})
    assert ws.run("aquery", "--query_file=query", "--output=summary", "--output_file=a").out == ""
    assert ws.read("a").startswith("6 total actions.\n\nMnemonics:\n  FileWrite: 2\n  Make: 2\n")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("", "ends where it needs a name or a target pattern"),
        ("deps(:a", "ends where it needs ')'"),
        ("deps(:a, x)", "do not fit deps(TARGETS[, DEPTH])"),
        ("mnemonic(:a)", "do not fit mnemonic(PATTERN, TARGETS)"),
        (":a :b", "needs an operator"),
        ("':a", "never closed"),
        ("deps(mnemonic(M, :a))", "mnemonic() gives actions"),
        ("(" * 5000, "the limit is 500"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_expression_is_refused(ws, query, message):
    assert message in ws.run("aquery", query, code=2).err
