/* Working out why a task must run, which its record keeps for `thyme why`. */
#ifndef THYME_EXEC_CAUSE_H
#define THYME_EXEC_CAUSE_H

#include "exec/build.h"

/* An inherited variable has an entry in the file table, with this before its name. Its value is
 * not kept, as it may be a secret. */
#define CAUSE_VARIABLE_PREFIX "\1"

/* `record` is the task's last one, which does not hold, or NULL. `inputs` are the files that count
 * whatever the command reads, and `env` has the words of its environment. */
Cause cause_find(Build *build, const Task *task, const ActionRecord *record, U32List inputs,
                 StrList env);

void cause_observe_variable(Build *build, Str name);

#endif
