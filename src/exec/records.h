/* The journal of an output base, for builds and for those who explain them. */
#ifndef THYME_EXEC_RECORDS_H
#define THYME_EXEC_RECORDS_H

#include "base/layout.h"
#include "base/path.h"
#include "store/journal.h"

/* Raise it when the same plan would be carried out differently. */
enum { EXEC_VERSION = 2 };

static inline Journal *exec_open_journal(const Layout *layout, FileTable *table, Diag *err)
{
    Str path = path_join(table->arena, layout->state, STR("journal"));
    return journal_open(path, EXEC_VERSION, table, err);
}

#endif
