"""A rule that turns a text file into a C++ header."""

def _embed_text(ctx):
    header = ctx.actions.declare_file(ctx.label.name + ".h")
    ctx.actions.run_shell(
        inputs = [ctx.file.src],
        outputs = [header],
        arguments = [ctx.attr.constant, ctx.file.src.path, header.path],
        command = """{ printf 'constexpr char %s[] = R"(' "$1"; cat "$2"; echo ')";'; } >"$3" """,
        mnemonic = "EmbedText",
    )
    return [DefaultInfo(files = depset([header]))]

embed_text = rule(
    implementation = _embed_text,
    attrs = {
        "src": attr.label(allow_single_file = True, mandatory = True),
        "constant": attr.string(mandatory = True),
    },
)
