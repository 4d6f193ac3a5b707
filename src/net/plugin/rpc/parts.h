/* The parts behind RpcPlugin. */
#ifndef THYME_NET_PLUGIN_RPC_PARTS_H
#define THYME_NET_PLUGIN_RPC_PARTS_H

#include "net/plugin/rpc/api.h"

#include <curl/curl.h>
#include <nghttp2/nghttp2.h>
#include <openssl/ssl.h>
#include <time.h>

typedef enum { WIRE_CLOSED, WIRE_CONNECTING, WIRE_SHAKING_HANDS, WIRE_OPEN } WireState;

/* A connection, with or without TLS, that never blocks but to look up a name. */
typedef struct {
    WireState state;
    int socket;
    BIO *bio;
    SSL_CTX *tls;
    BIO_ADDRINFO *addresses;
    const BIO_ADDRINFO *untried;
    bool wants_write, is_hopeless;
    char fault[200]; /* set by a call that fails */
} Wire;

/* Takes the connection one step further. `is_ready` says that its socket has had an event. */
bool wire_advance(Wire *wire, const RpcEndpoint *endpoint, bool is_ready);

/* The number of bytes, which is 0 if the call would block, or -1 on a fault or at the end. */
int wire_read(Wire *wire, void *into, size_t size);
int wire_write(Wire *wire, const void *bytes, size_t size);
void wire_close(Wire *wire);

struct RpcChannel {
    RpcLoop *loop;
    RpcEndpoint endpoint;
    RpcChannel *next;

    /* gRPC alone. */
    Wire wire;
    nghttp2_session *session;
    RpcCall *calls;
    time_t last_heard;
};

struct RpcLoop {
    CURLM *multi;
    RpcChannel *channels;
    size_t channel_count;
    RpcCall *finished, *last_finished;
};

/* Queues the call's `done`. */
void loop_finish_call(RpcLoop *loop, RpcCall *call);

void grpc_start(RpcChannel *channel, RpcCall *call);
void grpc_cancel(RpcCall *call);
void grpc_serve(RpcChannel *channel, bool is_ready); /* sends and receives all that it can */
void grpc_close(RpcChannel *channel, const char *reason);

void http_start(RpcChannel *channel, RpcCall *call);
void http_cancel(RpcCall *call);
void http_serve(RpcLoop *loop);

#endif
