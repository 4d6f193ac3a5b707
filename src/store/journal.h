/* What builds have learnt, kept from one to the next: the file table, and the last record of each
 * action. Both lie in one record log, so that whatever a kill cuts off, no record names a file
 * that is not there. The last record of a file or an action wins, and the log is written anew when
 * a third of it is dead. Damage loses records, and so only makes actions run again.
 *
 * An action is known by its first output. */
#ifndef THYME_STORE_JOURNAL_H
#define THYME_STORE_JOURNAL_H

#include "base/diag.h"
#include "store/file_table.h"

typedef enum {
    CAUSE_FIRST_RUN, /* it had no record */
    CAUSE_INPUTS,    /* `files` changed; if there are none, its shape did */
    CAUSE_OUTPUTS,   /* `files`, which it had made, were removed or altered */
    CAUSE_NO_REUSE,  /* nothing changed, but the last result of this test did not count */
} CauseKind;

enum { MOST_CAUSES = 6 };

/* Why an action ran. */
typedef struct {
    Fingerprint earlier_shape;
    uint32_t kind;               /* CauseKind */
    uint32_t file_count;         /* may be more than are listed */
    uint32_t files[MOST_CAUSES]; /* ids */
} Cause;

typedef struct ActionRecord {
    uint32_t tag;    /* the journal's own */
    uint32_t output; /* the id of its first output */
    Fingerprint shape;
    Fingerprint key; /* of its inputs and of the contents of `files` */
    int64_t ran_ns;  /* FileTable.now_ns of its build; the journal sets it */
    Cause cause;
    uint32_t duration_ms, peak_memory_mb;
    uint32_t outcome; /* of a test */
    uint32_t output_count, file_count;
    uint32_t unused;
    uint32_t files[]; /* ids: its outputs, and the inputs that showed only when it ran */
} ActionRecord;

typedef struct Journal Journal;

/* Fills the empty `table`, and sets FileEntry.record, which lasts until journal_close.
 * `version` is that of the meaning which the caller gives to records; another opens empty. */
Journal *journal_open(Str path, uint16_t version, FileTable *table, Diag *err);

/* Takes the fields from `head`, but for those that `output` and `files` give. */
void journal_put(Journal *journal, FileEntry *output, const ActionRecord *head, FileEntries files);

/* Writes the new records and the changes to the table. */
MUST_USE bool journal_flush(Journal *journal, Diag *err);

/* Flushes, and frees the journal whether or not that works. */
MUST_USE bool journal_close(Journal *journal, Diag *err);

#endif
