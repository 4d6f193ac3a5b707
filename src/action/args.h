/* Starlark's Args: the recipe for part of a command line. */
#ifndef THYME_ACTION_ARGS_H
#define THYME_ACTION_ARGS_H

#include "action/action.h"

extern const Type args_type;

Value args_new(Heap *heap);

/* Whether use_param_file was called. */
bool args_have_param_file(Value args);

/* Appends the arguments as they are now. `param_file` is the path of their parameter file, if
 * they have one. */
void args_append(Command *command, Value args, Str param_file);

/* Appends the arguments as the content of an ACTION_WRITE. */
void args_append_content(Command *command, Value args);

/* A depset of the folders whose contents the arguments list. They must be built first. */
Value args_trees(Heap *heap, Value args);

/* Checks that a format, which may be None or unset, has one "%s" and otherwise only "%%". */
MUST_USE bool args_check_format(Eval *ev, Value format, const char *what);
Str args_apply_format(Arena *arena, Str format, Str text);

/* Checks a `map_each`, which may be None or unset: a closure needs `allow_closure`. */
MUST_USE bool args_check_map_each(Eval *ev, Value function, Value allow_closure);

#endif
