/* The plan's actions as tasks. */
#ifndef THYME_EXEC_ACTION_H
#define THYME_EXEC_ACTION_H

#include "exec/build.h"

extern const TaskKind action_kind;

#endif
