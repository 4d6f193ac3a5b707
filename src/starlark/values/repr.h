/* Writing values as text, for callers that can report a fault. */
#ifndef THYME_STARLARK_VALUES_REPR_H
#define THYME_STARLARK_VALUES_REPR_H

#include "starlark/values/object.h"

/* These fail where value_repr and value_str would cut the text short at a limit. */
MUST_USE bool eval_repr(Eval *ev, Value v, Buf *out);
MUST_USE bool eval_str(Eval *ev, Value v, Buf *out);

/* A repr that is short enough for a message. It lies in the Eval's heap. */
const char *eval_brief(Eval *ev, Value v);

/* Writes the reprs with commas between them. */
void repr_items(ValueSpan items, Buf *out);

/* Whether a limit has ended the running repr, so that a container need not go on. */
bool repr_is_cut(void);

#endif
