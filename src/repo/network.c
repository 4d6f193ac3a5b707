#include "repo/network.h"
#include "options/quantity.h"

#include "base/path.h"
#include "net/url.h"
#include "repo/settings.h"

static Str first_variable(Task *task, const char *name, const char *other)
{
    Str value;
    if (settings_getenv(task, str_from(name), &value) ||
        (other && settings_getenv(task, str_from(other), &value)))
        return value;
    return (Str){0};
}

static Str workspace_path(Task *task, Str text)
{
    return text.len ? settings_path(task, arena_forever(), text, task_layout(task)->workspace)
                    : text;
}

Str repo_cache_dir(Task *task)
{
    const Options *options = task_options(task);
    if (options_given(options, FLAG_REPOSITORY_CACHE))
        return workspace_path(task, options_string(options, FLAG_REPOSITORY_CACHE));
    return path_join(arena_forever(), task_layout(task)->output_user_root, STR("cache/repos/v1"));
}

static Str netrc_path(Task *task)
{
    Str path = first_variable(task, "NETRC", NULL);
    return workspace_path(task, path.len ? path : STR("~/.netrc"));
}

static bool read_rules(Task *task, NetConfig *config, Diag *err)
{
    const Options *options = task_options(task);
    Str path = workspace_path(task, options_string(options, FLAG_DOWNLOADER_CONFIG)), text;
    if (!path.len)
        return true;
    if (task_file_kind(task, path) != OS_KIND_FILE)
        return diag_usage(err, "bad-downloader-config",
                          options_loc(options, FLAG_DOWNLOADER_CONFIG),
                          "the downloader config '" STR_FMT "' is not a file", STR_ARG(path));
    return task_read_file(task, task_arena(task), path, &text, err) &&
           (config->rules = url_rules_parse(sym_intern(path), text, err));
}

static const void *compute_config(Task *task, UNUSED NodeKey key, Diag *err)
{
    enum { MOST_RETRIES = 1000 };
    const Options *options = task_options(task);
    int64_t retries = options_int(options, FLAG_DOWNLOADER_RETRIES);
    NetConfig *config = ARENA_NEW(arena_forever(), NetConfig);
    *config = (NetConfig){
        .cache = repo_cache_dir(task),
        .offline = options_bool(options, FLAG_REPOSITORY_DISABLE_DOWNLOAD),
        .retries = (unsigned)MAX(0, MIN(retries, MOST_RETRIES)),
        .http_proxy = first_variable(task, "http_proxy", "HTTP_PROXY"),
        .https_proxy = first_variable(task, "https_proxy", "HTTPS_PROXY"),
        .no_proxy = first_variable(task, "no_proxy", "NO_PROXY"),
        .netrc = netrc_path(task),
        .ca_file = first_variable(task, "SSL_CERT_FILE", "CURL_CA_BUNDLE"),
        .helpers = {options_list(options, FLAG_CREDENTIAL_HELPER), task_layout(task)->workspace,
                    task_layout(task)->state},
    };
    StrList distdirs = options_list(options, FLAG_DISTDIR);
    for (size_t i = 0; i < distdirs.count; i++)
        vec_push(arena_forever(), &config->distdirs, workspace_path(task, distdirs.items[i]));
    bool ok = settings_factor(task, FLAG_HTTP_TIMEOUT_SCALING, &config->timeout_factor, err) &&
              options_duration_ms(options, FLAG_CREDENTIAL_HELPER_TIMEOUT,
                                  &config->helpers.timeout_ms, err) &&
              read_rules(task, config, err);
    return ok ? config : NULL;
}

static void describe_config(UNUSED NodeKey key, Buf *out)
{
    buf_add(out, STR("the download settings"));
}

static const NodeKind config_kind = {compute_config, describe_config};

const NetConfig *repo_net_config(Task *task, Diag *err)
{
    return graph_get(task, (NodeKey){&config_kind}, err);
}

static bool read_local(Task *task, Arena *arena, Str path, const Checksum *checksum, Str *text,
                       bool *found, Diag *err)
{
    *found = task_file_kind(task, path) != OS_KIND_ABSENT;
    if (!*found)
        return true;
    if (!task_read_file(task, arena, path, text, err))
        return false;
    if (!checksum || !checksum->kind)
        return true;
    Checksum actual = checksum_of(checksum->kind, *text);
    return checksum_equal(&actual, checksum) ||
           diag_set(err, DIAG_DOWNLOAD_FAILED, NO_LOC, "'" STR_FMT "' must have %s, but has %s",
                    STR_ARG(path), checksum_integrity(arena, checksum).ptr,
                    checksum_integrity(arena, &actual).ptr);
}

bool repo_read_url(Task *task, Arena *arena, Str url, const Checksum *checksum, Str *text,
                   bool *found, Diag *err)
{
    static atomic_uint serial;
    Str path;
    if (url_file_path(arena, url, &path))
        return read_local(task, arena, path_normalize(arena, path), checksum, text, found, err);
    const NetConfig *config = repo_net_config(task, err);
    if (!config)
        return false;

    Download download = {
        .use_netrc = true,
        .trust_http = true,
        .checksum = checksum ? *checksum : (Checksum){0},
        .output = str_format(arena, STR_FMT "/@download-%u", STR_ARG(task_layout(task)->external),
                             atomic_fetch_add(&serial, 1)),
        .subject = url_split(url).host,
    };
    vec_push(arena, &download.mirrors, (Mirror){url});
    DownloadResult result;
    Diag fault = {0};
    task_wait_begin(task);
    *found = net_download(config, &download, &result, &fault);
    task_wait_end(task);
    if (*found)
        return fs_read(arena, download.output, text, err) && fs_remove(download.output, err);
    if (!result.is_absent)
        *err = fault;
    return result.is_absent;
}
