/* Finding what will break a build or its wheel, from the options, the plan, the sources and the
 * prebuilt libraries. Compilers are asked about themselves, but nothing of the project is built.
 * docs/findings/doctor.md lists what is found. The caller holds the output base's lock. */
#ifndef THYME_TOOLS_DOCTOR_DOCTOR_H
#define THYME_TOOLS_DOCTOR_DOCTOR_H

#include "base/layout.h"
#include "options/parse.h"
#include "plan/plan.h"
#include "tools/finding.h"

typedef struct {
    const Layout *layout;
    const Options *options;      /* those of the plan */
    const Options *test_options; /* with the `test` lines of the rc files too */
    const Plan *plan;            /* NULL if analysis gave none */
    const Findings *faults;      /* why analysis failed, or NULL if it did not */
} DoctorRequest;

/* Stops early if the user interrupts. */
void doctor_examine(const DoctorRequest *request, Findings *findings);

/* Says why a link has failed, if its inputs show that. `output` is the linker's. Does nothing for
 * any other action. */
void doctor_explain_link(const DoctorRequest *request, ActionId action, Str output,
                         Findings *findings);

#endif
