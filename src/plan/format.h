/* The plan file, shared by its reader and its writer.
 *
 *     PlanHeader | the tables in the order of TableId, each padded to 8 bytes
 *
 * All is in the machine's byte order, as a plan never leaves its output base. A string runs from
 * its offset to the NUL before the next one, so the offsets table has one row more than there are
 * strings. plan_verify checks all bounds at once, so readers need not. */
#ifndef THYME_PLAN_FORMAT_H
#define THYME_PLAN_FORMAT_H

#include "os/file.h"
#include "plan/plan.h"

/* Raise the last digit whenever a table's rows or their meaning change. */
#define PLAN_MAGIC "thymepl3"

typedef enum {
    TABLE_INFO,      /* one PlanInfo */
    TABLE_REQUESTED, /* TargetId */
    TABLE_OFFSETS,   /* uint32_t, into the text */
    TABLE_TEXT,      /* char */
    TABLE_IDS,       /* uint32_t */
    TABLE_WORDS,     /* Span of StrIds */
    TABLE_FILES,
    TABLE_LINKS,
    TABLE_SETS,
    TABLE_ARGS,
    TABLE_ACTIONS,
    TABLE_TARGETS,
    TABLE_COUNT,
} TableId;

typedef struct {
    char magic[8];
    Fingerprint id;              /* of each table in turn */
    uint64_t sizes[TABLE_COUNT]; /* in bytes, without padding */
} PlanHeader;

struct Plan {
    Str tables[TABLE_COUNT];
    Fingerprint id;
    OsMapping mapping; /* none while the plan is being written */
    Sym path;          /* likewise */
};

static inline size_t table_padding(size_t size)
{
    return (8 - size % 8) % 8;
}

Fingerprint plan_checksum(const Plan *plan);

#endif
