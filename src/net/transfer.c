#include "net/transfer.h"

#include "net/url.h"
#include "os/machine.h"
#include "os/process.h"

enum {
    MAX_REDIRECTS = 40,
    CONNECT_TIMEOUT_S = 20,
    STALL_TIMEOUT_S = 30,
    PROGRESS_INTERVAL_NS = 250 * 1000 * 1000,
};

typedef struct {
    const Download *download;
    Sink *sink;
    Str name;
    int64_t shown_at;
} Receiver;

bool download_is_stopped(const Download *download)
{
    return os_interrupted() || (download->cancel && atomic_load(download->cancel));
}

static bool on_write(void *context, const void *bytes, size_t size)
{
    return sink_write(((Receiver *)context)->sink, bytes, size);
}

static bool on_progress(void *context, uint64_t done, uint64_t total)
{
    Receiver *receiver = context;
    int64_t now = os_steady_ns();
    if (now - receiver->shown_at >= PROGRESS_INTERVAL_NS) {
        receiver->shown_at = now;
        Buf amount = {0};
        buf_format(&amount, "%.1f", (double)done / 1e6);
        if (total)
            buf_format(&amount, " of %.1f", (double)total / 1e6);
        report(SEVERITY_PROGRESS, NULL, NO_LOC, "Fetching " STR_FMT ": " STR_FMT ", %s MB",
               STR_ARG(receiver->download->subject), STR_ARG(receiver->name), buf_str(&amount).ptr);
        buf_free(&amount);
    }
    return !download_is_stopped(receiver->download);
}

static const char *text_or_null(Arena *arena, Str text)
{
    return text.len ? str_cstr(arena, text) : NULL;
}

/* Any other header may be a credential, under a name of its server's choosing. */
static bool is_public_header(Str header)
{
    static const char *const names[] = {"Accept", "accept", "User-Agent:", "user-agent:"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (str_starts_with(header, str_from(names[i])))
            return true;
    return false;
}

/* To libcurl, "NAME: " means that no such header is sent, and "NAME;" an empty one. */
static const char *for_libcurl(Arena *arena, Str header)
{
    Str name, value;
    str_cut(header, ':', &name, &value);
    return str_trim(value).len ? str_cstr(arena, header) : str_concat(arena, name, STR(";")).ptr;
}

static const char *const *make_headers(const Transfer *transfer, Arena *arena, bool is_trusted,
                                       StrList credentials)
{
    VEC(const char *) headers = {0};
    StrList given = transfer->download->headers;
    for (size_t i = 0; i < given.count; i++)
        if (is_trusted || is_public_header(given.items[i]))
            vec_push(arena, &headers, for_libcurl(arena, given.items[i]));
    for (size_t i = 0; i < credentials.count; i += 2)
        vec_push(arena, &headers,
                 for_libcurl(arena, str_format(arena, "%s: %s", credentials.items[i].ptr,
                                               credentials.items[i + 1].ptr)));
    if (is_trusted && !credentials.count && transfer->mirror.authorization.len)
        vec_push(arena, &headers,
                 str_concat(arena, STR("Authorization: "), transfer->mirror.authorization).ptr);
    vec_push(arena, &headers, NULL);
    return headers.items;
}

static long scaled(const NetConfig *config, long seconds)
{
    return MAX(1, (long)((double)seconds * config->timeout_factor));
}

static void get(const Transfer *transfer, Arena *arena, Str url, StrList credentials,
                Receiver *receiver, HttpResponse *response)
{
    const NetConfig *config = transfer->config;
    bool is_trusted = url_same_origin(url, transfer->mirror.url);
    bool is_secure = str_is(url_split(url).scheme, "https");
    HttpRequest request = {
        .url = str_replace(arena, url, STR(" "), STR("%20")).ptr,
        .headers = make_headers(transfer, arena, is_trusted, credentials),
        .netrc = is_trusted && transfer->use_netrc && !credentials.count
                     ? text_or_null(arena, config->netrc)
                     : NULL,
        .ca_file = text_or_null(arena, config->ca_file),
        .proxy = text_or_null(arena, is_secure ? config->https_proxy : config->http_proxy),
        .no_proxy = text_or_null(arena, config->no_proxy),
        .connect_timeout_s = scaled(config, CONNECT_TIMEOUT_S),
        .stall_timeout_s = scaled(config, STALL_TIMEOUT_S),
        .write = on_write,
        .progress = on_progress,
        .context = receiver,
    };
    transfer->plugin->http_get(&request, response);
}

static Try judge(Arena *arena, const HttpResponse *response)
{
    if (response->outcome == HTTP_STOPPED)
        return (Try){TRY_STOPPED};
    if (response->outcome != HTTP_ANSWERED)
        return (Try){response->outcome == HTTP_BROKEN ? TRY_AGAIN : TRY_FAILED,
                     str_copy(arena, str_from(response->reason))};
    long status = response->status;
    if (status / 100 == 2)
        return (Try){TRY_DONE};
    Str reason = str_format(arena, "the server answered %ld", status);
    if (status == 404 || status == 410)
        return (Try){TRY_ABSENT, reason};
    bool may_pass = status == 408 || status == 429 || (status / 100 == 5 && status != 501);
    return (Try){may_pass ? TRY_AGAIN : TRY_FAILED, reason};
}

Try transfer_run(const Transfer *transfer, Arena *arena, Sink *sink)
{
    Str url = str_copy(arena, transfer->mirror.url);
    Receiver receiver = {transfer->download, sink, url_file_name(arena, url), os_steady_ns()};
    HttpResponse response;
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
        StrList credentials = {0};
        Diag err;
        if (!credentials_get(arena, &transfer->config->helpers, url, &credentials, &err))
            return (Try){TRY_FAILED, err.message};
        get(transfer, arena, url, credentials, &receiver, &response);
        if (response.outcome != HTTP_ANSWERED || !response.location[0]) {
            Try result = judge(arena, &response);
            /* Only the host, since the rest of such a URL is often a signature. */
            if (redirects && result.reason.len)
                result.reason = str_format(arena, "%s, after a redirect to " STR_FMT,
                                           result.reason.ptr, STR_ARG(url_split(url).host));
            return result;
        }
        url = str_copy(arena, str_from(response.location));
    }
    return (Try){TRY_FAILED, STR("it redirects without end")};
}
