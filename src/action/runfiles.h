/* The files that a program needs when it runs: Starlark's `runfiles`. NULL is the empty one. */
#ifndef THYME_ACTION_RUNFILES_H
#define THYME_ACTION_RUNFILES_H

#include "action/file.h"
#include "starlark/depset.h"

typedef struct {
    Object header;
    Value files;             /* a depset of files */
    Value links, root_links; /* depsets of RunfilesLink */
    bool init_py;            /* the tree gets empty __init__.py files; merging keeps this */
} Runfiles;

typedef struct {
    Object header;
    Value path; /* a string */
    const File *file;
} RunfilesLink;

extern const Type runfiles_type, runfiles_link_type;

/* Start with `{.arena = arena}`. */
typedef struct {
    Arena *arena;
    DepsetBuilder files, links, root_links;
    bool init_py;
    const Runfiles *last_merged;
} RunfilesBuilder;

void runfiles_add_file(RunfilesBuilder *builder, const File *file);
void runfiles_add_files(RunfilesBuilder *builder, Value depset);
void runfiles_add_link(RunfilesBuilder *builder, Value link, bool at_root);
void runfiles_add_links(RunfilesBuilder *builder, Value depset, bool at_root);
void runfiles_merge(RunfilesBuilder *builder, const Runfiles *other);
const Runfiles *runfiles_build(RunfilesBuilder *builder, Heap *heap);

Value runfiles_link_new(Heap *heap, Value path, const File *file);

/* Between C, where the empty one is NULL, and Starlark. */
Value runfiles_value(const Runfiles *runfiles);
const Runfiles *value_as_runfiles(Value v); /* NULL also for None and VALUE_UNSET */

#endif
