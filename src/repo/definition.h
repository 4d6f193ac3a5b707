/* Repository rules, and what a call of one declares. Declaring runs nothing: see fetch.h. */
#ifndef THYME_REPO_DEFINITION_H
#define THYME_REPO_DEFINITION_H

#include "load/host.h"

/* The result of repository_rule(). */
typedef struct {
    Object header;
    Sym name;            /* empty until a global is bound to it */
    const BzlFile *file; /* that defines it */
    Value implementation;
    AttrList attrs; /* those of RepoAttr first */
    StrList environ;
    bool local, configure;
} RepoRule;

typedef enum { REPO_ATTR_NAME, REPO_ATTR_MAPPING } RepoAttr;

extern const Type repo_rule_type;
extern const Builtin repository_rule_builtin;

/* One declared repository. It lasts as long as the process, and its values are frozen. */
typedef struct {
    Sym name;             /* canonical */
    Sym original_name;    /* as the call gave it */
    const RepoRule *rule; /* frozen */
    const Value *values;  /* one for each of the rule's attributes, unset if left out */
    Loc loc;              /* of the call */
    Loc origin;           /* of the outermost call that led to it */
} RepoDef;

/* Whether a user may give a repository this name. */
bool repo_name_is_valid(Str name);

/* Checks a call of the rule. Both names of the result are the call's `name`; the caller may change
 * the canonical one. */
RepoDef *repo_def_from_call(Eval *ev, const RepoRule *rule, const CallArgs *args,
                            const LabelReader *reader);

/* The attribute's value or its default. Unset if the rule has none of that name. */
Value repo_def_attr(const RepoDef *def, Sym name);

/* The struct that is `repository_ctx.attr`. */
Value repo_def_struct(Heap *heap, const RepoDef *def);

/* The frozen dict that `native.existing_rule` gives. */
Value repo_def_summary(const RepoDef *def);

/* Covers the name, the attributes and the rule's .bzl files. */
Fingerprint repo_def_fingerprint(const RepoDef *def);

/* The host of each evaluation in this folder: eval_begin((EvalHost){&repo_host_kind, host}). */
typedef struct RepoHost {
    HostBase base;

    /* Takes a call of a repository rule. NULL where none may be declared. */
    bool (*declare)(struct RepoHost *host, Eval *ev, const RepoRule *rule, const CallArgs *args);

    /* A dict in the frozen heap, from name to repo_def_summary, that `declare` keeps up. It serves
     * native.existing_rule and native.existing_rules. */
    Value existing;

    struct RepoCtx *ctx; /* NULL unless a rule or an extension is running */
} RepoHost;

extern const char repo_host_kind;

/* existing_rule and existing_rules, ended by a row with no name. */
extern const Builtin repo_existing_builtins[];

#endif
