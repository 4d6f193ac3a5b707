/* Targets and attribute values in the words that queries match and print. */
#ifndef THYME_QUERY_DESCRIBE_H
#define THYME_QUERY_DESCRIBE_H

#include "query/query.h"

/* "//a:b", or "@name//a:b" by the name that the main repository knows, or else "@@name//a:b". */
Str describe_label(const Query *query, Label label);

/* "cc_library rule", "source file", "generated file" or "package group". */
Str describe_kind(Arena *arena, const Target *target);

/* A source file is its own place. */
Str describe_location(Arena *arena, const Target *target);

/* With select() resolved, in a configured query. */
Value node_attr(const QueryNode *node, size_t index);

/* Whether the BUILD file gives the attribute. As in Bazel, so does a macro for generator_name and
 * its kin. */
bool attr_is_specified(const Target *rule, size_t index);

enum { QUERY_MAX_ATTR_VALUES = 1 << 16 };

/* Appends each value that the attribute can take, as attr() sees it: "[a, b]", "{k=v}", "1". */
MUST_USE bool describe_attr_values(const Query *query, Arena *arena, const QueryNode *node,
                                   size_t index, StrList *out, Diag *err);

/* As it would stand in a BUILD file. */
void describe_as_starlark(const Query *query, Value value, Buf *out);

#endif
