/* An append-only log that survives a kill at any byte.
 *
 * After a header of 8 bytes that holds the version, each record is
 *     u32 length | u32 checksum of the payload | payload | zeros up to a multiple of 8
 * in the machine's byte order, so a payload is aligned and is used straight from the mapped file.
 *
 * Appends are not synced: a lost record only makes work be done again.
 * One thread uses a log at a time. */
#ifndef THYME_STORE_RECORD_LOG_H
#define THYME_STORE_RECORD_LOG_H

#include "base/diag.h"

typedef struct RecordLog RecordLog;

/* The payload lasts until the log is closed. False rejects the record as damaged. */
typedef bool (*RecordReader)(void *context, Str payload);

/* Opens or creates the log and reads its records, oldest first. The first damaged record and all
 * after it are dropped. A log of another version opens empty. NULL means an I/O error. */
RecordLog *record_log_open(Str path, uint32_t version, RecordReader read, void *context, Diag *err);

/* The payload is `head` followed by `tail`. It reaches the file at the next flush. */
void record_log_add(RecordLog *log, Str head, Str tail);
MUST_USE bool record_log_flush(RecordLog *log, Diag *err);

/* Makes the log begin anew with the records added from now on. The file stays as it is until
 * record_log_close replaces it whole, and there must be no flush in between. */
void record_log_restart(RecordLog *log);

/* Flushes, and frees the log whether or not that works. */
MUST_USE bool record_log_close(RecordLog *log, Diag *err);

#endif
