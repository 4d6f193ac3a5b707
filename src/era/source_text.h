/* Searching a workspace's Starlark or Python files as text. Private to this folder. */
#ifndef THYME_ERA_SOURCE_TEXT_H
#define THYME_ERA_SOURCE_TEXT_H

#include "base/diag.h"

typedef struct {
    Sym path;
    Str text; /* with each comment blanked out; empty if there is no such file */
} SourceText;

/* "WORKSPACE" also stands for WORKSPACE.bazel. `workspace` may be empty. */
MUST_USE bool source_read(Arena *arena, Str workspace, const char *name, SourceText *out,
                          Diag *err);

/* Moves `rest`, a tail of the text, past the next place where `marker` starts a name. */
bool source_find(const SourceText *file, Str *rest, Str marker);

/* Moves `rest` past its next quoted text. */
bool source_next_literal(Str *rest, Str *before, Str *literal);

Loc source_loc(const SourceText *file, Str part);

#endif
