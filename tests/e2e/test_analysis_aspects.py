"""Where aspects run, and what they see."""

import pytest

DEFS = """
    Marked = provider()
    Names = provider(fields = ["names"])
    Count = provider(fields = ["count"])

    NODE = {
        "deps": attr.label_list(allow_files = True),
        "data": attr.label_list(),
        "outs": attr.output_list(),
    }

    def _node(ctx):
        for out in ctx.outputs.outs:
            ctx.actions.write(out, "")
        return [Marked()]

    node = rule(_node, attrs = NODE)
    marked = rule(_node, attrs = NODE, provides = [Marked])

    def _names(target, ctx):
        deps = getattr(ctx.rule.attr, "deps", []) + getattr(ctx.rule.attr, "data", [])
        below = [name for dep in deps if Names in dep for name in dep[Names].names]
        return [Names(names = [getattr(ctx.attr, "prefix", "") + target.label.name] + below)]

    names = aspect(_names, attr_aspects = ["deps"], provides = [Names])
    everywhere = aspect(_names, attr_aspects = ["*"])
    only_marked = aspect(_names, attr_aspects = ["deps"], required_providers = [Marked])
    generating = aspect(_names, attr_aspects = ["deps"], apply_to_generating_rules = True)
    prefixed = aspect(_names, attr_aspects = ["deps"], attrs = {
        "prefix": attr.string(values = ["", "p_", "q_"]),
    })

    def _count(target, ctx):
        return [Count(count = len(target[Names].names) if Names in target else -1)]

    requiring = aspect(_count, requires = [names])
    watching = aspect(_count, required_aspect_providers = [Names])
    blind = aspect(_count)

    def _user(ctx):
        print(ctx.label.name, [
            (d.label.name, d[Names].names if Names in d else None,
             d[Count].count if Count in d else None)
            for d in ctx.attr.deps
        ])

    def user(*aspects):
        deps = attr.label_list(aspects = aspects, allow_files = True)
        return rule(_user, attrs = {"deps": deps, "prefix": attr.string()})

    with_names = user(names)
    with_everywhere = user(everywhere)
    with_only_marked = user(only_marked)
    with_generating = user(generating)
    with_prefixed = user(prefixed)
    with_requiring = user(requiring)
    with_watching = user(names, watching)
    with_watching_first = user(watching, names)
    with_blind = user(names, blind)
    with_clash = user(names, everywhere)

    def _top(target, ctx):
        deps = [d.label.name for d in getattr(ctx.rule.attr, "deps", []) if Names in d]
        print("top", target.label.name, ctx.rule.kind, ctx.attr.word, ctx.attr.on, deps)
        out = ctx.actions.declare_file(target.label.name + ".seen")
        ctx.actions.write(out, ctx.attr._helper.label.name)
        return [OutputGroupInfo(seen = [out])]

    TOP = {
        "word": attr.string(values = ["a", "b"], default = "a"),
        "on": attr.bool(),
        "_helper": attr.label(default = ":helper"),
    }
    top = aspect(_top, attr_aspects = ["deps"], attrs = TOP)
    top_marked = aspect(_top, attrs = TOP, required_providers = [Marked])
"""

USERS = [
    "names",
    "everywhere",
    "only_marked",
    "generating",
    "requiring",
    "watching",
    "watching_first",
    "blind",
]

BUILD = f"""
    load(":defs.bzl", "marked", "node", "with_clash", "with_prefixed",
         {", ".join(f'"with_{name}"' for name in USERS)})
    node(name = "helper")
    marked(name = "leaf")
    node(name = "plain", deps = [":leaf"], outs = ["plain.out"])
    marked(name = "side")
    alias(name = "to_side", actual = ":side")
    marked(name = "root", deps = [":plain", ":to_side", "src.txt", "plain.out"], data = [":helper"])
    DEPS = [":root", ":to_side", "src.txt", ":plain.out"]
    {"; ".join(f'with_{name}(name = "{name}", deps = DEPS)' for name in USERS)}
    with_prefixed(name = "p", deps = [":plain"], prefix = "p_")
    with_prefixed(name = "q", deps = [":plain"], prefix = "q_")
    with_prefixed(name = "bad_prefix", deps = [":plain"], prefix = "r_", tags = ["manual"])
    with_clash(name = "clash", deps = [":leaf"], tags = ["manual"])
"""


@pytest.fixture
def graph(ws):
    ws.write({"defs.bzl": DEFS, "BUILD": BUILD, "src.txt": ""})


@pytest.mark.usefixtures("graph")
def test_aspects_run_where_they_run_in_bazel(ws):
    ws.write({"BUILD": BUILD.replace('prefix = "r_"', 'prefix = "p_"')})
    ws.agrees(lambda: ws.run("build", "--nobuild", "//:all").prints())
    top = ["build", "--aspects=//:defs.bzl%top", "--output_groups=seen"]
    mixed = ws.run(*top, ":p", ":to_side", "src.txt", ":plain.out")
    ws.agrees(lambda: [line for line in mixed.prints() if line.startswith("top ")])
    ws.agrees(lambda: [ws.read("bazel-bin/p.seen"), (ws.root / "bazel-bin/leaf.seen").exists()])
    parameters = ["--aspects_parameters=word=b", "--aspects_parameters=on=1"]
    ws.agrees(lambda: ws.run(*top, *parameters, ":plain").prints())
    ws.agrees(lambda: ws.run("build", "--aspects=defs.bzl%top_marked", ":plain", ":root").prints())


@pytest.mark.usefixtures("graph")
@pytest.mark.parametrize(
    ("args", "expected"),
    [
        (":clash", "Names"),
        (":bad_prefix", '"r_" is not one of'),
        (":leaf --aspects=//:defs.bzl%toop", "did you mean 'top'"),
        (":leaf --aspects=//:defs.bzl", "FILE.bzl%NAME"),
        (":leaf --aspects=//:defs.bzl%top --aspects_parameters=wort=a", "did you mean 'word'"),
        (":leaf --aspects=//:defs.bzl%top --aspects_parameters=on=maybe", "'maybe'"),
    ],
)
def test_a_misused_aspect_is_refused(ws, args, expected):
    assert expected in ws.run("build", *args.split(), code=1).err


def test_an_aspect_follows_a_long_chain(ws):
    build = """
    load(":defs.bzl", "node", "with_blind")
    node(name = "helper")
    [node(name = "n%d" % i, deps = [":n%d" % (i - 1)] if i else []) for i in range(1500)]
    with_blind(name = "user", deps = [":n1499"])
    """
    ws.write({"defs.bzl": DEFS, "BUILD": build})
    assert '"n2", "n1", "n0"], -1)]' in ws.run("build", ":user").err


def test_the_file_of_a_requested_aspect_may_be_a_path(ws):
    ws.write(
        {
            "a/b/BUILD": 'filegroup(name = "f")',
            "a/b/say.bzl": """
                def _say(target, ctx):
                    print(target.label.name)
                    return []
                say = aspect(_say)
                """,
        }
    )
    ws.agrees(lambda: ws.run("build", "--aspects=a/b/say.bzl%say", ":f", cwd="a/b").prints())
