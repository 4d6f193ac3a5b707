"""Symbolic macros, subrules and rules that extend others, and more of Bazel 8 and 9."""

from textwrap import dedent

import pytest

from tests.versions import use_version


@pytest.fixture
def ws(ws):
    use_version(ws, "8.7.0")
    ws.write({"MODULE.bazel": ""})
    return ws


def analyses(ws, *targets):
    return ws.run("build", "--nobuild", *targets, code=None).code == 0


def which_analyse(ws, *targets):
    return {target: analyses(ws, target) for target in targets}


SHOWN = """
    def _thing(ctx):
        pass

    thing = rule(_thing, attrs = {
        "deps": attr.label_list(allow_files = True),
        "count": attr.int(default = 3),
        "word": attr.string(mandatory = True),
        "_hidden": attr.string(),
    })
    """


def test_a_macro_gets_converted_arguments(ws):
    defs = """
        def _show(name, visibility, **rest):
            print(name, [str(label) for label in visibility])
            for key, value in rest.items():
                print(name, key, type(value), value if type(value) != "select" else "")

        typed = macro(implementation = _show, attrs = {
            "srcs": attr.label_list(configurable = False),
            "tool": attr.label(configurable = False, default = ":tool"),
            "absent": attr.label(),
            "words": attr.string_list(),
            "flag": attr.bool(configurable = False),
            "out": attr.output(),
            "_private": attr.string(default = "p", configurable = False),
        })

        def _inherits(name, visibility, deps, count, word, tags, testonly, **rest):
            print(name, type(deps), count, type(word), tags, testonly, "_hidden" in rest,
                  "features" in rest, "deprecation" in rest, "generator_name" in rest)

        inherits = macro(implementation = _inherits, inherit_attrs = thing,
                         attrs = {"deprecation": None})

        def _common(name, visibility, **rest):
            print(name, "tags" in rest, "deps" in rest)

        common = macro(implementation = _common, inherit_attrs = "common")
        again = macro(implementation = _common, inherit_attrs = inherits)
        native_one = macro(implementation = _common, inherit_attrs = native.filegroup)
        print(type(typed), typed)
        """
    build = """
        load("//d:defs.bzl", "again", "common", "inherits", "native_one", "typed")
        package(default_visibility = ["//x:__pkg__"])
        typed(name = "a", srcs = ["f", "//q:r"], words = ["w"], flag = 1, out = "a.o", tool = None)
        typed(name = "b", visibility = ["//z:__subpackages__", "//visibility:private"])
        typed(name = "c", visibility = ["//visibility:public"])
        inherits(name = "d", word = "w", deps = [":x"], tags = ["t"])
        common(name = "e")
        again(name = "f", word = "w")
        native_one(name = "g")
        """
    ws.write({"d/BUILD": "", "d/defs.bzl": dedent(SHOWN) + dedent(defs), "p/BUILD": build})
    ws.agrees(lambda: ws.run("query", "//p:all").prints())


def test_what_a_macro_may_not_do(ws):
    bodies = {
        "fine": 'native.filegroup(name = name + "_x", srcs = [])',
        "glob": 'native.glob(["*"])',
        "package": "native.package()",
        "existing": "native.existing_rules()",
        "result": "return 1",
        "misnamed": 'native.filegroup(name = "other")',
        "run_on": 'native.filegroup(name = name + "x")',
        "finalizer": 'last(name = name + "_x")',
        "changes": "visibility.append(1)",
    }
    for package, body in bodies.items():
        defs = f"""
            def _last(name, visibility): pass
            last = macro(implementation = _last, finalizer = True)
            def _m(name, visibility): {body}
            m = macro(implementation = _m)
            """
        build = 'load(":m.bzl", "m")\nm(name = "m")'
        ws.write({f"{package}/m.bzl": defs, f"{package}/BUILD": build})
    ws.agrees(lambda: which_analyse(ws, *[f"//{package}:all" for package in bodies]))
    ws.agrees(lambda: ws.run("query", "//misnamed:all").out)


def test_a_macro_has_its_own_place_for_visibility(ws):
    ws.write(
        {
            "d/BUILD": 'filegroup(name = "helper")',
            "d/defs.bzl": """
                def _m(name, visibility, dep):
                    native.filegroup(name = name + "_inner", srcs = ["//d:helper"])
                    native.filegroup(name = name, srcs = [name + "_inner"], visibility = visibility)
                    native.filegroup(name = name + "_passed", srcs = [dep])
                    native.filegroup(name = name + "_grabbed", srcs = ["//p:other"])

                m = macro(implementation = _m, attrs = {"dep": attr.label(configurable = False)})

                def _last(name, visibility):
                    names = sorted(native.existing_rules())
                    print(name, names)
                    native.filegroup(name = name, srcs = [":other"], visibility = visibility)

                last = macro(implementation = _last, finalizer = True)
                """,
            "p/BUILD": """
                load("//d:defs.bzl", "last", "m")
                package(default_visibility = ["//q:__pkg__"])
                last(name = "end")
                last(name = "end2")
                filegroup(name = "own")
                filegroup(name = "other")
                m(name = "m", dep = ":own")
                filegroup(name = "uses", srcs = [":m"])
                filegroup(name = "pries", srcs = [":m_inner"])
                """,
            "q/BUILD": """
                filegroup(name = "uses", srcs = ["//p:m", "//p:end"])
                filegroup(name = "pries", srcs = ["//p:m_inner"])
                """,
        }
    )
    ws.agrees(lambda: ws.run("query", "//p:all").prints())
    names = ["m", "m_passed", "m_grabbed", "uses", "pries", "end"]
    ws.agrees(lambda: which_analyse(ws, *[f"//p:{n}" for n in names], "//q:uses", "//q:pries"))


SUBRULES = {
    "d/BUILD": """
        load(":tool.bzl", "tool")
        package(default_visibility = ["//visibility:public"])
        tool(name = "tool")
        filegroup(name = "data", srcs = ["data.txt"])
        """,
    "d/data.txt": "",
    "d/tool.bzl": """
        def _tool(ctx):
            ctx.actions.write(ctx.outputs.executable, "#!/bin/sh\\necho made >$1", True)

        tool = rule(_tool, executable = True)
        """,
    "d/sub.bzl": """
        def _inner(ctx, _one, _target):
            print("inner", type(ctx), ctx.label, _one.basename, _target.label)

        inner = subrule(implementation = _inner, attrs = {
            "_one": attr.label(default = ":data", allow_single_file = True),
            "_target": attr.label(default = ":data"),
        })

        def _make(ctx, suffix, *, _tool):
            inner()
            print("make", type(_tool), hasattr(ctx, "attr"), hasattr(ctx, "actions"))
            out = ctx.actions.declare_file(ctx.label.name + suffix)
            ctx.actions.run(executable = _tool, arguments = [out.path], outputs = [out])
            return out

        make = subrule(implementation = _make, subrules = [inner], attrs = {
            "_tool": attr.label(default = ":tool", executable = True, cfg = "exec"),
        })
        """,
    "defs.bzl": """
        load("//d:sub.bzl", "inner", "make")

        def _uses(ctx):
            print([name for name in dir(ctx.attr) if "tool" in name])
            return [DefaultInfo(files = depset([make(".txt")]))]

        def _inner(ctx):
            inner()

        uses = rule(_uses, subrules = [make])
        undeclared = rule(_inner, subrules = [make])
        """,
    "BUILD": """
        load(":defs.bzl", "undeclared", "uses")
        uses(name = "uses")
        undeclared(name = "undeclared")
        """,
}


def test_a_subrule_brings_its_own_dependencies(ws):
    ws.write(SUBRULES)
    ws.agrees(lambda: ws.run("build", ":uses").prints())
    assert ws.read("bazel-bin/uses.txt") == "made\n"
    error = ws.run("build", ":undeclared", code=1).err
    if not ws.recording:
        assert "calls the subrule inner, but does not" in error


def write_subrule_users(ws, attribute, shown, viewer):
    """//use:by_rule and //use:by_aspect call a subrule of //sub, from definitions in //defs."""
    ws.write(
        {
            "sub/BUILD": f'filegroup(name = "dep", srcs = ["BUILD"], visibility = ["{viewer}"])',
            "sub/sub.bzl": f"""
                def _sub(ctx, _dep):
                    print(ctx.label, {shown})

                sub = subrule(implementation = _sub, attrs = {{"_dep": {attribute}}})
                """,
            "defs/BUILD": "",
            "defs/defs.bzl": """
                load("//sub:sub.bzl", "sub")

                by_rule = rule(lambda ctx: sub(), subrules = [sub])
                looks = aspect(lambda target, ctx: sub() or [], subrules = [sub])
                by_aspect = rule(lambda ctx: [], attrs = {"dep": attr.label(aspects = [looks])})
                """,
            "use/BUILD": """
                load("//defs:defs.bzl", "by_aspect", "by_rule")
                by_rule(name = "by_rule")
                filegroup(name = "plain")
                by_aspect(name = "by_aspect", dep = ":plain")
                """,
        }
    )


def test_a_subrules_dependency_must_be_visible_to_its_caller(ws):
    for package in ["sub", "defs", "use"]:
        write_subrule_users(
            ws, 'attr.label(default = ":dep")', "_dep.label", f"//{package}:__pkg__"
        )
        for target in ["//use:by_rule", "//use:by_aspect"]:
            result = ws.run("build", target, code=None)
            ws.agrees(lambda result=result: [result.code, result.prints()])


@pytest.mark.parametrize(
    ("attribute", "shown"),
    [
        ('attr.label_list(default = [":dep"])', "_dep[0].files.to_list()[0].path"),
        ('attr.label(default = ":dep", allow_single_file = True)', "_dep.path"),
    ],
)
def test_subrule_attributes_that_crash_bazel_work(ws, attribute, shown):
    """Bazel 8.7.0 and 9.0.0 crash on a list, and on a single file if an aspect calls."""
    write_subrule_users(ws, attribute, shown, "//visibility:public")
    assert ws.run("build", "//use:all").prints() == [
        "//use:by_rule sub/BUILD",
        "//use:plain sub/BUILD",
    ]


PARENT = {
    "d/BUILD": 'filegroup(name = "hidden")\nfilegroup(name = "usual")',
    "d/base.bzl": """
        Info = provider(fields = ["text"])

        def _base(ctx):
            print("base", ctx.attr.word, ctx.attr.dep.label, ctx.attr._hidden.label)
            ctx.actions.write(ctx.outputs.executable, "")
            return [Info(text = "from base"), DefaultInfo(executable = ctx.outputs.executable)]

        base = rule(_base, executable = True, provides = [Info], attrs = {
            "word": attr.string(),
            "dep": attr.label(default = ":usual"),
            "_hidden": attr.label(default = ":hidden"),
        }, initializer = lambda name, word: {"word": word + " base"})

        final = rule(_base, extendable = False)
        """,
    "defs.bzl": """
        load("//d:base.bzl", "Info", "base")

        def _child(ctx):
            inherited = ctx.super()
            print("child", ctx.attr.more, [p.text for p in inherited if hasattr(p, "text")])
            return inherited

        child = rule(_child, parent = base, attrs = {
            "more": attr.int(),
            "dep": attr.label(default = "//:other"),
        }, initializer = lambda name, word, more = 0: {"word": word + " child", "more": more + 1})

        grandchild = rule(lambda ctx: ctx.super(), parent = child)
        """,
    "BUILD": """
        load(":defs.bzl", "child", "grandchild")
        filegroup(name = "other")
        child(name = "child", word = "c", more = 1)
        grandchild(name = "grandchild", word = "g")
        """,
}


def test_a_rule_extends_its_parent(ws):
    faulty = {
        "final": "parent = final",
        "retyped": 'parent = base, attrs = {"word": attr.int()}',
        "private": 'parent = base, attrs = {"_hidden": attr.label()}',
        "executable": "parent = base, executable = False",
    }
    ws.write(PARENT)
    for package, arguments in faulty.items():
        defs = f'load("//d:base.bzl", "base", "final")\nr = rule(lambda ctx: [], {arguments})'
        ws.write({f"{package}/r.bzl": defs, f"{package}/BUILD": 'load(":r.bzl", "r")'})
    ws.agrees(lambda: ws.run("build", ":child", ":grandchild").prints())
    ws.agrees(lambda: which_analyse(ws, *[f"//{package}:BUILD" for package in faulty]))


@pytest.mark.parametrize("version", ["7.7.1", "8.7.0", "9.0.0"])
def test_what_each_version_has(ws, version):
    """SYMBOLIC_MACROS, RULE_EXTENSION, SIMPLE_SELECTS and RULES_NEED_NO_LOAD."""
    use_version(ws, version)
    bodies = {
        "macro": "macro(implementation = lambda name, visibility: None)",
        "subrule": "subrule(implementation = lambda ctx: None)",
        "parent": "rule(lambda ctx: [], parent = base)",
    }
    for package, body in bodies.items():
        defs = f"base = rule(lambda ctx: [])\nmade = {body}"
        ws.write({f"{package}/a.bzl": defs, f"{package}/BUILD": 'load(":a.bzl", "made")'})
    ws.write(
        {
            "bare/BUILD": 'cc_library(name = "a")',
            "native/a.bzl": 'def make(): native.cc_library(name = "a")',
            "native/BUILD": 'load(":a.bzl", "make")\nmake()',
            "select/BUILD": """
                filegroup(name = "a", srcs = select({"//conditions:default": []}))
                print(type(existing_rule("a")["srcs"]))
                """,
        }
    )
    packages = [*bodies, "bare", "native"]
    ws.agrees(lambda: [p for p in packages if not ws.run("query", f"//{p}:*", code=None).code])
    ws.agrees(lambda: ws.run("query", "//select:a").prints())


def test_a_static_library_loads_and_is_refused_by_name(ws):
    load = 'load("@rules_cc//cc:cc_static_library.bzl", "cc_static_library")'
    module = 'bazel_dep(name = "rules_cc", version = "0.2.14")'
    ws.write({"MODULE.bazel": module, "BUILD": load + '\ncc_static_library(name = "a")'})
    for era in ["--era=8", "--era=9"]:
        assert ws.run("query", era, ":all").out == "//:a\n"
        assert "cc_static_library rules are not supported" in ws.run("build", era, ":a", code=1).err


def test_bazel_9_names_the_load_that_a_rule_needs(ws):
    use_version(ws, "9.0.0")
    load = 'load("@rules_cc//cc:cc_library.bzl", "cc_library")'
    module = 'bazel_dep(name = "rules_cc", version = "0.2.14")'
    ws.write({"MODULE.bazel": module, "BUILD": 'cc_library(name = "a")'})
    assert load in ws.run("build", ":a", code=1).err
    ws.write({"BUILD": load + '\ncc_library(name = "a", srcs = ["a.c"])', "a.c": ""})
    ws.run("build", ":a")


def test_what_rule_sets_use_when_the_version_is_9(ws):
    use_version(ws, "9.0.0")
    ws.write(
        {
            "MODULE.bazel": """
                flag_alias(name = "unused", starlark_flag = "//:flag")
                use_repo(use_extension("//:defs.bzl", "extension"), "made")
                """,
            "defs.bzl": """
                def _repo(ctx):
                    ctx.file("BUILD", 'exports_files(["BUILD"])')
                    return ctx.repo_metadata(reproducible = True)

                repo = repository_rule(_repo)

                def _extension(ctx):
                    print("fact", ctx.facts.get("absent"))
                    repo(name = "made")
                    return ctx.extension_metadata(facts = {"a": 1})

                extension = module_extension(_extension)

                def _thing(ctx):
                    out, link = ctx.actions.declare_file("out"), ctx.actions.declare_symlink("link")
                    ctx.actions.write(out, "", mnemonic = "Mine")
                    ctx.actions.symlink(output = link, target_path = "out", target_type = "file")
                    print(ctx.package_relative_label(":x"), len(ctx.configuration.short_id),
                          ctx.attr.dep.label.name)
                    return [DefaultInfo(files = depset([out, link]))]

                thing = rule(
                    _thing,
                    attrs = {"dep": attr.label(cfg = config.none(), allow_files = True),
                             "same": attr.label(cfg = config.target())},
                )
                """,
            "BUILD": """
                load(":defs.bzl", "thing")
                package(default_visibility = ["//x:__pkg__"])
                print(package_default_visibility())
                thing(name = "thing", dep = "@made//:BUILD")
                """,
        }
    )
    assert ws.run("build", ":thing").prints() == [
        "//:x 7 BUILD",
        '[Label("//x:__pkg__"), Label("//:__pkg__")]',
        "fact None",
    ]


def test_a_toolchain_can_need_the_target_platform_to_run_on(ws):
    defs = """
        tool = rule(lambda ctx: [platform_common.ToolchainInfo()])
        user = rule(lambda ctx: [], toolchains = ["//:type"])
        """
    build = """
        load(":defs.bzl", "tool", "user")
        user(name = "user")
        tool(name = "tool")
        toolchain_type(name = "type")
        toolchain(name = "follows", toolchain = ":tool", toolchain_type = ":type",
                  use_target_platform_constraints = True)
        constraint_setting(name = "kind")
        constraint_value(name = "odd", constraint_setting = ":kind")
        platform(name = "other", constraint_values = [":odd"])
        """
    ws.write({"defs.bzl": defs, "BUILD": build})
    command = ["build", "--extra_toolchains=//:follows", ":user"]
    ws.run(*command)
    assert "lacks the target's //:odd" in ws.run(*command, "--platforms=//:other", code=1).err
