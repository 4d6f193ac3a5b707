/* What the user asks of caches and remote execution. An empty string is not used. */
#ifndef THYME_REMOTE_OPTIONS_H
#define THYME_REMOTE_OPTIONS_H

#include "net/credentials.h"

typedef struct {
    Str disk_cache; /* absolute, as are the other paths */
    uint64_t disk_most_bytes;
    int64_t disk_most_age_s;

    Str cache, executor; /* addresses, as they were typed */
    Str instance, proxy;
    StrList cache_headers, executor_headers; /* NAME=VALUE */
    Str ca_file, certificate_file, key_file, authority;
    CredentialHelpers helpers;
    StrList default_properties; /* NAME=VALUE */
    Str invocation_id, correlation_id;
    uint32_t retries, timeout_ms, most_delay_ms, most_connections;
    int32_t priority;
    bool accepts_cached, uploads_results, falls_back;
} RemoteOptions;

#endif
