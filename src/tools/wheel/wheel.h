/* Making a wheel of the requested targets of a plan:
 *
 *     Wheel *wheel = wheel_new(...);     checks the flags
 *     wheel_check_plan(wheel, plan)      refuses what cannot work, before anything is built
 *     ... build ...
 *     wheel_write(wheel)                 stages, tags, packs and audits
 *
 * What is wrong with the wheel itself joins the findings. All lives as long as the process. */
#ifndef THYME_TOOLS_WHEEL_WHEEL_H
#define THYME_TOOLS_WHEEL_WHEEL_H

#include "plan/plan.h"
#include "tools/finding.h"
#include "tools/wheel/project.h"

#define WHEEL_EDITABLE_DIR ".thyme-editable" /* as in python/thyme_build/editable.py */

typedef struct Wheel Wheel;

/* `folder` is absolute. */
Wheel *wheel_new(const WheelProject *project, const Options *options, Str folder,
                 Findings *findings, Diag *err);

/* The plan is one of GOAL_WHEEL, and stays open while the wheel is used. */
MUST_USE bool wheel_check_plan(Wheel *wheel, const Plan *plan, Diag *err);

typedef struct {
    Str path; /* empty if the findings have an error: such a wheel is not kept */
    StrList files;
    StrList unstaged; /* Python files of the package that no target brings */
} WheelResult;

MUST_USE bool wheel_write(Wheel *wheel, WheelResult *out, Diag *err);

#endif
