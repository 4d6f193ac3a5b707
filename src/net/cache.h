/* The repository cache, in Bazel's layout so that both tools can share one:
 *
 *     CACHE/content_addressable/sha256/HEX/file
 *     CACHE/content_addressable/sha256/HEX/id-HASH     empty; one for each canonical id
 *
 * Nothing in it is trusted: whoever takes a file checks it. */
#ifndef THYME_NET_CACHE_H
#define THYME_NET_CACHE_H

#include "net/checksum.h"

/* The file, if the cache has it under that id. An empty id takes any. Otherwise empty. */
Str cache_find(Arena *arena, Str cache, const Checksum *checksum, Str canonical_id);

/* Copies a file in. A fault costs only a later download, and so is a warning. */
void cache_add(Arena *arena, Str cache, const Checksum *checksum, Str canonical_id, Str file);

#endif
