#include "cli/remote_options.h"

#include "base/path.h"
#include "options/quantity.h"
#include "os/machine.h"

#include <ctype.h>

enum { MOST_RETRIES = 1000, UUID_LENGTH = 36 };

/* They have no effect without a remote server, and cannot be passed over with one. */
static const char *const lacking_flags[] = {"experimental_remote_scrubbing_config",
                                            "google_credentials", "google_default_credentials",
                                            "remote_default_platform_properties"};

static bool refuse_lacking(const Options *options, Diag *err)
{
    const OptionUses *uses = &options_expansion(options)->uses;
    for (size_t flag = 0; flag < ARRAY_LEN(lacking_flags); flag++) {
        const OptionUse *last = NULL;
        for (size_t i = 0; i < uses->count; i++)
            if (str_is(uses->items[i].name, lacking_flags[flag]))
                last = &uses->items[i];
        if (!last || !last->value.len || str_is(last->value, "false"))
            continue;
        diag_usage(err, "unsupported-flag", last->loc, "Thyme cannot use --%s with a remote server",
                   lacking_flags[flag]);
        return diag_fix(err, "use --credential_helper to log in, and "
                             "--remote_default_exec_properties to choose workers");
    }
    return true;
}

Str invocation_uuid(const Invocation *inv)
{
    static Str made;
    Str given = options_string(inv->options, FLAG_INVOCATION_ID);
    if (given.len)
        return given;
    if (made.len)
        return made;
    const int64_t seed[] = {os_wall_ns(), os_steady_ns(), os_process_id()};
    Fingerprint id = fingerprint_add(fingerprint_of(inv->layout.output_base), seed, sizeof seed);
    const char *hex = hex_encode(arena_forever(), &id, sizeof id).ptr;
    return made = str_format(arena_forever(), "%.8s-%.4s-4%.3s-8%.3s-%.12s", hex, hex + 8, hex + 13,
                             hex + 17, hex + 20);
}

static bool check_uuid(const Options *options, Diag *err)
{
    Str id = options_string(options, FLAG_INVOCATION_ID);
    bool ok = !id.len || id.len == UUID_LENGTH;
    for (size_t i = 0; ok && i < id.len; i++)
        ok = i == 8 || i == 13 || i == 18 || i == 23 ? id.ptr[i] == '-'
                                                     : isxdigit((uint8_t)id.ptr[i]);
    return ok || diag_usage(err, "bad-flag-value", options_loc(options, FLAG_INVOCATION_ID),
                            "--invocation_id takes a UUID, not '" STR_FMT "'", STR_ARG(id));
}

/* As in Bazel, a relative path starts from the workspace, so that an rc file can hold it. */
static Str path_flag(const Invocation *inv, FlagId id)
{
    Str typed = options_string(inv->options, id);
    str_drop_prefix(&typed, STR("%workspace%/"));
    if (!typed.len)
        return typed;
    bool is_at_home = str_starts_with(typed, STR("~/"));
    return invocation_path(
        inv, is_at_home ? typed : path_join(arena_forever(), inv->layout.workspace, typed));
}

static StrList headers_with(const Options *options, FlagId own)
{
    StrList headers = options_list(options, FLAG_REMOTE_HEADER), more = options_list(options, own);
    for (size_t i = 0; i < more.count; i++)
        vec_push(arena_forever(), &headers, more.items[i]);
    return headers;
}

static int64_t clamped(const Options *options, FlagId id, int64_t least, int64_t most)
{
    return MAX(least, MIN(options_int(options, id), most));
}

static bool read_servers(const Invocation *inv, RemoteOptions *out, Diag *err)
{
    const Options *options = inv->options;
    Str correlation_id = options_string(options, FLAG_BUILD_REQUEST_ID);
    out->instance = options_string(options, FLAG_REMOTE_INSTANCE_NAME);
    out->proxy = options_string(options, FLAG_REMOTE_PROXY);
    out->cache_headers = headers_with(options, FLAG_REMOTE_CACHE_HEADER);
    out->executor_headers = headers_with(options, FLAG_REMOTE_EXEC_HEADER);
    out->ca_file = path_flag(inv, FLAG_TLS_CERTIFICATE);
    out->certificate_file = path_flag(inv, FLAG_TLS_CLIENT_CERTIFICATE);
    out->key_file = path_flag(inv, FLAG_TLS_CLIENT_KEY);
    out->authority = options_string(options, FLAG_TLS_AUTHORITY_OVERRIDE);
    out->helpers = (CredentialHelpers){options_list(options, FLAG_CREDENTIAL_HELPER),
                                       inv->layout.workspace, inv->layout.state};
    out->invocation_id = invocation_uuid(inv);
    out->correlation_id = correlation_id.len ? correlation_id : out->invocation_id;
    out->retries = (uint32_t)clamped(options, FLAG_REMOTE_RETRIES, 0, MOST_RETRIES);
    out->most_connections = (uint32_t)clamped(options, FLAG_REMOTE_MAX_CONNECTIONS, 0, INT32_MAX);
    out->priority = (int32_t)clamped(options, FLAG_REMOTE_EXECUTION_PRIORITY, INT32_MIN, INT32_MAX);
    out->accepts_cached = options_bool(options, FLAG_REMOTE_ACCEPT_CACHED);
    out->uploads_results = options_bool(options, FLAG_REMOTE_UPLOAD_LOCAL_RESULTS);
    out->falls_back = options_bool(options, FLAG_REMOTE_LOCAL_FALLBACK);
    return refuse_lacking(options, err) && check_uuid(options, err) &&
           options_duration_ms(options, FLAG_REMOTE_TIMEOUT, &out->timeout_ms, err) &&
           options_duration_ms(options, FLAG_REMOTE_RETRY_MAX_DELAY, &out->most_delay_ms, err) &&
           options_duration_ms(options, FLAG_CREDENTIAL_HELPER_TIMEOUT, &out->helpers.timeout_ms,
                               err);
}

bool remote_options_read(const Invocation *inv, RemoteOptions *out, Diag *err)
{
    const Options *options = inv->options;
    bool is_trial = strcmp(options_command(options), "configure") == 0;
    *out = (RemoteOptions){
        .disk_cache = path_flag(inv, FLAG_DISK_CACHE),
        .cache = options_string(options, FLAG_REMOTE_CACHE),
        .executor = options_string(options, is_trial ? FLAG_REMOTE : FLAG_REMOTE_EXECUTOR),
        .default_properties = options_list(options, FLAG_REMOTE_DEFAULT_EXEC_PROPERTIES),
    };
    if (out->disk_cache.len &&
        !(options_bytes(options, FLAG_DISK_CACHE_MAX_SIZE, &out->disk_most_bytes, err) &&
          options_seconds(options, FLAG_DISK_CACHE_MAX_AGE, &out->disk_most_age_s, err)))
        return false;
    return !(out->cache.len || out->executor.len) || read_servers(inv, out, err);
}
