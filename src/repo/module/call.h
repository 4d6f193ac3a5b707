/* A call of a repository rule, kept as data. The rule's file is loaded only when the repository is
 * needed, and the labels are read only then, when all names that they may use are known. */
#ifndef THYME_REPO_MODULE_CALL_H
#define THYME_REPO_MODULE_CALL_H

#include "repo/definition.h"

/* It lasts as long as the process. */
typedef struct {
    Str rule_file; /* a label */
    Sym rule_name;
    Value attrs; /* a dict in the frozen heap */
    Loc loc;
} RepoCall;

typedef VEC(RepoCall) RepoCallList;

/* A call, with no attributes yet, of a rule in @bazel_tools//tools/build_defs/repo. */
RepoCall repo_call_builtin(const char *file, const char *rule, Loc loc);

/* The value must be frozen. */
void repo_call_set(RepoCall *call, const char *name, Value value);
void repo_call_set_str(RepoCall *call, const char *name, Str text);

/* A new call of the same rule, with the entries of a frozen dict added to its attributes. */
RepoCall repo_call_with(const RepoCall *call, Value attrs);

Str repo_call_name(const RepoCall *call); /* its `name`, or empty */

/* Loads the rule and checks the call. One with no `name` takes the canonical one. */
const RepoDef *repo_call_define(Task *task, const RepoCall *call, Sym canonical,
                                const LabelReader *reader, Diag *err);

/* The keyword arguments as a frozen dict, and the way back, in the arena. */
Value keywords_snapshot(const CallArgs *args);
CallArgs keywords_as_call(Arena *arena, Value dict);

/* The calls as Starlark text, and the way back, which is false if the text does not hold them. */
Str repo_calls_encode(Arena *arena, RepoCallList calls);
bool repo_calls_decode(Task *task, Str text, RepoCallList *calls);

#endif
