/* --execution_log_json_file: a SpawnExec message of Bazel's spawn.proto for each command, as JSON.
 */
#include "base/fs.h"
#include "exec/strategy.h"
#include "tools/logs/build_log.h"

#include <stdlib.h>

static json_t *file_json(Arena *arena, Str path, const Digest *digest)
{
    return json_pack("{sos{ssssss}}", "path", json_text(path), "digest", "hash",
                     hex_encode(arena, digest->bytes, sizeof digest->bytes).ptr, "sizeBytes",
                     str_format(arena, "%llu", (unsigned long long)digest->size).ptr,
                     "hashFunctionName", "SHA-256");
}

static json_t *pairs_json(StrList words)
{
    json_t *list = json_array();
    for (size_t i = 0; i < words.count; i++) {
        Str name, value;
        str_cut(words.items[i], '=', &name, &value);
        json_array_append_new(
            list, json_pack("{soso}", "name", json_text(name), "value", json_text(value)));
    }
    return list;
}

static int compare_inputs(const void *a, const void *b)
{
    return str_compare(((const StagedFile *)a)->path, ((const StagedFile *)b)->path);
}

static json_t *inputs_json(Arena *arena, StagedFiles staged)
{
    json_t *list = json_array();
    if (!staged.count)
        return list;
    StagedFile *files = arena_copy(arena, staged.items, staged.count * sizeof *files);
    qsort(files, staged.count, sizeof *files, compare_inputs);
    for (size_t i = 0; i < staged.count; i++) {
        if (files[i].kind == STAGED_FILE)
            json_array_append_new(list, file_json(arena, files[i].path, &files[i].digest));
        if (files[i].kind == STAGED_LINK)
            json_array_append_new(list, json_pack("{soso}", "path", json_text(files[i].path),
                                                  "symlinkTargetPath", json_text(files[i].source)));
    }
    return list;
}

/* The length of a path bounds the recursion, as a link to a folder is not followed. */
static void add_made(Arena *arena, const Job *job, Str path, json_t *list)
{
    Str absolute = site_path(arena, job->site, path);
    OsStat stat;
    Listing listing = {0};
    Digest digest;
    Diag ignored;
    os_lstat(OS_CWD, absolute.ptr, &stat);
    if (fs_kind(absolute) == OS_KIND_FILE && fs_digest(absolute, &digest, &ignored))
        json_array_append_new(list, file_json(arena, path, &digest));
    if (stat.kind == OS_KIND_DIR && fs_list(arena, absolute, &listing, &ignored))
        for (size_t i = 0; i < listing.count; i++)
            add_made(arena, job,
                     str_format(arena, STR_FMT "/%s", STR_ARG(path), listing.items[i].name.ptr),
                     list);
}

static void set_outputs(Arena *arena, const Job *job, json_t *entry)
{
    json_t *listed = json_array(), *actual = json_array();
    for (size_t i = 0; i < job->spawn.outputs.count; i++) {
        const SpawnOutput *output = &job->spawn.outputs.items[i];
        const FileState *hashed = job->result.outputs ? &job->result.outputs[i] : NULL;
        if (output->kind == OUTPUT_SCRATCH)
            continue;
        json_array_append_new(listed, json_text(output->path));
        if (hashed && hashed->mark != MARK_RACY)
            json_array_append_new(actual, file_json(arena, output->path, &hashed->digest));
        else
            add_made(arena, job, output->path, actual);
    }
    json_object_set_new(entry, "listedOutputs", listed);
    json_object_set_new(entry, "actualOutputs", actual);
}

json_t *execution_log_entry(const ExecRun *run)
{
    const Job *job = run->job;
    const Spawn *spawn = &job->spawn;
    ArenaMark scratch = scratch_begin(NULL);
    Arena *arena = scratch.arena;
    StrList env = spawn_words_at(arena, spawn->env, STR(""));
    str_list_sort(&env);
    const char *status = job->result.timed_out   ? "TIMEOUT"
                         : job->result.exit_code ? "NON_ZERO_EXIT"
                                                 : "";
    json_t *entry = json_pack(
        "{so so s{so} so so so ss sb sb sb ss si ss s{ssss}}", "commandArgs",
        json_texts(spawn_words_at(arena, spawn->argv, STR(""))), "environmentVariables",
        pairs_json(env), "platform", "properties", pairs_json(spawn->properties), "inputs",
        inputs_json(arena, spawn->staged), "mnemonic", json_text(spawn->mnemonic), "targetLabel",
        json_text(spawn->target), "runner",
        run->runner == RAN_SANDBOXED ? exec_sandbox_name() : runner_name(run->runner), "cacheHit",
        job->result.is_cached, "cacheable", !spawn->no_cache, "remoteCacheable",
        !spawn->no_cache && !spawn->no_remote_cache, "status", status, "exitCode",
        job->result.exit_code, "timeoutMillis", str_format(arena, "%u", spawn->timeout_ms).ptr,
        "metrics", "totalTime",
        str_format(arena, "%.3fs", (double)(run->end_ns - run->start_ns) / 1e9).ptr,
        "executionWallTime", str_format(arena, "%.3fs", job->result.duration_ms / 1e3).ptr);
    set_outputs(arena, job, entry);
    arena_release(scratch);
    return entry;
}
