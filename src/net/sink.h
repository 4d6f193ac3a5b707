/* A file that is hashed as it is written, and gets its name only when it is whole and right.
 * So a fault or a kill never leaves a wrong file under that name. */
#ifndef THYME_NET_SINK_H
#define THYME_NET_SINK_H

#include "base/fs.h"
#include "net/checksum.h"

typedef struct {
    Checksum sha256;
    Checksum wanted_kind; /* of the kind that sink_open was given, or none */
} SinkSums;

typedef struct {
    Str path, partial;
    OsFile file;
    OsError error; /* the first in writing */
    HashKind kind;
    Hasher sha256, other;
} Sink;

/* Makes missing parent folders. After success, call sink_finish once. */
MUST_USE bool sink_open(Sink *sink, Arena *arena, Str path, HashKind kind, Diag *err);

bool sink_write(Sink *sink, const void *bytes, size_t size);

/* Appends a file. The result is the fault in reading it. */
OsError sink_copy(Sink *sink, Arena *arena, Str from);

/* Ends the writing. */
SinkSums sink_sums(Sink *sink);

/* Gives the file its name if `keep`, and else removes it. Fails if any writing did. */
MUST_USE bool sink_finish(Sink *sink, bool keep, Diag *err);

#endif
