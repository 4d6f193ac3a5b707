/* Calls to one remote server, with headers, time limits, and retries with backoff. All of it runs
 * on the server's lane. */
#ifndef THYME_REMOTE_SERVER_H
#define THYME_REMOTE_SERVER_H

#include "net/credentials.h"
#include "remote/lane.h"

/* gRPC's codes. An HTTP status is given as the nearest of them. */
typedef enum {
    CODE_OK = 0,
    CODE_CANCELLED = 1,
    CODE_UNKNOWN = 2,
    CODE_INVALID_ARGUMENT = 3,
    CODE_DEADLINE_EXCEEDED = 4,
    CODE_NOT_FOUND = 5,
    CODE_ALREADY_EXISTS = 6,
    CODE_PERMISSION_DENIED = 7,
    CODE_RESOURCE_EXHAUSTED = 8,
    CODE_FAILED_PRECONDITION = 9,
    CODE_ABORTED = 10,
    CODE_UNIMPLEMENTED = 12,
    CODE_INTERNAL = 13,
    CODE_UNAVAILABLE = 14,
    CODE_DATA_LOSS = 15,
    CODE_UNAUTHENTICATED = 16,
} Code;

bool code_is_transient(Code code);
const char *code_name(Code code);

typedef struct Call Call;

typedef struct {
    Call *first, *last;
    size_t count;
} CallList;

typedef struct {
    RpcChannel *channel;
    size_t call_count;
} Connection;

/* Set the fields down to `most_connections`, and zero the rest. */
typedef struct {
    Lane *lane;
    Str url, shown; /* the second has no password */
    RpcEndpoint endpoint;
    Str instance;
    StrList headers; /* a name in lower case, its value, and so on */
    const CredentialHelpers *helpers;
    Str invocation_id, correlation_id;
    uint32_t retries, timeout_ms, most_delay_ms, most_connections;

    Arena arena;
    VEC(Connection) connections;
    CallList running, queued, resting;
    size_t transfers; /* running calls that are not long */
    int64_t next_check_ns;
    Halt halt_seen;
    Str down_reason; /* set once it has stayed out of reach through all the retries of a call */
    StrList credentials;
    bool has_credentials;
    uint32_t credentials_version;
} Server;

/* A kind of call puts this first in its own struct, and sets the fields down to `end`. A message is
 * one of gRPC, or for HTTP any part of the body. */
struct Call {
    RpcCall rpc; /* the kind sets `target`, and for HTTP `put_size` */
    Server *server;
    Ask *ask;
    bool is_long;      /* may be silent for any time */
    bool is_last_word; /* goes out although the build has stopped; has one short try */

    /* Comes before each attempt, and may be NULL. */
    void (*begin)(Call *call);

    /* Appends the next message of the request, and says whether it was the last. False is a fault,
     * which has been given to the ask; so it is for `take`. Both may be NULL. */
    bool (*give)(Call *call, Buf *out, bool *is_last);
    bool (*take)(Call *call, Str message);

    /* May put another code in place of an attempt's, as one that came within a message. May be
     * NULL.
     */
    Code (*judge)(Call *call, Code code);

    /* Comes once, after the last attempt. The ask is held until it returns. CODE_CANCELLED means
     * that the ask has the fault already. */
    void (*end)(Call *call, Code code);

    uint32_t attempts, credentials_version;
    bool is_sent, is_aborted, is_timed_out, has_renewed;
    Buf request, response;
    size_t request_at, connection;
    int64_t due_ns; /* of the next attempt, or of giving up on this one */
    CallList *list;
    Call *next, *previous;
};

void call_start(Call *call);

/* Gives the ask the fault that this code of a call means. */
void call_fail(Call *call, Code code);

/* Starts what is due, and ends what has taken too long or is halted. Gives the time until it is to
 * be called again. */
int server_tend(Server *server);

#endif
