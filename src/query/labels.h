/* The labels that a loaded target names. */
#ifndef THYME_QUERY_LABELS_H
#define THYME_QUERY_LABELS_H

#include "query/query.h"

typedef VEC(Label) Labels;

/* Appends those in an attribute's value, from all branches of a select(). */
void labels_of_value(Arena *arena, Value value, Labels *out);

/* Appends the target's dependencies, as far as the options want them. */
void labels_of_dependencies(const Query *query, const Target *target, Labels *out);

/* Appends the package groups that a visibility or an `includes` names. */
void labels_of_groups(const Query *query, const Target *target, Labels *out);

/* Whether the options want the edges of that attribute of the rule. */
bool labels_wanted(const Query *query, const Target *rule, size_t attr);

/* Loads the targets and appends their nodes. An error has the place of `from`. */
MUST_USE bool labels_to_nodes(Query *query, const Target *from, Labels labels, NodeList *out,
                              Diag *err);

#endif
