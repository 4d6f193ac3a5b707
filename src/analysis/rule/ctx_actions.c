/* `ctx.actions`: declaring files, and the actions that start no process. */
#include "action/args.h"
#include "action/template_dict.h"
#include "analysis/rule/ctx_value.h"
#include "base/path.h"

/* ---- Files ---- */

static const char *kind_name(FileKind kind)
{
    return kind == FILE_TREE ? "a directory" : kind == FILE_SYMLINK ? "a symlink" : "a file";
}

bool ctx_declare_call(RuleContext *ctx, Str root, Str dir, Str name, FileKind kind, Value *result)
{
    Eval *ev = ctx->ev;
    Str package = ctx->state->package_dir, below;
    Str path = path_normalize(ctx->arena, path_join(ctx->arena, dir, name));
    if (path_is_absolute(path) || path_is_under(path, STR(".."), NULL) ||
        !path_is_under(path, package, &below) || !below.len ||
        str_find_char(path, '\0') != STR_NPOS)
        return eval_fail(ev, "the output '" STR_FMT "' does not lie below the package of %s",
                         STR_ARG(path), label_cstr(ctx->label));

    const File *file =
        root.len ? ctx_declare_in(ctx, root, path, kind) : ctx_declare_in_bin(ctx, path, kind);
    if (file->kind != kind)
        return eval_fail(ev, "'" STR_FMT "' is declared as %s already, so it cannot be %s",
                         STR_ARG(path), kind_name(file->kind), kind_name(kind));
    *result = value_object(file);
    return true;
}

static bool declare(Eval *ev, Value self, const Value *args, FileKind kind, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    if (!ctx)
        return false;
    Str dir = value_is_given(args[1])
                  ? path_dirname(file_root_relative_path(value_as_file(args[1])))
                  : ctx->state->package_dir;
    return ctx_declare_call(ctx, (Str){0}, dir, string_str(args[0]), kind, result);
}

static bool call_declare_file(Eval *ev, Value self, const Value *args, Value *result)
{
    return declare(ev, self, args, FILE_OUTPUT, result);
}

static bool call_declare_directory(Eval *ev, Value self, const Value *args, Value *result)
{
    return declare(ev, self, args, FILE_TREE, result);
}

static bool call_declare_symlink(Eval *ev, Value self, const Value *args, Value *result)
{
    return declare(ev, self, args, FILE_SYMLINK, result);
}

static const Param declare_params[] = {
    {"filename", T_STRING, P_REQUIRED},
    {"sibling", T_NONE, P_NAMED, &file_type},
    {0},
};

/* ---- Actions ---- */

bool ctx_register_call(RuleContext *ctx, const ActionSpec *spec, Value *result)
{
    Diag *err = eval_diag(ctx->ev);
    *result = VALUE_NONE;
    if (ctx_register(ctx, spec, err))
        return true;
    err->loc = NO_LOC;
    return false;
}

static ActionSpec begin_action(RuleContext *ctx, ActionKind kind, Value output, Value is_executable)
{
    ActionSpec spec = {.kind = kind, .command = {.arena = ctx->arena}};
    spec.flags = value_same(is_executable, VALUE_TRUE) ? ACTION_EXECUTABLE : 0;
    vec_push(ctx->arena, &spec.outputs, value_as_file(output));
    return spec;
}

static bool check_plain_output(Eval *ev, Value output)
{
    const File *file = value_as_file(output);
    if (file->kind != FILE_TREE && file->kind != FILE_SYMLINK)
        return true;
    return eval_fail(ev, "the output '%s' is declared as %s, but this action writes a file",
                     file_path(file).ptr, kind_name(file->kind));
}

static bool call_write(Eval *ev, Value self, const Value *args, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    if (!ctx || !check_plain_output(ev, args[0]))
        return false;
    ActionSpec spec = begin_action(ctx, ACTION_WRITE, args[0], args[2]);
    spec.mnemonic = value_is_given(args[3]) ? string_str(args[3]) : STR("FileWrite");
    spec.message = spec.flags ? STR("Writing script %{output}") : STR("Writing file %{output}");
    if (value_is_string(args[1])) {
        command_add(&spec.command, string_str(args[1]));
    } else {
        args_append_content(&spec.command, args[1]);
        spec.inputs = args_trees(ctx->heap, args[1]);
    }
    return ctx_register_call(ctx, &spec, result);
}

enum { TEMPLATE_INPUT, TEMPLATE_OUTPUT, TEMPLATE_PAIRS, TEMPLATE_EXECUTABLE, TEMPLATE_COMPUTED };

static const Param template_params[] = {
    {"template", 0, P_REQUIRED | P_NAMED, &file_type},
    {"output", 0, P_REQUIRED | P_NAMED, &file_type},
    {"substitutions", T_DICT, P_NAMED},
    {"is_executable", T_BOOL, P_NAMED},
    {"computed_substitutions", 0, P_NAMED, &template_dict_type},
    {0},
};

static bool call_expand_template(Eval *ev, Value self, const Value *args, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    if (!ctx || !check_plain_output(ev, args[TEMPLATE_OUTPUT]) ||
        !check_string_dict(ev, args[TEMPLATE_PAIRS], "substitutions"))
        return false;
    ActionSpec spec =
        begin_action(ctx, ACTION_TEMPLATE, args[TEMPLATE_OUTPUT], args[TEMPLATE_EXECUTABLE]);
    spec.mnemonic = STR("TemplateExpand");
    spec.message = STR("Expanding template %{output}");
    spec.inputs = tuple_new(ctx->heap, &args[TEMPLATE_INPUT], 1);
    Value from, to;
    for (size_t at = 0; dict_next(args[TEMPLATE_PAIRS], &at, &from, &to);) {
        command_add(&spec.command, string_str(from));
        command_add(&spec.command, string_str(to));
    }
    if (value_is_set(args[TEMPLATE_COMPUTED]))
        template_dict_append(&spec.command, args[TEMPLATE_COMPUTED]);
    return ctx_register_call(ctx, &spec, result);
}

enum { LINK_OUTPUT, LINK_TARGET_FILE, LINK_TARGET_PATH, LINK_EXECUTABLE, LINK_MESSAGE };

static const Param symlink_params[] = {
    {"output", 0, P_REQUIRED | P_NAMED, &file_type},
    {"target_file", T_NONE, P_NAMED, &file_type},
    {"target_path", T_STRING | T_NONE, P_NAMED},
    {"is_executable", T_BOOL, P_NAMED},
    {"progress_message", T_STRING | T_NONE, P_NAMED},
    {"target_type", T_STRING | T_NONE, P_NAMED},
    {0},
};

static bool check_symlink(Eval *ev, const Value *args)
{
    bool by_path = value_is_given(args[LINK_TARGET_PATH]);
    if (by_path == value_is_given(args[LINK_TARGET_FILE]))
        return eval_fail(ev, "symlink needs exactly one of 'target_file' and 'target_path'");
    FileKind kind = value_as_file(args[LINK_OUTPUT])->kind;
    if (by_path != (kind == FILE_SYMLINK))
        return eval_fail(ev, "an output from declare_symlink goes with 'target_path', and one "
                             "from declare_file or declare_directory with 'target_file'");
    if (by_path && value_same(args[LINK_EXECUTABLE], VALUE_TRUE))
        return eval_fail(ev, "'is_executable' cannot be checked for a 'target_path'");
    if (by_path && !string_str(args[LINK_TARGET_PATH]).len)
        return eval_fail(ev, "'target_path' is empty");
    if (!by_path &&
        (kind == FILE_TREE) != (value_as_file(args[LINK_TARGET_FILE])->kind == FILE_TREE))
        return eval_fail(ev, "'output' and 'target_file' must both be directories, or neither");
    return true;
}

static bool call_symlink(Eval *ev, Value self, const Value *args, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    if (!ctx || !check_symlink(ev, args))
        return false;
    ActionSpec spec = begin_action(ctx, ACTION_SYMLINK, args[LINK_OUTPUT], args[LINK_EXECUTABLE]);
    spec.message = value_is_given(args[LINK_MESSAGE]) ? string_str(args[LINK_MESSAGE])
                                                      : STR("Creating symlink %{output}");
    if (value_is_given(args[LINK_TARGET_PATH])) {
        spec.mnemonic = STR("UnresolvedSymlink");
        command_add(&spec.command, string_str(args[LINK_TARGET_PATH]));
    } else {
        spec.mnemonic = spec.flags ? STR("ExecutableSymlink") : STR("Symlink");
        spec.inputs = tuple_new(ctx->heap, &args[LINK_TARGET_FILE], 1);
    }
    return ctx_register_call(ctx, &spec, result);
}

/* Such an action exists only for Bazel's extra actions to observe, and nothing can depend on it. */
static bool call_do_nothing(Eval *ev, Value self, const Value *args, Value *result)
{
    *result = VALUE_NONE;
    return handle_context(ev, self) && files_check(ev, args[1], "inputs");
}

static bool call_args(Eval *ev, Value self UNUSED, const Value *args UNUSED, Value *result)
{
    *result = args_new(eval_heap(ev));
    return true;
}

static bool call_template_dict(Eval *ev, Value self UNUSED, const Value *args UNUSED, Value *result)
{
    *result = template_dict_new(eval_heap(ev));
    return true;
}

static const Builtin actions_methods[] = {
    {"args", call_args},
    {"declare_directory", call_declare_directory, declare_params},
    {"declare_file", call_declare_file, declare_params},
    {"declare_symlink", call_declare_symlink, declare_params},
    {"do_nothing", call_do_nothing,
     (const Param[]){{"mnemonic", T_STRING, P_REQUIRED | P_NAMED},
                     {"inputs", T_SEQUENCE | T_DEPSET, P_NAMED},
                     {0}}},
    {"expand_template", call_expand_template, template_params},
    {"run", ctx_call_run, ctx_run_params},
    {"run_shell", ctx_call_run_shell, ctx_run_shell_params},
    {"symlink", call_symlink, symlink_params},
    {"template_dict", call_template_dict},
    {"write", call_write,
     (const Param[]){{"output", 0, P_REQUIRED, &file_type},
                     {"content", T_STRING, P_REQUIRED, &args_type},
                     {"is_executable", T_BOOL},
                     {"mnemonic", T_STRING | T_NONE, P_NAMED},
                     {"execution_requirements", T_DICT | T_NONE, P_NAMED}, /* it runs no process */
                     {0}}},
    {0},
};

const Type ctx_actions_type = {.name = "actions", .methods = actions_methods};
