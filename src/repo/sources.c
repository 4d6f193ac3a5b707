#include "repo/sources.h"

#include "base/path.h"
#include "repo/module/extension_def.h"
#include "repo/module/mapping.h"
#include "repo/module/modules.h"
#include "repo/module/names.h"
#include "repo/state.h"
#include "repo/workspace.h"

#define DEFAULT_WORKSPACE_NAME "__main__"

void sources_install(Task *root, Loader *loader)
{
    repo_state(root)->workspace = workspace_new(loader);
    extension_def_install(loader);
}

static bool has_modules(const Task *task)
{
    return options_era_has(task_options(task), ERA_MODULES);
}

static bool has_workspace(const Task *task)
{
    return !has_modules(task) || options_era_has(task_options(task), ERA_WORKSPACE);
}

/* Empty if there is none. */
static Str workspace_file(Task *task)
{
    Str path = path_join(arena_forever(), task_layout(task)->workspace, STR("WORKSPACE.bzlmod"));
    return has_modules(task) && task_file_kind(task, path) == OS_KIND_FILE
               ? path
               : workspace_find_file(task);
}

/* The root module's, WORKSPACE's, and the other modules'. What Thyme adds to WORKSPACE is left out,
 * since the module bazel_tools has the same. */
static void join_registrations(Task *task, bool platforms)
{
    RepoState *state = repo_state(task);
    RegistrationList all = {0};
    size_t count;
    const Registration *own = workspace_registrations(state->workspace, platforms, &count);
    modules_registrations(task, platforms, true, &all);
    for (size_t i = 0; i < count; i++)
        if (!mod_is_implicit(own[i].repo))
            vec_push(arena_forever(), &all, own[i]);
    modules_registrations(task, platforms, false, &all);
    state->registrations[platforms] = all.items;
    state->registration_counts[platforms] = all.count;
}

bool sources_start(Task *root, Diag *err)
{
    if ((has_modules(root) && !modules_start(root, err)) ||
        (has_workspace(root) && !workspace_evaluate(root, workspace_file(root), err)))
        return false;
    if (has_modules(root)) {
        join_registrations(root, false);
        join_registrations(root, true);
    }
    return true;
}

/* ---- Definitions ---- */

bool sources_find(Task *task, Sym name, const RepoDef **def, Diag *err)
{
    *def = NULL;
    if (has_modules(task) && !modules_find(task, name, def, err))
        return false;
    if (!*def)
        *def = workspace_find(repo_state(task)->workspace, name);
    return true;
}

bool sources_find_patched(Task *task, Sym name, const RepoDef **def, Diag *err)
{
    *def = workspace_find(repo_state(task)->workspace, name);
    return *def || !has_modules(task) || modules_find_patched(task, name, def, err);
}

bool sources_is_chosen(Task *task, Sym name)
{
    const ModGraph *graph = repo_state(task)->modules;
    const ModOverride *override = graph ? mod_find_override(graph->selected.items[0]->file,
                                                            sym_intern(sources_builtin_name(name)))
                                        : NULL;
    return (override && override->kind == OVERRIDE_SOURCE) ||
           workspace_find(repo_state(task)->workspace, name);
}

static bool fail_not_visible(Task *task, Str apparent, Sym from, Diag *err)
{
    if (from.id) {
        diag_set(err, "no-such-repository", NO_LOC,
                 "no repository is visible as '@" STR_FMT "' from '@@%s'", STR_ARG(apparent),
                 sym_cstr(from));
        diag_fix(err, "add a bazel_dep or a use_repo for it to that module's MODULE.bazel");
    } else {
        diag_set(err, "no-such-repository", NO_LOC,
                 "no repository is visible as '@" STR_FMT "' from the main repository",
                 STR_ARG(apparent));
        diag_fix(err, "add a bazel_dep or a use_repo for it to MODULE.bazel");
        if (!has_workspace(task) && workspace_find_file(task).len)
            starlark_era_explain(ERA_WORKSPACE, err);
    }
    RepoNameList visible = {0};
    StrList names = {0};
    if (sources_visible_names(task, from, &visible, &(Diag){0}))
        for (size_t i = 0; i < visible.count; i++)
            vec_push(task_arena(task), &names, visible.items[i].apparent);
    return diag_suggest_nearest(err, apparent, names);
}

bool sources_fail_undeclared(Task *task, Sym name, Diag *err)
{
    const Workspace *workspace = repo_state(task)->workspace;
    const char *text = sym_cstr(name);
    Str apparent;
    Sym from;
    if (mod_split_unknown(name, &apparent, &from))
        return fail_not_visible(task, apparent, from, err);
    if (has_modules(task) && (!has_workspace(task) || !repo_name_is_valid(sym_str(name))))
        return diag_set(err, "no-such-repository", NO_LOC,
                        "no module or extension has the canonical name '@@%s'", text);
    if (has_modules(task) && workspace_is_complete(workspace))
        return fail_not_visible(task, sym_str(name), (Sym){0}, err);
    if (workspace_is_complete(workspace)) {
        diag_set(err, "no-such-repository", NO_LOC, "the repository '@%s' is not declared", text);
        diag_fix(err, "declare it in WORKSPACE, or pass --override_repository=%s=FOLDER", text);
        Str module = path_join(task_arena(task), task_layout(task)->workspace, STR("MODULE.bazel"));
        if (task_file_kind(task, module) == OS_KIND_FILE)
            starlark_era_explain(ERA_MODULES, err);
    } else {
        diag_set(err, "no-such-repository", NO_LOC,
                 "the repository '@%s' is used before WORKSPACE declares it", text);
        diag_fix(err,
                 "declare it above the load() that needs it, or pass "
                 "--override_repository=%s=FOLDER",
                 text);
    }
    return diag_suggest_nearest(err, sym_str(name), workspace_repo_names(workspace));
}

bool sources_list(Task *task, StrList *names, Diag *err)
{
    StrList own = workspace_repo_names(repo_state(task)->workspace);
    *names = (StrList){0};
    for (size_t i = 0; i < own.count; i++)
        vec_push(task_arena(task), names, own.items[i]);
    return !has_modules(task) || modules_list(task, names, err);
}

Str sources_builtin_name(Sym name)
{
    Str module, version;
    bool is_module = mod_split_name(sym_str(name), &module, &version) &&
                     str_equal(mod_name_stem(module), module);
    return is_module ? module : sym_str(name);
}

/* ---- Names ---- */

static bool find_in_root_module(Task *task, Str apparent, Sym *canonical)
{
    const ModGraph *graph = repo_state(task)->modules;
    return graph && repo_names_find(&graph->selected.items[0]->names, apparent, canonical);
}

/* The main repository sees WORKSPACE's names after its module's. WORKSPACE's repositories see the
 * root module's names after their own repo_mapping. */
bool sources_resolve(Task *task, Sym from, Str apparent, Sym *canonical, Diag *err)
{
    MappingAnswer answer = MAPPING_FOREIGN;
    if (has_modules(task) && !mapping_resolve(task, from, apparent, canonical, &answer, err))
        return false;
    if (answer == MAPPING_FOUND || (answer == MAPPING_UNKNOWN && (from.id || !has_workspace(task))))
        return true;
    *canonical = workspace_resolve(repo_state(task)->workspace, from, apparent);
    find_in_root_module(task, sym_str(*canonical), canonical);
    return true;
}

static void add_workspace_names(Task *task, Sym from, RepoNameList *names)
{
    const Workspace *workspace = repo_state(task)->workspace;
    Str own_name = workspace_name(workspace);
    StrList repos = workspace_repo_names(workspace);
    vec_push(task_arena(task), names,
             (RepoName){own_name.len ? own_name : STR(DEFAULT_WORKSPACE_NAME)});
    for (size_t i = 0; !from.id && i < repos.count; i++)
        vec_push(task_arena(task), names, (RepoName){repos.items[i], sym_intern(repos.items[i])});
}

static bool add_repo_mapping(Task *task, const RepoDef *def, RepoNameList *names, Diag *err)
{
    Value key, value;
    for (size_t at = 0; dict_next(def->values[REPO_ATTR_MAPPING], &at, &key, &value);) {
        RepoName name = {str_skip(string_str(key), 1)};
        if (!sources_resolve(task, def->name, name.apparent, &name.canonical, err))
            return false;
        vec_push(task_arena(task), names, name);
    }
    return true;
}

bool sources_visible_names(Task *task, Sym from, RepoNameList *names, Diag *err)
{
    if (!mapping_list(task, from, names, err))
        return false;
    const RepoDef *def = names->count ? NULL : workspace_find(repo_state(task)->workspace, from);
    if (def &&
        !(add_repo_mapping(task, def, names, err) && mapping_list(task, (Sym){0}, names, err)))
        return false;
    if (def || (!from.id && has_workspace(task)))
        add_workspace_names(task, from, names);
    return true;
}

Str sources_apparent_name(Task *task, Sym repo)
{
    const ModGraph *graph = repo_state(task)->modules;
    RepoNameList names = graph ? graph->selected.items[0]->names.list : (RepoNameList){0};
    for (size_t i = 0; i < names.count; i++)
        if (sym_equal(names.items[i].canonical, repo))
            return names.items[i].apparent;
    Sym seen;
    bool is_own_name = repo_name_is_valid(sym_str(repo)) &&
                       sources_resolve(task, (Sym){0}, sym_str(repo), &seen, &(Diag){0}) &&
                       sym_equal(seen, repo);
    return is_own_name ? sym_str(repo) : STR("");
}

Fingerprint sources_mapping_fingerprint(Task *task, Sym repo)
{
    const Workspace *workspace = repo_state(task)->workspace;
    const RepoDef *def = workspace_find(workspace, repo);
    Buf text = {.arena = task_arena(task)};
    RepoNameList names = {0};
    if (has_modules(task) && mod_is_implicit(repo))
        return (Fingerprint){0}; /* its rules run before versions are selected too */
    if (has_modules(task) && mapping_list(task, def ? (Sym){0} : repo, &names, &(Diag){0}))
        for (size_t i = 0; i < names.count; i++)
            buf_format(&text, STR_FMT "=%s ", STR_ARG(names.items[i].apparent),
                       sym_cstr(names.items[i].canonical));
    buf_add(&text, workspace_name(workspace));
    if (def && value_is_set(def->values[REPO_ATTR_MAPPING]))
        value_repr(def->values[REPO_ATTR_MAPPING], &text);
    return fingerprint_of(buf_str(&text));
}

/* ---- The other hooks ---- */

const Package *sources_external_package(Task *task, Diag *err)
{
    size_t count;
    const ExternalBinding *bindings = workspace_bindings(repo_state(task)->workspace, &count);
    return load_alias_package(task, SYM("external"), bindings, count, err);
}

bool sources_workspace_name(Task *task, Str *name, Diag *err)
{
    const Workspace *workspace = repo_state(task)->workspace;
    if (has_modules(task)) {
        *name = STR(MAIN_RUNFILES_NAME);
        return true;
    }
    if (!workspace_is_complete(workspace) &&
        !workspace_evaluate_head(task, workspace_file(task), err))
        return false;
    *name = workspace_name(workspace).len ? workspace_name(workspace) : STR(DEFAULT_WORKSPACE_NAME);
    return true;
}

bool sources_registrations(Task *task, bool platforms, const Registration **out, size_t *count,
                           UNUSED Diag *err)
{
    const RepoState *state = repo_state(task);
    *count = state->registration_counts[platforms];
    *out = state->modules ? state->registrations[platforms]
                          : workspace_registrations(state->workspace, platforms, count);
    return true;
}

bool sources_module_of(Task *task, Sym repo, Str *name, Str *version, Diag *err)
{
    return !has_modules(task) || modules_module_of(task, repo, name, version, err);
}
