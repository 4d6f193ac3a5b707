"""--prebuilt_protoc as a rule, for the attributes that take no plain file."""

def _linked_program(ctx):
    program = ctx.actions.declare_file(ctx.label.name + "/" + ctx.file.src.basename)
    ctx.actions.symlink(output = program, target_file = ctx.file.src, is_executable = True)
    return [DefaultInfo(executable = program)]

linked_program = rule(_linked_program, attrs = {"src": attr.label(allow_single_file = True)}, executable = True)
