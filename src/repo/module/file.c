/* Evaluating MODULE.bazel, and its directives for the module itself and its dependencies. */
#include "repo/module/file.h"

#include "base/path.h"
#include "repo/module/directive.h"
#include "repo/module/version.h"

enum { MAX_INCLUDE_DEPTH = 32 };

static const Dialect dialect = {
    .file_kind = "MODULE.bazel files",
    .forbid_def = true,
    .forbid_top_level_flow = true,
    .forbid_load = true,
    .allow_rebinding = true,
};

/* ---- For all directives ---- */

ModBuilder *directive_begin(Eval *ev, Value *result)
{
    ModBuilder *builder = eval_host(ev, &dialect);
    builder->has_calls = true;
    *result = VALUE_NONE;
    return builder;
}

Loc directive_loc(const Eval *ev)
{
    return eval_frame(ev, eval_depth(ev) - 1).loc;
}

bool directive_counts(const ModBuilder *builder, Value dev_dependency)
{
    return builder->takes_dev || !value_same(dev_dependency, VALUE_TRUE);
}

Str directive_string(Value argument)
{
    return value_is_given(argument) ? str_copy(arena_forever(), string_str(argument)) : STR("");
}

bool directive_version(Eval *ev, Str text, Str *version)
{
    if (!mod_version_parse(text, version, eval_diag(ev)))
        return false;
    *version = str_copy(arena_forever(), *version);
    return true;
}

bool directive_check_repo_name(Eval *ev, Str name)
{
    if (repo_name_is_valid(name))
        return true;
    diag_set(eval_diag(ev), "invalid-repository-name", NO_LOC,
             "'" STR_FMT "' is not a valid repository name", STR_ARG(name));
    return diag_fix(eval_diag(ev), "use only letters, digits, '_', '-' and '.'");
}

bool directive_claim_name(Eval *ev, ModBuilder *builder, Str name)
{
    if (!directive_check_repo_name(ev, name))
        return false;
    Arena *arena = task_arena(builder->base.task);
    MapValue *slot = str_map_put(arena, &builder->repo_names, name, NULL);
    if (!slot->pointer) {
        Loc loc = directive_loc(ev);
        slot->pointer = arena_copy(arena, &loc, sizeof loc);
        return true;
    }
    diag_set(eval_diag(ev), "repository-name-taken", NO_LOC,
             "this module uses the name '@" STR_FMT "' already", STR_ARG(name));
    diag_note(eval_diag(ev), *(const Loc *)slot->pointer, "it is taken here");
    return diag_fix(eval_diag(ev), "choose another with repo_name, or use_repo(NEW = \"OLD\")");
}

bool mod_check_name(Str name, Diag *err)
{
    bool ok = name.len > 0;
    for (size_t i = 0; ok && i < name.len; i++) {
        char c = name.ptr[i];
        bool is_mark = c == '.' || c == '-' || c == '_', is_digit = c >= '0' && c <= '9';
        ok = (c >= 'a' && c <= 'z') || (i > 0 && (is_digit || (is_mark && i + 1 < name.len)));
    }
    if (ok)
        return true;
    diag_set(err, "invalid-module-name", NO_LOC, "'" STR_FMT "' is not a valid module name",
             STR_ARG(name));
    return diag_fix(err, "start with a lower-case letter, go on with those, digits, '.', '-' or "
                         "'_', and end with a letter or a digit");
}

/* ---- module() ---- */

static bool read_level(Eval *ev, Value argument, int64_t *level)
{
    bool counts = starlark_era_has(ERA_COMPATIBILITY_LEVELS) ||
                  starlark_era_has(ERA_COMPATIBILITY_LEVELS_IN_9);
    return !counts || !value_is_set(argument) || value_as_int(argument, level) ||
           eval_fail(ev, "the compatibility level is too large");
}

static bool read_compatibility(Eval *ev, Value argument, StrList *out)
{
    StrList bounds;
    if (!eval_strings(ev, argument, "bazel_compatibility", &bounds))
        return false;
    for (size_t i = 0; i < bounds.count; i++)
        vec_push(arena_forever(), out, str_copy(arena_forever(), bounds.items[i]));
    return true;
}

enum { MODULE_NAME, MODULE_VERSION, MODULE_LEVEL, MODULE_REPO_NAME, MODULE_COMPATIBILITY };

static const Param module_params[] = {
    [MODULE_NAME] = {"name", T_STRING, P_NAMED},
    [MODULE_VERSION] = {"version", T_STRING, P_NAMED},
    [MODULE_LEVEL] = {"compatibility_level", T_INT, P_NAMED},
    [MODULE_REPO_NAME] = {"repo_name", T_STRING, P_NAMED},
    [MODULE_COMPATIBILITY] = {"bazel_compatibility", T_SEQUENCE, P_NAMED},
    {0},
};

static bool call_module(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    if (((ModBuilder *)eval_host(ev, &dialect))->has_calls)
        return eval_fail(ev, "module() can be called only once, and before any other function");
    ModBuilder *builder = directive_begin(ev, result);
    ModFile *file = builder->file;
    Str name = directive_string(args[MODULE_NAME]);
    Str repo_name = directive_string(args[MODULE_REPO_NAME]);
    file->name = sym_intern(name);
    file->repo_name = repo_name.len ? repo_name : name;
    file->loc = directive_loc(ev);
    return (!name.len || mod_check_name(name, eval_diag(ev))) &&
           (!file->repo_name.len || directive_claim_name(ev, builder, file->repo_name)) &&
           directive_version(ev, directive_string(args[MODULE_VERSION]), &file->version) &&
           read_level(ev, args[MODULE_LEVEL], &file->level) &&
           read_compatibility(ev, args[MODULE_COMPATIBILITY], &file->bazel_compatibility);
}

/* ---- bazel_dep() ---- */

enum { DEP_NAME, DEP_VERSION, DEP_MAX_LEVEL, DEP_REPO_NAME, DEP_DEV };

static const Param dep_params[] = {
    [DEP_NAME] = {"name", T_STRING, P_NAMED | P_REQUIRED},
    [DEP_VERSION] = {"version", T_STRING, P_NAMED},
    [DEP_MAX_LEVEL] = {"max_compatibility_level", T_INT, P_NAMED},
    [DEP_REPO_NAME] = {"repo_name", T_STRING | T_NONE, P_NAMED},
    [DEP_DEV] = {"dev_dependency", T_BOOL, P_NAMED},
    {0},
};

static bool call_bazel_dep(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    ModBuilder *builder = directive_begin(ev, result);
    ModDep dep = {.name = sym_intern(string_str(args[DEP_NAME])),
                  .max_level = -1,
                  .repo_name = directive_string(args[DEP_REPO_NAME]),
                  .loc = directive_loc(ev)};
    if (!dep.repo_name.len && !value_is_none(args[DEP_REPO_NAME]))
        dep.repo_name = sym_str(dep.name);
    if (!mod_check_name(sym_str(dep.name), eval_diag(ev)) ||
        !directive_version(ev, directive_string(args[DEP_VERSION]), &dep.version) ||
        !read_level(ev, args[DEP_MAX_LEVEL], &dep.max_level) ||
        (dep.repo_name.len && !directive_claim_name(ev, builder, dep.repo_name)))
        return false;
    if (directive_counts(builder, args[DEP_DEV]))
        vec_push(arena_forever(), &builder->file->deps, dep);
    return true;
}

/* ---- Registrations ---- */

static const Param register_params[] = {
    {"patterns", 0, P_REST}, {"dev_dependency", T_BOOL, P_NAMED}, {0}};

static bool register_patterns(Eval *ev, bool platforms, const Value *args, Value *result)
{
    ModBuilder *builder = directive_begin(ev, result);
    StrList patterns;
    if (!eval_strings(ev, args[0], "patterns", &patterns))
        return false;
    for (size_t i = 0; i < patterns.count && directive_counts(builder, args[1]); i++) {
        Str pattern = str_copy(arena_forever(), patterns.items[i]);
        if (!str_starts_with(pattern, STR("//")) && !str_starts_with(pattern, STR("@")))
            return eval_fail(ev, "a registered pattern must start with // or @, unlike '%s'",
                             pattern.ptr);
        vec_push(arena_forever(), &builder->file->registrations[platforms],
                 (Registration){.pattern = pattern, .loc = directive_loc(ev)});
    }
    return true;
}

static bool call_register_toolchains(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    return register_patterns(ev, false, args, result);
}

static bool call_register_platforms(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    return register_patterns(ev, true, args, result);
}

/* ---- Files ---- */

static bool run_text(ModBuilder *builder, Str path, Str text, Diag *err);

static bool call_include(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    ModBuilder *builder = directive_begin(ev, result);
    Task *task = builder->base.task;
    Arena *arena = task_arena(task);
    LabelParts label;
    if (!builder->text->folder.len)
        return eval_fail(ev, "a module of a registry cannot use include()");
    if (!label_split(string_str(args[0]), &label, eval_diag(ev)))
        return false;
    if (label.repo_form != LABEL_REPO_NONE || !label.has_package ||
        !str_ends_with(label.name, STR(".MODULE.bazel")))
        return eval_fail(ev, "include() needs a label such as \"//package:NAME.MODULE.bazel\"");
    if (builder->depth == MAX_INCLUDE_DEPTH)
        return eval_fail(ev, "include() nests deeper than %d: does a file include itself?",
                         MAX_INCLUDE_DEPTH);

    Str path = path_join(arena, builder->text->folder, path_join(arena, label.package, label.name));
    Str text;
    if (task_file_kind(task, path) != OS_KIND_FILE)
        return eval_fail(ev, "cannot include '" STR_FMT "': no such file", STR_ARG(path));
    builder->depth++;
    bool ok = task_read_file(task, arena, path, &text, eval_diag(ev)) &&
              run_text(builder, path, text, eval_diag(ev));
    builder->depth--;
    return ok;
}

static bool do_nothing(UNUSED Eval *ev, UNUSED Value self, UNUSED const Value *args, Value *result)
{
    *result = VALUE_NONE;
    return true;
}

static const Param flag_alias_params[] = {
    {"name", T_STRING, P_REQUIRED}, {"starlark_flag", T_STRING, P_REQUIRED}, {0}};

static const Builtin directives[] = {
    {"bazel_dep", call_bazel_dep, dep_params},
    {"flag_alias", do_nothing, flag_alias_params}, /* a use of the alias is an unknown flag */
    {"include", call_include, (const Param[]){{"label", T_STRING, P_REQUIRED}, {0}}},
    {"module", call_module, module_params},
    {"register_execution_platforms", call_register_platforms, register_params},
    {"register_toolchains", call_register_toolchains, register_params},
    {0},
};

/* What a registry's file prints is of no use to those who depend on it. */
static const Builtin registry_functions[] = {
    {"print", do_nothing, (const Param[]){{"args", 0, P_REST}, {"sep", T_STRING, P_NAMED}, {0}}},
    {0},
};

static bool run_text(ModBuilder *builder, Str path, Str text, Diag *err)
{
    Scope *scope = scope_new();
    scope_define_builtins(scope, directives);
    scope_define_builtins(scope, usage_directives);
    scope_define_builtins(scope, override_directives);
    if (!builder->text->folder.len)
        scope_define_builtins(scope, registry_functions);
    Source source = {.file = sym_intern(path),
                     .text = text,
                     .dialect = &dialect,
                     .scope = scope,
                     .arena = arena_forever()};
    const Program *program = program_compile(&source, err);
    if (!program)
        return false;
    Eval *ev = eval_begin((EvalHost){&dialect, builder});
    bool ok = eval_program(ev, program, NULL, NULL, NULL);
    if (!ok)
        *err = *eval_diag(ev);
    eval_end(ev);
    return ok;
}

ModFile *mod_file_evaluate(Task *task, const ModText *text, Diag *err)
{
    ModFile *file = ARENA_NEW(arena_forever(), ModFile);
    file->version = file->repo_name = STR("");
    file->loc = (Loc){sym_intern(text->path), 1, 1};
    ModBuilder builder = {
        .base = {task},
        .text = text,
        .file = file,
        .takes_dev = text->is_root && !options_bool(task_options(task), FLAG_IGNORE_DEV_DEPENDENCY),
    };
    return run_text(&builder, text->path, text->text, err) ? file : NULL;
}
