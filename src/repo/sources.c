#include "repo/sources.h"

#include "base/path.h"
#include "repo/state.h"
#include "repo/workspace.h"

void sources_install(Task *root, Loader *loader)
{
    repo_state(root)->workspace = workspace_new(loader);
}

/* Gives the WORKSPACE file to read, which may be none. */
static bool choose_file(Task *task, Str *file, Diag *err)
{
    *file = workspace_find_file(task);
    Str module = path_join(task_arena(task), task_layout(task)->workspace, STR("MODULE.bazel"));
    if (file->len || task_file_kind(task, module) != OS_KIND_FILE)
        return true;
    diag_set(err, "unsupported-modules", (Loc){sym_intern(module), 1, 1},
             "MODULE.bazel is not supported, and there is no WORKSPACE file");
    return diag_fix(err, "declare the repositories in a WORKSPACE file");
}

bool sources_start(Task *root, Diag *err)
{
    Str file;
    return choose_file(root, &file, err) && workspace_evaluate(root, file, err);
}

bool sources_find(Task *task, Sym name, const RepoDef **def, UNUSED Diag *err)
{
    *def = workspace_find(repo_state(task)->workspace, name);
    return true;
}

bool sources_fail_undeclared(Task *task, Sym name, Diag *err)
{
    const Workspace *workspace = repo_state(task)->workspace;
    const char *text = sym_cstr(name);
    if (workspace_is_complete(workspace)) {
        diag_set(err, "no-such-repository", NO_LOC, "the repository '@%s' is not declared", text);
        diag_fix(err, "declare it in WORKSPACE, or pass --override_repository=%s=FOLDER", text);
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

bool sources_list(Task *task, StrList *names, UNUSED Diag *err)
{
    *names = workspace_repo_names(repo_state(task)->workspace);
    return true;
}

Str sources_builtin_name(Sym name)
{
    return sym_str(name);
}

Fingerprint sources_mapping_fingerprint(Task *task, Sym repo)
{
    const Workspace *workspace = repo_state(task)->workspace;
    const RepoDef *def = workspace_find(workspace, repo);
    Buf text = {.arena = task_arena(task)};
    buf_add(&text, workspace_name(workspace));
    if (def && value_is_set(def->values[REPO_ATTR_MAPPING]))
        value_repr(def->values[REPO_ATTR_MAPPING], &text);
    return fingerprint_of(buf_str(&text));
}

bool sources_resolve(Task *task, Sym from, Str apparent, Sym *canonical, UNUSED Diag *err)
{
    *canonical = workspace_resolve(repo_state(task)->workspace, from, apparent);
    return true;
}

const Package *sources_external_package(Task *task, Diag *err)
{
    size_t count;
    const ExternalBinding *bindings = workspace_bindings(repo_state(task)->workspace, &count);
    return load_external_package(task, bindings, count, err);
}

bool sources_workspace_name(Task *task, Str *name, Diag *err)
{
    const Workspace *workspace = repo_state(task)->workspace;
    Str file;
    if (!workspace_is_complete(workspace) &&
        !(choose_file(task, &file, err) && workspace_evaluate_head(task, file, err)))
        return false;
    *name = workspace_name(workspace).len ? workspace_name(workspace) : STR("__main__");
    return true;
}

bool sources_registrations(Task *task, bool platforms, const Registration **out, size_t *count,
                           UNUSED Diag *err)
{
    *out = workspace_registrations(repo_state(task)->workspace, platforms, count);
    return true;
}
