import json
import re

import pytest

WORKSPACE = {
    "a/rules.bzl": """
        load("//b:constants.bzl", "COUNT")

        def _nothing(ctx):
            pass

        plain = rule(_nothing, attrs = {
            "dep": attr.label(default = "//b:by_default"),
            "_private": attr.label(default = "//b:private"),
            "tool": attr.label(cfg = "exec"),
            "pairs": attr.string_dict(),
            "number": attr.int(),
            "keyed": attr.label_keyed_string_dict(),
        })

        def macro(name):
            plain(name = name, pairs = {"k": "v"}, number = COUNT, keyed = {"//b:shared": "z"},
                  tool = "//b:tool")

        def _test(ctx):
            ctx.actions.write(ctx.outputs.executable, "")

        plain_test = rule(_test, test = True)
    """,
    "b/constants.bzl": "COUNT = 3",
    "b/BUILD": """
        package(default_visibility = [":friends"])
        package_group(name = "friends", packages = ["//a/...", "-//a/z"], includes = [":more"])
        package_group(name = "more", packages = ["//c"])
        filegroup(name = "shared", srcs = ["data.txt"], visibility = [":friends"])
        filegroup(name = "by_default")
        filegroup(name = "private")
        filegroup(name = "tool", srcs = [":shared"])
        filegroup(name = "hidden", visibility = ["//visibility:private"])
        config_setting(name = "on", values = {"define": "x=1"})
    """,
    "a/BUILD": """
        load(":rules.bzl", "macro", "plain_test")
        macro(name = "m")
        genrule(
            name = "gen",
            srcs = ["x.h"] + select({"//b:on": ["on.h"], "//conditions:default": ["off.h"]}),
            outs = ["out.txt"],
            cmd = "touch $@",
            testonly = True,
        )
        filegroup(name = "uses", srcs = ["out.txt"], testonly = True)
        alias(name = "other", actual = ":gen")
        plain_test(name = "quick_test", size = "small")
        plain_test(name = "manual_test", tags = ["manual"])
        test_suite(name = "suite")
    """,
}
RULES = "//a:m + //a:uses + //a:other"


@pytest.fixture
def ws(ws):
    ws.write(WORKSPACE)
    return ws


def lines(ws, *args, **kwargs):
    return ws.run(*args, **kwargs).out.splitlines()


def test_functions_and_operators(ws):
    queries = [
        f"deps({RULES})",
        "deps(//b:by_default)",
        "deps(//b:data.txt)",
        "deps(//a:suite, 1)",
        "somepath(//a:uses, //a:on.h)",
        "somepath(//a:gen, //a:uses)",
        "allpaths(//a:m, //b:data.txt)",
        f"rdeps({RULES}, //a:x.h, 2)",
        "tests(//a:suite)",
        r"attr(srcs, '^\[//a:x.h, //a:off.h\]$', //a:all) + attr(pairs, '^\{k=v\}$', //a:all)",
        "attr(testonly, 1, //a:all) - attr(number, 3, //a:all)",
        "labels(srcs, //a:gen) + labels(outs, //a:gen) + labels(dep, //a:m)",
        "visible(//a:m, //b:all)",
        "buildfiles(//a:m)",
        "let all = //a:* in $all ^ kind(file, $all) - set(//a:BUILD)",
    ]
    ws.agrees(lambda: {q: lines(ws, "query", "--noimplicit_deps", q) for q in queries})


def test_flags_choose_the_edges(ws):
    flags = ["--implicit_deps", "--notool_deps", "--nonodep_deps"]
    ws.agrees(lambda: [lines(ws, "query", flag, "deps(//a:m)") for flag in flags])
    universe = "--universe_scope=//a:m,//b:all"
    ws.agrees(lambda: lines(ws, "query", universe, "--order_output=no", "allrdeps(//b:tool, 0)"))


def test_full_order_puts_dependents_first(ws):
    found = lines(ws, "query", "--order_output=full", "//a:x.h + //a:gen + //a:other")
    assert found == ["//a:other", "//a:gen", "//a:x.h"]


def test_formats(ws):
    def answer(form):
        found = lines(ws, "query", "--noimplicit_deps", f"--output={form}", f"deps({RULES})")
        return sorted(found) if "rank" in form else found

    ws.agrees(
        lambda: [answer(f) for f in ["label_kind", "location", "package", "minrank", "maxrank"]]
    )
    # Bazel cuts generator_location at the wrong place, unless the output base is where it expects.
    wanted = re.compile(r"(?!#|  generator_location).")
    ws.agrees(lambda: sorted(filter(wanted.match, answer("build"))))
    graph = answer("graph")
    assert '  "//a:other" -> "//a:gen"' in graph


def test_json_lines(ws):
    def without_defaults(line):
        target = json.loads(line)
        rule = target.get("rule", {})
        given = [a for a in rule.get("attribute", []) if a.get("explicitlySpecified")]
        given = [a for a in given if a["name"] != "generator_location"]
        rule["attribute"] = [{k: v for k, v in a.items() if k != "nodep"} for a in given]
        return target

    query = "//a:m + //a:gen + //a:out.txt + //a:x.h + //b:friends"
    args = ["query", "--noimplicit_deps", "--output=streamed_jsonproto", query]
    ws.agrees(lambda: [without_defaults(line) for line in lines(ws, *args)])


def test_cquery_resolves_select(ws):
    def labels(*args):
        return sorted(
            line.split(" (")[0] for line in lines(ws, "cquery", "--noimplicit_deps", *args)
        )

    ws.agrees(lambda: [labels("deps(//a:other)"), labels("--define=x=1", "labels(srcs, //a:gen)")])
    ws.agrees(lambda: labels("--output=files", "//a:gen + //a:x.h"))
    expr = "--starlark:expr=target.label.name + str(len(target.files.to_list()))"
    ws.agrees(lambda: labels("--output=starlark", expr, "//a:gen + //a:m"))

    twice = lines(ws, "cquery", "filter(':shared', deps(//a:m))")
    assert len(set(twice)) == 2, "once for the target platform, and once below the tool"
    assert len(lines(ws, "cquery", "config(filter(':shared', deps(//a:m)), target)")) == 1


def test_aquery_takes_the_whole_language(ws):
    found = ws.run("aquery", "mnemonic(Genrule, rdeps(//a:uses, //a:x.h) - //a:uses)").out
    assert "Target: //a:gen" in found
    assert "Target:" not in ws.run("aquery", "deps(//a:uses) - //a:gen - //a:out.txt").out


def test_genquery(ws):
    ws.write(
        {
            "q/BUILD": """
            genquery(name = "found", expression = "deps(//a:uses)", scope = ["//a:uses"],
                     opts = ["--noimplicit_deps", "--output=label_kind"], testonly = True)
            genquery(name = "outside", expression = "//b:private", scope = ["//a:uses"],
                     testonly = True)
            genquery(name = "lenient", expression = "//b:private + //a:gen", scope = ["//a:uses"],
                     strict = False, testonly = True)
            """
        }
    )
    ws.run("build", "--nocheck_visibility", "//q:found", "//q:lenient")
    ws.agrees(lambda: [ws.read("bazel-bin/q/found"), ws.read("bazel-bin/q/lenient")])
    assert (
        "not within the scope" in ws.run("build", "--nocheck_visibility", "//q:outside", code=1).err
    )


def test_exit_codes(ws):
    ws.write({"broken/BUILD": 'filegroup(name = "g", srcs = ["//absent:x", "//b:hidden"])'})
    commands = [
        ["query", "deps(//a:m"],
        ["query", "//a:absent"],
        ["query", "deps(//broken:g)"],
        ["query", "--keep_going", "deps(//broken:g)"],
        ["query", "some(//a:m - //a:m)"],
        ["cquery", "//broken:g"],
    ]
    ws.agrees(lambda: [[done.code, done.out] for done in (ws.run(*c, code=None) for c in commands)])


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("dpes(//a:m)", "did you mean 'deps'?"),
        ("deps(//a:m, x)", "deps(TARGETS[, DEPTH])"),
        ("kind('(', //a:m)", "invalid regular expression"),
        ("//a:m //a:gen", "//a:m //a:gen\n        ^"),
        ("'//a:m", "never closed"),
        ("config(//a:m, target)", "only `cquery`"),
        ("(" * 600 + "//a:m" + ")" * 600, "the limit is 500"),
    ],
    ids=range(7),
)
def test_a_wrong_query_is_explained(ws, query, words):
    assert words in ws.run("query", query, code=2).err


def test_full_order_is_that_of_bazel(ws):
    flags = ["--noimplicit_deps", "--noorder_results", "--order_output=full"]
    ws.agrees(lambda: ws.run("query", *flags, f"deps({RULES})").out.split())


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("[a-z&&[^x]]", "&& are not supported, at offset 4"),
        ("[a[x]]", "a class within a class"),
        ("(.?){30}(.*)*(.*)*[0-9]", "takes too many steps"),
    ],
)
def test_a_pattern_that_would_not_match_as_in_java_is_refused(ws, pattern, words):
    failed = ws.run("query", f'filter("{pattern}", //a:other)', code=None)
    assert failed.code and words in failed.err


def test_brackets_that_are_plain_characters_are_taken(ws):
    pattern = r"[\[o]th[]e]r\Q[a[b]]\E?|[&][^]]"
    assert ws.run("query", f'filter("{pattern}|other", //a:*)').out == "//a:other\n"


def test_the_files_of_cquery_are_those_of_the_chosen_output_groups(ws):
    ws.write(
        {
            "g/r.bzl": """
                def _r(ctx):
                    files = [ctx.actions.declare_file(name) for name in ["main", "extra", "hidden"]]
                    [ctx.actions.write(file, "") for file in files]
                    return [
                        DefaultInfo(files = depset(files[:1])),
                        OutputGroupInfo(extra = files[1:2], _hidden = files[2:]),
                    ]
                r = rule(_r)
                """,
            "g/BUILD": 'load(":r.bzl", "r")\nr(name = "r")',
        }
    )

    def files(groups):
        out = ws.run("cquery", "--output=files", f"--output_groups={groups}", "//g:r").out
        return sorted(line.rpartition("/")[2] for line in out.split())

    ws.agrees(lambda: [files(groups) for groups in ["extra", "+extra,+_hidden", "absent"]])
