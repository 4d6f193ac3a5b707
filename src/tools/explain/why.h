/* `thyme why`: from the last rebuild of a target or a file back to what set it off. */
#ifndef THYME_TOOLS_EXPLAIN_WHY_H
#define THYME_TOOLS_EXPLAIN_WHY_H

#include "tools/explain/past.h"

typedef struct WhyReport WhyReport;

/* `subject` is a label or a path as the user typed it. The report lasts until past_close. */
const WhyReport *why_explain(Past *past, Str subject, Diag *err);

void why_report_text(const WhyReport *report, Buf *out);
json_t *why_report_json(const WhyReport *report);

#endif
