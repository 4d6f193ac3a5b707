/* What an output base remembers of its builds: the journal, and the plans of the last few.
 * The caller holds the output base's lock. */
#ifndef THYME_TOOLS_EXPLAIN_PAST_H
#define THYME_TOOLS_EXPLAIN_PAST_H

#include "base/label.h"
#include "base/layout.h"
#include "plan/shape.h"
#include "store/journal.h"
#include "tools/explain/action_diff.h"

typedef struct {
    Str path;
    bool is_opened;
    Plan *plan;   /* NULL if it is damaged or of another version */
    StrMap files; /* path to FileId */
    ShapeCache *shapes;
} PastPlan;

/* It must not move while it is open. */
typedef struct {
    Arena arena;
    const Layout *layout;
    FileTable table;
    Journal *journal;
    VEC(PastPlan) plans; /* newest first; each is opened when it is first needed */
} Past;

MUST_USE bool past_open(Past *past, const Layout *layout, Diag *err);
void past_close(Past *past); /* also after a failure to open */

typedef VEC(const ActionRecord *) Records;

/* The last run of the action that makes this file, or of the test that logs to it. May be NULL. */
const ActionRecord *past_maker_of(Past *past, Str path);

/* The last runs of a target's actions and tests, and of the makers of its outputs, the later steps
 * first. `label` has a package. False if no plan has the target; `others` then lists their labels.
 */
bool past_records_of(Past *past, const LabelParts *label, Records *records, StrList *others);

/* The action of that record, as it was with this shape. Its id is 0 if no plan has that. */
ActionOfPlan past_action(Past *past, const ActionRecord *record, Fingerprint shape);

static inline const FileEntry *past_file(const Past *past, uint32_t id)
{
    return past->table.entries.items[id];
}

#endif
