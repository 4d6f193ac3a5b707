#include "remote/server.h"

#include "base/path.h"
#include "net/checksum.h"
#include "os/machine.h"
#include "remote/messages.h"

#define MS_NS INT64_C(1000000)

enum {
    CALLS_PER_CONNECTION = 100, /* the limit of most servers */
    MOST_GRPC_TRANSFERS = 256,
    MOST_HTTP_TRANSFERS = 32,
    MOST_MESSAGE_BYTES = 256 << 20,
    FRAME_BYTES = 5, /* before a message: whether it is compressed, and its size */
    FIRST_DELAY_MS = 100,
    CHECK_MS = 50,
    LAST_WORD_MS = 2000,
};

bool code_is_transient(Code code)
{
    return code == CODE_UNKNOWN || code == CODE_DEADLINE_EXCEEDED || code == CODE_ABORTED ||
           code == CODE_INTERNAL || code == CODE_UNAVAILABLE || code == CODE_RESOURCE_EXHAUSTED;
}

const char *code_name(Code code)
{
    static const char *const names[] = {
        "OK",
        "CANCELLED",
        "UNKNOWN",
        "INVALID_ARGUMENT",
        "DEADLINE_EXCEEDED",
        "NOT_FOUND",
        "ALREADY_EXISTS",
        "PERMISSION_DENIED",
        "RESOURCE_EXHAUSTED",
        "FAILED_PRECONDITION",
        "ABORTED",
        "OUT_OF_RANGE",
        "UNIMPLEMENTED",
        "INTERNAL",
        "UNAVAILABLE",
        "DATA_LOSS",
        "UNAUTHENTICATED",
    };
    return (size_t)code < ARRAY_LEN(names) ? names[code] : "UNKNOWN";
}

static void list_add(CallList *list, Call *call)
{
    call->list = list;
    call->next = NULL;
    call->previous = list->last;
    *(list->last ? &list->last->next : &list->first) = call;
    list->last = call;
    list->count++;
}

static Call *list_remove(Call *call)
{
    CallList *list = call->list;
    *(call->previous ? &call->previous->next : &list->first) = call->next;
    *(call->next ? &call->next->previous : &list->last) = call->previous;
    list->count--;
    return call;
}

static void note_progress(Call *call)
{
    uint32_t patience_ms = call->is_last_word ? LAST_WORD_MS : call->server->timeout_ms;
    call->due_ns = patience_ms ? os_steady_ns() + patience_ms * MS_NS : INT64_MAX;
}

static bool refill_request(Call *call)
{
    size_t start = call->server->endpoint.is_grpc ? FRAME_BYTES : 0;
    call->request.len = call->request_at = 0;
    buf_add_bytes(&call->request, "\0\0\0\0", start);
    if (!call->give(call, &call->request, &call->is_sent))
        return false;
    size_t size = call->request.len - start;
    for (size_t i = 1; i < start; i++)
        call->request.ptr[i] = (char)(size >> 8 * (FRAME_BYTES - 1 - i));
    return true;
}

static size_t on_read(RpcCall *rpc, void *into, size_t size)
{
    Call *call = (Call *)rpc;
    note_progress(call);
    if (call->request_at == call->request.len && !call->is_sent && !refill_request(call)) {
        call->is_aborted = true;
        return RPC_ABORT;
    }
    size = MIN(size, call->request.len - call->request_at);
    memcpy(into, call->request.ptr + call->request_at, size);
    call->request_at += size;
    return size;
}

static bool take_messages(Call *call)
{
    Buf *pending = &call->response;
    size_t at = 0;
    while (pending->len - at >= FRAME_BYTES) {
        const uint8_t *frame = (const uint8_t *)pending->ptr + at;
        size_t size =
            (size_t)frame[1] << 24 | (size_t)frame[2] << 16 | (size_t)frame[3] << 8 | frame[4];
        if (frame[0] || size > MOST_MESSAGE_BYTES)
            return ask_fail(call->ask, FAULT_SERVICE, "%s sent a compressed or oversized message",
                            call->server->shown.ptr);
        if (pending->len - at - FRAME_BYTES < size)
            break;
        if (call->take && !call->take(call, (Str){(const char *)frame + FRAME_BYTES, size}))
            return false;
        at += FRAME_BYTES + size;
    }
    if (at)
        memmove(pending->ptr, pending->ptr + at, pending->len -= at);
    return true;
}

static bool on_write(RpcCall *rpc, const void *bytes, size_t size)
{
    Call *call = (Call *)rpc;
    note_progress(call);
    if (call->server->endpoint.is_grpc) {
        buf_add_bytes(&call->response, bytes, size);
        call->is_aborted = !take_messages(call);
    } else {
        call->is_aborted = !call->take(call, (Str){bytes, size});
    }
    return !call->is_aborted;
}

static Code code_of_http(int status)
{
    if (status / 100 == 2)
        return CODE_OK;
    if (status == 0 || status == 408 || status == 429 || status >= 500)
        return CODE_UNAVAILABLE;
    return status == 404   ? CODE_NOT_FOUND
           : status == 401 ? CODE_UNAUTHENTICATED
           : status == 403 ? CODE_PERMISSION_DENIED
                           : CODE_INVALID_ARGUMENT;
}

/* A server's own CANCELLED, as when it shuts down, is worth another try. */
static Code code_of(Call *call)
{
    const RpcCall *rpc = &call->rpc;
    if (call->is_aborted)
        return CODE_CANCELLED;
    if (call->is_timed_out)
        return CODE_DEADLINE_EXCEEDED;
    if (rpc->grpc_status >= 0)
        return rpc->grpc_status == CODE_CANCELLED ? CODE_ABORTED : (Code)rpc->grpc_status;
    Code code = code_of_http(rpc->http_status);
    bool is_no_grpc = call->server->endpoint.is_grpc && (code == CODE_OK || code == CODE_NOT_FOUND);
    return is_no_grpc ? CODE_UNIMPLEMENTED : code;
}

static void end_call(Call *call, Code code)
{
    Ask *ask = call->ask;
    call->end(call, code);
    ask_release(ask);
}

static bool is_halted(const Call *call)
{
    return !call->is_last_word && ask_is_halted(call->ask);
}

static void halt_call(Call *call)
{
    ask_fail(call->ask, FAULT_HALTED, "the build has stopped");
    end_call(call, CODE_CANCELLED);
}

/* The delay doubles, and varies by a fifth so that calls do not come back in step. */
static void rest(Call *call)
{
    Server *server = call->server;
    int64_t now_ns = os_steady_ns();
    int64_t delay_ms =
        MIN((int64_t)FIRST_DELAY_MS << MIN(call->attempts, 20), server->most_delay_ms);
    call->attempts++;
    call->due_ns = now_ns + delay_ms * (900 + now_ns / 1000 % 200) * 1000;
    list_add(&server->resting, call);
}

/* Credentials that have run out are asked for once more, by the first call that is refused. */
static bool renews_credentials(Call *call)
{
    Server *server = call->server;
    if (call->has_renewed || !server->credentials.count)
        return false;
    if (call->credentials_version == server->credentials_version)
        server->has_credentials = false;
    return call->has_renewed = true;
}

static void on_done(RpcCall *rpc)
{
    Call *call = (Call *)rpc;
    Server *server = call->server;
    list_remove(call);
    server->connections.items[call->connection].call_count--;
    server->transfers -= !call->is_long;
    buf_free(&call->request);
    buf_free(&call->response);

    Code code = code_of(call);
    bool is_unanswered = code != CODE_CANCELLED && !rpc->http_status && rpc->grpc_status < 0;
    if (call->judge)
        code = call->judge(call, code);
    bool may_retry = !rpc->is_hopeless && !call->is_last_word && call->attempts < server->retries;
    if (code != CODE_OK && is_halted(call)) {
        halt_call(call);
    } else if ((code_is_transient(code) && may_retry) ||
               (code == CODE_UNAUTHENTICATED && renews_credentials(call))) {
        rest(call);
    } else {
        if (code != CODE_OK && is_unanswered && !call->is_last_word)
            server->down_reason =
                str_copy(&server->arena,
                         call->is_timed_out ? STR("no answer in time") : str_from(rpc->message));
        end_call(call, code);
    }
}

static Str request_metadata(const Call *call)
{
    Arena *arena = call->ask->arena;
    const Ask *ask = call->ask;
    PbRequestMetadata *metadata = PB_NEW(
        arena, RequestMetadata,
        .tool = PB_NEW(arena, Pair, .name = pb_text(STR("thyme")),
                       .value = pb_text(STR(THYME_VERSION))),
        .action_id = pb_text(ask->action_id), .invocation_id = pb_text(call->server->invocation_id),
        .correlation_id = pb_text(call->server->correlation_id), .mnemonic = pb_text(ask->mnemonic),
        .target = pb_text(ask->target));
    return base64_encode(arena, pb_encode(arena, metadata));
}

static const char *const *list_headers(const Call *call)
{
    const Server *server = call->server;
    const char **list = ARENA_ARRAY(call->ask->arena, const char *,
                                    server->headers.count + server->credentials.count + 3);
    size_t count = 0;
    for (size_t i = 0; i < server->headers.count; i++)
        list[count++] = server->headers.items[i].ptr;
    for (size_t i = 0; i < server->credentials.count; i++)
        list[count++] = server->credentials.items[i].ptr;
    if (server->endpoint.is_grpc) {
        list[count++] = "build.bazel.remote.execution.v2.requestmetadata-bin";
        list[count] = request_metadata(call).ptr;
    }
    return list;
}

/* This holds up the lane, but no call could go on without it. */
static void get_credentials(Server *server)
{
    Diag err;
    server->credentials = (StrList){0};
    if (!credentials_get(&server->arena, server->helpers, server->url, &server->credentials, &err))
        server->down_reason = err.message;
    server->has_credentials = true;
    server->credentials_version++;
}

static size_t choose_connection(Server *server)
{
    size_t best = 0;
    for (size_t i = 0; i < server->connections.count; i++)
        if (server->connections.items[i].call_count < server->connections.items[best].call_count)
            best = i;
    if (server->connections.count &&
        (!server->endpoint.is_grpc || server->connections.count == server->most_connections ||
         server->connections.items[best].call_count < CALLS_PER_CONNECTION))
        return best;
    RpcChannel *channel = server->lane->plugin->channel_new(server->lane->loop, &server->endpoint);
    assert(channel);
    vec_push(&server->arena, &server->connections, (Connection){channel});
    return server->connections.count - 1;
}

static void attempt(Call *call)
{
    Server *server = call->server;
    if (!server->has_credentials)
        get_credentials(server);
    if (is_halted(call)) {
        halt_call(call);
        return;
    }
    if (server->down_reason.len) {
        end_call(call, CODE_UNAVAILABLE);
        return;
    }
    call->credentials_version = server->credentials_version;
    call->is_sent = !call->give;
    call->is_aborted = call->is_timed_out = false;
    call->request = call->response = (Buf){0};
    call->request_at = 0;
    if (call->begin)
        call->begin(call);
    call->rpc.headers = list_headers(call);
    call->rpc.read = on_read;
    call->rpc.write = on_write;
    call->rpc.done = on_done;
    call->connection = choose_connection(server);
    server->connections.items[call->connection].call_count++;
    server->transfers += !call->is_long;
    note_progress(call);
    list_add(&server->running, call);
    server->lane->plugin->start(server->connections.items[call->connection].channel, &call->rpc);
}

/* Each transfer may have a file open, so their number is bounded. */
static bool has_room(const Server *server)
{
    return server->transfers < (server->endpoint.is_grpc
                                    ? MOST_GRPC_TRANSFERS
                                    : MIN(MOST_HTTP_TRANSFERS, server->most_connections));
}

static void admit(Call *call)
{
    if (call->is_long || call->is_last_word)
        attempt(call);
    else
        list_add(&call->server->queued, call);
}

void call_start(Call *call)
{
    ask_hold(call->ask);
    admit(call);
}

void call_fail(Call *call, Code code)
{
    const Server *server = call->server;
    const RpcCall *rpc = &call->rpc;
    if (code == CODE_OK || code == CODE_CANCELLED)
        return;
    if (code == CODE_UNAVAILABLE && server->down_reason.len)
        ask_fail(call->ask, FAULT_SERVICE, "%s cannot be reached: " STR_FMT, server->shown.ptr,
                 STR_ARG(server->down_reason));
    else if (!server->endpoint.is_grpc && rpc->http_status)
        ask_fail(call->ask, code == CODE_NOT_FOUND ? FAULT_ABSENT : FAULT_SERVICE,
                 "%s answered with HTTP status %d", server->shown.ptr, rpc->http_status);
    else
        ask_fail(call->ask,
                 code == CODE_NOT_FOUND   ? FAULT_ABSENT
                 : code == CODE_DATA_LOSS ? FAULT_DAMAGED
                                          : FAULT_SERVICE,
                 "%s: %s failed with %s%s%s", server->shown.ptr,
                 server->endpoint.is_grpc ? path_basename(str_from(rpc->target)).ptr : "a transfer",
                 code_name(code), rpc->message[0] && !call->is_timed_out ? ": " : "",
                 call->is_timed_out ? "" : rpc->message);
}

/* A long call is timed only until its request has gone out. */
static void check_calls(Server *server, int64_t now_ns)
{
    for (Call *call = server->running.first; call; call = call->next) {
        bool is_waiting = call->is_long && call->is_sent;
        call->is_timed_out |= now_ns >= call->due_ns && !is_waiting;
        if (call->is_timed_out || is_halted(call))
            server->lane->plugin->cancel(&call->rpc);
    }
    for (Call *call = server->resting.first, *next; call; call = next) {
        next = call->next;
        if (now_ns >= call->due_ns || is_halted(call))
            admit(list_remove(call));
    }
}

int server_tend(Server *server)
{
    int64_t now_ns = os_steady_ns();
    if (now_ns >= server->next_check_ns || server->halt_seen != server->lane->halt) {
        server->next_check_ns = now_ns + CHECK_MS * MS_NS;
        server->halt_seen = server->lane->halt;
        check_calls(server, now_ns);
    }
    while (server->queued.first && has_room(server))
        attempt(list_remove(server->queued.first));
    return server->resting.count ? CHECK_MS : 10 * CHECK_MS;
}
