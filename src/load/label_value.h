/* Labels as Starlark values. They take no memory. */
#ifndef THYME_LOAD_LABEL_VALUE_H
#define THYME_LOAD_LABEL_VALUE_H

#include "base/label.h"
#include "starlark/eval.h"

extern const Type label_type;

static inline Value label_value(Label label)
{
    return value_handle(label.id);
}

static inline bool value_as_label(Value v, Label *label)
{
    return value_as_handle(v, &label->id);
}

/* That of the calling file, or the main repository's root if it has none. */
PackageId eval_caller_package(const Eval *ev);

/* A Label as it is; a string as Label() would read it in the calling file. */
MUST_USE bool eval_label(Eval *ev, Value text_or_label, Label *out);

#endif
