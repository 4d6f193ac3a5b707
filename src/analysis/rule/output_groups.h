/* OutputGroupInfo: sets of files that a request builds by name. */
#ifndef THYME_ANALYSIS_RULE_OUTPUT_GROUPS_H
#define THYME_ANALYSIS_RULE_OUTPUT_GROUPS_H

#include "analysis/configured.h"

/* Built with any request, and inherited from dependencies. */
#define VALIDATION_GROUP "_validation"

/* Built with the default outputs, but not listed among them. */
#define HIDDEN_GROUP "_hidden_top_level_INTERNAL_"

typedef struct {
    Sym name;
    Value files; /* a depset */
} OutputGroup;

typedef VEC(OutputGroup) OutputGroupList;

typedef struct {
    Object header;
    size_t count;
    OutputGroup groups[]; /* sorted by name */
} OutputGroupInfo;

extern const Type output_group_info_type;

/* Keeps the list sorted, and joins groups of one name. The list grows in the heap's arena. */
void output_groups_add(Heap *heap, OutputGroupList *list, OutputGroup group);
Value output_group_info_new(Heap *heap, OutputGroupList list);

/* The groups that --output_groups asks for. Plain names replace the default groups; "+NAME" and
 * "-NAME" only change them. */
StrList output_groups_choose(Arena *arena, StrList items);

/* Never NULL: a target with no groups has an empty one. */
const OutputGroupInfo *configured_output_groups(const Configured *configured);

#endif
