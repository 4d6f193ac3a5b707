/* A Python program as one archive. The script that writes it reads a runfiles tree, so the two
 * cannot differ. */
#include "analysis/cpu.h"
#include "analysis/rule/executable.h"
#include "rules/py_target.h"

bool py_builds_zip(const RuleContext *ctx)
{
    return str_is(config_string(ctx->in.config, FLAG_BUILD_PYTHON_ZIP), "yes");
}

const File *py_zip_register(const PyTarget *py, const File *launcher, const Runfiles *runfiles,
                            Str shebang, Diag *err)
{
    RuleContext *ctx = py->ctx;
    Str name = sym_str(label_name(ctx->label));
    const File *zip = ctx_declare(ctx, str_concat(ctx->arena, name, STR(".zip")), FILE_OUTPUT);
    const File *outputs[] = {zip, ctx->executable};
    ctx_add_output_group(ctx, "python_zip_file",
                         files_to_depset(ctx->heap, (FileList){outputs, 1}));

    /* The program's own tree holds the program, which cannot be an input of its own making. */
    bool is_apart = launcher != ctx->executable;
    bool makes_program = is_apart && !platform_is_windows(ctx->in.target_platform);
    const File *tree = is_apart ? executable_add_other_runfiles(ctx, launcher, runfiles, err)
                                : executable_runfiles_tree(ctx);
    if (!tree)
        return NULL;

    FileList inputs = ctx_files(ctx, PY_ZIPPER);
    const File *script = inputs.items[0];
    vec_push(ctx->arena, &inputs, launcher);
    vec_push(ctx->arena, &inputs, tree);
    ActionSpec spec = {
        .kind = ACTION_SPAWN,
        .mnemonic = STR("PythonZipper"),
        .message = STR("Building Python zip: %{label}"),
        .inputs = files_to_depset(ctx->heap, inputs),
        .outputs = {outputs, makes_program ? 2 : 1},
        .command = {.arena = ctx->arena},
        .use_default_env = true,
    };
    Command *command = &spec.command;
    command_add_file(command, script);
    command_add_file(command, zip);
    command_add_file(command, launcher);
    command_add_file(command, tree);
    command_add(command, py->workspace);
    if (makes_program) {
        command_add(command, str_concat(ctx->arena, STR("--shebang="), shebang));
        command_add(command, str_concat(ctx->arena, STR("--program="), file_path(ctx->executable)));
    }
    return ctx_register(ctx, &spec, err) ? zip : NULL;
}
