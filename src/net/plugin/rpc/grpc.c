/* gRPC over HTTP/2: a call is one stream, and its status comes in the trailers. */
#include "net/plugin/rpc/parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WINDOW_BYTES = 16 << 20,
    READS_PER_TURN = 64,
    FIXED_HEADERS = 6,
    QUIET_SECONDS = 330, /* servers hang up on pings that are less than five minutes apart */
};

static void finish(RpcCall *call)
{
    RpcChannel *channel = call->channel;
    *(call->previous ? &call->previous->next : &channel->calls) = call->next;
    if (call->next)
        call->next->previous = call->previous;
    nghttp2_session_set_stream_user_data(channel->session, call->stream, NULL);
    loop_finish_call(channel->loop, call);
}

static void break_off(RpcCall *call, const char *reason)
{
    if (call->grpc_status < 0) {
        call->http_status = 0;
        snprintf(call->message, sizeof call->message, "%s", reason);
    }
    finish(call);
}

void grpc_cancel(RpcCall *call)
{
    nghttp2_submit_rst_stream(call->channel->session, NGHTTP2_FLAG_NONE, call->stream,
                              NGHTTP2_CANCEL);
    break_off(call, "cancelled");
}

void grpc_close(RpcChannel *channel, const char *reason)
{
    while (channel->calls) {
        channel->calls->is_hopeless = channel->wire.is_hopeless;
        break_off(channel->calls, reason);
    }
    nghttp2_session_del(channel->session);
    channel->session = NULL;
    wire_close(&channel->wire);
}

static ssize_t on_send(nghttp2_session *session, const uint8_t *bytes, size_t size, int flags,
                       void *context)
{
    (void)session, (void)flags;
    int sent = wire_write(&((RpcChannel *)context)->wire, bytes, size);
    return sent > 0 ? sent : sent ? NGHTTP2_ERR_CALLBACK_FAILURE : NGHTTP2_ERR_WOULDBLOCK;
}

static ssize_t on_request_body(nghttp2_session *session, int32_t stream, uint8_t *into, size_t size,
                               uint32_t *flags, nghttp2_data_source *source, void *context)
{
    (void)source, (void)context;
    RpcCall *call = nghttp2_session_get_stream_user_data(session, stream);
    size_t got = call ? call->read(call, into, size) : RPC_ABORT;
    if (got == 0)
        *flags |= NGHTTP2_DATA_FLAG_EOF;
    return got == RPC_ABORT ? NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE : (ssize_t)got;
}

static int on_header(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name,
                     size_t name_size, const uint8_t *value, size_t value_size, uint8_t flags,
                     void *context)
{
    (void)name_size, (void)value_size, (void)flags, (void)context; /* both end in NUL */
    RpcCall *call = nghttp2_session_get_stream_user_data(session, frame->hd.stream_id);
    if (call && strcmp((const char *)name, ":status") == 0)
        call->http_status = (int)strtol((const char *)value, NULL, 10);
    if (call && strcmp((const char *)name, "grpc-status") == 0)
        call->grpc_status = (int)strtol((const char *)value, NULL, 10);
    if (call && strcmp((const char *)name, "grpc-message") == 0) {
        char *text = curl_easy_unescape(NULL, (const char *)value, 0, NULL);
        snprintf(call->message, sizeof call->message, "%s", text ? text : "");
        curl_free(text);
    }
    return 0;
}

static int on_data(nghttp2_session *session, uint8_t flags, int32_t stream, const uint8_t *bytes,
                   size_t size, void *context)
{
    (void)flags, (void)context;
    RpcCall *call = nghttp2_session_get_stream_user_data(session, stream);
    if (call && call->http_status == 200 && !call->write(call, bytes, size))
        grpc_cancel(call);
    return 0;
}

/* A server may answer before it has the whole request, as for a blob that it holds already. */
static int on_frame(nghttp2_session *session, const nghttp2_frame *frame, void *context)
{
    (void)context;
    RpcCall *call = nghttp2_session_get_stream_user_data(session, frame->hd.stream_id);
    bool has_end = frame->hd.type == NGHTTP2_HEADERS || frame->hd.type == NGHTTP2_DATA;
    if (!call || !has_end || !(frame->hd.flags & NGHTTP2_FLAG_END_STREAM))
        return 0;
    if (!nghttp2_session_get_stream_local_close(session, call->stream))
        nghttp2_submit_rst_stream(session, NGHTTP2_FLAG_NONE, call->stream, NGHTTP2_NO_ERROR);
    finish(call);
    return 0;
}

static int on_stream_close(nghttp2_session *session, int32_t stream, uint32_t code, void *context)
{
    (void)context;
    RpcCall *call = nghttp2_session_get_stream_user_data(session, stream);
    if (call)
        break_off(call, nghttp2_http2_strerror(code));
    return 0;
}

static bool open_session(RpcChannel *channel)
{
    static const nghttp2_settings_entry settings[] = {
        {NGHTTP2_SETTINGS_ENABLE_PUSH, 0}, {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, WINDOW_BYTES}};
    nghttp2_session_callbacks *callbacks;
    if (nghttp2_session_callbacks_new(&callbacks))
        return false;
    nghttp2_session_callbacks_set_send_callback(callbacks, on_send);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_close);
    int error = nghttp2_session_client_new(&channel->session, callbacks, channel);
    nghttp2_session_callbacks_del(callbacks);
    channel->last_heard = time(NULL);
    return !error && !nghttp2_submit_settings(channel->session, NGHTTP2_FLAG_NONE, settings, 2) &&
           !nghttp2_session_set_local_window_size(channel->session, NGHTTP2_FLAG_NONE, 0,
                                                  4 * WINDOW_BYTES);
}

static nghttp2_nv header(const char *name, const char *value)
{
    return (nghttp2_nv){(uint8_t *)name, (uint8_t *)value, strlen(name), strlen(value),
                        NGHTTP2_NV_FLAG_NONE};
}

static int32_t submit(RpcChannel *channel, RpcCall *call)
{
    size_t count = 0;
    while (call->headers[2 * count])
        count++;
    nghttp2_nv *headers = calloc(FIXED_HEADERS + count, sizeof *headers);
    if (!headers)
        return NGHTTP2_ERR_NOMEM;
    headers[0] = header(":method", "POST");
    headers[1] = header(":scheme", channel->endpoint.has_tls ? "https" : "http");
    headers[2] = header(":path", call->target);
    headers[3] = header(":authority", channel->endpoint.authority);
    headers[4] = header("content-type", "application/grpc");
    headers[5] = header("te", "trailers");
    for (size_t i = 0; i < count; i++)
        headers[FIXED_HEADERS + i] = header(call->headers[2 * i], call->headers[2 * i + 1]);
    nghttp2_data_provider body = {.read_callback = on_request_body};
    int32_t stream =
        nghttp2_submit_request(channel->session, NULL, headers, FIXED_HEADERS + count, &body, call);
    free(headers);
    return stream;
}

/* A server that is shutting down a connection takes no new call on it, and a long one that is still
 * there is better repeated than waited for. */
void grpc_start(RpcChannel *channel, RpcCall *call)
{
    if (channel->session && !nghttp2_session_check_request_allowed(channel->session))
        grpc_close(channel, "the server is closing the connection");
    call->stream = channel->session || open_session(channel) ? submit(channel, call) : -1;
    if (call->stream < 0) {
        snprintf(call->message, sizeof call->message, "the request cannot be made");
        loop_finish_call(channel->loop, call);
        return;
    }
    call->previous = NULL;
    call->next = channel->calls;
    if (call->next)
        call->next->previous = call;
    channel->calls = call;
}

/* Returns what went wrong, or NULL. TLS may hold bytes that the socket no longer shows. */
static const char *receive(RpcChannel *channel)
{
    uint8_t bytes[64 << 10];
    for (int reads = 0; reads < READS_PER_TURN || BIO_pending(channel->wire.bio); reads++) {
        int got = wire_read(&channel->wire, bytes, sizeof bytes);
        if (got <= 0)
            return got ? channel->wire.fault : NULL;
        channel->last_heard = time(NULL);
        if (nghttp2_session_mem_recv(channel->session, bytes, (size_t)got) < 0)
            return "the server does not speak HTTP/2";
    }
    return NULL;
}

/* A connection that has died in silence shows that only when something is sent. */
static void ping_if_quiet(RpcChannel *channel)
{
    if (!channel->calls || time(NULL) - channel->last_heard < QUIET_SECONDS)
        return;
    channel->last_heard = time(NULL);
    nghttp2_submit_ping(channel->session, NGHTTP2_FLAG_NONE, NULL);
}

static const char *exchange(RpcChannel *channel, bool is_ready)
{
    Wire *wire = &channel->wire;
    if (!wire_advance(wire, &channel->endpoint, is_ready))
        return wire->fault;
    if (wire->state != WIRE_OPEN)
        return NULL;
    wire->wants_write = false;
    const char *fault = is_ready ? receive(channel) : NULL;
    if (fault)
        return fault;
    ping_if_quiet(channel);
    if (nghttp2_session_send(channel->session))
        return wire->fault;
    bool is_over = !nghttp2_session_want_read(channel->session) &&
                   !nghttp2_session_want_write(channel->session);
    return is_over ? "the server ended the connection, or does not speak gRPC" : NULL;
}

void grpc_serve(RpcChannel *channel, bool is_ready)
{
    const char *fault = exchange(channel, is_ready);
    if (fault)
        grpc_close(channel, fault);
}
