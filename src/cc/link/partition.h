/* `dynamic_deps`: which libraries a link takes in, and which it gets from shared libraries that
 * export them. */
#ifndef THYME_CC_LINK_PARTITION_H
#define THYME_CC_LINK_PARTITION_H

#include "analysis/rule/context.h"
#include "cc/info.h"

/* Instances are structs:
 *     linker_input            for a link against it
 *     exports                 labels, as strings, of the libraries that it stands in for
 *     link_once_static_libs   likewise, of those in it that no other link may take in
 *     dynamic_deps            a depset of such structs, for the shared libraries below it */
extern const Provider cc_shared_library_info_provider;

/* Structs whose `owners`, if given, are the labels that a target's linker inputs carry. */
extern const Provider cc_shared_library_hint_provider;

/* A label as the lists above have it. */
Str partition_label_text(Arena *arena, Label label);

typedef struct {
    const LinkerInput *input;
    bool is_taken_in; /* rather than a shared library's own */
    bool is_top;      /* no other library with code lies between it and the link */
    bool may_repeat;  /* its target has the tag LINKABLE_MORE_THAN_ONCE */
} PartitionEntry;

typedef struct {
    VEC(PartitionEntry) entries; /* in link order */
    Value shared_libraries;      /* a depset of the structs of all dynamic dependencies */
    StrMap exporters;            /* by exported label: a LinkerInput */
} Partition;

/* Sorts out `linker_inputs`, which came from `deps`. `attr` is dynamic_deps. */
MUST_USE bool partition_inputs(RuleContext *ctx, size_t attr, DepList deps, Value linker_inputs,
                               Partition *out, Diag *err);

#endif
