/* --disk_cache, in Bazel's layout: ac/12/1234... holds an ActionResult under its action's digest,
 * and cas/ab/abcd... a blob. Entries appear by a rename and are checked when they are read, so any
 * number of builds and threads can share a folder. An entry's time is that of its last use. */
#ifndef THYME_REMOTE_DISK_STORE_H
#define THYME_REMOTE_DISK_STORE_H

#include "remote/store.h"

typedef struct {
    Store store;
    Str dir;
    atomic_ullong bytes_added;
} DiskStore;

void disk_store_init(DiskStore *disk, Str dir);
void disk_store_set_time(Str path, int64_t time_ns);

/* Removes the entries that were used longest ago until the rest fit, and all that are older than
 * `most_age_s`. Either limit may be 0 for none. */
MUST_USE bool disk_store_trim(DiskStore *disk, uint64_t most_bytes, int64_t most_age_s, Diag *err);

#endif
