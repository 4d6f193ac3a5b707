#include "remote/merkle.h"

#include "remote/messages.h"

#include <stdlib.h>

/* Part by part, so that all of a folder is together, and its names are in order. */
static int compare_paths(const void *first, const void *second)
{
    Str a = ((const StagedFile *)first)->path, b = ((const StagedFile *)second)->path;
    size_t at = 0;
    while (at < a.len && at < b.len && a.ptr[at] == b.ptr[at])
        at++;
    if (at == a.len || at == b.len)
        return (at < a.len) - (at < b.len);
    int x = a.ptr[at] == '/' ? 0 : (uint8_t)a.ptr[at],
        y = b.ptr[at] == '/' ? 0 : (uint8_t)b.ptr[at];
    return x - y;
}

typedef struct {
    Arena *arena, *scratch;
    const StagedFile *next, *end;
    Blobs *folders;
} Builder;

/* Takes the files whose paths start with `prefix`. The length of a path bounds the recursion. */
static const Blob *build_folder(Builder *builder, Str prefix)
{
    Arena *scratch = builder->scratch;
    ArenaMark mark = arena_mark(scratch);
    PbDirectory *folder = PB_NEW(scratch, Directory, .files = NULL);
    while (builder->next < builder->end && str_starts_with(builder->next->path, prefix)) {
        const StagedFile *file = builder->next;
        Str name, below;
        bool is_below = str_cut(str_skip(file->path, prefix.len), '/', &name, &below);
        builder->next += !is_below;
        if (is_below || file->kind == STAGED_DIR) {
            Str inner =
                str_concat(scratch, str_prefix(file->path, prefix.len + name.len), STR("/"));
            const Blob *child = build_folder(builder, inner);
            PB_ADD(
                scratch, folder, directories,
                PB_NEW(scratch, DirectoryNode, pb_text(name), pb_digest(scratch, &child->digest)));
        } else if (file->kind == STAGED_LINK) {
            PB_ADD(scratch, folder, links,
                   PB_NEW(scratch, Pair, pb_text(name), pb_text(file->source)));
        } else {
            PB_ADD(scratch, folder, files,
                   PB_NEW(scratch, File, pb_text(name), pb_digest(scratch, &file->digest),
                          file->is_executable));
        }
    }
    Blob *blob = blob_of_bytes(builder->arena, pb_encode(builder->arena, folder));
    vec_push(builder->arena, builder->folders, blob);
    arena_release(mark);
    return blob;
}

void merkle_build(Arena *arena, StagedFiles files, Blobs *folders)
{
    ArenaMark scratch = scratch_begin(arena);
    Builder builder = {arena, scratch.arena, files.items, files.items, folders};
    if (files.count) {
        qsort(files.items, files.count, sizeof *files.items, compare_paths);
        builder.end += files.count;
    }
    build_folder(&builder, STR(""));
    arena_release(scratch);
}

void merkle_list_files(Arena *arena, StagedFiles files, Blobs *blobs)
{
    for (size_t i = 0; i < files.count; i++) {
        const StagedFile *file = &files.items[i];
        if (file->kind != STAGED_FILE || !file->digest.size)
            continue;
        Blob *blob = ARENA_NEW(arena, Blob);
        *blob = (Blob){file->digest, file->source, .is_remote = file->is_remote};
        vec_push(arena, blobs, blob);
    }
}
