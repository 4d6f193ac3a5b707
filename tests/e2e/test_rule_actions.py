"""ctx.actions and Args: what the actions do when they run, compared with Bazel."""

import os

ARGS = r"""
    def _twice(item):
        return None if item == "drop" else [item, item.upper()]

    def _base(file):
        return file.basename

    def _fails(item):
        fail("not for " + item)

    def _cases(ctx, tree):
        files = depset(ctx.files.srcs)
        words = depset(["b"], transitive = [depset(["a", "drop"]), depset(["a", "c"])])
        new = ctx.actions.args
        suffix = "!"
        return {
            "add": new().add("x").add("--n", 5).add(ctx.files.srcs[0], format = "<%s>%%").add(True)
                .add("--label", ctx.label).add("").add("--none", None),
            "all": new().add_all(files).add_all("--words", words, before_each = "-w",
                terminate_with = ";"),
            "list": new().add_all([1, "a", "a", ctx.files.srcs[0], ctx.label],
                format_each = "[%s]"),
            "unique": new().add_all(["a", "b", "a"], uniquify = True),
            "empty": new().add_all("--gone", [], terminate_with = ";").add_joined("--gone", [],
                join_with = ",")
                .add_all("--kept", [], omit_if_empty = False, terminate_with = ";")
                .add_joined("--joined", depset(), join_with = ",", omit_if_empty = False),
            "joined": new().add_joined("--j", words, join_with = ":", format_each = "(%s)",
                format_joined = "j=%s"),
            "mapped": new().add_all(words, map_each = _twice).add_all(files, map_each = _base),
            "mapped_same": new().add_all(depset(["a", "A"]), map_each = _twice).add_all(["a", "A"],
                map_each = _twice, uniquify = True),
            "mapped_away": new().add_all("--gone", ["drop"], map_each = _twice),
            "closure": new().add_all(words, map_each = lambda w: w + suffix, allow_closure = True),
            "builtin": new().add_all([1, 2], map_each = str).add_all(depset([3, 4])),
            "topological": new().add_all(depset(["t"], order = "topological",
                transitive = [words]), map_each = _twice),
            "tree": new().add_all([tree]).add_all([tree],
                expand_directories = False).add_joined(depset([tree]), join_with = ","),
            "mixed_tree": new().add_all(["s", tree]).add_all([tree], map_each = _base,
                expand_directories = False),
        }

    _SHOW = 'for a; do echo "arg $a"; case $a in @*) cat "${a#@}";; esac; done >'

    def _impl(ctx):
        tree = ctx.actions.declare_directory("tree")
        ctx.actions.run_shell(outputs = [tree], command = "cd $1; mkdir d; touch z d/y",
            arguments = [tree.path])
        cases = _cases(ctx, tree)
        for style in ("shell", "multiline", "flag_per_line"):
            args = ctx.actions.args().add("--k", "a b").add("it's").add("--flag").add("--x=y")
            args.set_param_file_format(style).use_param_file("@%s", use_always = True)
            cases[style] = args
        cases["short"] = ctx.actions.args().add("short").use_param_file("@%s")
        outs = []
        for name, args in cases.items():
            outs.append(ctx.actions.declare_file(name + ".txt"))
            ctx.actions.run_shell(outputs = outs[-1:], inputs = [tree],
                command = _SHOW + outs[-1].path, arguments = ["first", args])

        outs.append(ctx.actions.declare_file("written.txt"))
        ctx.actions.write(outs[-1], ctx.actions.args().add("a b").add_all(ctx.files.srcs))
        outs.append(ctx.actions.declare_file("long.txt"))
        long = ctx.actions.args().add_all(["x" * 100] * 3000).use_param_file("--from=%s")
        ctx.actions.run_shell(outputs = outs[-1:],
            command = 'echo $# $1 $(wc -l <${1#*=}) >' + outs[-1].path, arguments = [long])

        broken = ctx.actions.declare_file("broken")
        ctx.actions.run_shell(outputs = [broken], command = "touch " + broken.path,
                              arguments = [ctx.actions.args().add_all(depset(["me"]),
                                  map_each = _fails)])
        return [DefaultInfo(files = depset(outs)), OutputGroupInfo(broken = [broken])]

    probe = rule(_impl, attrs = {"srcs": attr.label_list(allow_files = True)})
"""


def outputs(ws, pattern):
    found = sorted((ws.root / "bazel-bin").glob(pattern))
    return {path.name: path.read_text().splitlines() for path in found}


def test_args_expand_as_in_bazel(ws):
    ws.plan_for_linux()
    ws.write({
        "defs.bzl": ARGS,
        "d/one": "",
        "two": "",
        "BUILD": 'load(":defs.bzl", "probe")\nprobe(name = "t", srcs = ["d/one", "two"])',
    })  # fmt: skip
    ws.run("build", ":t")
    ws.agrees(lambda: outputs(ws, "*.txt"))
    assert "not for me" in ws.run("build", "--output_groups=broken", ":t", code=1).err


def test_each_kind_of_action(ws):
    ws.write({
        "WORKSPACE": 'workspace(name = "proj")',
        "in": "{A} {B} {LIST} {A}\n",
        "help": "helped\n",
        "tool.sh": '#!/bin/sh\ncat "$0.runfiles/proj/help" >"$1"\n',
        "defs.bzl": """
            def _upper(word):
                return None if word == "no" else word.upper()

            def _impl(ctx):
                outs = []

                def out(name):
                    outs.append(ctx.actions.declare_file(name + ".txt"))
                    return outs[-1]

                def shell(name, command, **more):
                    file = out(name)
                    ctx.actions.run_shell(outputs = [file], command = command + " >" + file.path,
                        **more)

                act, tool, target = ctx.actions, ctx.executable.tool, ctx.attr.tool
                act.write(out("plain"), "café")
                act.write(output = out("script"), content = "#!/bin/sh", is_executable = True)
                computed = act.template_dict().add("{B}", "b")
                computed.add_joined("{LIST}", depset(["x", "no", "y"]), join_with = "+",
                    map_each = _upper, format_joined = "(%s)")
                act.expand_template(template = ctx.file.src, output = out("template"),
                                    substitutions = {"{A}": "a{B}"},
                                    computed_substitutions = computed)
                act.symlink(output = out("link"), target_file = ctx.file.src)
                dangling = act.declare_symlink("dangling")
                act.symlink(output = dangling, target_path = "../nowhere")
                act.do_nothing(mnemonic = "Nothing", inputs = [ctx.file.src])

                for name, executable in (("by_file", tool),
                    ("by_provider", target[DefaultInfo].files_to_run)):
                    act.run(outputs = [out(name)], executable = executable,
                        arguments = [outs[-1].path])
                for name, tools in (("tool_file", [tool]),
                    ("tool_provider", [target.files_to_run]), ("tool_depset", depset([tool]))):
                    act.run_shell(outputs = [out(name)], tools = tools,
                        command = tool.path + " " + outs[-1].path)
                inputs, manifests = ctx.resolve_tools(tools = [target])
                act.run_shell(outputs = [out("resolved")], inputs = inputs,
                    input_manifests = manifests,
                              command = tool.path + " " + outs[-1].path)
                act.run(outputs = [out("by_name")], executable = "/bin/cp",
                    inputs = [ctx.file.src], arguments = [ctx.file.src.path, outs[-1].path])
                shell("own_env", "echo $MINE ${FLAG-unset}", env = {"MINE": "m"})
                shell("default_env", "echo ${MINE-unset} $FLAG", env = {"MINE": "m"},
                    use_default_shell_env = True)
                shell("no_arguments", "echo $0 $#")
                shell("arguments", 'echo "[$0]" $#', arguments = ["a"])

                checked = act.declare_file("validated.txt")
                act.write(checked, "checked")
                return [DefaultInfo(files = depset(outs + [dangling])),
                    OutputGroupInfo(_validation = [checked])]

            probe = rule(_impl, attrs = {
                "src": attr.label(allow_single_file = True),
                "tool": attr.label(executable = True, cfg = "exec"),
            })
        """,
        "BUILD": """
            load(":defs.bzl", "probe")
            sh_binary(name = "tool", srcs = ["tool.sh"], data = ["help"])
            probe(name = "t", src = "in", tool = ":tool")
            filegroup(name = "user", srcs = [":t"])
        """,
    })  # fmt: skip
    ws.run("build", "--action_env=FLAG=f", ":user")
    ws.agrees(lambda: outputs(ws, "*.txt"))
    assert os.readlink(ws.root / "bazel-bin/dangling") == "../nowhere"
    assert os.access(ws.root / "bazel-bin/script.txt", os.X_OK)


def test_a_long_shell_command_keeps_its_arguments(ws):
    """Bazel 7 drops them."""
    ws.write({
        "defs.bzl": """
            def _impl(ctx):
                command = ": " + "x" * 200000 + '; echo "$1" >' + ctx.outputs.out.path
                ctx.actions.run_shell(outputs = [ctx.outputs.out], command = command,
                    arguments = ["a"])

            probe = rule(_impl, outputs = {"out": "%{name}.txt"})
        """,
        "BUILD": 'load(":defs.bzl", "probe")\nprobe(name = "t")',
    })  # fmt: skip
    ws.run("build", ":t")
    assert ws.read("bazel-bin/t.txt") == "a\n"


def test_map_each_runs_once_for_an_item_that_many_actions_share(ws):
    ws.write({
        "defs.bzl": """
            Words = provider()

            def _shout(word):
                print(word)
                return word.upper()

            def _impl(ctx):
                words = depset([ctx.label.name, "all"],
                    transitive = [dep[Words].words for dep in ctx.attr.deps])
                ctx.actions.write(ctx.outputs.out,
                    ctx.actions.args().add_joined(words, map_each = _shout, join_with = ""))
                return [Words(words = words)]

            link = rule(_impl, attrs = {"deps": attr.label_list()},
                outputs = {"out": "%{name}.txt"})
        """,
        "BUILD": """
            load(":defs.bzl", "link")
            [link(name = "w%d" % i, deps = [":w%d" % (i - 1)] if i else []) for i in range(3000)]
        """,
    })  # fmt: skip
    calls = ws.run("build", ":w2999").prints()
    assert len(calls) == len(set(calls)) == 3001
    assert (
        ws.read("bazel-bin/w2999.txt") == "W0ALL" + "".join(f"W{i}" for i in range(1, 3000)) + "\n"
    )


def test_args_that_one_rule_makes_serve_another_and_wait_for_their_folders(ws):
    ws.write({
        "defs.bzl": """
            Made = provider()

            def _make(ctx):
                tree = ctx.actions.declare_directory("tree")
                ctx.actions.run_shell(outputs = [tree], command = "touch %s/leaf" % tree.path)
                return [Made(args = ctx.actions.args().add_all([tree], format_each = "-%s"))]

            def _use(ctx):
                ctx.actions.write(ctx.outputs.out, ctx.attr.dep[Made].args)

            make = rule(_make)
            use = rule(_use, attrs = {"dep": attr.label()}, outputs = {"out": "%{name}.txt"})
        """,
        "BUILD": 'load(":defs.bzl", "make", "use")\nmake(name = "m")\nuse(name = "t", dep = ":m")',
    })  # fmt: skip
    ws.run("build", ":t")
    assert ws.read("bazel-bin/t.txt") == "-bazel-out/k8-fastbuild/bin/tree/leaf\n"


def test_output_groups_and_validations_choose_what_is_built(ws):
    ws.write({
        "defs.bzl": """
            def _impl(ctx):
                files = {}
                for name in ("main", "extra", "check", "runfile"):
                    files[name] = ctx.actions.declare_file("%s.%s" % (ctx.label.name, name))
                    ctx.actions.write(files[name], "")
                return [
                    DefaultInfo(files = depset([files["main"]]),
                        runfiles = ctx.runfiles([files["runfile"]])),
                    OutputGroupInfo(extra = [files["extra"]], _validation = [files["check"]]),
                ]

            probe = rule(_impl, attrs = {"dep": attr.label(), "tool": attr.label(cfg = "exec")})
        """,
        "BUILD": """
            load(":defs.bzl", "probe")
            [probe(name = n + "_dep") for n in "abcde".elems()]
            [probe(name = n, dep = n + "_dep", tool = "e_dep") for n in "abcd".elems()]
        """,
    })  # fmt: skip
    ws.run("build", ":a")
    ws.run("build", ":b", "--output_groups=extra")
    ws.run("build", ":c", "--output_groups=+extra,-default")
    ws.run("build", ":d", "--norun_validations")
    ws.agrees(lambda: sorted(path.name for path in ws.root.glob("bazel-out/*/bin/?*.*")))


def test_a_label_is_written_as_the_main_repository_would_name_it(ws):
    ws.write(
        {
            "r.bzl": """
                def _r(ctx):
                    args = ctx.actions.args().add(Label("@other//a:b")).add_all([ctx.label])
                    ctx.actions.write(ctx.outputs.out, args.set_param_file_format("multiline"))
                r = rule(_r, attrs = {"out": attr.output()})
                """,
            "BUILD": 'load(":r.bzl", "r")\nr(name = "r", out = "out")',
        }
    )
    ws.run("build", ":r")
    ws.agrees(lambda: ws.read("bazel-bin/out"))
