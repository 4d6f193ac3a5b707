/* One action with all spelled out, for the printers. What the report leaves out is empty. */
#ifndef THYME_QUERY_AQUERY_VIEW_H
#define THYME_QUERY_AQUERY_VIEW_H

#include "plan/shape.h"
#include "query/aquery_print.h"

typedef struct {
    Str path;
    StrList arguments;
} ViewParamFile;

typedef struct {
    const PlanAction *action;
    const PlanTarget *owner;
    Str key;
    StrList arguments;              /* with those that go in parameter files in their places */
    StrList env, exec_info;         /* NAME=VALUE, or for the second also NAME alone */
    VEC(ViewParamFile) param_files; /* inputs that hold an Args object */

    bool has_content;
    Str content;           /* of a written file */
    Str template_source;   /* of an expanded template... */
    StrList substitutions; /* ...and from, to, from, to */
} ActionView;

MUST_USE bool action_view(Arena *arena, const ActionReport *report, ShapeCache *shapes,
                          ActionId action, ActionView *out, Diag *err);

/* FileIds, each once and in no particular order. */
U32List action_view_inputs(Arena *arena, const Plan *plan, const PlanAction *action);

#endif
