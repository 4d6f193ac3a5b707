"""Loading gives the answers that real Bazel gives."""

import re

RULE = """
    def _impl(ctx):
        print(ctx.label.name)
        for out in ctx.outputs.outs:
            ctx.actions.write(out, "")
    def _test_impl(ctx):
        ctx.actions.write(ctx.outputs.executable, "")
    say = rule(_impl, attrs = {
        "deps": attr.label_list(allow_files = True),
        "outs": attr.output_list(),
    })
    say_test = rule(_test_impl, test = True)
"""


def verdict(ws, *args, cwd=""):
    return ws.run("build", "--nobuild", *args, code=None, cwd=cwd).code


def test_values_of_the_loading_api(ws):
    ws.write({
        "a/defs.bzl": """
            def _impl(ctx):
                pass
            def _init(x):
                return {"a": x}
            P = provider(fields = ["a"])
            Q, raw_q = provider(init = _init, fields = {"a": "doc"})
            r = rule(_impl)
            def show(name, *values):
                print(name, " | ".join([repr(v) for v in values]))
            L = Label("@bazel_tools//a/b:c")
            show("members", dir(L), L.name, L.package, L.workspace_root, L.repo_name)
            show("repr", L, Label("//a"), Label(":x"), Label("x/y"), Label("@//a:b"))
            show("derived", L.relative(":d"), L.relative("//e"), L.same_package_label("f/g"))
            show("global", L.relative("//visibility:public"), L.relative("//conditions:default"))
            show("order", sorted([Label("//b"), Label("//a:z"), Label("//a/b")]), {L: 1}[L])
            show("root", Label("//a").workspace_root, Label("//a").workspace_name)
            show("providers", P, type(P), P(a = 1), Q(2), raw_q(a = 3), P(a = 1) == Q(1), P())
            show("types", r, type(r), attr.string(), type(attr.label()), type(aspect(_impl)))
            show("attr", [name for name in dir(attr) if not name.startswith("to_")])
            S = ["a"] + select({"//a:x": ["b"], Label("//a:y"): ["c"]}) + ["z"]
            show("select", S, type(S), select({"a": {"k": "v"}}) | {"z": "y"},
                 "a" + select({"b": "c"}))
            def macro():
                show("package", native.package_name(), native.repository_name(), native.repo_name())
                show("relative", native.package_relative_label("x"),
                     hasattr(native, "bazel_version"))
        """,
        "a/BUILD": 'load(":defs.bzl", "macro")\nmacro()',
    })  # fmt: skip
    assert len(ws.agrees(lambda: ws.run("build", "//a:all").prints())) == 12


def test_a_label_as_text_with_and_without_modules(ws):
    ws.write({
        "defs.bzl": 'X = print(str(Label("//a")), "%s" % Label("@bazel_tools//b:c"))',
        "BUILD": 'load(":defs.bzl", "X")',
        "MODULE.bazel": "",
    })  # fmt: skip
    ws.agrees(lambda: ws.run("build", ":all").prints())
    if not ws.recording:
        assert ws.run("--era=6.5", "build", ":all").prints() == ["@//a:a @bazel_tools//b:c"]


def test_globs(ws):
    calls = [
        'glob(["**"])',
        'glob(["*"], exclude_directories = 0)',
        'glob(["**"], exclude_directories = 0)',
        'glob(["*.txt", "x.*", ".*"])',
        'glob(["**/*.txt"], exclude = ["d/**"])',
        'glob(["**"], exclude = ["d", "d/e"])',
        'glob(["**"], exclude = ["*.txt"])',
        'glob(["**"], exclude = ["**/*.txt"])',
        'glob(["**"], exclude = ["**/e/**", "*/.*/*"])',
        'glob(["**"], exclude = ["d/**"], exclude_directories = 0)',
        'glob(["**"], exclude = ["d/**/*"], exclude_directories = 0)',
        'glob(["d/**"], exclude_directories = 0)',
        'glob(["sub/**", "sub/BUILD", "ignored/*"])',
        'glob(["d/*/*", "**/e/**/*y*.t*t"])',
        'glob(["linked/**", "x.txt/**"])',
        'glob(["**/*.txt", "d/y.txt"], exclude = ["d/**"], allow_empty = False)',
        "glob([])",
        'subpackages(include = ["**"])',
        'subpackages(include = ["d/*"])',
        'subpackages(include = ["**"], exclude = ["d/**"])',
    ]
    names = ".h.txt @at.txt x.txt d/y.txt d/.hid/z.txt d/e/yy.txt d/p/BUILD sub/BUILD.bazel"
    names += " sub/deep/BUILD sub/s.txt ignored/i.txt"
    ws.write({f"a/{name}": "" for name in names.split()})
    ws.write({
        ".bazelignore": "# comment\na/ignored\n",
        "a/BUILD": "".join(f"print({call!r}, {call})\n" for call in calls),
    })  # fmt: skip
    (ws.root / "a/dangling.txt").symlink_to("nowhere")
    (ws.root / "a/linked").symlink_to("d/e")
    assert len(ws.agrees(lambda: ws.run("build", "//a:all").prints())) == len(calls)


def test_existing_rules_defaults_and_outputs(ws):
    ws.write({
        "a/defs.bzl": """
            def _impl(ctx):
                files = [getattr(ctx.outputs, k) for k in dir(ctx.outputs) if k.startswith("o_")]
                for file in files:
                    ctx.actions.write(file, "")
                a = ctx.attr
                print(a.name, [f.short_path for f in files], a.s, a.b, a.testonly, a.tags,
                      a._near.label.name, a.generator_name, a.generator_function)
            def _near(name, s):
                return Label("//a:%s.in" % s)
            def _outputs(name, b):
                return {"o_f": "%{name}.yes" if b else name + ".no"}
            ATTRS = {
                "s": attr.string(default = "d"),
                "b": attr.bool(),
                "l": attr.label(allow_files = True),
                "ls": attr.label_list(allow_files = True),
                "lk": attr.label_keyed_string_dict(allow_files = True),
                "_near": attr.label(default = _near, allow_files = True),
            }
            by_dict = rule(_impl, attrs = ATTRS, outputs = {"o_a": "%{name}_%{s}", "o_l": "%{l}.x"})
            by_function = rule(_impl, attrs = ATTRS, outputs = _outputs)
            def macro(name):
                by_dict(name = name + "1", s = None, l = "sub/f.txt", tags = ["z", "a"],
                        ls = ("//b:z",), lk = {"f": "v"}, visibility = None, testonly = False)
                by_function(name = name + "2", s = "e", b = 1,
                            ls = select({"//conditions:default": [":q"]}))
                rules = native.existing_rules()
                print(rules.keys(), len(rules), "m1" in rules, rules.get("q"), [n for n in rules])
                for rule in rules.values():
                    print([rule.get(k) for k in "name kind s l ls lk tags _near".split(" ")])
                print(native.existing_rule("m1")["generator_function"],
                      native.existing_rule("d.in"))
        """,
        "a/BUILD": """
            load(":defs.bzl", "by_function", "macro")
            package(default_testonly = True)
            exports_files(["d.in", "e.in"])
            macro(name = "m")
            by_function(name = "direct")
        """,
        "b/BUILD": 'exports_files(["z"])',
    })  # fmt: skip
    assert len(ws.agrees(lambda: ws.run("build", "--nobuild", "//a:all").prints())) == 7


def test_which_build_files_load(ws):
    bodies = [
        'say(name = "x", nope = None)',
        'say(name = "x", deps = None, tags = None)',
        'say(name = "x", deps = ["a", ":a"])',
        'say(name = "x", deps = depset(["a"]))',
        'say(name = "x", deps = "a")',
        'say(name = "x", deps = ["sub/f"])',
        'say(name = "x", outs = ["sub/f"])',
        'say(name = "sub/x")',
        'say(name = "x", outs = ["x"])',
        'say(name = "x", outs = ["o", "o"])',
        'say(name = "x", outs = ["o", "o/p"])',
        'say(name = "x", outs = ["o/p"])\nsay(name = "y", outs = ["o"])',
        'say(name = "x", outs = ["o/p"])\nsay(name = "o")',
        'say(name = "x", outs = ["o"], deps = ["o"])',
        'say(name = "x", outs = ["//other:o"])',
        'say(name = "x", outs = select({"//conditions:default": []}))',
        'say(name = "x", tags = select({"//conditions:default": []}))',
        'say(name = "x", deps = select({"//conditions:default": None}))',
        'say(name = "x", deps = select({}))',
        'x = select({"a": []}) + "s"',
        'say(name = "x")\nsay(name = "x")',
        'say(name = "x", outs = ["o"])\nexports_files(["o"])',
        'exports_files(["f"])\nexports_files(["f"])',
        'exports_files(["BUILD"])',
        'exports_files(["f"])\nsay(name = "f")',
        'say(name = "a:b")',
        'say(name = "")',
        "say()",
        'say("x")',
        'say(name = "x", licenses = ["notice"])',
        'filegroup(name = "x", licenses = ["notice"])',
        'say(name = "x", testonly = 2)',
        'say(name = "x", visibility = ["//visibility:everyone"])',
        'say_test(name = "x", size = "huge")',
        'say(name = "x")\npackage(default_testonly = 1)',
        "package(features = [])\npackage(features = [])",
        'package_group(name = "g", packages = ["a"])',
        'glob(["a?"])',
        'glob(["a**"])',
        'glob(["../a"])',
        'glob(["BUILD", "none"], allow_empty = False)',
        'glob(["BUILD"], exclude = ["BUILD"], allow_empty = False)',
        'subpackages(include = ["none"])',
        "def f():\n  pass",
        'say(**{"name": "x"})',
        'load("//:defs.bzl", "_impl")',
        'load("//nowhere:defs.bzl", "x")',
        'x = Label("//a")',
        "x = struct()",
    ]
    ws.write({"BUILD": "", "defs.bzl": RULE})
    for i, body in enumerate(bodies):
        ws.write({f"p{i}/BUILD": f'load("//:defs.bzl", "say", "say_test")\n{body}\n'})
        ws.write({f"p{i}/sub/BUILD": ""})
    ws.agrees(lambda: {body: verdict(ws, f"//p{i}:all") for i, body in enumerate(bodies)})


def test_which_definitions_load(ws):
    bodies = [
        "r_test = rule(f)",
        "r = rule(f, test = True)",
        'r = rule(f, attrs = {"tags": attr.string()})',
        'r = rule(f, attrs = {"licenses": attr.string(), "env": attr.string_dict()})',
        'r = rule(f, attrs = {"a-b": attr.string()})',
        'r = rule(f, attrs = {"a": "b"})',
        "a = attr.label(executable = True)",
        'a = attr.label(cfg = "data")',
        "a = attr.label(allow_files = True, allow_single_file = True)",
        "a = attr.string(default = 1)",
        "a = attr.label(providers = [1])",
        "a = attr.label(providers = [[JavaInfo], [CcInfo, apple_common.Objc]])",
        "a = attr.label_list(aspects = [f])",
        'a = attr.label(default = configuration_field("cpp", "cc_toolchain"))',
        'P = provider(fields = ["a"])\nx = P(b = 1)',
        "P = provider()\nx = P(1)",
        "c = config.string_list(repeatable = True)",
        't = transition(implementation = f, inputs = [], outputs = ["//a", "//a"])',
        'visibility("private")',
        'visibility("//BUILD_PACKAGE/...")',
        'visibility(["//other", "public"])',
        'visibility(["-//other"])',
        'visibility("public")\nvisibility("public")',
        "x = native.package_name()",
        'x = Label("//a:b:c")',
    ]
    for i, body in enumerate(bodies):
        text = "def f(ctx):\n  pass\nX = 1\n" + body.replace("BUILD_PACKAGE", f"p{i}")
        ws.write({
            f"p{i}/defs.bzl": text + "\n",
            f"p{i}/BUILD": "",
            f"p{i}/user/BUILD": f'load("//p{i}:defs.bzl", "X")',
        })  # fmt: skip
    ws.agrees(lambda: {body: verdict(ws, f"//p{i}/user:all") for i, body in enumerate(bodies)})


def test_visibility(ws):
    ws.write({
        "BUILD": "",
        "defs.bzl": RULE,
        "lib/BUILD": """
            load("//:defs.bzl", "say")
            package(default_visibility = ["//in:__pkg__"])
            say(name = "usual", deps = ["named.txt"], outs = ["usual.out"])
            say(name = "private", visibility = ["//visibility:private"], outs = ["private.out"])
            say(name = "below", visibility = ["//in:__subpackages__"])
            say(name = "grouped", visibility = [":outer"])
            say(name = "not_a_group", visibility = [":usual"])
            package_group(name = "outer", packages = ["//in/...", "-//in"], includes = [":inner"])
            package_group(name = "inner", packages = ["//inner"])
            exports_files(["exported.txt"])
            exports_files(["kept.txt"], visibility = ["//inner:__pkg__"])
        """,
        "lib/undeclared.txt": "",
    })  # fmt: skip
    names = "usual named.txt usual.out private private.out below grouped not_a_group exported.txt"
    names = [*names.split(), "kept.txt", "undeclared.txt"]
    users = ["in", "in/deep", "inner"]
    for user in users:
        rules = [f'say(name = "{user}@{name}", deps = ["//lib:{name}"])' for name in names]
        rules = [rule.replace("in/deep@", "deep@") for rule in rules]
        ws.write({f"{user}/BUILD": "\n".join(['load("//:defs.bzl", "say")', *rules])})

    def allowed():
        result = ws.run("build", "--nobuild", "-k", "//in/...", "//inner:all", code=1)
        return [line for line in result.prints() if "@" in line]

    assert "in@usual" in ws.agrees(allowed)


def test_target_patterns(ws):
    def package(name, *more):
        rules = [f'say(name = "{name}")', *more]
        return "\n".join(['load("//:defs.bzl", "say")', *rules])

    made = 'genrule(name = "{0}", outs = ["{0}.made"], cmd = "touch $@"{1})'.format
    ws.write({
        "defs.bzl": RULE,
        "BUILD": package("root", made("r", "")),
        "a/BUILD": package("s", made("a", ""), made("d/x", ""), made("m", ', tags = ["manual"]')),
        "a/b/BUILD": made("b", ""),
        "a/b/c/BUILD.bazel": made("c", ""),
        "a/b/c/BUILD": "not read",
        "a-z/BUILD": made("all", "") + "\n" + made("z", ""),
        "gone/BUILD": made("gone", ""),
        "empty/file": "",
        ".bazelignore": "gone/\n",
    })  # fmt: skip
    requests = [
        ("", "//... -//a/... //a/b:all -a-z/..."),
        ("", "//a/...:* -//a/b:b -//a/b:b.made"),
        ("", "//a:all //a:m -//a"),
        ("", "a a/b/c a/d/x"),
        ("", "a/b a/m.made"),
        ("", "//a-z:all"),
        ("", "a-z:all"),
        ("", "@//a/b/..."),
        ("a", ":all"),
        ("a", "... -b:all"),
        ("a", "b/c:c d/x"),
        ("a/b", "c/..."),
        ("", "//..."),
        ("", "//empty/..."),
        ("", "//gone:all"),
        ("", "//a/...:a"),
        ("", "//a -//a:nope"),
        ("", "/a"),
    ]

    def built(cwd, patterns):
        result = ws.run("build", "--show_result=99", "--", *patterns.split(), code=None, cwd=cwd)
        return [result.code, sorted(set(re.findall(r"bin/(\S+)\.made", result.err)))]

    ws.agrees(lambda: {f"{cwd}$ {patterns}": built(cwd, patterns) for cwd, patterns in requests})


def test_the_existing_rules_make_a_dict(ws):
    ws.write(
        {
            "m.bzl": """
                def show():
                    rules = {"first": None}
                    rules.update(native.existing_rules())
                    print(rules.keys(), dict(native.existing_rules())["ab"]["kind"])
                """,
            "BUILD": 'load(":m.bzl", "show")\nfilegroup(name = "ab")\nshow()',
        }
    )
    ws.agrees(lambda: ws.run("query", ":ab").prints())
