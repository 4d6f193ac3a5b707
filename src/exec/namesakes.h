/* A dependency file names the headers that a compiler found, and not the places where it looked
 * first. A new header there hides one of the same name in another system folder. So a system
 * header counts together with its namesakes: the files that more than one of those folders has.
 *
 * Only folders that two of them share are listed, a few dozen, and the receipt holds their stat
 * data. Installing a header with a new name therefore rebuilds nothing. */
#ifndef THYME_EXEC_NAMESAKES_H
#define THYME_EXEC_NAMESAKES_H

#include "plan/plan.h"
#include "store/file_table.h"

typedef struct Namesakes Namesakes;

/* Lists the folders of `system_dirs` now, and observes them in the table, whose arena it uses.
 * Sets `*is_racy` if one of them could change again and keep its stat data. */
Namesakes *namesakes_find(FileTable *table, const Plan *plan, SetId system_dirs, bool *is_racy);

/* Differs when the file gains or loses a namesake, and is 0 if it has none. The same on any
 * machine. `namesakes` may be NULL. */
uint64_t namesakes_key(Namesakes *namesakes, const FileEntry *file);

/* Those that were listed. */
FileEntries namesakes_folders(const Namesakes *namesakes);

#endif
