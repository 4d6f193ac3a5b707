/* $(location LABEL) and its kin. */
#ifndef THYME_ANALYSIS_RULE_LOCATIONS_H
#define THYME_ANALYSIS_RULE_LOCATIONS_H

#include "analysis/rule/context.h"

/* The files that labels stand for. A zeroed one is empty. */
typedef struct Locations {
    IntMap by_label; /* to a ValueList of files and of sets of them */
    StrList labels;  /* for spelling hints */
} Locations;

/* `files` is a File, or a depset, list or tuple of them. */
void locations_add(Arena *arena, Locations *locations, Label label, Value files);

/* Adds a target's files under both its names; or with `as_tool` its executable, if it has one. */
void locations_add_target(Arena *arena, Locations *locations, const Configured *target,
                          bool as_tool);

typedef struct {
    const Locations *extra; /* searched along with the rule's own; may be NULL */
    bool with_data;         /* a Starlark rule's `data` counts too */
    bool exec_paths;        /* $(location) is $(execpath), not $(rootpath) */
    bool for_cmd;           /* paths are quoted for cmd.exe */
} LocationScope;

/* Whether the text between the parentheses is such a call. */
bool location_is_call(Str call);

/* Appends the sorted paths, quoted for a shell. The error has no place. */
MUST_USE bool location_expand(RuleContext *ctx, const LocationScope *scope, Str call, Buf *out,
                              Diag *err);

/* From the top of a runfiles tree, and not quoted. */
MUST_USE bool ctx_rlocation_path(RuleContext *ctx, const File *file, Str *path, Diag *err);

/* A path that a shell runs rather than looks up: "./a" for "a". */
Str path_callable(Arena *arena, Str path);

#endif
