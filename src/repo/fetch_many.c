/* Fetching repositories for their own sake, as the `fetch` command does. */
#include "repo/fetch.h"
#include "repo/repo.h"
#include "repo/sources.h"

typedef VEC(Sym) SymList;

static bool fail(const Diag *err)
{
    report_diag(SEVERITY_ERROR, err);
    return false;
}

static bool fetch_each(Task *root, SymList repos)
{
    for (size_t i = 0; i < repos.count; i++)
        repo_prefetch(root, repos.items[i]);
    bool ok = true;
    for (size_t i = 0; i < repos.count; i++) {
        Diag err = {0};
        if (!repo_fetch_whole(root, repos.items[i], &err))
            ok = fail(&err);
    }
    return ok;
}

static bool read_name(Task *root, Str written, Sym *repo, Diag *err)
{
    Str name = written;
    if (str_drop_prefix(&name, STR("@@"))) {
        *repo = sym_intern(name);
        return true;
    }
    if (str_drop_prefix(&name, STR("@")))
        return sources_resolve(root, (Sym){0}, name, repo, err);
    diag_usage(err, "bad-flag-value", NO_LOC, "--repo needs a name that starts with @");
    return diag_fix(err, "write --repo=@" STR_FMT, STR_ARG(written));
}

bool repo_fetch_named(Task *root, StrList names)
{
    SymList repos = {0};
    for (size_t i = 0; i < names.count; i++) {
        Sym repo = {0};
        Diag err = {0};
        if (!read_name(root, names.items[i], &repo, &err))
            return fail(&err);
        if (repo.id)
            vec_push(task_arena(root), &repos, repo);
    }
    return fetch_each(root, repos);
}

/* Every workspace declares these, and few machines have them all. They download nothing. */
static bool is_optional_compiler(const RepoDef *def)
{
    return def && str_is(label_str(def->rule->file->label),
                         "@@bazel_tools//tools/cpp:other_cc_configure.bzl");
}

bool repo_fetch_declared(Task *root, bool only_configure)
{
    StrList names;
    SymList repos = {0};
    Diag err = {0};
    if (!sources_list(root, &names, &err))
        return fail(&err);
    for (size_t i = 0; i < names.count; i++) {
        const RepoDef *def;
        Sym repo = sym_intern(names.items[i]);
        if (!sources_find(root, repo, &def, &err))
            return fail(&err);
        if (!is_optional_compiler(def) && (!only_configure || (def && def->rule->configure)))
            vec_push(task_arena(root), &repos, repo);
    }
    return fetch_each(root, repos);
}
