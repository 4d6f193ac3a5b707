/* The directives of MODULE.bazel that override a module's version or its source. */
#include "base/path.h"
#include "repo/module/directive.h"

static bool add_override(Eval *ev, ModBuilder *builder, Value module, ModOverride override)
{
    override.module = sym_intern(string_str(module));
    override.loc = directive_loc(ev);
    if (!mod_check_name(sym_str(override.module), eval_diag(ev)))
        return false;
    if (!builder->takes_dev)
        return true;
    if (sym_equal(override.module, builder->file->name))
        return eval_fail(ev, "'%s' is this module, which cannot be overridden",
                         sym_cstr(override.module));
    for (size_t i = 0; i < builder->file->overrides.count; i++) {
        const ModOverride *other = &builder->file->overrides.items[i];
        if (!sym_equal(other->module, override.module))
            continue;
        eval_fail(ev, "the module '%s' has two overrides", sym_cstr(override.module));
        return diag_note(eval_diag(ev), other->loc, "the other is here");
    }
    vec_push(arena_forever(), &builder->file->overrides, override);
    return true;
}

static bool add_version(Eval *ev, ModOverride *override, Str text)
{
    Str version;
    if (!directive_version(ev, text, &version))
        return false;
    if (version.len)
        vec_push(arena_forever(), &override->versions, version);
    return true;
}

enum { SINGLE_MODULE, SINGLE_VERSION, SINGLE_REGISTRY, SINGLE_PATCHING };

static const Param single_params[] = {
    [SINGLE_MODULE] = {"module_name", T_STRING, P_REQUIRED | P_NAMED},
    [SINGLE_VERSION] = {"version", T_STRING, P_NAMED},
    [SINGLE_REGISTRY] = {"registry", T_STRING, P_NAMED},
    [SINGLE_PATCHING] = {"patches", T_SEQUENCE, P_NAMED},
    {"patch_cmds", T_SEQUENCE, P_NAMED},
    {"patch_strip", T_INT, P_NAMED},
    {0},
};

static bool call_single(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    ModBuilder *builder = directive_begin(ev, result);
    ModOverride override = {OVERRIDE_SINGLE, .registry = directive_string(args[SINGLE_REGISTRY])};
    RepoCall patching = {.attrs = dict_new(heap_frozen())};
    for (size_t i = SINGLE_PATCHING; single_params[i].name; i++)
        if (value_is_set(args[i]) && value_truth(args[i]))
            repo_call_set(&patching, single_params[i].name, heap_snapshot(args[i]));
    if (dict_count(patching.attrs))
        override.patching = patching.attrs;
    return add_version(ev, &override, directive_string(args[SINGLE_VERSION])) &&
           add_override(ev, builder, args[SINGLE_MODULE], override);
}

static const Param multiple_params[] = {
    {"module_name", T_STRING, P_REQUIRED | P_NAMED},
    {"versions", T_SEQUENCE, P_REQUIRED | P_NAMED},
    {"registry", T_STRING, P_NAMED},
    {0},
};

static bool call_multiple(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    ModBuilder *builder = directive_begin(ev, result);
    ModOverride override = {OVERRIDE_MULTIPLE, .registry = directive_string(args[2])};
    StrList versions;
    if (!eval_strings(ev, args[1], "versions", &versions))
        return false;
    for (size_t i = 0; i < versions.count; i++)
        if (!add_version(ev, &override, versions.items[i]))
            return false;
    if (override.versions.count < 2)
        return eval_fail(ev, "multiple_version_override needs at least two versions");
    return add_override(ev, builder, args[0], override);
}

/* All but the module's name is for the repository rule, which checks it. */
static const Param source_params[] = {
    {"module_name", T_STRING, P_REQUIRED | P_NAMED}, {"kwargs", 0, P_KEYWORDS}, {0}};

static bool add_source(Eval *ev, RepoCall rule, const Value *args, Value *result)
{
    ModBuilder *builder = directive_begin(ev, result);
    RepoCall call = repo_call_with(&rule, heap_snapshot(args[1]));
    Value urls = dict_get_str(call.attrs, STR("urls"));
    if (value_is_set(urls) && value_is_string(urls))
        repo_call_set(&call, "urls", list_new(heap_frozen(), &urls, 1));
    return add_override(ev, builder, args[0], (ModOverride){OVERRIDE_SOURCE, .call = call});
}

static bool call_archive(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    RepoCall rule = repo_call_builtin("http.bzl", "http_archive", directive_loc(ev));
    return add_source(ev, rule, args, result);
}

static bool call_git(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    RepoCall rule = repo_call_builtin("git.bzl", "git_repository", directive_loc(ev));
    return add_source(ev, rule, args, result);
}

ModOverride mod_override_folder(Sym module, Str folder, Loc loc)
{
    RepoCall call = repo_call_builtin("local.bzl", "local_repository", loc);
    repo_call_set_str(&call, "path", folder);
    return (ModOverride){OVERRIDE_SOURCE, module, loc, .call = call, .folder = folder};
}

static bool call_local_path(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    ModBuilder *builder = directive_begin(ev, result);
    Arena *forever = arena_forever();
    Str path = path_join(forever, task_layout(eval_task(ev))->workspace, string_str(args[1]));
    ModOverride override =
        mod_override_folder((Sym){0}, path_normalize(forever, path), directive_loc(ev));
    return add_override(ev, builder, args[0], override);
}

const Builtin override_directives[] = {
    {"archive_override", call_archive, source_params},
    {"git_override", call_git, source_params},
    {"local_path_override", call_local_path,
     (const Param[]){{"module_name", T_STRING, P_REQUIRED | P_NAMED},
                     {"path", T_STRING, P_REQUIRED | P_NAMED},
                     {0}}},
    {"multiple_version_override", call_multiple, multiple_params},
    {"single_version_override", call_single, single_params},
    {0},
};
