/* What the plugin for remote services offers the program: many calls at once on one thread, as gRPC
 * streams or as plain HTTP requests. It moves bytes and makes no decisions. Only `wake` may be
 * called from another thread than the loop's. */
#ifndef THYME_NET_PLUGIN_RPC_API_H
#define THYME_NET_PLUGIN_RPC_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct RpcLoop RpcLoop;
typedef struct RpcChannel RpcChannel;

/* The strings must outlast the channel. A NULL one is not used. */
typedef struct {
    bool is_grpc, has_tls;
    const char *host, *port, *socket_path; /* for gRPC; the last also for HTTP */
    const char *authority;                 /* the name that the server is addressed by */
    const char *tls_name;                  /* the one that its certificate must have */
    const char *ca_file, *certificate_file, *key_file;
} RpcEndpoint;

#define RPC_ABORT SIZE_MAX

typedef struct RpcCall {
    const char *target;         /* "/Service/Method", or a URL */
    const char *const *headers; /* a name in lower case, its value, and so on; ended by NULL */
    int64_t put_size;           /* HTTP: of the body to PUT, or -1 for a GET */

    /* `read` gives 0 at the end of the request, or RPC_ABORT. `write` sees the body of a success,
     * and aborts by returning false. `done` comes exactly once, and only from within `run`. */
    size_t (*read)(struct RpcCall *call, void *into, size_t size);
    bool (*write)(struct RpcCall *call, const void *bytes, size_t size);
    void (*done)(struct RpcCall *call);

    int http_status;  /* 0 if the answer did not come whole */
    int grpc_status;  /* -1 if there was none */
    bool is_hopeless; /* a second try would meet the same fault */
    char message[400];

    /* The plugin's own. */
    RpcChannel *channel;
    void *request, *header_list;
    int32_t stream;
    struct RpcCall *next, *previous;
} RpcCall;

typedef struct {
    uint32_t version;

    /* NULL only if memory ran out. Freeing a loop closes its channels; no call may be running. */
    RpcLoop *(*loop_new)(void);
    void (*loop_free)(RpcLoop *loop);
    RpcChannel *(*channel_new)(RpcLoop *loop, const RpcEndpoint *endpoint);

    /* Waits until something happens, and deals with it. */
    void (*run)(RpcLoop *loop, int timeout_ms);
    void (*wake)(RpcLoop *loop);

    /* A channel connects when it is needed, also after a fault. Not from `read` or `write`. */
    void (*start)(RpcChannel *channel, RpcCall *call);
    void (*cancel)(RpcCall *call);
} RpcPlugin;

enum { RPC_PLUGIN_VERSION = 1 };
#define RPC_PLUGIN_SYMBOL "thyme_rpc_plugin"

#endif
