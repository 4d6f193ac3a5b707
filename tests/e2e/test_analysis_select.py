"""select(), config_setting, build settings and transitions."""

import pytest

DEFS = """
    Value = provider(fields = ["value"])

    def _setting(ctx):
        return [Value(value = ctx.build_setting_value)]

    bool_flag = rule(_setting, build_setting = config.bool(flag = True))
    int_flag = rule(_setting, build_setting = config.int(flag = True))
    string_flag = rule(_setting, build_setting = config.string(flag = True))
    multi_flag = rule(_setting, build_setting = config.string(flag = True, allow_multiple = True))
    list_flag = rule(_setting, build_setting = config.string_list(flag = True))
    repeat_flag = rule(_setting, build_setting = config.string_list(flag = True, repeatable = True))
    string_setting = rule(_setting, build_setting = config.string())

    feature = rule(lambda ctx: [config_common.FeatureFlagInfo(value = "gcc")])

    def _show(ctx):
        deps = [(d.label.name, d[Value].value if Value in d else None) for d in ctx.attr.deps]
        print(ctx.label.name, ctx.attr.text, ctx.attr.words, ctx.attr.table, deps)

    show = rule(_show, attrs = {
        "text": attr.string(default = "unset"),
        "words": attr.string_list(),
        "table": attr.string_dict(),
        "deps": attr.label_list(),
    })
"""

SETTINGS = """
    load(":defs.bzl", "bool_flag", "feature", "int_flag", "list_flag", "multi_flag", "repeat_flag",
         "show", "string_flag", "string_setting")

    bool_flag(name = "bool", build_setting_default = False)
    int_flag(name = "int", build_setting_default = 1)
    string_flag(name = "string", build_setting_default = "s")
    multi_flag(name = "multi", build_setting_default = "m")
    list_flag(name = "list", build_setting_default = ["l"])
    repeat_flag(name = "repeat", build_setting_default = ["r"])
    string_setting(name = "setting", build_setting_default = "")
    label_flag(name = "label", build_setting_default = ":int")
    alias(name = "other_string", actual = ":string")
    feature(name = "compiler")
"""


def test_conditions_match_as_in_bazel(ws):
    ws.plan_for_linux()
    build = """
    CONDITIONS = {
        "opt": dict(values = {"compilation_mode": "opt"}),
        "k8": dict(values = {"cpu": "k8", "host_cpu": "k8"}),
        "stamp": dict(values = {"stamp": "1"}),
        "copt": dict(values = {"copt": "-DX"}),
        "define": dict(values = {"define": "a=1"}),
        "defines": dict(define_values = {"a": "1", "b": "2"}),
        "android": dict(values = {"crosstool_top": "//external:android/crosstool"}),
        "macos": dict(values = {"apple_platform_type": "macos"}),
        "linux": dict(constraint_values = ["@platforms//os:linux"]),
        "osx": dict(constraint_values = ["@platforms//os:macos"]),
        "bool": dict(flag_values = {":bool": "1"}),
        "int": dict(flag_values = {":int": "7"}),
        "string": dict(flag_values = {":other_string": "t"}),
        "multi": dict(flag_values = {":multi": "y"}),
        "list": dict(flag_values = {":list": "b"}),
        "repeat": dict(flag_values = {":repeat": "r"}),
        "label": dict(flag_values = {":label": "//:string"}),
        "gcc": dict(flag_values = {":compiler": "gcc"}),
    }
    [
        config_setting(
            name = "is_" + name,
            values = args.get("values"),
            define_values = args.get("define_values"),
            flag_values = args.get("flag_values"),
            constraint_values = args.get("constraint_values"),
        )
        for name, args in CONDITIONS.items()
    ]
    [
        show(name = "if_" + name, text = select({":is_" + name: "y", "//conditions:default": "n"}))
        for name in CONDITIONS
    ]
    config_setting(name = "opt_a", values = {"compilation_mode": "opt"}, define_values = {"a": "1"})
    alias(
        name = "either",
        actual = select({":is_opt": ":is_opt", "//conditions:default": ":is_int"}),
    )
    show(
        name = "joined",
        text = "<" + select({":either": "either", "//conditions:default": ""}) + ">",
        words = ["w"] + select({
            ":is_opt": ["opt"],
            ":opt_a": ["opt_a"],
            ":is_define": ["define"],
            "//conditions:default": [],
        }) + select({"@platforms//os:linux": ["same"], ":is_gcc": ["same"]}),
        table = {"k": "1"} | select({":is_opt": {"k": "2", "j": "3"}, "//conditions:default": {}}),
    )
    show(name = "none", text = select({":is_opt": None, "//conditions:default": "given"}))
    show(name = "values", deps = [":bool", ":multi", ":list", ":repeat", ":label"])
    """
    ws.write({"defs.bzl": DEFS, "BUILD": SETTINGS + build})
    for flags in [
        "",
        "-c opt --stamp --copt=-DX --copt=-DY --define=a=0 --define=a=1 --//:bool --//:int=7",
        "--define=a=1 --define=b=2 --define=a=0 --//:other_string=t --//:multi=x --//:multi=y",
        "--//:list=c --//:list=a,b --//:repeat=p,q --//:repeat=z --//:label=//:string --//:int=7",
        "--define=a=1 --define=b=2 --//:bool --no//:bool --apple_platform_type=ios",
    ]:
        ws.agrees(lambda f=flags: ws.run("build", "--nobuild", "//:all", *f.split()).prints())


TRANSITIONS = """
    load(":defs.bzl", "Value")

    def _probe(ctx):
        value = (ctx.attr._string[Value].value, ctx.attr._list[Value].value, ctx.bin_dir.path)
        return [Value(value = value)]

    PROBE = {"_string": attr.label(default = ":string"), "_list": attr.label(default = ":list")}
    probe = rule(_probe, attrs = PROBE)

    def _outer(ctx):
        print(ctx.label.name, [d[Value].value for d in ctx.attr.deps], ctx.split_attr.deps.keys())
        return [Value(value = ctx.attr.deps[0][Value].value)]

    def outer(implementation, inputs, outputs):
        cfg = transition(implementation = implementation, inputs = inputs, outputs = outputs)
        return rule(_outer, attrs = {"deps": attr.label_list(cfg = cfg), "to": attr.string()})

    MODE = "//command_line_option:compilation_mode"
    COPT = "//command_line_option:copt"
    S = "//:string"
    set_string = outer(lambda _, attr: {S: attr.to}, [], [S])
    append = outer(lambda s, _: {"//:list": s["//:list"] + ["x"]}, ["//:list"], ["//:list"])
    native_flags = outer(lambda s, _: {MODE: "dbg", COPT: s[COPT] + ["-g1"]}, [COPT], [MODE, COPT])
    by_name = outer(lambda _, __: {"one": {S: "1"}, "two": {S: "2"}}, [], [S])
    by_index = outer(lambda _, __: [{S: "1"}, {S: "2"}], [], [S])
    unchanged = outer(lambda _, __: {}, [], [S])

    incoming = rule(
        _probe,
        attrs = PROBE | {"to": attr.string()},
        cfg = transition(implementation = lambda _, attr: {S: attr.to}, inputs = [], outputs = [S]),
    )

    def _tool_user(ctx):
        print(ctx.label.name, ctx.attr.tool[Value].value)

    tool_user = rule(_tool_user, attrs = {"tool": attr.label(cfg = "exec")})
"""


def test_transitions_give_bazels_values_and_folders(ws):
    build = """
    load(":transitions.bzl", "append", "by_index", "by_name", "incoming", "native_flags", "probe",
         "set_string", "tool_user", "unchanged")
    probe(name = "probe")
    set_string(name = "set", to = "new", deps = [":probe"])
    set_string(name = "back", to = "s", deps = [":probe"])
    set_string(name = "there_and_back", to = "far", deps = [":back"])
    append(name = "append", deps = [":probe"])
    native_flags(name = "native", deps = [":probe"])
    by_name(name = "by_name", deps = [":probe"])
    by_index(name = "by_index", deps = [":probe"])
    unchanged(name = "unchanged", deps = [":probe"])
    config_setting(name = "opt", values = {"compilation_mode": "opt"})
    incoming(name = "in", to = select({":opt": "fast", "//conditions:default": "slow"}))
    show(name = "incoming", deps = [":in"])
    tool_user(name = "tool", tool = ":probe")
    tool_user(name = "tool_of_tool", tool = ":in")
    """
    loads, rest = SETTINGS.split("\n\n", 1)
    more_loads, targets = build.split('"unchanged")\n', 1)
    text = f'{loads}{more_loads}"unchanged")\n{rest}{targets}'
    ws.write({"defs.bzl": DEFS, "transitions.bzl": TRANSITIONS, "BUILD": text, "MODULE.bazel": ""})
    for flags in [[], ["-c", "opt", "--//:list=top", "--copt=-O1"]]:
        command = ["build", "--nobuild", "//:all", *flags]
        ws.agrees(lambda c=command: sorted(set(ws.run(*c).prints())))


def test_no_match_says_why_each_condition_fails(ws):
    ws.plan_for_linux()
    build = """
    config_setting(name = "opt", values = {"compilation_mode": "opt"})
    show(
        name = "x",
        text = select({":opt": "a", "@platforms//os:windows": "b"}, no_match_error = "pick one"),
    )
    """
    ws.write({"defs.bzl": DEFS, "BUILD": SETTINGS + build})
    err = ws.run("build", ":x", code=1).err
    assert "BUILD:18:" in err and "pick one" in err and "[select-no-match]" in err
    assert "//:opt: it needs --compilation_mode=opt, but that is fastbuild" in err
    assert "lacks @@platforms//os:windows" in err


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        ('config_setting(name = "x", values = {"compilation_mod": "opt"})', "'compilation_mode'"),
        ('config_setting(name = "x", values = {"compilation_mode": "fast"})', "fast"),
        ('config_setting(name = "x", values = {"jobs": "1"})', "not part of a configuration"),
        ('config_setting(name = "x", flag_values = {":int": "one"})', "takes an integer"),
        ('config_setting(name = "x", flag_values = {":list": "a,b"})', "exactly one item"),
        ('config_setting(name = "x")', "it must have values"),
        ('show(name = "x", text = select({":int": "a"}))', "//:int is not a valid condition"),
        ('show(name = "x", text = select({":strin": "a"}))', "did you mean"),
        (
            'config_setting(name = "c", flag_values = {":int": "1"})\n'
            '    show(name = "x", text = select({":c": "a", "@platforms//os:linux": "b"}))',
            "[select-ambiguous]",
        ),
    ],
)
def test_a_faulty_condition_is_refused_at_its_place(ws, build, expected):
    ws.plan_for_linux()
    ws.write({"defs.bzl": DEFS, "BUILD": f"{SETTINGS}    {build}\n"})
    err = ws.run("build", ":x", code=1).err
    assert expected in err and "BUILD:1" in err


@pytest.mark.parametrize(
    ("flag", "expected"),
    [
        ("--//:int=x", "//:int takes an integer"),
        ("--//:string", "needs a value"),
        ("--//:setting=x", "cannot be set on the command line"),
        ("--//:compiler=x", "is not a build setting"),
        ("--//:strng=x", "did you mean"),
        ("--instrumentation_filter=(", "in --instrumentation_filter"),
        ("--cpu=../x", "folder's name"),
    ],
)
def test_a_faulty_flag_is_a_usage_error(ws, flag, expected):
    ws.write({"defs.bzl": DEFS, "BUILD": SETTINGS})
    assert expected in ws.run("build", ":int", flag, code=2).err


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ('{"//:string": 1}', "wrong type"),
        ('{"//:strinG": "a"}', "did you mean '//:string'"),
        ('[{"//:string": "a"}, {"//:string": "b"}]', "must give one configuration"),
        ('"text"', "must return a dict"),
        ('fail("no")', "no"),
    ],
)
def test_a_faulty_transition_is_refused(ws, result, expected):
    bzl = f"""
    t = transition(implementation = lambda _, __: {result}, inputs = [], outputs = ["//:string"])
    r = rule(lambda ctx: [], cfg = t)
    """
    ws.write({"defs.bzl": DEFS, "BUILD": SETTINGS, "p/t.bzl": bzl})
    ws.write({"p/BUILD": 'load(":t.bzl", "r")\nr(name = "x")'})
    err = ws.run("build", "//p:x", code=1).err
    assert expected in err and "t.bzl:1:" in err and "in the transition of //p:x" in err


def test_a_transition_that_never_settles_is_refused(ws):
    bzl = """
    t = transition(
        implementation = lambda settings, _: {"//:int": settings["//:int"] + 1},
        inputs = ["//:int"],
        outputs = ["//:int"],
    )
    r = rule(lambda ctx: [], attrs = {"dep": attr.label(cfg = t)})
    """
    ws.write({"defs.bzl": DEFS, "BUILD": SETTINGS, "p/t.bzl": bzl})
    ws.write(
        {"p/BUILD": 'load(":t.bzl", "r")\nr(name = "x", dep = ":y")\nr(name = "y", dep = ":x")'}
    )
    assert "[too-many-configurations]" in ws.run("build", "//p:x", code=1).err


def test_repeated_flags_features_and_numbers_match_as_in_bazel(ws):
    ws.write(
        {
            "r.bzl": """
                def _nothing(ctx): pass
                number = rule(_nothing, build_setting = config.int(flag = True))
                def _show(ctx): print(ctx.attr.words)
                show = rule(_show, attrs = {"words": attr.string_list()})
                """,
            "BUILD": """
                load(":r.bzl", "number", "show")
                number(name = "n", build_setting_default = 0)
                config_setting(name = "comma", values = {"copt": "a,b"})
                config_setting(name = "feature", values = {"features": "f"})
                config_setting(name = "sixteen", flag_values = {":n": "0x10"})
                ON = {name: select({name: [name], "//conditions:default": []})
                      for name in ["comma", "feature", "sixteen"]}
                show(name = "show", words = ON["comma"] + ON["feature"] + ON["sixteen"])
                """,
        }
    )

    def matches(flags):
        return lambda: ws.run("build", ":show", *flags.split()).prints()

    ws.agrees(matches("--copt=a,b --features=f --//:n=16"))
    ws.agrees(matches("--copt=a --copt=b --features=-f --features=f --//:n=0o20"))
    ws.agrees(matches("--//:n=-0x10"))
    ws.agrees(lambda: ws.run("build", ":show", "--//:n=0x", code=None).code)
