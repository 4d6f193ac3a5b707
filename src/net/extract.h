/* Extracting archives: zip, 7z, ar, and tar plain or with gzip, bzip2, xz or zstd. The format is
 * told by the content.
 *
 * Nothing is written outside the output folder, and no link that leads outside it is left: such an
 * entry is refused. A link with an absolute target is taken as starting at the archive's top. */
#ifndef THYME_NET_EXTRACT_H
#define THYME_NET_EXTRACT_H

#include "base/diag.h"
#include "base/map.h"

typedef struct {
    Str archive;
    Str shown; /* its name in messages */
    Str output;
    Str strip_prefix; /* only what lies below it is extracted */
    StrMap renames;   /* from an entry's name to a `const Str *`; applied before stripping */
} Extraction;

/* A failure may leave some of the files. The error has no place. */
MUST_USE bool net_extract(const Extraction *extraction, Diag *err);

/* The names at the archive's top, in its order. Folders end in `/`. */
MUST_USE bool net_archive_top(Arena *arena, Str archive, StrList *names, Diag *err);

#endif
