#include "net/download.h"

#include "base/path.h"
#include "net/cache.h"
#include "net/transfer.h"
#include "net/url.h"
#include "os/thread.h"

enum { FIRST_PAUSE_MS = 100, LONGEST_PAUSE_MS = 3200, PAUSE_SLICE_MS = 50 };

/* A place that may have the file. */
typedef struct {
    Str shown;
    Str path; /* if it is a file of this machine */
    Mirror mirror;
    bool use_netrc;
    bool is_cache;
    Try last;
} Source;

typedef struct {
    const NetConfig *config;
    const Download *download;
    Arena *arena;
    VEC(Source) sources; /* in the order to try */
    StrList blocked;     /* as shown */
    SinkSums sums;
} Job;

static void add_file(Job *job, Str path, bool is_cache)
{
    vec_push(job->arena, &job->sources,
             (Source){.shown = path, .path = path, .is_cache = is_cache, .last = {TRY_AGAIN}});
}

static void add_local_sources(Job *job)
{
    const Download *download = job->download;
    const NetConfig *config = job->config;
    if (!download->checksum.kind)
        return;
    Str cached = config->cache.len ? cache_find(job->arena, config->cache, &download->checksum,
                                                download->canonical_id)
                                   : (Str){0};
    if (cached.len)
        add_file(job, cached, true);
    for (size_t d = 0; d < config->distdirs.count; d++) {
        StrList names = {0};
        for (size_t m = 0; m < download->mirrors.count; m++) {
            Str name = url_file_name(job->arena, download->mirrors.items[m].url);
            Str path = path_join(job->arena, config->distdirs.items[d], name);
            if (!str_list_has(names, name) && fs_kind(path) == OS_KIND_FILE)
                add_file(job, path, false);
            vec_push(job->arena, &names, name);
        }
    }
}

/* NULL if the URL, which stands for the declared one, may be tried. */
static const char *why_refused(const Job *job, Str declared, Str url)
{
    const Download *download = job->download;
    if (!url_is_http(url))
        return "only http, https and file URLs are supported";
    if (job->config->offline)
        return "downloads are off";
    if (str_starts_with(declared, STR("http:")) && !download->checksum.kind &&
        !download->trust_http)
        return "plain http needs a checksum: give sha256 or integrity, or use https";
    return NULL;
}

static void add_mirror(Job *job, Mirror mirror)
{
    StrList urls = {0};
    url_rules_apply(job->config->rules, job->arena, mirror.url, &urls);
    if (!urls.count)
        vec_push(job->arena, &job->blocked, url_shown(job->arena, mirror.url));
    for (size_t i = 0; i < urls.count; i++) {
        Str url = urls.items[i];
        bool is_original = str_equal(url, mirror.url);
        Source source = {
            .shown = url_shown(job->arena, url),
            .mirror = is_original ? mirror : (Mirror){url},
            .use_netrc = !is_original || job->download->use_netrc,
            .last = {TRY_AGAIN},
        };
        if (!url_file_path(job->arena, url, &source.path)) {
            const char *refusal = why_refused(job, mirror.url, url);
            source.path = (Str){0};
            source.last = (Try){refusal ? TRY_FAILED : TRY_AGAIN, str_from(refusal)};
        }
        vec_push(job->arena, &job->sources, source);
    }
}

static Try copy_file(Job *job, Str path, Sink *sink)
{
    OsError error = sink_copy(sink, job->arena, path);
    if (error == OS_OK)
        return (Try){TRY_DONE};
    return (Try){error == OS_NOT_FOUND ? TRY_ABSENT : TRY_FAILED, str_from(os_error_text(error))};
}

static Str checksum_shown(Arena *arena, const Checksum *checksum)
{
    if (checksum->kind != HASH_SHA256)
        return str_concat(arena, STR("integrity "), checksum_integrity(arena, checksum));
    return str_concat(arena, STR("sha256 "), checksum_hex(arena, checksum));
}

/* Sets `source->last`. Fails only if no other source could do better. */
static bool try_source(Job *job, Source *source, Diag *err)
{
    const Download *download = job->download;
    Transfer transfer = {NULL, job->config, download, source->mirror, source->use_netrc};
    Sink sink;
    if ((!source->path.len && !(transfer.plugin = net_plugin(err))) ||
        !sink_open(&sink, job->arena, download->output, download->checksum.kind, err))
        return false;
    source->last = source->path.len ? copy_file(job, source->path, &sink)
                                    : transfer_run(&transfer, job->arena, &sink);
    job->sums = sink_sums(&sink);
    if (source->last.outcome == TRY_DONE &&
        !checksum_equal(&job->sums.wanted_kind, &download->checksum))
        source->last =
            (Try){TRY_FAILED, str_format(job->arena, "wrong checksum: it has %s",
                                         checksum_shown(job->arena, &job->sums.wanted_kind).ptr)};
    return sink_finish(&sink, source->last.outcome == TRY_DONE, err);
}

static void pause_before(const Job *job, unsigned round)
{
    unsigned pause = MIN((unsigned)FIRST_PAUSE_MS << MIN(round - 1, 10), LONGEST_PAUSE_MS);
    for (unsigned ms = 0; ms < pause && !download_is_stopped(job->download); ms += PAUSE_SLICE_MS)
        os_sleep_ms(PAUSE_SLICE_MS);
}

/* Each source has its turn before any has a second. Leaves `found` NULL if none has the file. */
static bool try_sources(Job *job, const Source **found, Diag *err)
{
    bool may_pass = true;
    for (unsigned round = 0; may_pass && round <= job->config->retries; round++) {
        may_pass = false;
        if (round)
            pause_before(job, round);
        for (size_t i = 0; i < job->sources.count; i++) {
            Source *source = &job->sources.items[i];
            if (source->last.outcome == TRY_AGAIN && !download_is_stopped(job->download) &&
                !try_source(job, source, err))
                return false;
            if (source->last.outcome == TRY_DONE) {
                *found = source;
                return true;
            }
            may_pass |= source->last.outcome == TRY_AGAIN;
        }
        if (download_is_stopped(job->download)) {
            diag_set(err, "interrupted", NO_LOC, "the download was interrupted");
            err->exit_code = EXIT_INTERRUPTED;
            return false;
        }
    }
    return true;
}

static bool fail_all(const Job *job, bool *is_absent, Diag *err)
{
    const Download *download = job->download;
    Str name = download->mirrors.count ? url_file_name(job->arena, download->mirrors.items[0].url)
                                       : STR("a file with no URL");
    diag_set(err, DIAG_DOWNLOAD_FAILED, NO_LOC, "cannot get " STR_FMT ", which %s%s", STR_ARG(name),
             download->checksum.kind ? "must have " : "has no checksum",
             download->checksum.kind ? checksum_shown(job->arena, &download->checksum).ptr : "");
    *is_absent = job->sources.count > 0 && !job->blocked.count;
    for (size_t i = 0; i < job->sources.count; i++) {
        const Source *source = &job->sources.items[i];
        *is_absent &= source->last.outcome == TRY_ABSENT;
        diag_note(err, NO_LOC, STR_FMT ": " STR_FMT, STR_ARG(source->shown),
                  STR_ARG(source->last.reason));
    }
    Str advice = url_rules_blocked_message(job->config->rules);
    for (size_t i = 0; i < job->blocked.count; i++)
        diag_note(err, NO_LOC, "%s: the downloader config blocks it. " STR_FMT,
                  job->blocked.items[i].ptr, STR_ARG(advice));
    return false;
}

static void finish(const Job *job, const Source *found)
{
    for (const Source *source = job->sources.items; source < found; source++)
        report(SEVERITY_WARNING, "download-source-failed", NO_LOC,
               "passed over " STR_FMT ": " STR_FMT, STR_ARG(source->shown),
               STR_ARG(source->last.reason));
    const Download *download = job->download;
    if (job->config->cache.len && !found->is_cache)
        cache_add(job->arena, job->config->cache,
                  download->checksum.kind ? &download->checksum : &job->sums.sha256,
                  download->canonical_id, download->output);
}

bool net_download(const NetConfig *config, const Download *download, DownloadResult *result,
                  Diag *err)
{
    Arena arena = {0};
    Job job = {config, download, &arena};
    add_local_sources(&job);
    for (size_t i = 0; i < download->mirrors.count; i++)
        add_mirror(&job, download->mirrors.items[i]);

    *result = (DownloadResult){0};
    const Source *found = NULL;
    bool ok = try_sources(&job, &found, err) && (found || fail_all(&job, &result->is_absent, err));
    if (found) {
        result->sums = job.sums;
        finish(&job, found);
    }
    arena_free(&arena);
    return ok;
}
