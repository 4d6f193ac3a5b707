/* `thyme whatif`: what a build with more flags would make and run, beside one without them. */
#ifndef THYME_TOOLS_EXPLAIN_WHATIF_H
#define THYME_TOOLS_EXPLAIN_WHATIF_H

#include "base/json.h"
#include "plan/plan.h"

typedef struct WhatifReport WhatifReport;

/* The report borrows from both plans. `flags` are the words that were added. */
const WhatifReport *whatif_compare(Arena *arena, const Plan *before, const Plan *after,
                                   StrList flags);

void whatif_report_text(const WhatifReport *report, Buf *out);
json_t *whatif_report_json(const WhatifReport *report);

#endif
