/* The shared methods that download and extract. */
#include "base/path.h"
#include "net/url.h"
#include "os/thread.h"
#include "repo/ctx/request.h"
#include "repo/ctx/supplied.h"
#include "repo/network.h"

/* How many downloads of one rule run at once. */
enum { MOST_RUNNING = 8 };

typedef struct DownloadJob {
    const NetConfig *config;
    Download download;
    bool executable, allow_fail;

    OsThread thread;
    bool is_running, was_awaited;
    atomic_bool cancel;

    bool ok;
    DownloadResult result;
    Diag err;
} DownloadJob;

static DownloadJob *job_new(Eval *ev, RequestArgs args, Value allow_fail)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    DownloadJob *job = ARENA_NEW(ctx->arena, DownloadJob);
    job->config = repo_net_config(ctx->task, eval_diag(ev));
    if (!job->config || !request_read(ev, args, &job->download))
        return NULL;
    job->download.cancel = &job->cancel;
    job->allow_fail = arg_bool(allow_fail, false);
    return job;
}

static void job_run(void *argument)
{
    DownloadJob *job = argument;
    job->ok = net_download(job->config, &job->download, &job->result, &job->err);
}

static void job_run_here(RepoCtx *ctx, DownloadJob *job)
{
    task_wait_begin(ctx->task);
    job_run(job);
    task_wait_end(ctx->task);
}

static void job_join(RepoCtx *ctx, DownloadJob *job)
{
    if (!job->is_running)
        return;
    task_wait_begin(ctx->task);
    os_thread_join(job->thread);
    task_wait_end(ctx->task);
    job->is_running = false;
}

static void job_start(RepoCtx *ctx, DownloadJob *job)
{
    if (ctx->jobs.count >= MOST_RUNNING)
        job_join(ctx, ctx->jobs.items[ctx->jobs.count - MOST_RUNNING]);
    job->is_running = os_thread_start(job_run, job, &job->thread) == OS_OK;
    if (!job->is_running)
        job_run_here(ctx, job);
}

static Value describe_success(Eval *ev, const DownloadJob *job)
{
    Heap *heap = eval_heap(ev);
    const SinkSums *sums = &job->result.sums;
    const Checksum *sum = sums->wanted_kind.kind ? &sums->wanted_kind : &sums->sha256;
    Sym names[] = {SYM("success"), SYM("integrity"), SYM("sha256")};
    Value values[] = {
        VALUE_TRUE,
        string_new(heap, sum->kind ? checksum_integrity(heap_arena(heap), sum) : STR("")),
        string_new(heap, checksum_hex(heap_arena(heap), sum)),
    };
    /* A supplied folder has no checksum, and so gives empty ones. */
    bool has_sha256 = sum->kind == HASH_SHA256 || sum->kind == HASH_NONE;
    return struct_new(heap, VALUE_UNSET, names, values, ARRAY_LEN(names) - !has_sha256);
}

/* Gives the struct that a download returns, or fails as the download did. */
static bool job_outcome(Eval *ev, const DownloadJob *job, Value *result)
{
    if (job->ok) {
        OsError error =
            job->executable ? os_set_mode(OS_CWD, job->download.output.ptr, 0755) : OS_OK;
        *result = describe_success(ev, job);
        return error == OS_OK || fs_fail(eval_diag(ev), "write", job->download.output, error);
    }
    bool is_unavailable = strcmp(job->err.name, DIAG_DOWNLOAD_FAILED) == 0;
    if (is_unavailable && job->allow_fail) {
        *result = struct_new(eval_heap(ev), VALUE_UNSET, (Sym[]){SYM("success")},
                             (Value[]){VALUE_FALSE}, 1);
        return true;
    }
    if (is_unavailable)
        eval_repo_ctx(ev)->unavailable = job->err;
    *eval_diag(ev) = job->err;
    return false;
}

/* ---- block = False ---- */

typedef struct {
    Object header;
    DownloadJob *job;
} PendingDownload;

static const Type pending_type;

static bool call_wait(Eval *ev, Value self, UNUSED const Value *args, Value *result)
{
    DownloadJob *job = ((const PendingDownload *)value_as(self, &pending_type))->job;
    job_join(eval_repo_ctx(ev), job);
    job->was_awaited = true;
    return job_outcome(ev, job, result);
}

static const Type pending_type = {
    .name = "PendingDownload",
    .methods = (const Builtin[]){{"wait", call_wait, NULL}, {0}},
};

bool ctx_end_downloads(Eval *ev, bool failed)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    const DownloadJob *forgotten = NULL;
    for (size_t i = 0; i < ctx->jobs.count; i++)
        atomic_store(&ctx->jobs.items[i]->cancel, true);
    for (size_t i = 0; i < ctx->jobs.count; i++) {
        job_join(ctx, ctx->jobs.items[i]);
        if (!ctx->jobs.items[i]->was_awaited)
            forgotten = ctx->jobs.items[i];
    }
    if (failed || !forgotten)
        return true;
    diag_set(eval_diag(ev), "download-not-awaited", NO_LOC,
             "'@%s' ended while its download of '" STR_FMT "' was pending", sym_cstr(ctx->name),
             STR_ARG(path_basename(forgotten->download.output)));
    return diag_fix(eval_diag(ev), "call wait() on the result of each download(block = False)");
}

/* ---- download ---- */

enum {
    GET_URL,
    GET_OUTPUT,
    GET_SHA256,
    GET_EXECUTABLE,
    GET_ALLOW_FAIL,
    GET_CANONICAL_ID,
    GET_AUTH,
    GET_HEADERS,
    GET_INTEGRITY,
    GET_BLOCK,
};

static const Param download_params[] = {
    [GET_URL] = {"url", T_STRING | T_SEQUENCE, P_REQUIRED},
    [GET_OUTPUT] = {"output"},
    [GET_SHA256] = {"sha256", T_STRING},
    [GET_EXECUTABLE] = {"executable", T_BOOL},
    [GET_ALLOW_FAIL] = {"allow_fail", T_BOOL},
    [GET_CANONICAL_ID] = {"canonical_id", T_STRING},
    [GET_AUTH] = {"auth", T_DICT},
    [GET_HEADERS] = {"headers", T_DICT},
    [GET_INTEGRITY] = {"integrity", T_STRING, P_NAMED},
    [GET_BLOCK] = {"block", T_BOOL, P_NAMED},
    {0},
};

static bool output_path(Eval *ev, Value output, Str *path)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    *path = ctx->dir;
    if (value_is_set(output) && !repo_ctx_own_path(ev, output, "output", path))
        return false;
    *path = str_copy(ctx->arena, *path);
    return true;
}

static bool call_download(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    RequestArgs request = {args[GET_URL],          args[GET_SHA256], args[GET_INTEGRITY],
                           args[GET_CANONICAL_ID], args[GET_AUTH],   args[GET_HEADERS]};
    DownloadJob *job = job_new(ev, request, args[GET_ALLOW_FAIL]);
    if (!job || !output_path(ev, args[GET_OUTPUT], &job->download.output))
        return false;
    if (fs_kind(job->download.output) == OS_KIND_DIR)
        return eval_fail(ev, "'output' must name a file, but '%s' is a folder",
                         job->download.output.ptr);
    job->executable = arg_bool(args[GET_EXECUTABLE], false);

    bool blocks = arg_bool(args[GET_BLOCK], true);
    if (ctx->supplied.len && fs_kind(ctx->supplied) != OS_KIND_DIR)
        job->ok = supplied_download(ctx, &job->download, &job->result.sums, &job->err);
    else if (blocks)
        job_run_here(ctx, job);
    else
        job_start(ctx, job);
    if (blocks)
        return job_outcome(ev, job, result);

    vec_push(ctx->arena, &ctx->jobs, job);
    PendingDownload *pending = heap_new(eval_heap(ev), &pending_type, sizeof *pending);
    pending->job = job;
    *result = value_object(pending);
    return true;
}

/* ---- Extracting ---- */

/* The prefix has two spellings. */
static bool read_extraction(Eval *ev, Value output, Value prefix, Value other_prefix, Value renames,
                            Extraction *extraction)
{
    Arena *arena = eval_repo_ctx(ev)->arena;
    if (arg_string(prefix).len && arg_string(other_prefix).len)
        return eval_fail(ev, "give 'strip_prefix' or 'stripPrefix', not both");
    extraction->strip_prefix = arg_string(arg_string(prefix).len ? prefix : other_prefix);
    Value from, to;
    for (size_t at = 0; dict_next(renames, &at, &from, &to);) {
        if (!value_is_string(from) || !value_is_string(to))
            return eval_fail(ev, "'rename_files' must map strings to strings");
        Str *name = ARENA_NEW(arena, Str);
        *name = string_str(to);
        str_map_put(arena, &extraction->renames, string_str(from), NULL)->constant = name;
    }
    return output_path(ev, output, &extraction->output);
}

static bool call_extract(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Extraction extraction = {0};
    if (!repo_ctx_path(ev, args[0], "archive", &extraction.archive) ||
        !repo_ctx_watch_as(ev, args[4], INPUT_CONTENT, extraction.archive) ||
        !read_extraction(ev, args[1], args[2], args[5], args[3], &extraction))
        return false;
    extraction.shown = path_basename(extraction.archive);
    if (fs_kind(extraction.archive) != OS_KIND_FILE)
        return eval_fail(ev, "the archive '" STR_FMT "' is not a file",
                         STR_ARG(extraction.archive));
    *result = VALUE_NONE;
    return net_extract(&extraction, eval_diag(ev));
}

static const Param extract_params[] = {
    {"archive", 0, P_REQUIRED},
    {"output"},
    {"stripPrefix", T_STRING},
    {"rename_files", T_DICT, P_NAMED},
    {"watch_archive", T_STRING, P_NAMED},
    {"strip_prefix", T_STRING, P_NAMED},
    {"type", T_STRING, P_NAMED}, /* the content tells */
    {0},
};

enum {
    BOTH_URL,
    BOTH_OUTPUT,
    BOTH_SHA256,
    BOTH_TYPE,
    BOTH_OLD_PREFIX,
    BOTH_ALLOW_FAIL,
    BOTH_CANONICAL_ID,
    BOTH_AUTH,
    BOTH_HEADERS,
    BOTH_INTEGRITY,
    BOTH_RENAMES,
    BOTH_PREFIX,
};

static const Param download_and_extract_params[] = {
    [BOTH_URL] = {"url", T_STRING | T_SEQUENCE, P_REQUIRED},
    [BOTH_OUTPUT] = {"output"},
    [BOTH_SHA256] = {"sha256", T_STRING},
    [BOTH_TYPE] = {"type", T_STRING}, /* the content tells */
    [BOTH_OLD_PREFIX] = {"stripPrefix", T_STRING},
    [BOTH_ALLOW_FAIL] = {"allow_fail", T_BOOL},
    [BOTH_CANONICAL_ID] = {"canonical_id", T_STRING},
    [BOTH_AUTH] = {"auth", T_DICT},
    [BOTH_HEADERS] = {"headers", T_DICT},
    [BOTH_INTEGRITY] = {"integrity", T_STRING, P_NAMED},
    [BOTH_RENAMES] = {"rename_files", T_DICT, P_NAMED},
    [BOTH_PREFIX] = {"strip_prefix", T_STRING, P_NAMED},
    {0},
};

static void download_and_extract(RepoCtx *ctx, DownloadJob *job, const Extraction *extraction)
{
    if (ctx->supplied.len) {
        job->ok = supplied_extract(ctx, &job->download, *extraction, &job->result.sums, &job->err);
        return;
    }
    job_run_here(ctx, job);
    if (!job->ok)
        return;
    report(SEVERITY_PROGRESS, NULL, NO_LOC, "Fetching @%s: extracting " STR_FMT,
           sym_cstr(ctx->name), STR_ARG(extraction->shown));
    job->ok = net_extract(extraction, &job->err);
}

static bool call_download_and_extract(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    RequestArgs request = {args[BOTH_URL],          args[BOTH_SHA256], args[BOTH_INTEGRITY],
                           args[BOTH_CANONICAL_ID], args[BOTH_AUTH],   args[BOTH_HEADERS]};
    DownloadJob *job = job_new(ev, request, args[BOTH_ALLOW_FAIL]);
    Extraction extraction = {0};
    if (!job || !read_extraction(ev, args[BOTH_OUTPUT], args[BOTH_PREFIX], args[BOTH_OLD_PREFIX],
                                 args[BOTH_RENAMES], &extraction))
        return false;

    /* Inside the working folder, what a kill leaves goes when the rule next runs. */
    Str staging = path_join(ctx->arena, ctx->dir, STR(".thyme-download"));
    extraction.archive = job->download.output = path_join(ctx->arena, staging, STR("archive"));
    extraction.shown = job->download.mirrors.count
                           ? url_file_name(ctx->arena, job->download.mirrors.items[0].url)
                           : STR("the archive");
    download_and_extract(ctx, job, &extraction);
    return fs_remove(staging, eval_diag(ev)) && job_outcome(ev, job, result);
}

const Builtin ctx_download_methods[] = {
    {"download", call_download, download_params},
    {"download_and_extract", call_download_and_extract, download_and_extract_params},
    {"extract", call_extract, extract_params},
    {0},
};
