/* A receipt lists every file that one successful build observed, with its stat mark, and the
 * variables that its actions inherited. While all of that holds, the same build has nothing to do,
 * and nothing else needs reading: not the journal, and not the plan's actions.
 *
 * A receipt speaks only of the disk, so it stays true whatever other builds do in between.
 *
 * Its file is mapped and used in place:
 *     header | files | folders | text | the caller's note
 * Files are grouped by a folder above them, so that the kernel resolves that folder's path once. */
#ifndef THYME_STORE_RECEIPT_H
#define THYME_STORE_RECEIPT_H

#include "base/diag.h"
#include "store/file_table.h"

typedef struct Receipt Receipt;

/* Lists the observed entries of `table`. The folder keeps only the newest few receipts. */
MUST_USE bool receipt_write(Str dir, Fingerprint build, const FileTable *table, StrList variables,
                            Str note, Diag *err);

/* NULL if there is none for this build, or it is damaged or of another version. */
Receipt *receipt_open(Arena *arena, Str dir, Fingerprint build);
void receipt_close(Receipt *receipt);

/* Stats every file, on all cores. `root` is the path of the table's root, and ends in NUL. */
bool receipt_holds(Receipt *receipt, Str root);

/* After receipt_holds, passes on what it found unchanged, so that no file needs a second stat. */
void receipt_vouch(const Receipt *receipt, FileTable *table);

Str receipt_note(const Receipt *receipt);

#endif
