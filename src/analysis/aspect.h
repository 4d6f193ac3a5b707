/* Aspects: which apply to a target, which of them see each other, and the nodes that run them.
 *
 * One kind of node runs one aspect on one rule. Another makes a *view*: a copy of a target with the
 * providers of a list of aspects added. A dependent always sees views. */
#ifndef THYME_ANALYSIS_ASPECT_H
#define THYME_ANALYSIS_ASPECT_H

#include "analysis/rule/context.h"

/* It has no padding, since lists of these are interned by their bytes. */
typedef struct {
    const Aspect *aspect;
    uint64_t parameters; /* key_intern of a Value for each attribute, unset for its default */
} AspectUse;

/* In the order of application, each once. */
typedef VEC(AspectUse) AspectPath;

/* These append an aspect after those that it requires. Its public attributes come from the rule's
 * attributes of the same name, or from NAME=VALUE texts. The errors have no place. */
MUST_USE bool aspect_path_add_for_rule(Arena *arena, AspectPath *path, const Aspect *aspect,
                                       const Target *rule, const ResolvedAttr *attrs, Diag *err);
MUST_USE bool aspect_path_add_with_texts(Arena *arena, AspectPath *path, const Aspect *aspect,
                                         StrList texts, Diag *err);

/* Appends those of `applied` that travel along the attribute. */
void aspect_path_propagate(Arena *arena, AspectPath *path, AspectPath applied, Sym attr);

Value aspect_attr_value(AspectUse use, size_t attr);

/* The node's result is a Configured. It is the plain target's if no aspect can apply. */
NodeKey aspect_view_key(const Target *target, const Config *config, AspectPath path);

/* The same for --aspects. */
NodeKey aspect_requested_view_key(const Target *target, const Config *config, AspectPath path);

/* The `target` argument of the last aspect in `path`: a view with the others. The first awaits what
 * the second needs, and returns false if that is nothing. */
bool aspect_await_base(Task *task, const Target *rule, const Config *config, AspectPath path);
const Configured *aspect_base(Task *task, const Target *rule, const Config *config, AspectPath path,
                              Diag *err);

#endif
