/* The .dwo files of objects, which protobuf's own C++ rules pass along. Since --fission is refused,
 * there are none, and every context is the same. */
#ifndef THYME_CC_DEBUG_CONTEXT_H
#define THYME_CC_DEBUG_CONTEXT_H

#include "cc/support/record.h"

extern const RecordType debug_context_type;

/* The body of each function and method that gives a context. */
bool debug_context_give(Eval *ev, Value self, const Value *args, Value *result);

#endif
