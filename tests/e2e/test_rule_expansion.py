"""Make variables, $(location) and genrule, compared with Bazel."""

import re


def neutral(text):
    """Bazel names an exec configuration by a hash of its own."""
    return re.sub(r"k8-opt-exec[^/]*", "EXEC", text)


def test_what_a_genrule_expands(ws):
    ws.plan_for_linux()
    ws.write({
        "WORKSPACE": 'workspace(name = "proj")\nlocal_repository(name = "ext", path = "ext")\n',
        "ext/WORKSPACE": "",
        "ext/BUILD": """
            exports_files(["far"])
            genrule(name = "g", outs = ["made"], cmd = "echo $(@D) $(RULEDIR) $(rootpath made) >$@",
                    visibility = ["//visibility:public"])
        """,
        "BUILD": """
            genrule(name = "top", srcs = ["in"], outs = ["top.txt"],
                    cmd = "echo $< $(location in) $(rootpath in) $(rlocationpath in) " +
                          "$(@D) $(RULEDIR) >$@")
        """,
        **{name: "" for name in ("in", "ext/far", "p/z", "p/a", "p/with space")},
        "p/help.txt": "found\n",
        "p/tool.sh": '#!/bin/sh\ncat "$0.runfiles/proj/p/help.txt"\n',
        "p/defs.bzl": """
            variables = rule(lambda ctx: [
                platform_common.TemplateVariableInfo({"MINE": "$(inner)!"}),
            ])
        """,
        "p/BUILD": r"""
            load(":defs.bzl", "variables")
            variables(name = "variables")
            filegroup(name = "two", srcs = ["z", "a"])
            filegroup(name = "spaced", srcs = ["with space"])
            alias(name = "other", actual = "a")
            sh_binary(name = "tool", srcs = ["tool.sh"], data = ["help.txt"])
            genrule(
                name = "many",
                srcs = [":two", ":other", ":spaced", "@ext//:far", "@ext//:made"],
                outs = ["d/many.txt", "second"],
                tools = [":tool"],
                toolchains = [":variables"],
                cmd = '''touch $(location second); $(location :tool) >$(location d/many.txt)
            cat >>$(execpath :d/many.txt) <<'END'
            SRCS $(SRCS)
            OUTS $(OUTS)
            dirs $(@D) $(RULEDIR) $(BINDIR) $(GENDIR)
            variables $(MINE) $(COMPILATION_MODE) $(TARGET_CPU) $$HOME $$(date)
            two $(locations :two) / $(execpaths two) / $(rootpaths //p:two) / $(rlocationpaths :two)
            alias $(location :other) $(location  :other )
            spaced $(location :spaced) $(locations :spaced)
            far $(location @ext//:far) $(rootpath @ext//:far) $(rlocationpath @ext//:far)
            made $(location @ext//:made) $(rootpath @ext//:made) $(rlocationpath @ext//:made)
            tool $(location :tool) $(rootpath :tool) $(locations :tool)
            END''',
            )
            genrule(name = "one", outs = ["d/one.txt"], cmd = "false",
                cmd_bash = "echo $(@D) $(@) >$@")
            genrule(name = "strict", outs = ["strict.txt"], cmd = "echo $$SHELLOPTS >$@")
            genrule(name = "long", outs = ["long.txt"],
                cmd = ": " + "x" * 200000 + "; echo long >$@")
        """,
    })  # fmt: skip
    ws.run("build", "--define=inner=$(last)", "--define=last=in", "//...", "@ext//:g")
    names = ["top.txt", "external/ext/made"]
    names += ["p/d/many.txt", "p/d/one.txt", "p/strict.txt", "p/long.txt"]
    ws.agrees(lambda: {n: neutral(ws.read(f"bazel-bin/{n}")).splitlines() for n in names})


def test_what_a_starlark_rule_expands(ws):
    ws.plan_for_linux()
    ws.write({
        **{name: "#!/bin/sh\n" for name in ("p/a", "p/b", "p/c", "p/d", "p/tool.sh")},
        "p/defs.bzl": """
            def _impl(ctx):
                ctx.actions.write(ctx.outputs.out, "")
                for text in [
                    "$(location a) $(location :c) $(rootpath out) $(execpath out) $(location out)",
                    "$(location :tool) $(locations :tool) $(rlocationpath d)",
                    "$(OTHER) $$(location a) $$ $ $(locationx a) $(location) $@",
                ]:
                    print(ctx.expand_location(text))
                print(ctx.expand_location("$(locations :group)", ctx.attr.others))
                print(ctx.expand_make_variables("x", "$(A) $$ $(B) $(BINDIR) $@",
                    {"A": "a$(B)", "B": "b", "@": "at"}))
                inputs, argv, _ = ctx.resolve_command(
                    command = "$(location :tool) $(A) $(location :group)",
                    expand_locations = True,
                    make_variables = {"A": "a"},
                    tools = ctx.attr.tools,
                    label_dict = {ctx.attr.others[0].label: ctx.files.others[:1]},
                )
                print(sorted([f.short_path
                    for f in inputs if "middle" not in f.path and "runfiles" not in f.path]), argv)
                print(type(ctx.resolve_tools(tools = ctx.attr.tools)[0]))

            probe = rule(_impl, attrs = {
                "srcs": attr.label_list(allow_files = True),
                "deps": attr.label_list(allow_files = True),
                "data": attr.label_list(allow_files = True),
                "tools": attr.label_list(cfg = "exec"),
                "others": attr.label_list(),
                "out": attr.output(),
            })
        """,
        "p/BUILD": """
            load(":defs.bzl", "probe")
            sh_binary(name = "tool", srcs = ["tool.sh"])
            filegroup(name = "group", srcs = ["b", "a"])
            probe(name = "t", srcs = ["a", "d"], deps = ["c"], tools = [":tool"],
                others = [":group"], out = "out")
        """,
    })  # fmt: skip
    build = ["build", "--nobuild", "--shell_executable=/bin/bash", "//p:t"]
    ws.agrees(lambda: [neutral(line) for line in ws.run(*build).prints()])


def test_local_and_tags_take_a_genrule_out_of_the_sandbox(ws):
    ws.write({
        "undeclared": "",
        "BUILD": """
            CMD = "ls undeclared >$@"
            filegroup(name = "known", srcs = ["undeclared"])
            genrule(name = "boxed", outs = ["a"], cmd = CMD, message = "Peeking for")
            genrule(name = "local", outs = ["b"], cmd = CMD, local = True)
            genrule(name = "tagged", outs = ["c"], cmd = CMD, tags = ["no-sandbox", "other"])
        """,
    })  # fmt: skip
    assert "Peeking for //:boxed" in ws.run("build", ":boxed", code=1).err
    ws.run("build", ":local", ":tagged")
    assert ws.read("bazel-bin/b") == ws.read("bazel-bin/c") == "undeclared\n"


def test_an_executable_genrule_runs_and_uses_the_chosen_shell(ws):
    ws.write({
        "shell": '#!/bin/sh\nWORD=chosen exec /bin/bash "$@"\n',
        "BUILD": """
            genrule(name = "g", outs = ["g.sh"], executable = True,
                    cmd = "printf '#!/bin/sh\\\\necho %s' $${WORD-plain} >$@")
        """,
    })  # fmt: skip
    assert ws.run("run", ":g").out == "plain\n"
    assert ws.run("run", f"--shell_executable={ws.root}/shell", ":g").out == "chosen\n"
