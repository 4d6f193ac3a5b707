/* Make variables and $(location) in one text. ctx_expand does the same for an attribute. */
#ifndef THYME_ANALYSIS_RULE_EXPAND_H
#define THYME_ANALYSIS_RULE_EXPAND_H

#include "analysis/rule/locations.h"

typedef struct {
    uint32_t how;    /* EXPAND_ flags, but for those that split */
    Value variables; /* a dict that wins over the rule's variables, or unset */

    /* As in LocationScope. */
    const Locations *extra;
    bool with_data;
    bool for_cmd; /* also, every `/` in what a variable or a location gives becomes a backslash */

    /* A rule's own variables, whose values are plain text; may be NULL. It appends the value and
     * sets `found`, or leaves both alone. Its error has no place. */
    bool (*special)(RuleContext *ctx, Str name, Buf *out, bool *found, Diag *err);
} Expansion;

/* The result lies in ctx->arena, or is `text` itself. The error has no place. */
MUST_USE bool expand_text(RuleContext *ctx, const Expansion *expansion, Str text, Str *out,
                          Diag *err);

/* The same for text that stands in an attribute, which an error then names. */
MUST_USE bool expand_attr_text(RuleContext *ctx, size_t attr, const Expansion *expansion, Str text,
                               Str *out, Diag *err);

/* A dict of all the rule's variables: ctx.var. */
Value ctx_variables(RuleContext *ctx);

#endif
