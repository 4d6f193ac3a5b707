"""What a Starlark rule sees in `ctx` and in its dependencies, compared with Bazel."""

SHOW = """
    def show(ctx, **values):
        for name, value in values.items():
            print("%s %s: %r" % (ctx.label.name, name, value))

    def paths(files):
        return [f.short_path for f in (files.to_list() if type(files) == "depset" else files)]

    def describe(runfiles):
        if runfiles == None:
            return None
        return (
            sorted(paths(runfiles.files)),
            [(link.path, link.target_file.short_path) for link in runfiles.symlinks.to_list()],
            [(link.path, link.target_file.short_path) for link in runfiles.root_symlinks.to_list()],
        )
"""


def test_files_and_the_members_of_ctx(ws):
    ws.plan_for_linux()
    ws.write({
        "WORKSPACE": 'workspace(name = "proj")\nlocal_repository(name = "ext", path = "ext")\n',
        "ext/WORKSPACE": "",
        "ext/e/BUILD": """
            exports_files(["far.tar.gz"])
            genrule(name = "g", outs = ["made"], cmd = "touch $@",
                visibility = ["//visibility:public"])
        """,
        "ext/e/far.tar.gz": "",
        "BUILD": 'exports_files(["top"])',
        "top": "",
        "show.bzl": SHOW,
        "p/a.txt": "",
        "p/b.c": "",
        "p/tool.sh": "#!/bin/sh\n",
        "p/defs.bzl": """
            load("//:show.bzl", "paths", "show")

            def _impl(ctx):
                plain = ctx.actions.declare_file("sub/x.y")
                made = [
                    plain,
                    ctx.actions.declare_file("beside", sibling = plain),
                    ctx.actions.declare_file("by_source", sibling = ctx.file.one),
                    ctx.actions.declare_directory("tree"),
                    ctx.actions.declare_symlink("link"),
                    ctx.outputs.out,
                    ctx.outputs.log,
                ] + ctx.outputs.outs
                ctx.actions.run_shell(outputs = made, command = "false")
                for f in made + ctx.files.srcs:
                    print(f, f.path, f.short_path, f.dirname, f.basename, f.extension, f.root,
                          repr(f.root.path), f.is_source, f.is_directory, repr(f.owner),
                          type(f.root))
                show(
                    ctx,
                    types = [type(x) for x in (ctx, ctx.actions, ctx.attr, ctx.files, ctx.outputs,
                             plain, ctx.attr.one, ctx.runfiles(), ctx.actions.args(), ctx.var,
                             ctx.configuration, ctx.fragments, ctx.attr.srcs, ctx.files.srcs)],
                    itself = ctx,
                    one = ctx.attr.one,
                    srcs = ctx.attr.srcs,
                    files = paths(ctx.files.srcs),
                    keyed = ctx.attr.keyed,
                    keyed_files = paths(ctx.files.keyed),
                    only_c = paths(ctx.files.only_c),
                    absent = (ctx.attr.absent, ctx.file.absent, ctx.files.absent, ctx.outputs.none),
                    outs = (ctx.attr.out, ctx.attr.outs, ctx.attr.none),
                    common = (ctx.attr.name, ctx.attr.tags, ctx.attr.testonly, ctx.attr.features),
                    visibility = ctx.attr.visibility,
                    file = dir(ctx.file),
                    executable = (dir(ctx.executable), ctx.executable._tool.short_path),
                    outputs = dir(ctx.outputs),
                    dirs = (ctx.bin_dir.path, ctx.genfiles_dir.path,
                        ctx.configuration.bin_dir.path),
                    names = (ctx.workspace_name, ctx.build_file_path, ctx.label),
                    var = [ctx.var[name] for name in ("BINDIR", "COMPILATION_MODE", "mine")],
                    features = (ctx.features, ctx.disabled_features),
                    configuration = (ctx.configuration.host_path_separator,
                                     ctx.configuration.coverage_enabled,
                                     ctx.coverage_instrumented()),
                    status = (ctx.info_file.path, ctx.version_file.path, ctx.info_file.short_path),
                    tokens = ctx.tokenize("a 'b c' d\\\\ e"),
                    same = (plain == ctx.actions.declare_file("sub/x.y"), sorted(made)[0]),
                    missing = (hasattr(ctx.attr, "nothing"), getattr(ctx.files, "text", 7)),
                    aspect_ids = hasattr(ctx, "aspect_ids"),
                )

            probe = rule(
                _impl,
                attrs = {
                    "srcs": attr.label_list(allow_files = True),
                    "only_c": attr.label_list(allow_files = [".c"]),
                    "one": attr.label(allow_single_file = True),
                    "absent": attr.label(allow_single_file = True),
                    "keyed": attr.label_keyed_string_dict(allow_files = True),
                    "text": attr.string(),
                    "out": attr.output(),
                    "none": attr.output(),
                    "outs": attr.output_list(),
                    "_tool": attr.label(default = ":tool", executable = True, cfg = "exec"),
                },
                outputs = {"log": "%{name}.log"},
            )
        """,
        "p/BUILD": """
            load(":defs.bzl", "probe")
            package(features = ["pkg", "-off", "both"])
            sh_binary(name = "tool", srcs = ["tool.sh"])
            filegroup(name = "group", srcs = ["a.txt", "b.c"])
            alias(name = "other", actual = ":group")
            probe(
                name = "t",
                srcs = [":other", "//:top", "@ext//e:far.tar.gz", "@ext//e:made", "@ext//e:g"],
                only_c = [":group"],
                one = "a.txt",
                keyed = {":group": "g", "b.c": "b"},
                out = "o",
                outs = ["o1", "d/o2"],
                tags = ["z", "a"],
                features = ["own", "-both", "off"],
            )
        """,
    })  # fmt: skip
    flags = ["--nobuild", "--define=mine=yes", "--features=flag", "--features=-own"]
    ws.agrees(lambda: ws.run("build", *flags, "//p:t").prints())


def test_the_default_info_of_every_kind_of_target(ws):
    ws.plan_for_linux()
    ws.write({
        "show.bzl": SHOW,
        **{name: "#!/bin/sh\n" for name in ("a.sh", "lib.sh", "d1", "d2", "src")},
        "defs.bzl": """
            load(":show.bzl", "describe", "paths", "show")

            Mine = provider()

            def _make(ctx):
                out = ctx.actions.declare_file(ctx.label.name + ".out")
                ctx.actions.write(out, "")
                if hasattr(ctx.outputs, "extra") and ctx.outputs.extra:
                    ctx.actions.write(ctx.outputs.extra, "")
                some = ctx.runfiles([out], symlinks = {"s": out}, root_symlinks = {"r/s": out})
                how = ctx.attr.how
                if how == "implicit":
                    ctx.actions.write(ctx.outputs.executable, "")
                return {
                    "none": None,
                    "implicit": [],
                    "bare": Mine(),
                    "files": [DefaultInfo(files = depset([out]))],
                    "runfiles": [DefaultInfo(runfiles = some)],
                    "default": [DefaultInfo(default_runfiles = some)],
                    "data": [DefaultInfo(data_runfiles = some)],
                    "exe": [DefaultInfo(executable = out)],
                    "exe_runfiles": [DefaultInfo(executable = out, runfiles = some,
                        files = depset())],
                    "exe_split": [DefaultInfo(executable = out, data_runfiles = some)],
                    "collect_data": [DefaultInfo(runfiles = ctx.runfiles(collect_data = True))],
                    "collect_default": [
                        DefaultInfo(runfiles = ctx.runfiles(collect_default = True)),
                    ],
                    "groups": [OutputGroupInfo(b = [out], a = depset([out])), Mine()],
                    "legacy": struct(files = depset([out]), runfiles = some, old = 5,
                        providers = [Mine()]),
                }[how]

            _ATTRS = {
                "how": attr.string(),
                "extra": attr.output(),
                "srcs": attr.label_list(allow_files = True),
                "deps": attr.label_list(),
                "data": attr.label_list(allow_files = True),
            }
            make = rule(_make, attrs = _ATTRS)
            make_binary = rule(_make, attrs = _ATTRS, executable = True)

            def _probe(ctx):
                for dep in ctx.attr.deps:
                    info = dep[DefaultInfo]
                    run = info.files_to_run
                    groups = dep[OutputGroupInfo] if OutputGroupInfo in dep else []
                    show(
                        dep,
                        files = paths(info.files),
                        default = describe(info.default_runfiles),
                        data = describe(dep.data_runfiles),
                        run = (run.executable, run.runfiles_manifest),
                        groups = {g: paths(groups[g]) for g in groups if not g.startswith("_")},
                        has = (Mine in dep, DefaultInfo in dep, getattr(dep, "old", None)),
                    )
                one = ctx.runfiles(ctx.files.deps[:1])
                show(ctx, types = (type(info), type(run)),
                    merged = describe(one.merge_all([one, info.default_runfiles])))

            probe = rule(_probe, attrs = {"deps": attr.label_list(allow_files = True)})
        """,
        "BUILD": """
            load(":defs.bzl", "make", "make_binary", "probe")
            sh_library(name = "shlib", srcs = ["lib.sh"], data = ["d1"])
            sh_library(name = "shlib2", deps = [":shlib"])
            sh_binary(name = "shbin", srcs = ["a.sh"], deps = [":shlib"], data = ["d2", ":files"])
            filegroup(name = "group", srcs = ["src", ":runfiles"], data = ["d1", ":data"])
            filegroup(name = "group_of_one", srcs = [":shbin"])
            filegroup(name = "group_of_file", srcs = ["src"])
            filegroup(name = "group_a", srcs = [":groups"], output_group = "a")
            genrule(name = "gen", srcs = ["src"], outs = ["g1", "g2"], cmd = "touch $(OUTS)")
            genrule(name = "gen_exe", outs = ["g3"], cmd = "touch $@", executable = True)
            genrule(name = "gen_one", outs = ["g4"], cmd = "touch $@")
            [make(name = how, how = how)
                for how in "bare files runfiles default data groups legacy".split(" ")]
            make(name = "none", how = "none", extra = "none.extra")
            make(name = "not_executable", how = "exe")
            [make_binary(name = how, how = how)
                for how in "implicit exe exe_runfiles exe_split".split(" ")]
            [
                make(name = how, how = how, srcs = ["src", ":default"], deps = [":shlib"],
                    data = ["d2", ":data", ":files"])
                for how in ("collect_data", "collect_default")
            ]
            probe(name = "t", deps = ["src", "g1", "g3"] + list(existing_rules()))
        """,
    })  # fmt: skip
    ws.agrees(lambda: ws.run("build", "--nobuild", ":t").prints())


def test_aspects_toolchains_and_splits(ws):
    ws.plan_for_linux()
    ws.write({
        "show.bzl": SHOW,
        **{name: "#!/bin/sh\n" for name in ("a.sh", "b.txt")},
        "defs.bzl": """
            load(":show.bzl", "paths", "show")

            Seen = provider()

            def _visit(target, ctx):
                below = [dep[Seen].names
                    for dep in getattr(ctx.rule.attr, "srcs", []) if Seen in dep]
                out = ctx.actions.declare_file(ctx.label.name + ".seen")
                ctx.actions.write(out, "")
                show(ctx, kind = ctx.rule.kind, srcs = paths(ctx.rule.files.srcs),
                    own = ctx.attr._own,
                     own_file = ctx.file._own, ids = ctx.aspect_ids, itself = ctx,
                     files = paths(target.files))
                return [Seen(names = depset([ctx.label.name], transitive = below)),
                    OutputGroupInfo(seen = [out])]

            visit = aspect(_visit, attr_aspects = ["srcs"], provides = [Seen],
                           attrs = {"_own": attr.label(default = "//:b.txt",
                               allow_single_file = True)})

            def _split(settings, attr):
                return {mode: {"//command_line_option:compilation_mode": mode}
                    for mode in ("dbg", "opt")}

            split = transition(implementation = _split, inputs = [],
                outputs = ["//command_line_option:compilation_mode"])
            mode = rule(lambda ctx: [Seen(names = ctx.var["COMPILATION_MODE"])])
            setting = rule(lambda ctx: [Seen(names = ctx.build_setting_value)],
                build_setting = config.int(flag = True))
            tool = rule(lambda ctx: [
                platform_common.ToolchainInfo(word = "hello"),
                platform_common.TemplateVariableInfo({"FROM_TOOL": "yes"}),
            ])

            def _probe(ctx):
                show(
                    ctx,
                    seen = ctx.attr.dep[Seen].names.to_list(),
                    group = paths(ctx.attr.dep[OutputGroupInfo].seen),
                    split = {key: dep[Seen].names for key, dep in ctx.split_attr.both.items()},
                    joined = [dep[Seen].names for dep in ctx.attr.both],
                    setting = ctx.attr.setting[Seen].names,
                    toolchains = (ctx.toolchains["//:type"].word,
                        ctx.toolchains[Label("//:absent")]),
                    has = ("//:type" in ctx.toolchains, "g" in ctx.exec_groups,
                        "h" in ctx.exec_groups),
                    in_group = ctx.exec_groups["g"].toolchains["//:type"].word,
                    variable = ctx.var.get("FROM_TOOL"),
                    constraints = [
                        ctx.target_platform_has_constraint(c[platform_common.ConstraintValueInfo])
                        for c in ctx.attr.constraints
                    ],
                    env = ctx.configuration.default_shell_env.get("MINE"),
                    coverage = coverage_common.instrumented_files_info(ctx,
                        dependency_attributes = ["dep"]).instrumented_files,
                )

            probe = rule(
                _probe,
                attrs = {
                    "dep": attr.label(aspects = [visit]),
                    "both": attr.label(cfg = split),
                    "setting": attr.label(),
                    "constraints": attr.label_list(),
                },
                toolchains = ["//:type",
                    config_common.toolchain_type("//:absent", mandatory = False)],
                exec_groups = {"g": exec_group(toolchains = ["//:type"])},
            )
        """,
        "BUILD": """
            load(":defs.bzl", "mode", "probe", "setting", "tool")
            exports_files(["b.txt"])
            toolchain_type(name = "type")
            toolchain_type(name = "absent")
            tool(name = "tool")
            toolchain(name = "chain", toolchain = ":tool", toolchain_type = ":type")
            sh_library(name = "inner", srcs = ["a.sh"])
            filegroup(name = "outer", srcs = [":inner", "b.txt"])
            mode(name = "mode")
            setting(name = "setting", build_setting_default = 1)
            probe(name = "t", dep = ":outer", both = ":mode", setting = ":setting",
                  constraints = ["@platforms//os:linux", "@platforms//os:windows"])
        """,
    })  # fmt: skip
    flags = ["--nobuild", "--extra_toolchains=//:chain", "--//:setting=5", "--action_env=MINE=m"]
    ws.agrees(lambda: ws.run("build", *flags, ":t").prints())
