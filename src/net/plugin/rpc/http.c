/* GET and PUT, for HTTP caches. */
#include "net/plugin/rpc/parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    RpcCall *call = context;
    long status = 0;
    curl_easy_getinfo(call->request, CURLINFO_RESPONSE_CODE, &status);
    bool is_wanted = status / 100 == 2 && call->put_size < 0;
    return !is_wanted || call->write(call, bytes, size * count) ? size * count : 0;
}

static size_t on_request_body(char *into, size_t size, size_t count, void *context)
{
    RpcCall *call = context;
    size_t got = call->read(call, into, size * count);
    return got == RPC_ABORT ? CURL_READFUNC_ABORT : got;
}

static struct curl_slist *list_headers(const char *const *headers)
{
    struct curl_slist *list = curl_slist_append(NULL, "Expect:");
    for (; *headers; headers += 2) {
        size_t size = strlen(headers[0]) + strlen(headers[1]) + sizeof ": ";
        char *line = malloc(size);
        if (!line)
            abort();
        /* To libcurl, "NAME:" means that no such header is sent, and "NAME;" an empty one. */
        snprintf(line, size, "%s%s%s", headers[0], *headers[1] ? ": " : ";", headers[1]);
        list = curl_slist_append(list, line);
        free(line);
    }
    return list;
}

static void configure(CURL *curl, const RpcEndpoint *endpoint, RpcCall *call)
{
    curl_easy_setopt(curl, CURLOPT_URL, call->target);
    curl_easy_setopt(curl, CURLOPT_PRIVATE, call);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_PROXY, ""); /* as in Bazel */
    curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, endpoint->socket_path);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, call->header_list = list_headers(call->headers));
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, call);
    curl_easy_setopt(curl, CURLOPT_SSL_OPTIONS, (long)CURLSSLOPT_REVOKE_BEST_EFFORT);
    curl_easy_setopt(curl, CURLOPT_SSLCERT, endpoint->certificate_file);
    curl_easy_setopt(curl, CURLOPT_SSLKEY, endpoint->key_file);
    curl_easy_setopt(curl, CURLOPT_KEYPASSWD, ""); /* or OpenSSL would ask on the terminal */
    if (endpoint->ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, endpoint->ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL); /* or the system's would count as well */
    }
    if (call->put_size >= 0) {
        curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, (curl_off_t)call->put_size);
        curl_easy_setopt(curl, CURLOPT_READFUNCTION, on_request_body);
        curl_easy_setopt(curl, CURLOPT_READDATA, call);
    }
}

void http_start(RpcChannel *channel, RpcCall *call)
{
    if (!(call->request = curl_easy_init()))
        abort();
    configure(call->request, &channel->endpoint, call);
    curl_multi_add_handle(channel->loop->multi, call->request);
}

static void finish(RpcCall *call, CURLcode code)
{
    RpcLoop *loop = call->channel->loop;
    long status = 0;
    curl_easy_getinfo(call->request, CURLINFO_RESPONSE_CODE, &status);
    call->http_status = code == CURLE_OK ? (int)status : 0;
    call->is_hopeless = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CERTPROBLEM ||
                        code == CURLE_SSL_CACERT_BADFILE || code == CURLE_URL_MALFORMAT;
    if (code != CURLE_OK)
        snprintf(call->message, sizeof call->message, "%s", curl_easy_strerror(code));
    curl_multi_remove_handle(loop->multi, call->request);
    curl_easy_cleanup(call->request);
    curl_slist_free_all(call->header_list);
    loop_finish_call(loop, call);
}

void http_cancel(RpcCall *call)
{
    finish(call, CURLE_ABORTED_BY_CALLBACK);
}

void http_serve(RpcLoop *loop)
{
    int count;
    curl_multi_perform(loop->multi, &count);
    for (const CURLMsg *news; (news = curl_multi_info_read(loop->multi, &count));) {
        char *call;
        curl_easy_getinfo(news->easy_handle, CURLINFO_PRIVATE, &call);
        finish((RpcCall *)call, news->data.result);
    }
}
