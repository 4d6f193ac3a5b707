/* What one file holds. Digests decide whether a file has changed; stat data only avoids hashing.
 * Any thread may call these. */
#ifndef THYME_STORE_FILE_STATE_H
#define THYME_STORE_FILE_STATE_H

#include "base/digest.h"
#include "os/file.h"

/* Stands for all of a file's stat data: kind, mode, size, inode, mtime and ctime. */
typedef uint64_t StatMark;

/* Of a file that could change again without a change of its stat data. Matches no file. */
enum { MARK_RACY = 0 };

typedef enum {
    VIEW_SOURCE, /* follows links; others may write to it at any moment */
    VIEW_OUTPUT, /* follows links; is read-only, and so never racy */
    VIEW_LINK,   /* a link, whose text is its content */
    VIEW_STAT,   /* has no content but its own stat data */
} FileView;

typedef struct {
    StatMark mark;
    Digest digest; /* of a file's bytes or a link's text */
    uint32_t kind; /* OsKind */
    uint32_t executable;
} FileState;

static inline bool view_follows_links(FileView view)
{
    return view == VIEW_SOURCE || view == VIEW_OUTPUT;
}

/* The file's mark as it is now. Absence has a mark too. */
StatMark file_mark(OsDir base, const char *path, bool follow_links);

/* Of an output whose digest is known, as it was just written. */
FileState file_state_of_output(Str path, const Digest *digest);

/* Of an output that lies only in a remote store. It has the mark of a file that is absent. */
FileState file_state_of_remote(const Digest *digest);
bool file_state_is_remote(const FileState *state);

/* Takes the digest from `known` if that has the file's mark, and otherwise reads the file and sets
 * `hashed`. Absence is a state, and no error. */
OsError file_state_read(OsDir base, const char *path, FileView view, const FileState *known,
                        FileState *out, bool *hashed);

#endif
