#include "net/plugin/parts.h"

#include <curl/curl.h>
#include <stdio.h>

typedef struct {
    const HttpRequest *request;
    CURL *curl;
} Transfer;

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    const Transfer *transfer = context;
    long status = 0;
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
    bool is_wanted = status / 100 == 2;
    if (is_wanted && !transfer->request->write(transfer->request->context, bytes, size * count))
        return 0;
    return size * count;
}

static int on_progress(void *context, curl_off_t total, curl_off_t done, curl_off_t up_total,
                       curl_off_t up_done)
{
    (void)up_total, (void)up_done;
    const HttpRequest *request = ((const Transfer *)context)->request;
    return !request->progress(request->context, (uint64_t)done, (uint64_t)total);
}

static void configure(Transfer *transfer)
{
    const HttpRequest *request = transfer->request;
    CURL *curl = transfer->curl;
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "Thyme");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    /* Or else Windows refuses a certificate whose list of revocations lies behind a firewall. */
    curl_easy_setopt(curl, CURLOPT_SSL_OPTIONS, (long)CURLSSLOPT_REVOKE_BEST_EFFORT);
    curl_easy_setopt(curl, CURLOPT_PROXY, request->proxy ? request->proxy : "");
    curl_easy_setopt(curl, CURLOPT_NOPROXY, request->no_proxy ? request->no_proxy : "");
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, request->connect_timeout_s);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, request->stall_timeout_s);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (request->ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, request->ca_file);
    if (request->netrc) {
        curl_easy_setopt(curl, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
        curl_easy_setopt(curl, CURLOPT_NETRC_FILE, request->netrc);
    }
}

static HttpOutcome outcome_of(CURLcode code, long status)
{
    switch (code) {
    case CURLE_OK:
        return HTTP_ANSWERED;
    case CURLE_WRITE_ERROR:
    case CURLE_ABORTED_BY_CALLBACK:
        return HTTP_STOPPED;
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
        return HTTP_BROKEN;
    case CURLE_OPERATION_TIMEDOUT:
        return status ? HTTP_BROKEN : HTTP_UNREACHABLE;
    default:
        return HTTP_UNREACHABLE;
    }
}

void plugin_http_get(const HttpRequest *request, HttpResponse *response)
{
    *response = (HttpResponse){.outcome = HTTP_UNREACHABLE, .reason = "libcurl cannot start"};
    Transfer transfer = {request, curl_easy_init()};
    if (!transfer.curl)
        return;
    struct curl_slist *headers = NULL;
    for (const char *const *header = request->headers; *header; header++)
        headers = curl_slist_append(headers, *header);
    configure(&transfer);
    curl_easy_setopt(transfer.curl, CURLOPT_HTTPHEADER, headers);

    CURLcode code = curl_easy_perform(transfer.curl);
    const char *location = NULL;
    curl_easy_getinfo(transfer.curl, CURLINFO_RESPONSE_CODE, &response->status);
    curl_easy_getinfo(transfer.curl, CURLINFO_REDIRECT_URL, &location);
    response->outcome = outcome_of(code, response->status);
    /* The fixed phrase, since the detailed one may quote a proxy's password. */
    snprintf(response->reason, sizeof response->reason, "%s", curl_easy_strerror(code));
    snprintf(response->location, sizeof response->location, "%s", location ? location : "");
    curl_easy_cleanup(transfer.curl);
    curl_slist_free_all(headers);
}
