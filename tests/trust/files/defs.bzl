"""A rule for each kind of action. Their outputs show all that they were made from."""

load("@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl", "tool_path")
load("@made//:values.bzl", "MADE")
load(":values.bzl", "COUNT", "SHOW", "WORD")

Setting = provider(fields = ["value"])
Trail = provider(fields = ["files"])

setting = rule(
    lambda ctx: Setting(value = ctx.build_setting_value),
    build_setting = config.string(flag = True),
)

pen = rule(
    lambda ctx: platform_common.ToolchainInfo(ink = ctx.attr.ink),
    attrs = {"ink": attr.string()},
)

def _scripted_config(ctx):
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        toolchain_identifier = "scripted",
        compiler = "scripted",
        target_cpu = "k8",
        target_libc = "none",
        target_system_name = "local",
        cxx_builtin_include_directories = [ctx.attr.host + "/include" + n for n in ["1", "2"]],
        tool_paths = [
            tool_path(name = name, path = ctx.attr.host + "/cc")
            for name in ["ar", "cpp", "gcc", "ld", "nm", "objdump", "strip"]
        ],
    )

scripted_config = rule(_scripted_config, attrs = {"host": attr.string()})

_ATTRS = {"srcs": attr.label_list(allow_files = True), "word": attr.string(), "path": attr.string()}

def _giving(file):
    return DefaultInfo(files = depset([file]))

def _shell(ctx, out, script, inputs, arguments):
    ctx.actions.run_shell(
        outputs = [out],
        inputs = inputs,
        command = "set -e\n" + SHOW + script,
        arguments = [out.path] + arguments,
        use_default_shell_env = True,
    )
    return _giving(out)

def _note(ctx):
    out = ctx.actions.declare_file(ctx.attr.path)
    words = [ctx.attr.word, WORD, MADE, ctx.var.get("shade", ""), ctx.var["COMPILATION_MODE"]]
    words += [ctx.attr._setting[Setting].value, ctx.toolchains["//rules:pen_type"].ink]
    ctx.actions.write(out, "// %s\n" % " ".join(words + [f.short_path for f in ctx.files.srcs]))
    return _giving(out)

note = rule(
    _note,
    attrs = _ATTRS | {"_setting": attr.label(default = "//rules:setting")},
    toolchains = ["//rules:pen_type"],
)

def _fill(ctx):
    out = ctx.actions.declare_file(ctx.attr.path)
    ctx.actions.expand_template(
        template = ctx.file._template,
        output = out,
        substitutions = {"e": ctx.attr.word},
    )
    return _giving(out)

fill = rule(
    _fill,
    attrs = _ATTRS | {"_template": attr.label(default = "//:seed", allow_single_file = True)},
)

def _link(ctx):
    target = (ctx.files.srcs + ctx.files._spare)[0]
    declare = ctx.actions.declare_directory if target.is_directory else ctx.actions.declare_file
    out = declare(ctx.attr.path)
    ctx.actions.symlink(output = out, target_file = target)
    return _giving(out)

link = rule(_link, attrs = _ATTRS | {"_spare": attr.label(default = "//:seed", allow_files = True)})

def _join(ctx):
    args = ctx.actions.args().add_all(ctx.files.srcs)
    args.use_param_file("%s", use_always = True).set_param_file_format("multiline")
    script = 'mapfile -t all <"$3"; { echo "$2 $TINT"; show "${all[@]}"; } >"$1"'
    out = ctx.actions.declare_file(ctx.attr.path)
    return _shell(ctx, out, script, ctx.files.srcs, [ctx.attr.word, args])

join = rule(_join, attrs = _ATTRS)

def _tree(ctx):
    script = """
    show "${@:2}" >"$1/TREE"
    read -r _ word _ <"$1/TREE" || true
    echo "$word" >"$1/of-${word//[^a-z]/}"
    """
    out = ctx.actions.declare_directory(ctx.attr.path)
    return _shell(ctx, out, script, ctx.files.srcs, [f.path for f in ctx.files.srcs])

tree = rule(_tree, attrs = _ATTRS)

def _trail(target, ctx):
    out = ctx.actions.declare_file(target.label.name + ".trail")
    ctx.actions.write(out, " ".join([ctx.rule.kind, WORD, getattr(ctx.rule.attr, "word", "")]))
    below = [src[Trail].files for src in getattr(ctx.rule.attr, "srcs", []) if Trail in src]
    return [Trail(files = depset([out], transitive = below))]

_trail_aspect = aspect(_trail, attr_aspects = ["srcs"])

trail = rule(
    lambda ctx: DefaultInfo(
        files = depset(transitive = [src[Trail].files for src in ctx.attr.srcs if Trail in src]),
    ),
    attrs = _ATTRS | {"srcs": attr.label_list(allow_files = True, aspects = [_trail_aspect])},
)

_to_word = transition(
    implementation = lambda _, attr: {"//rules:setting": attr.word},
    inputs = [],
    outputs = ["//rules:setting"],
)

turn = rule(_join, attrs = _ATTRS | {"srcs": attr.label_list(allow_files = True, cfg = _to_word)})

def several(name, path, **attrs):
    names = ["%s_%d" % (name, i) for i in range(COUNT)]
    for each in names:
        note(name = each, path = path + "/" + each, **attrs)
    native.filegroup(name = name, srcs = names)
