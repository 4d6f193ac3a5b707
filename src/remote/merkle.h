/* A set of files as a tree of Directory messages, each named by its digest. */
#ifndef THYME_REMOTE_MERKLE_H
#define THYME_REMOTE_MERKLE_H

#include "exec/strategy.h"
#include "remote/blob.h"

/* Sorts `files`, whose paths are distinct, and appends the encoded folders. The root comes last. */
void merkle_build(Arena *arena, StagedFiles files, Blobs *folders);

/* Appends a blob for each file that has content. */
void merkle_list_files(Arena *arena, StagedFiles files, Blobs *blobs);

#endif
