"""Which dependencies an attribute takes, and how failures are reported."""

DEFS = """
    A = provider()
    B = provider()

    def _impl(ctx):
        files = [ctx.actions.declare_file(name) for name in ctx.attr.makes]
        for file in files + ctx.outputs.outs:
            ctx.actions.write(file, "")
        infos = [{"A": A, "B": B}[name]() for name in ctx.attr.gives]
        return infos + [DefaultInfo(files = depset(files))]

    r = rule(_impl, attrs = {
        "makes": attr.string_list(),
        "gives": attr.string_list(),
        "outs": attr.output_list(),
        "deps": attr.label_list(),
        "files": attr.label_list(allow_files = True),
        "c": attr.label_list(allow_files = [".c"]),
        "one": attr.label(allow_single_file = True),
        "tool": attr.label(executable = True, cfg = "target", allow_files = True),
        "both": attr.label(providers = [A, B]),
        "either": attr.label(providers = [[A], [B]], allow_files = True),
        "group": attr.label(allow_rules = ["filegroup"]),
        "mode": attr.string(values = ["x", "y"], default = "x"),
    })

    def use(attr, target):
        value = [target] if attr in ["deps", "files", "c"] else target
        r(name = attr + "_" + target, **{attr: value})

    # Bazel may run a rule that then fails, so only a dependent can tell that it was sound.
    _witness = rule(lambda ctx: print(ctx.attr.of.label.name), attrs = {"of": attr.label()})

    def witness_all():
        for name, found in native.existing_rules().items():
            if found["kind"] in ["r", "full", "implicit"]:
                _witness(name = "witness_" + name, of = name, testonly = True)

    full = rule(lambda ctx: [], attrs = {
        "deps": attr.label_list(allow_empty = False),
    })

    implicit = rule(lambda ctx: [], attrs = {
        "_dep": attr.label(default = "//lib:private"),
    })
"""

LIB = """
    load(":defs.bzl", "r")
    package_group(name = "friends", packages = ["//"])
    r(name = "private", outs = ["private.out"])
    r(name = "shared", visibility = [":friends"], outs = ["shared.out"], files = ["used.txt"])
    r(name = "for_tests", visibility = [":friends"], testonly = True, outs = ["for_tests.out"])
    r(name = "old", visibility = [":friends"], deprecation = "use shared")
    alias(name = "door", actual = ":private", visibility = [":friends"])
    alias(name = "wall", actual = ":shared")
    alias(name = "tests_door", actual = ":for_tests", visibility = [":friends"])
    config_setting(name = "open", values = {"cpu": "k8"})
    config_setting(name = "closed", values = {"cpu": "k8"}, visibility = ["//visibility:private"])
    exports_files(["public.txt"])
"""


def write(ws, build):
    head = '\n    load("//lib:defs.bzl", "full", "implicit", "r", "use", "witness_all")'
    ws.write({"lib/defs.bzl": DEFS, "lib/BUILD": LIB, "BUILD": head + build})


def test_attributes_take_what_they_take_in_bazel(ws):
    ws.plan_for_linux()
    write(
        ws,
        """
    r(name = "nothing")
    r(name = "a", gives = ["A"], makes = ["a.h"])
    r(name = "ab", gives = ["A", "B"], makes = ["ab.c", "ab.h"], outs = ["gen.c", "gen.h"])
    filegroup(name = "fg", srcs = ["x.c"])
    filegroup(name = "twice", srcs = [":fg", "x.c"])
    alias(name = "to_a", actual = ":a")
    alias(name = "to_file", actual = "x.c")
    package_group(name = "pg")
    TARGETS = ["nothing", "a", "ab", "fg", "twice", "to_a", "to_file", "pg", "x.c", "x.h", "gen.c",
               "gen.h"]
    [
        use(attr, t)
        for attr in ["deps", "files", "c", "one", "tool", "both", "either", "group"]
        for t in TARGETS
    ]
    [
        r(name = "lib_" + t, files = ["//lib:" + t])
        for t in ["private", "private.out", "shared", "shared.out", "used.txt", "public.txt",
                  "for_tests", "for_tests.out", "old", "door", "wall", "tests_door", "absent"]
    ]
    r(name = "testonly_too", deps = ["//lib:for_tests"], testonly = True)
    implicit(name = "implicit")
    r(name = "select_open", mode = select({"//lib:open": "y"}))
    r(name = "select_closed", mode = select({"//lib:closed": "y"}))
    r(name = "select_not_taken", deps = select({"//lib:open": [], "//conditions:default": [":no"]}))
    witness_all()
    """,
    )
    # Bazel finds some of these while loading, which would fail all of a shared package.
    for number, call in enumerate(
        [
            'r(name = "bad_value", mode = select({"//lib:open": "z"}))',
            'r(name = "b"); r(name = "double", deps = [":b"] + select({"//lib:open": [":b"]}))',
            'full(name = "empty", deps = select({"//lib:open": []}))',
        ]
    ):
        load = 'load("//lib:defs.bzl", "full", "r", "witness_all")'
        ws.write({f"p{number}/BUILD": f"{load}\n{call}\nwitness_all()"})
    result = ws.run("build", "--nobuild", "-k", "//...", code=1)
    analysed = ws.agrees(lambda: [line for line in result.prints() if line != "b"])
    assert "deps_a" in analysed


def test_a_typo_gets_its_place_the_nearest_name_and_the_chain(ws):
    write(
        ws,
        """
    r(name = "top", deps = [":middle"])
    r(name = "middle", deps = [":bottom"])
    r(
        name = "bottom",
        deps = ["//lib:shard"],
    )
    """,
    )
    err = ws.run("build", ":top", code=1).err
    assert "BUILD:6:13:" in err and "shared" in err
    assert "//:top -> //:middle -> //:bottom -> //lib:shard" in err


def test_each_cause_is_reported_once(ws):
    write(
        ws,
        """
    r(name = "hidden", deps = ["//lib:private"])
    r(name = "tests", deps = ["//lib:for_tests"])
    [r(name = "user%d" % i, deps = [":hidden", ":tests"]) for i in range(20)]
    r(name = "fine", makes = ["fine.txt"])
    """,
    )
    users = [f":user{i}" for i in range(20)]
    err = ws.run("build", "-k", *users, ":fine", code=1).err
    assert (err.count("[not-visible]"), err.count("[testonly]")) == (1, 1)
    assert 'add "//:__pkg__" to its visibility' in err
    assert ws.read("bazel-bin/fine.txt") == ""

    err = ws.run("build", *users, code=1).err
    assert (err.count("[not-visible]"), err.count("[testonly]")) == (1, 0)


def test_a_cycle_prints_its_chain_once(ws):
    write(
        ws,
        """
    r(name = "top", deps = [":a"])
    r(name = "a", deps = [":b"])
    r(name = "b", files = [":c.out"])
    r(name = "c", deps = [":a"], outs = ["c.out"])
    """,
    )
    err = ws.run("build", "-k", "//:all", code=1).err
    assert err.count("[dependency-cycle]") == 1
    assert all(label in err for label in ["//:a", "//:b", "//:c.out", "BUILD:"])


def test_a_long_chain_is_shortened(ws):
    write(ws, '\n    [r(name = "n%d" % i, deps = [":n%d" % (i + 1)]) for i in range(3000)]')
    err = ws.run("build", ":n0", code=1).err
    assert "//:n0 -> //:n1 -> " in err and "more) -> " in err and "//:n2999 -> //:n3000" in err
    assert len(err) < 2000


def test_deprecation_warns_only_in_other_packages(ws):
    write(ws, '\n    r(name = "x", deps = ["//lib:old"])')
    assert "deprecated target //lib:old: use shared" in ws.run("build", ":x").err
    ws.write({"lib/BUILD": LIB + '    r(name = "neighbour", deps = [":old"])\n'})
    assert "deprecated" not in ws.run("build", "//lib:neighbour").err


def test_a_rule_of_another_language_is_refused_only_when_needed(ws):
    write(ws, '\n    java_library(name = "j")\n    r(name = "x")\n    r(name = "y", deps = [":j"])')
    ws.run("build", ":x")
    assert "java_library rules are not supported" in ws.run("build", ":y", code=1).err
