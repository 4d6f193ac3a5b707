/* Content that is known by its digest, in memory or in a file. Every byte that goes to a store or
 * comes from one passes through here, and is checked against the digest. */
#ifndef THYME_REMOTE_BLOB_H
#define THYME_REMOTE_BLOB_H

#include "base/digest.h"
#include "os/file.h"
#include "remote/lane.h"

typedef struct {
    Digest digest;
    Str path;        /* absolute, and ends in NUL; if empty, the content is `bytes` */
    Str bytes;       /* a download sets it */
    bool is_remote;  /* to upload: the file is not there, as only the store had it */
    bool keeps_file; /* to download: another job may have got it first, and then it stays */
} Blob;

typedef VEC(Blob *) Blobs;

Blob *blob_of_bytes(Arena *arena, Str bytes);
Str digest_hash(Arena *arena, const Digest *digest);
Str digest_name(Arena *arena, const Digest *digest); /* "HASH/SIZE" */

/* Faults go to the ask. */
typedef struct {
    const Blob *blob;
    Ask *ask;
    uint64_t offset;
    bool is_open;
    OsFile file;
    Digester digester;
} BlobReader;

/* Fills all of `into`, which must not reach past the end. The last part is given only if all
 * matches the digest, so a store never gets the whole of a file that has changed. */
MUST_USE bool blob_read(BlobReader *reader, void *into, size_t size);
void blob_reader_close(BlobReader *reader); /* also makes it start over */

static inline uint64_t blob_left(const BlobReader *reader)
{
    return reader->blob->digest.size - reader->offset;
}

/* A file is written under another name, which it loses only when it is whole and right. */
typedef struct {
    Blob *blob;
    Ask *ask;
    uint32_t mode; /* 0 for that of an output */
    bool is_begun;
    Str temporary;
    OsFile file;
    Buf bytes;
    Digester digester;
} BlobWriter;

MUST_USE bool blob_write(BlobWriter *writer, Str bytes);
bool blob_writer_finish(BlobWriter *writer);
void blob_writer_drop(BlobWriter *writer); /* also makes it start over */

/* All three steps at once. */
bool blob_fill(Blob *blob, Ask *ask, Str bytes);

#endif
