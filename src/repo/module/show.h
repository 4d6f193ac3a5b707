/* The module graph as text, for `mod`. */
#ifndef THYME_REPO_MODULE_SHOW_H
#define THYME_REPO_MODULE_SHOW_H

#include "repo/module/graph.h"

typedef struct {
    int64_t depth; /* of the deepest line; the root's is 0 */
    bool with_implicit, is_ascii;
} TreeStyle;

/* Appends the selected modules that "NAME", "NAME@VERSION", "@APPARENT" or "<root>" stands for. */
MUST_USE bool mod_match(Arena *arena, const ModGraph *graph, Str text, ModNodeList *nodes,
                        Diag *err);

/* Draws the root, and below it the `tops` with their dependencies; the root among them stands for
 * its own. A module's dependencies are drawn once, where it is nearest to the top. `out` has an
 * arena. */
void mod_show_tree(const ModGraph *graph, ModNodeList tops, TreeStyle style, Buf *out);

/* Tells who needs the module, and why it has its version. */
void mod_show_reasons(const ModGraph *graph, const ModNode *node, Buf *out);

#endif
