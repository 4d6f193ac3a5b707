/* What one build depended on, and as what it saw each of those, for --watch.
 *
 * The build writes the list, and the process that started it reads it. Both are the same program,
 * so the file is plain records in its own layout, each followed by a path and a NUL. */
#ifndef THYME_CLI_WATCH_LIST_H
#define THYME_CLI_WATCH_LIST_H

#include "graph/facts.h"
#include "store/file_state.h"

typedef struct {
    Str path; /* absolute; ends in NUL */
    bool is_source;
    FactType type;    /* unless it is a source of an action */
    Observation seen; /* likewise */
    FileState state;  /* of a source */
} Watched;

/* Start with `{.arena = arena}`. One thread uses a list. */
typedef struct {
    Arena *arena;
    VEC(Watched) items;
} WatchList;

/* These copy the path. Variables are left out, as they cannot change. */
void watch_list_add_fact(WatchList *list, FactType type, Str path, const Observation *seen);
void watch_list_add_source(WatchList *list, Str path, const FileState *state);

/* For a file that was read at some time after `since_ns`, by os_file_clock_ns. */
void watch_list_add_file(WatchList *list, const Layout *layout, Str path, int64_t since_ns);

MUST_USE bool watch_list_write(const WatchList *list, Str path, Diag *err);

/* Appends the file's items, but for those that lie in the output base: builds write them. */
MUST_USE bool watch_list_read(WatchList *list, const Layout *layout, Str path, Diag *err);

/* Looks at every item, and remembers what it saw. Gives one that has changed, or an empty path. */
Str watch_list_poll(WatchList *list, const Layout *layout);

#endif
