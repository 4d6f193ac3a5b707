/* Files of the build: Starlark's File. They are frozen from birth, and equal if their paths are. */
#ifndef THYME_ACTION_FILE_H
#define THYME_ACTION_FILE_H

#include "base/label.h"
#include "plan/plan.h"
#include "starlark/value.h"

typedef struct {
    Object header;
    Sym path;          /* from the execution root */
    uint16_t root_len; /* as in PlanFile */
    uint16_t kind;     /* FileKind */
    Label owner;
} File;

extern const Type file_type;

const File *file_source(Label label);
const File *file_host(Str absolute_path);

/* `root` is as "bazel-out/k8-opt/bin", and `path` is below it. */
const File *file_generated(Str root, Str path, FileKind kind, Label owner);

Str file_path(const File *file);
Str file_root_relative_path(const File *file);       /* "a/b.c" or "external/repo/a/b.c" */
Str file_short_path(Arena *arena, const File *file); /* "a/b.c" or "../repo/a/b.c" */

static inline const File *value_as_file(Value v)
{
    return value_as(v, &file_type);
}

typedef VEC(const File *) FileList;

/* Starlark's `root`: "bazel-out/k8-opt/bin", or empty for the sources. */
Value file_root_new(Heap *heap, Str path);
bool value_as_file_root(Value v, Str *path);

/* Appends the files of a depset, list or tuple that holds nothing else. */
void files_append(Arena *arena, FileList *list, Value set);

Value files_to_list(Heap *heap, FileList files);
Value files_to_depset(Heap *heap, FileList files);

/* The only file of a depset, or NULL if it has none or several. It stops at the second. */
const File *files_single(Value depset);

/* Checks that `set` is None, unset, or a depset, list or tuple of files. */
MUST_USE bool files_check(Eval *ev, Value set, const char *what);

#endif
