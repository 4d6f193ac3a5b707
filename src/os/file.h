/* Files and folders. Paths are UTF-8 with `/`; Windows also takes `\`. No handle is inherited by a
 * child unless it is named in an OsCommand. Any thread may call anything here. */
#ifndef THYME_OS_FILE_H
#define THYME_OS_FILE_H

#include "os/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { OS_PATH_MAX = 4096 }; /* bytes, with the terminator */

typedef struct {
    intptr_t handle;
} OsFile;

/* An open folder that relative paths start from. */
typedef struct {
    intptr_t handle;
} OsDir;

#define OS_NO_FILE ((OsFile){-1})
#define OS_CWD ((OsDir){-1})

typedef enum {
    OS_KIND_ABSENT,
    OS_KIND_FILE,
    OS_KIND_DIR,
    OS_KIND_LINK,
    OS_KIND_OTHER,
} OsKind;

/* Has no padding, so it may be hashed or compared as bytes. */
typedef struct {
    uint64_t size, inode;
    int64_t mtime_ns, ctime_ns;
    uint32_t kind; /* OsKind */
    uint32_t mode; /* permission bits */
} OsStat;

/* On an error `out` is zeroed, so its kind is OS_KIND_ABSENT. os_lstat does not follow a link. */
OsError os_stat(OsDir base, const char *path, OsStat *out);
OsError os_lstat(OsDir base, const char *path, OsStat *out);
OsError os_file_stat(OsFile file, OsStat *out);

typedef enum {
    OS_OPEN_READ,
    OS_OPEN_WRITE,  /* creates or empties */
    OS_OPEN_NEW,    /* creates, or fails with OS_EXISTS */
    OS_OPEN_APPEND, /* creates or keeps; for one writer and its children; also readable */
    OS_OPEN_UPDATE, /* creates or keeps; reads and writes anywhere */
} OsOpenMode;

OsError os_open(OsDir base, const char *path, OsOpenMode mode, OsFile *out);
/* `got` is less than `size` only at the end of the file. */
OsError os_read(OsFile file, void *into, size_t size, size_t *got);
OsError os_write(OsFile file, const void *bytes, size_t size);
OsError os_seek(OsFile file, uint64_t offset);
OsError os_truncate(OsFile file, uint64_t size); /* Windows refuses while it is mapped */
OsError os_close(OsFile file);
OsFile os_stdin(void);
OsFile os_stdout(void);
OsFile os_stderr(void);

OsError os_dir_open(const char *path, OsDir *out);
void os_dir_close(OsDir dir);

/* Visits every entry but `.` and `..`, in no order. A link has OS_KIND_LINK. */
typedef void (*OsEntryVisitor)(void *context, const char *name, OsKind kind);
OsError os_list(OsDir base, const char *path, OsEntryVisitor visit, void *context);

OsError os_make_dir(OsDir base, const char *path);
OsError os_remove_file(OsDir base, const char *path); /* or a link */
OsError os_remove_dir(OsDir base, const char *path);
OsError os_rename(const char *from, const char *to); /* atomic; replaces a file */
OsError os_hard_link(const char *file, const char *new_name);
OsError os_set_mode(OsDir base, const char *path, uint32_t mode);
OsError os_read_link(OsDir base, const char *path, char out[OS_PATH_MAX]);
OsError os_real_path(const char *path, char out[OS_PATH_MAX]);
OsError os_get_cwd(char out[OS_PATH_MAX]);
OsError os_set_cwd(const char *path);

typedef struct {
    const void *bytes; /* NULL for an empty file */
    size_t size;
} OsMapping;

OsError os_map(const char *path, OsMapping *out); /* read-only */
void os_unmap(OsMapping *mapping);

/* Takes an exclusive lock that lasts until the file is closed or the process dies.
 * Without `wait`, a lock held elsewhere gives OS_BUSY. */
OsError os_lock(OsFile file, bool wait);

/* The time that the file system would put on a file written now. It can lag the wall clock. */
int64_t os_file_clock_ns(void);

#endif
