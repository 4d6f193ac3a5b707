/* libcurl does the waiting, for its own transfers and for the sockets of gRPC. */
#include "net/plugin/rpc/parts.h"

#include <stdlib.h>

static RpcLoop *loop_new(void)
{
    /* That also starts Windows' sockets. */
    RpcLoop *loop = curl_global_init(CURL_GLOBAL_DEFAULT) ? NULL : calloc(1, sizeof *loop);
    if (loop && !(loop->multi = curl_multi_init())) {
        free(loop);
        return NULL;
    }
    return loop;
}

static void loop_free(RpcLoop *loop)
{
    for (RpcChannel *channel = loop->channels, *next; channel; channel = next) {
        next = channel->next;
        grpc_close(channel, "");
        SSL_CTX_free(channel->wire.tls);
        free(channel);
    }
    curl_multi_cleanup(loop->multi);
    free(loop);
}

static RpcChannel *channel_new(RpcLoop *loop, const RpcEndpoint *endpoint)
{
    RpcChannel *channel = calloc(1, sizeof *channel);
    if (!channel)
        return NULL;
    *channel = (RpcChannel){loop, *endpoint, loop->channels};
    loop->channel_count++;
    return loop->channels = channel;
}

void loop_finish_call(RpcLoop *loop, RpcCall *call)
{
    call->channel = NULL;
    call->next = NULL;
    *(loop->finished ? &loop->last_finished->next : &loop->finished) = call;
    loop->last_finished = call;
}

static size_t list_sockets(const RpcLoop *loop, struct curl_waitfd *sockets)
{
    size_t count = 0;
    for (const RpcChannel *channel = loop->channels; channel; channel = channel->next) {
        const Wire *wire = &channel->wire;
        if (wire->state != WIRE_CLOSED)
            sockets[count++] = (struct curl_waitfd){
                (curl_socket_t)wire->socket,
                (short)(CURL_WAIT_POLLIN | (wire->wants_write ? CURL_WAIT_POLLOUT : 0))};
    }
    return count;
}

static void wait_and_serve(RpcLoop *loop, int timeout_ms)
{
    struct curl_waitfd *sockets = calloc(loop->channel_count + 1, sizeof *sockets);
    if (!sockets)
        abort();
    curl_multi_poll(loop->multi, sockets, (unsigned)list_sockets(loop, sockets), timeout_ms, NULL);
    size_t at = 0;
    for (RpcChannel *channel = loop->channels; channel; channel = channel->next)
        if (channel->wire.state != WIRE_CLOSED)
            grpc_serve(channel, sockets[at++].revents != 0);
    free(sockets);
    http_serve(loop);
}

static void run(RpcLoop *loop, int timeout_ms)
{
    for (RpcChannel *channel = loop->channels; channel; channel = channel->next)
        if (channel->session)
            grpc_serve(channel, false);
    http_serve(loop);
    wait_and_serve(loop, loop->finished ? 0 : timeout_ms);
    while (loop->finished) {
        RpcCall *call = loop->finished;
        loop->finished = call->next;
        call->done(call);
    }
}

static void wake(RpcLoop *loop)
{
    curl_multi_wakeup(loop->multi);
}

static void start(RpcChannel *channel, RpcCall *call)
{
    call->channel = channel;
    call->http_status = 0;
    call->grpc_status = -1;
    call->is_hopeless = false;
    call->message[0] = '\0';
    (channel->endpoint.is_grpc ? grpc_start : http_start)(channel, call);
}

static void cancel(RpcCall *call)
{
    if (call->channel)
        (call->channel->endpoint.is_grpc ? grpc_cancel : http_cancel)(call);
}

__attribute__((visibility("default"))) const RpcPlugin thyme_rpc_plugin = {
    RPC_PLUGIN_VERSION, loop_new, loop_free, channel_new, run, wake, start, cancel,
};
