/* Every file that builds in one output base have looked at, with the last digest of each.
 *
 * Within a build a file is observed once, and that observation stands until file_table_refresh:
 * so all keys of one build agree on what a file held. A folder stands for all that is below it,
 * and each of those files has an entry too. One thread uses a table at a time. */
#ifndef THYME_STORE_FILE_TABLE_H
#define THYME_STORE_FILE_TABLE_H

#include "base/map.h"
#include "store/file_state.h"

/* For explaining a rebuild, and never for deciding on one. */
typedef struct {
    uint64_t content; /* a short form of it */
    int64_t since_ns; /* FileTable.now_ns of the build that first saw this content */
} Sighting;

typedef struct FileEntry FileEntry;
typedef VEC(FileEntry *) FileEntries;

struct FileEntry {
    Str path;        /* from the table's root, or absolute; ends in NUL */
    FileState known; /* the last that was hashed; the journal keeps it */
    Sighting last;   /* likewise */
    uint32_t id;
    uint8_t view; /* FileView; set it before the first observation */
    bool unsaved; /* `known` or `last` has changed, and the entry is in FileTable.unsaved */
    bool looked, hashed;
    bool may_be_remote; /* counts as there if a remote store has it; set it like `view` */

    /* These describe the file once `observed` is set. Of a VIEW_STAT that was vouched for, only
     * `mark` and `content` are known. */
    bool observed, executable;
    uint8_t kind;         /* OsKind; OS_KIND_ABSENT also if `error` kept it from being read */
    uint8_t error;        /* OsError */
    uint32_t observed_at; /* FileTable.observations, with this one */
    StatMark mark;
    Fingerprint content;
    FileEntries *children; /* of a folder */

    const struct ActionRecord *record; /* of the action whose first output this is */
};

/* Start with `{.arena = arena, .root = root}`, and end with file_table_free. */
typedef struct {
    Arena *arena;
    OsDir root;
    FileEntries entries; /* by id */
    FileEntries unsaved;
    StrMap by_path;
    size_t files_hashed;
    uint32_t observations;
    int64_t now_ns; /* names this build: the time of day, but later than any earlier build */
} FileTable;

void file_table_free(FileTable *table);

/* Finds or adds an entry. It stays in place as long as the table's arena. */
FileEntry *file_table_entry(FileTable *table, Str path);

/* Says that the file was seen with this mark a moment ago, which spares its first stat. */
void file_table_vouch(FileEntry *entry, StatMark mark);

/* Takes a digest that somebody else has computed. */
void file_table_remember(FileTable *table, FileEntry *entry, const FileState *state);

/* Updates `last`. Observing does this; it is also for entries that stand for no file. */
void file_table_note_content(FileTable *table, FileEntry *entry, Fingerprint content);

void file_table_observe(FileTable *table, FileEntry *entry);
void file_table_observe_all(FileTable *table, FileEntries entries); /* distinct; on all cores */
void file_table_refresh(FileTable *table, FileEntry *entry);

/* Drops all that is known of a file or folder that is about to be replaced. */
void file_table_forget(FileEntry *entry);

static inline bool file_entry_is_remote(const FileEntry *entry)
{
    return entry->may_be_remote && entry->mark == entry->known.mark &&
           file_state_is_remote(&entry->known);
}

/* Whether an observed file has not been written to since, not even with the same bytes. */
bool file_table_undisturbed(const FileTable *table, const FileEntry *entry);

#endif
