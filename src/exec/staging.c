#include "exec/staging.h"

#include "base/fs.h"
#include "base/path.h"
#include "exec/discovery.h"
#include "exec/keys.h"
#include "exec/sandbox.h"
#include "plan/expand.h"
#include "plan/property.h"

typedef struct {
    Build *build;
    Job *job;
    StrMap link_texts; /* of the inputs that are links by declaration */
} Stager;

/* The length of a path bounds the recursion. */
static void add_observed(const Stager *stager, Str path, Str source, const FileEntry *entry)
{
    Arena *arena = &stager->job->arena;
    StagedFile file = {path,
                       source,
                       entry->known.digest,
                       STAGED_FILE,
                       entry->executable,
                       file_entry_is_remote(entry)};
    if (entry->kind == OS_KIND_DIR)
        file = (StagedFile){path, .kind = STAGED_DIR};
    if (entry->kind == OS_KIND_FILE || entry->kind == OS_KIND_DIR)
        vec_push(arena, &stager->job->spawn.staged, file);
    for (size_t i = 0; entry->children && i < entry->children->count; i++) {
        const FileEntry *child = entry->children->items[i];
        Str name = path_basename(child->path);
        add_observed(stager, path_join(arena, path, name), path_join(arena, source, name), child);
    }
}

/* A parameter file is the one input that the build has not observed. */
static bool add_link(const Stager *stager, Str path, Str target)
{
    Job *job = stager->job;
    if (str_map_find(&stager->link_texts, target)) {
        vec_push(&job->arena, &job->spawn.staged, (StagedFile){path, target, .kind = STAGED_LINK});
        return true;
    }
    const MapValue *found = str_map_find(&stager->build->table.by_path,
                                         site_path_from_root(&job->arena, job->site, target));
    const FileEntry *entry = found ? found->constant : NULL;
    if (entry && entry->observed && view_follows_links(entry->view)) {
        add_observed(stager, path, target, entry);
        return true;
    }
    StagedFile file = {path, target};
    if (!fs_digest(target, &file.digest, &job->err))
        return false;
    vec_push(&job->arena, &job->spawn.staged, file);
    return true;
}

/* The folders that are there only for outputs are the worker's to make. */
static bool add_forest(const Stager *stager, const Forest *forest)
{
    Job *job = stager->job;
    U32List nodes = {0};
    forest_walk(forest, &nodes);
    for (size_t i = 0; i < nodes.count; i++) {
        const ForestNode *node = &forest->nodes.items[nodes.items[i]];
        if (node->kind == FOREST_EMPTY_FILE)
            vec_push(&job->arena, &job->spawn.staged,
                     (StagedFile){node->path, .digest = digest_of(STR(""))});
        if (node->kind == FOREST_LINK && !add_link(stager, node->path, node->target))
            return false;
    }
    return true;
}

/* A file's `content` is a part of its digest, and so the same on every machine. */
static Digest host_digest(Build *build, const Task *task, FileEntries files, size_t first)
{
    Digester digester;
    digester_init(&digester);
    for (size_t i = first; i < files.count; i++) {
        FileEntry *entry = files.items[i];
        file_table_observe(&build->table, entry);
        if (path_is_absolute(entry->path) && entry->kind != OS_KIND_ABSENT) {
            digester_add(&digester, entry->path.ptr, entry->path.len + 1);
            Fingerprint content = keys_content(task, entry);
            digester_add(&digester, &content, sizeof content);
        }
    }
    return digester_end(&digester);
}

bool staging_suits_host(Build *build, Task *task, FileEntries files, size_t first)
{
    SpawnResult *result = &task->job.result;
    if (result->is_of_cluster || !task->is_staged)
        return true;
    Digest here = host_digest(build, task, files, first), there = result->host_files;
    result->host_files = here;
    return !result->is_cached || memcmp(here.bytes, there.bytes, sizeof here.bytes) == 0;
}

bool staging_describe(Build *build, Task *task)
{
    Job *job = &task->job;
    Arena *arena = &job->arena;
    Stager stager = {build, job};
    task->is_staged = true;
    FileEntries tools = {0};
    discover_program(build, task, &tools);
    U32List inputs = keys_with_runfiles(arena, build->plan, job->spawn.inputs);
    for (size_t i = 0; i < inputs.count; i++) {
        FileKind kind = plan_file(build->plan, inputs.items[i])->kind;
        if (kind == FILE_HOST)
            vec_push(arena, &tools, build->files[inputs.items[i]]);
        if (kind == FILE_SYMLINK)
            str_map_add(arena, &stager.link_texts,
                        site_link_target(arena, job->site, inputs.items[i]));
    }
    job->spawn.host_tools = host_digest(build, task, tools, 0);

    StrList words = {0};
    plan_flatten_strings(arena, build->plan, task->traits.requirements, &words);
    for (size_t i = 0; i < words.count; i++)
        if (str_drop_prefix(&words.items[i], STR(PLAN_PROPERTY_PREFIX)))
            vec_push(arena, &job->spawn.properties, words.items[i]);

    Forest forest = {.arena = arena};
    return sandbox_lay_out(job, &forest) && add_forest(&stager, &forest);
}
