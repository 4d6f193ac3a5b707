#include "remote/capture.h"

#include "base/fs.h"
#include "base/map.h"
#include "base/path.h"
#include "os/machine.h"
#include "remote/merkle.h"

bool link_stays_inside(Arena *arena, Str path, Str text)
{
    Str end = path_normalize(arena, path_join(arena, path_dirname(path), text));
    return text.len && !path_is_absolute(text) && !path_is_under(end, STR(".."), NULL) &&
           str_find_char(text, '\\') == STR_NPOS;
}

/* A link that would mean nothing on another machine is taken as the file that it leads to. */
static bool describe(Job *job, Str path, bool is_link, StagedFile *out)
{
    Arena *arena = &job->arena;
    Str absolute = site_path(arena, job->site, path);
    char text[OS_PATH_MAX];
    OsStat stat;
    os_lstat(OS_CWD, absolute.ptr, &stat);
    *out = (StagedFile){path, absolute, .kind = STAGED_DIR};
    if (stat.kind == OS_KIND_DIR)
        return true;
    if (stat.kind == OS_KIND_LINK && !os_read_link(OS_CWD, absolute.ptr, text) &&
        (is_link || link_stays_inside(arena, path, str_from(text)))) {
        *out = (StagedFile){path, str_copy(arena, str_from(text)), .kind = STAGED_LINK};
        return true;
    }
    Diag ignored;
    *out = (StagedFile){path, absolute, .kind = STAGED_FILE, .is_executable = true};
    return fs_kind(absolute) == OS_KIND_FILE && fs_digest(absolute, &out->digest, &ignored);
}

/* The paths are from `top`. The length of a path bounds the recursion. */
static bool list_folder(Job *job, Str top, Str folder, StagedFiles *files)
{
    Listing listing;
    Diag ignored;
    if (!fs_list(&job->arena, site_path(&job->arena, job->site, folder), &listing, &ignored))
        return false;
    for (size_t i = 0; i < listing.count; i++) {
        Str path = path_join(&job->arena, folder, listing.items[i].name);
        StagedFile file;
        if (!describe(job, path, false, &file) ||
            (file.kind == STAGED_DIR && !list_folder(job, top, path, files)))
            return false;
        file.path = str_skip(path, top.len + 1);
        vec_push(&job->arena, files, file);
    }
    return true;
}

static bool add_folder(Job *job, Str path, PbActionResult *result, Blobs *blobs)
{
    Arena *arena = &job->arena;
    StagedFiles files = {0};
    Blobs folders = {0};
    if (!list_folder(job, path, path, &files))
        return false;
    merkle_build(arena, files, &folders);
    merkle_list_files(arena, files, blobs);

    /* The Tree holds the folders, but some servers drop a result unless they have each as a blob.
     */
    for (size_t i = 0; i < folders.count; i++)
        if (folders.items[i]->digest.size)
            vec_push(arena, blobs, folders.items[i]);

    PbTree *tree = PB_NEW(arena, Tree, .root = NULL);
    PB_ADD(arena, tree, root, pb_text(vec_pop(&folders)->bytes));
    StrMap seen = {0};
    while (folders.count) {
        Str bytes = vec_pop(&folders)->bytes;
        if (str_map_add(arena, &seen, bytes))
            PB_ADD(arena, tree, children, pb_text(bytes));
    }
    Blob *blob = blob_of_bytes(arena, pb_encode(arena, tree));
    vec_push(arena, blobs, blob);
    PB_ADD(arena, result, directories,
           PB_NEW(arena, OutputDirectory, pb_text(path), pb_digest(arena, &blob->digest)));
    return true;
}

static bool add_output(Job *job, size_t index, PbActionResult *result, Blobs *blobs)
{
    Arena *arena = &job->arena;
    const SpawnOutput *output = &job->spawn.outputs.items[index];
    const FileState *hashed = job->result.outputs ? &job->result.outputs[index] : NULL;
    StagedFile file = {output->path, site_path(arena, job->site, output->path),
                       .kind = STAGED_FILE};
    OsStat stat;
    if (hashed && file_state_is_remote(hashed))
        return false;
    if (output->kind == OUTPUT_SCRATCH || os_lstat(OS_CWD, file.source.ptr, &stat))
        return true;
    if (hashed && hashed->mark != MARK_RACY)
        file.digest = hashed->digest;
    else if (!describe(job, output->path, output->is_link, &file))
        return false;

    if (file.kind == STAGED_DIR)
        return add_folder(job, output->path, result, blobs);
    if (file.kind == STAGED_LINK) {
        PbPair *link = PB_NEW(arena, Pair, pb_text(file.path), pb_text(file.source));
        PB_ADD(arena, result, links, link);
        PB_ADD(arena, result, file_links, link);
        return true;
    }
    merkle_list_files(arena, (StagedFiles){&file, 1}, blobs);
    PB_ADD(arena, result, files,
           PB_NEW(arena, File, pb_text(file.path), pb_digest(arena, &file.digest), true));
    return true;
}

static bool add_printed(Job *job, PbActionResult *result, Blobs *blobs)
{
    Arena *arena = &job->arena;
    Blob *printed = blob_of_bytes(arena, job->result.output);
    Diag ignored;
    if (job->spawn.log.len) {
        printed->path = site_path(arena, job->site, job->spawn.log);
        if (!fs_digest(printed->path, &printed->digest, &ignored))
            return false;
    }
    if (printed->digest.size) {
        vec_push(arena, blobs, printed);
        *(job->spawn.log.len ? &result->stdout_digest : &result->stderr_digest) =
            pb_digest(arena, &printed->digest);
    }
    return true;
}

static PbTime *time_of(Arena *arena, int64_t ms)
{
    return PB_NEW(arena, Time, ms / 1000, (int32_t)(ms % 1000 * 1000000));
}

PbActionResult *capture_result(Job *job, Blobs *blobs)
{
    Arena *arena = &job->arena;
    int64_t now_ms = os_wall_ns() / 1000000;
    Str worker = job->result.is_of_cluster
                     ? STR("cluster")
                     : str_concat(arena, STR(CAPTURE_WORKER_PREFIX),
                                  digest_hash(arena, &job->result.host_files));
    PbActionResult *result =
        PB_NEW(arena, ActionResult,
               .metadata = PB_NEW(arena, Metadata, pb_text(worker),
                                  time_of(arena, now_ms - job->result.duration_ms),
                                  time_of(arena, now_ms)));
    for (size_t i = 0; i < job->spawn.outputs.count; i++)
        if (!add_output(job, i, result, blobs))
            return NULL;
    return add_printed(job, result, blobs) ? result : NULL;
}
