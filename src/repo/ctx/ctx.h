/* What `repository_ctx` and `module_ctx` share: a working folder, methods that act in it, and a
 * record of all that those saw outside it.
 *
 * The methods find their RepoCtx through the Eval's RepoHost, so the Starlark object needs no
 * data. Its Type takes repo_ctx_get_attr and repo_ctx_attr_names, and adds what is its own. */
#ifndef THYME_REPO_CTX_CTX_H
#define THYME_REPO_CTX_CTX_H

#include "load/label_value.h"
#include "repo/definition.h"
#include "repo/inputs.h"

typedef struct RepoCtx {
    Task *task;
    Arena *arena; /* the Task's */
    Sym name;     /* of the repository or extension, for messages */
    Str dir;      /* must exist when the implementation starts */
    Inputs inputs;
    StrList roots; /* of the other repositories that labels have led to */
    Value environ; /* made on first use */

    Str supplied; /* the path of --repository_source, until a download has taken it */
    VEC(struct DownloadJob *) jobs; /* all that were started with block = False */
    Diag unavailable; /* the last download that no source could serve, as it was first described */
} RepoCtx;

RepoCtx repo_ctx_make(Task *task, Sym name, Str dir);

/* Calls `function(ctx_value)` in an Eval whose RepoHost has a RepoCtx, and ends whatever the call
 * left running. */
MUST_USE bool repo_ctx_call(Eval *ev, Value function, Value ctx_value, Value *result);

/* download, download_and_extract, execute, extract, file, getenv, os, path, read, report_progress,
 * watch and which. */
bool repo_ctx_get_attr(Eval *ev, Value self, Sym name, Value *result);
void repo_ctx_attr_names(Value self, Arena *arena, StrList *names);

/* ---- For the methods ---- */

/* Each table is ended by a row with no name. */
extern const Builtin ctx_file_methods[], ctx_program_methods[], ctx_download_methods[],
    ctx_windows_methods[];

/* Ends the downloads that nobody waited for, which is a fault unless the call `failed` already. */
MUST_USE bool ctx_end_downloads(Eval *ev, bool failed);

RepoCtx *eval_repo_ctx(const Eval *ev);

/* Records the path as an input, unless the working folder or an unfetched repository holds it. */
void repo_ctx_watch(RepoCtx *ctx, InputKind kind, Str path);

/* Does that as a `watch` argument says: "yes", "no", or "auto" if it is unset. */
MUST_USE bool repo_ctx_watch_as(Eval *ev, Value watch, InputKind kind, Str path);

/* Fetches the label's repository, records that, and gives the file's path. */
MUST_USE bool repo_ctx_label_path(RepoCtx *ctx, Label label, Str *path, Diag *err);

/* The absolute path that a string, Label or path stands for. `what` names the argument. A Label's
 * file becomes an input. */
MUST_USE bool repo_ctx_path(Eval *ev, Value value, const char *what, Str *path);

/* The same for a path that will be written, which must lie in the working folder. */
MUST_USE bool repo_ctx_own_path(Eval *ev, Value value, const char *what, Str *path);

/* Whether the user has asked to stop; if so, `err` says that. */
bool repo_ctx_interrupted(Diag *err);

static inline bool arg_bool(Value arg, bool fallback)
{
    return value_is_given(arg) ? value_truth(arg) : fallback;
}

static inline Str arg_string(Value arg)
{
    return value_is_given(arg) ? string_str(arg) : STR("");
}

#endif
