/* Setting up the loading phase, and loading .bzl files. */
#ifndef THYME_LOAD_LOAD_H
#define THYME_LOAD_LOAD_H

#include "graph/graph.h"
#include "load/rule_class.h"
#include "options/options.h"
#include "starlark/eval.h"

struct Package;
struct Registration;

typedef struct {
    Str apparent;
    Sym canonical;
} RepoName;

typedef VEC(RepoName) RepoNameList;

/* What loading needs to know of repositories. The `repo` folder supplies it. */
typedef struct {
    /* Makes the repository ready, as far as the file or package at `path` in it needs, and gives
     * its absolute folder. Never called for the main repository. */
    bool (*fetch)(Task *task, Sym repo, Str path, Str *root, Diag *err);

    /* The canonical name for `@apparent` as written in `from`. An unknown name is no error here:
     * it gives a name that `fetch` refuses. */
    bool (*resolve)(Task *task, Sym from, Str apparent, Sym *canonical, Diag *err);

    /* Gives the package //external, with WORKSPACE's bind() targets. */
    const struct Package *(*external_package)(Task *task, Diag *err);

    bool (*workspace_name)(Task *task, Str *name, Diag *err);

    /* The patterns of register_toolchains or register_execution_platforms, by falling priority. */
    bool (*registrations)(Task *task, bool platforms, const struct Registration **out,
                          size_t *count, Diag *err);

    /* The module that the repository is or comes from; leaves `name` empty if there is none.
     * May be NULL. */
    bool (*module_of)(Task *task, Sym repo, Str *name, Str *version, Diag *err);

    /* All names that `from` sees, in the Task's arena; of two entries for one, the first counts.
     * Called only where modules are on. */
    bool (*visible_names)(Task *task, Sym from, RepoNameList *names, Diag *err);

    /* What the main repository calls another one. Empty if it has no name for it. */
    Str (*apparent_name)(Task *task, Sym repo);
} RepoHooks;

typedef struct Registration {
    Str pattern;
    Sym repo; /* whose names the pattern uses */
    Loc loc;

    /* Whether it is known, without fetching anything, to hold no toolchain of this type. */
    bool (*lacks_type)(const struct Registration *self, Label type);
} Registration;

typedef struct Loader Loader;

/* Becomes the graph's CONTEXT_LOAD. */
Loader *loader_new(Task *root, const Options *options);

/* All of these come before the first load. */
void loader_set_repo_hooks(Loader *loader, const RepoHooks *hooks);
void loader_add_rule(Loader *loader, const RuleDef *rule);
void loader_add_global(Loader *loader, const char *name, Value value); /* for .bzl files */
void loader_add_native(Loader *loader, const char *name, Value value); /* native.NAME */
void loader_add_native_in_era(Loader *loader, const char *name, Value value, EraFeature era);

/* A built-in rule that is written in Starlark: the global of that name in the .bzl file, which is
 * loaded when the rule is first called. */
void loader_add_starlark_rule(Loader *loader, const char *name, const char *bzl_label);

/* Likewise a global of .bzl files. Its file is loaded when another first uses the name. */
void loader_add_starlark_global(Loader *loader, const char *name, const char *bzl_label);

typedef struct {
    Str name;
    const RuleClass *rule_class; /* NULL for one that is written in Starlark */
} NamedRule;

typedef VEC(NamedRule) NamedRules;

NamedRules loader_rules(const Loader *loader);

const Options *task_options(const Task *task);
const RepoHooks *task_repo_hooks(const Task *task);
size_t loader_package_count(const Loader *loader); /* loaded so far; any thread */

/* Reads a label as written in a file of the package `base`. The error has no place. */
MUST_USE bool load_parse_label(Task *task, Str text, PackageId base, Label *out, Diag *err);

/* The module_host of every .bzl file. */
typedef struct BzlFile {
    Label label;
    const Module *module;
    Fingerprint fingerprint; /* of its text and of all that it loads */
    VEC(const struct BzlFile *) loads;
    const struct PackageGroup *visibility; /* who may load it; NULL for all */
} BzlFile;

const BzlFile *load_bzl(Task *task, Label label, Diag *err);

/* Every EvalHost.data of the front half starts with this, so that builtins such as Label() find
 * their Task whoever called them. */
typedef struct {
    Task *task;
} HostBase;

Task *eval_task(const Eval *ev);

#endif
