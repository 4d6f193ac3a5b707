/* Lists and sets of strings that many targets have in common, kept once for the process so that
 * the plan also holds them once. Any thread may call these. */
#ifndef THYME_CC_SUPPORT_STRINGS_H
#define THYME_CC_SUPPORT_STRINGS_H

#include "starlark/depset.h"

/* A set with no children and at most this many items is cheaper to copy than to refer to. */
enum { SMALL_SET = 16 };

/* A frozen list, the same one for equal words. */
Value shared_list(StrList words);

/* A frozen depset likewise; VALUE_UNSET if there are no words. */
Value shared_set(StrList words);

bool set_is_small(Value depset);

/* The strings of each depset in turn, each only where it first occurs. Small results are shared,
 * so that a chain of libraries that all add the same folder stays a single node. */
Value string_sets_join(Heap *heap, ValueList sets);

void strings_append(Arena *arena, StrList *list, StrList more);

#endif
