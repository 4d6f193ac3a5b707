"""Platforms, target_compatible_with and toolchain resolution."""

import re

import pytest

DEFS = """
    Where = provider(fields = ["folder"])
    where = rule(lambda ctx: [Where(folder = ctx.attr.name_of)], attrs = {"name_of": attr.string()})

    def _tools(ctx):
        on = ctx.attr._tool[Where].folder
        return [platform_common.ToolchainInfo(name = ctx.label.name, on = on)]

    tools = rule(_tools, attrs = {"_tool": attr.label(default = ":where", cfg = "exec")})

    def describe(info):
        return info and info.name + " on " + info.on

    def _user(ctx):
        print(ctx.label.name, [describe(ctx.toolchains[t]) for t in ctx.attr._types],
              ctx.attr._tool[Where].folder)

    def user(*needs):
        types = [str(getattr(need, "toolchain_type", need)) for need in needs]
        return rule(_user, toolchains = needs, attrs = {
            "_types": attr.string_list(default = types),
            "_tool": attr.label(default = ":where", cfg = "exec"),
            "deps": attr.label_list(allow_files = True),
        })

    plain = user()
    needs_a = user("//:a")
    needs_alias = user("//:a_alias")
    needs_both = user("//:a", "//:b")
    likes_b = user(config_common.toolchain_type("//:b", mandatory = False))
    likes_none = user(config_common.toolchain_type("//:none", mandatory = False))
    needs_none = user("//:none")

    def _grouped(ctx):
        print(ctx.label.name, describe(ctx.exec_groups["g"].toolchains["//:b"]),
              ctx.attr._in_group[Where].folder, ctx.attr._outside[Where].folder)

    grouped = rule(_grouped, exec_groups = {"g": exec_group(toolchains = ["//:b"])}, attrs = {
        "_in_group": attr.label(default = ":where", cfg = config.exec("g")),
        "_outside": attr.label(default = ":where", cfg = "exec"),
    })
"""

BUILD = """
    load(":defs.bzl", "grouped", "likes_b", "likes_none", "needs_a", "needs_alias", "needs_both",
         "needs_none", "plain", "tools", "where")

    constraint_setting(name = "colour", default_constraint_value = ":red")
    [constraint_value(name = c, constraint_setting = ":colour") for c in ["red", "green", "blue"]]
    platform(name = "base", constraint_values = ["@platforms//os:linux", ":blue"])
    platform(name = "green_box", parents = [":base"], constraint_values = [":green"])
    where(name = "where", name_of = select({":red": "red", ":green": "green", ":blue": "blue"}))
    config_setting(name = "fast", define_values = {"fast": "1"})

    [toolchain_type(name = t) for t in ["a", "b", "none"]]
    alias(name = "a_alias", actual = ":a")
    [tools(name = t) for t in ["a_fast", "a_green", "a_any", "a_extra", "a_last", "b_green"]]
    toolchain(name = "t1", toolchain_type = ":a", toolchain = ":a_fast",
              target_settings = [":fast"])
    toolchain(name = "t2", toolchain_type = ":a_alias", toolchain = ":a_green",
              target_compatible_with = [":green"])
    toolchain(name = "t3", toolchain_type = ":a", toolchain = ":a_any")
    toolchain(name = "t4", toolchain_type = ":b", toolchain = ":b_green",
              exec_compatible_with = [":green"])
    toolchain(name = "t5", toolchain_type = ":a", toolchain = "@nowhere//:never_loaded")
    toolchain(name = "x1", toolchain_type = ":a", toolchain = ":a_extra")
    toolchain(name = "x2", toolchain_type = ":a", toolchain = ":a_last")

    plain(name = "plain")
    plain(name = "on_green", exec_compatible_with = [":green"])
    needs_a(name = "needs_a")
    needs_alias(name = "needs_alias")
    needs_both(name = "needs_both")
    likes_b(name = "likes_b")
    likes_none(name = "likes_none")
    grouped(name = "grouped")
    needs_none(name = "needs_none", tags = ["manual"])

    plain(name = "only_red", target_compatible_with = [":red"])
    plain(name = "only_green", target_compatible_with = [":green"])
    genrule(name = "green_gen", outs = ["green.txt"], cmd = "touch $@", srcs = [":only_green"])
    alias(name = "green_alias", actual = "green.txt")
    plain(name = "via_green", deps = [":green_alias"])
    needs_none(name = "never", target_compatible_with = select({
        ":blue": [],
        "//conditions:default": ["@platforms//:incompatible"],
    }))
"""

WORKSPACE = """
    register_toolchains("//:all")
    register_execution_platforms("//:base", "//:green_box")
"""


@pytest.fixture(autouse=True)
def workspace(ws):
    ws.write({"defs.bzl": DEFS, "BUILD": BUILD, "WORKSPACE": WORKSPACE})


def test_toolchains_and_platforms_are_chosen_as_in_bazel(ws):
    for flags in [
        "",
        "--define=fast=1",
        "--platforms=//:green_box",
        "--extra_toolchains=//:x1 --extra_toolchains=//:x2",
        "--extra_execution_platforms=//:green_box",
    ]:
        ws.agrees(lambda f=flags: ws.run("build", "--nobuild", "//:all", *f.split()).prints())
    for args in [":via_green", ":via_green --skip_incompatible_explicit_targets", ":needs_none"]:
        ws.agrees(lambda a=args: ws.run("build", *a.split(), code=None).code)


def test_an_incompatible_target_that_is_named_shows_the_chain(ws):
    err = ws.run("build", ":via_green", code=1).err
    assert "which lacks //:green" in err
    assert "//:via_green -> //:green_alias -> //:green_gen -> //:only_green" in err


def test_a_missing_toolchain_lists_those_that_were_rejected(ws):
    ws.write({"WORKSPACE": 'register_toolchains("//:t1", "//:t2")'})
    err = ws.run("build", ":needs_a", code=1).err
    assert "no matching toolchain of type //:a" in err
    assert "//:t1 is rejected: its setting //:fast does not match" in err
    assert "//:t2 is rejected: the target platform" in err


def test_registrations_after_the_first_match_are_not_loaded(ws):
    ws.write({"WORKSPACE": 'register_toolchains("//:t3", "//broken:all")', "broken/BUILD": "?"})
    assert "a_any" in ws.run("build", ":needs_a").err
    assert "broken/BUILD:1:" in ws.run("build", ":likes_b", code=1).err


def test_resolution_is_explained_on_request(ws):
    err = ws.run("build", ":needs_both", "--toolchain_resolution_debug=:b").err
    assert "//:t4 is rejected: the execution platform //:base lacks //:green" in err
    assert "//:t3" not in err


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ("--platforms=//:red", "//:red is not a platform"),
        ("--platforms=//:green_bx", "green_box"),
        ("--extra_toolchains=//:a_any", "//:a_any is not a toolchain"),
        ("--platforms=//p:two", "both values of //:colour"),
        ("--platforms=//p:flags", "[unsupported-attribute]"),
        ("--extra_toolchains=//p:no_info", "does not return platform_common.ToolchainInfo"),
        ("--extra_toolchains=//p:circular", "[dependency-cycle]"),
    ],
)
def test_a_faulty_platform_or_toolchain_is_refused(ws, args, expected):
    build = """
    platform(name = "two", constraint_values = ["//:red", "//:blue"])
    platform(name = "flags", flags = ["--stamp"])
    toolchain(name = "no_info", toolchain_type = "//:a", toolchain = "//:where")
    toolchain(name = "circular", toolchain_type = "//:a", toolchain = "//:needs_a")
    """
    ws.write({"p/BUILD": build})
    assert expected in ws.run("build", ":needs_a", "--nocheck_visibility", args, code=1).err


def test_a_mappings_file_is_refused(ws):
    ws.write({"platform_mappings": "platforms:\n"})
    assert "platform mappings are not supported" in ws.run("build", ":plain", code=2).err
    ws.run("build", ":plain", "--platform_mappings=")


def test_wildcards_leave_out_the_rules_that_bazel_tags_manual(ws):
    build = """
    constraint_setting(name = "setting")
    constraint_value(name = "value", constraint_setting = ":setting")
    platform(name = "platform")
    config_setting(name = "condition", values = {"cpu": "k8"})
    toolchain(name = "toolchain", toolchain_type = ":type", toolchain = ":none")
    toolchain_type(name = "type")
    """
    ws.write({"p/BUILD": build})
    assert "Found 1 target" in ws.run("build", "//p:all").err


def test_a_pattern_registers_subpackages_first_and_an_optional_type_is_there(ws):
    packages = ["t", "t/a", "t/a/z", "t/a-b", "t/b"]
    ws.write(
        {
            "defs.bzl": """
                def _kit(ctx): return platform_common.ToolchainInfo(at = ctx.label.package)
                kit = rule(_kit)
                def _user(ctx): print(ctx.toolchains["//:type"].at, "//:none" in ctx.toolchains)
                NONE = config_common.toolchain_type("//:none", mandatory = False)
                user = rule(_user, toolchains = ["//:type", NONE])
                """,
            "BUILD": """
                load(":defs.bzl", "user")
                package(default_visibility = ["//visibility:public"])
                toolchain_type(name = "type")
                toolchain_type(name = "none")
                user(name = "user")
                """,
            "WORKSPACE": 'register_toolchains("//t/...")',
        }
    )
    build_file = """
        load("//:defs.bzl", "kit")
        kit(name = "kit")
        toolchain(name = "chain", toolchain = ":kit", toolchain_type = "//:type")
        """
    ws.write({f"{package}/BUILD": build_file for package in packages})
    for _ in packages:
        [chosen] = ws.agrees(lambda: ws.run("build", ":user").prints())
        (ws.root / chosen.split()[0] / "BUILD").unlink()


def register_toolchains_of(ws, types):
    """The search for the C++ toolchain of `:lib` passes them all."""
    ws.write(
        {
            "BUILD": f"""
                cc_library(name = "lib")
                genrule(name = "tool", outs = ["o"], cmd = "", tools = [":lib"])
                [toolchain(name = "t%d" % i, toolchain = ":lib", toolchain_type = type)
                 for i, type in enumerate({types})]
                """,
            "WORKSPACE": 'register_toolchains("//:all")',
        }
    )


def test_a_toolchain_may_have_any_type_of_bazel_tools(ws):
    of_bazel_7 = [
        "@bazel_tools//tools/android:sdk_toolchain_type",
        "@bazel_tools//tools/cpp:test_runner_toolchain_type",
        "@bazel_tools//tools/jdk:bootstrap_runtime_toolchain_type",
        "@bazel_tools//tools/sh:toolchain_type",
    ]
    register_toolchains_of(ws, of_bazel_7)
    assert ws.agrees(lambda: ws.run("build", "--nobuild", ":lib", code=None).code) == 0


def test_a_toolchain_that_no_built_in_rule_asks_for_is_named_once(ws):
    unused = [
        "cpp:cc_runtimes_toolchain_type",
        "cpp:test_runner_toolchain_type",
        "launcher:launcher_maker_toolchain_type",
        "launcher:launcher_toolchain_type",
        "test:default_test_toolchain_type",
    ]
    register_toolchains_of(ws, [f"@bazel_tools//tools/{t}" for t in [*unused, "sh:toolchain_type"]])
    said = ws.run("build", "--nobuild", ":lib", ":tool").err
    assert sorted(re.findall(r"//tools/(\S+) \[toolchain-unused\]", said)) == unused


def test_the_test_runner_of_rules_cc_is_passed_in_silence(ws):
    ws.write(
        {
            "BUILD": 'cc_library(name = "lib")',
            "cc/private/toolchain/test/BUILD": """
                toolchain(
                    name = "default_test_runner_toolchain",
                    toolchain = ":default_test_runner",
                    toolchain_type = "@bazel_tools//tools/cpp:test_runner_toolchain_type",
                )
                """,
            "WORKSPACE": 'register_toolchains("//cc/...")',
        }
    )
    assert "WARNING" not in ws.run("build", "--nobuild", ":lib").err
