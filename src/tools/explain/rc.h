/* `thyme rc`: the options in effect, each with its origin and what it overrode. */
#ifndef THYME_TOOLS_EXPLAIN_RC_H
#define THYME_TOOLS_EXPLAIN_RC_H

#include "base/json.h"
#include "options/options.h"

/* Files below `workspace` are named from there. */
void rc_report_text(const Options *options, Str workspace, Buf *out);
json_t *rc_report_json(const Options *options);

#endif
