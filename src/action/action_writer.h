/* Writes a stored action to a plan. */
#ifndef THYME_ACTION_ACTION_WRITER_H
#define THYME_ACTION_ACTION_WRITER_H

#include "action/set_writer.h"

/* Fails if another action makes one of its outputs in another way. */
MUST_USE bool action_write(PlanWriter *plan, SetWriter *sets, const Action *action, TargetId owner,
                           Diag *err);

#endif
