/* Starlark's `cc_common` and ctx.fragments.cpp. Each table is ended by a row with no name. */
#ifndef THYME_CC_API_API_H
#define THYME_CC_API_API_H

#include "cc/link/link.h"

extern const Builtin cc_feature_functions[]; /* features, variables and command lines */
extern const Builtin cc_context_functions[]; /* making and merging the parts of CcInfo */
extern const Builtin cc_action_functions[];  /* compile, link and what they return */

Value cc_fragment_new(RuleContext *ctx);

/* ---- Reading arguments ---- */

enum { T_ITEMS = T_SEQUENCE | T_DEPSET | T_NONE };

/* These take a list, tuple or depset, None, or an argument that was left out. Results lie in the
 * Eval's heap. `what` names the argument in the error. */
MUST_USE bool api_items(Eval *ev, Value argument, const char *what, const Type *type,
                        ValueList *out);
MUST_USE bool api_files(Eval *ev, Value argument, const char *what, FileList *out);
MUST_USE bool api_strings(Eval *ev, Value argument, const char *what, StrList *out);
MUST_USE bool api_contexts(Eval *ev, Value argument, const char *what, ContextList *out);

/* The linker inputs of each of some LinkingContexts. */
MUST_USE bool api_linker_inputs(Eval *ev, Value argument, const char *what, ValueList *out);

/* A depset whose items all have the type, without flattening one that is given. */
MUST_USE bool api_set(Eval *ev, Value argument, const char *what, const Type *type, Value *out);

const Type *api_string_type(void);
Str api_string(Value argument);       /* empty if it is left out or None */
const File *api_file(Value argument); /* NULL likewise */
bool api_bool(Value argument, bool fallback);

/* From `ctx` or `ctx.actions`. */
RuleContext *api_rule_context(Eval *ev, Value argument);

#define FEATURES_PARAM                                                      \
    {                                                                       \
        "feature_configuration", 0, P_NAMED | P_REQUIRED, &cc_features_type \
    }
#define TOOLCHAIN_PARAM                                                  \
    {                                                                    \
        "cc_toolchain", 0, P_NAMED | P_REQUIRED, &cc_toolchain_type.type \
    }

static inline const CcFeatures *api_features(Value argument)
{
    return value_as(argument, &cc_features_type);
}

#endif
