/* Getting one file: from the repository cache, a distdir or the first mirror that has it.
 * Any thread may download. No message tells a credential. */
#ifndef THYME_NET_DOWNLOAD_H
#define THYME_NET_DOWNLOAD_H

#include "net/credentials.h"
#include "net/sink.h"
#include "net/url_rules.h"

#include <stdatomic.h>

/* An empty string is not used. */
typedef struct {
    Str cache;
    StrList distdirs;
    const UrlRules *rules; /* may be NULL */
    bool offline;          /* leaves only the cache, the distdirs and file: URLs */
    unsigned retries;
    double timeout_factor;
    Str http_proxy, https_proxy, no_proxy;
    Str netrc, ca_file;
    CredentialHelpers helpers; /* what one gives takes the place of all other credentials */
} NetConfig;

typedef struct {
    Str url;
    Str authorization; /* the header's value, or empty */
} Mirror;

typedef struct {
    VEC(Mirror) mirrors;

    /* "Name: value". Only Accept and User-Agent headers follow a redirect to another origin. */
    StrList headers;

    /* A URL that the rules rewrote always takes its credentials from the config's netrc. With this,
     * so do the others. */
    bool use_netrc;

    /* May be none. Then only mirrors are tried, and plain http ones only if they are trusted. */
    Checksum checksum;
    bool trust_http;

    Str canonical_id;
    Str output;
    Str subject;               /* for progress: "@zlib" */
    const atomic_bool *cancel; /* may be NULL */
} Download;

typedef struct {
    SinkSums sums;
    bool is_absent; /* after a failure: each mirror answered that it has no such file */
} DownloadResult;

/* No source had the file. The Diag has a note for each, with the reason. */
#define DIAG_DOWNLOAD_FAILED "download-failed"

/* A failure leaves `output` as it was. The error has no place. */
MUST_USE bool net_download(const NetConfig *config, const Download *download,
                           DownloadResult *result, Diag *err);

#endif
