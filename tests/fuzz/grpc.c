/* The bodies of a gRPC server's answers: their framing, their messages, and what the client does
 * next. A stand-in for the plugin answers each call with the next part of the input:
 *
 *     u8 status + 1, or 0 for none | u8 bytes in each write, or 0 for all | u16 size | body */
#include "fuzz.h"
#include "remote/grpc_store.h"

static RpcCall *unanswered;

static RpcChannel *channel_new(UNUSED RpcLoop *loop, UNUSED const RpcEndpoint *endpoint)
{
    return (RpcChannel *)&unanswered;
}

static void start(UNUSED RpcChannel *channel, RpcCall *call)
{
    call->next = unanswered;
    unanswered = call;
}

static void answer(Str *input)
{
    RpcCall *call = unanswered;
    unanswered = call->next;
    char request[256];
    for (size_t got = 1; got && got != RPC_ABORT;)
        got = call->read(call, request, sizeof request);

    call->is_hopeless = input->len == 0;
    call->http_status = 200;
    call->grpc_status = input->len ? (int)fuzz_take(input, 1) - 1 : CODE_UNAVAILABLE;
    size_t step = fuzz_take(input, 1), size = fuzz_take(input, 2);
    Str body = str_prefix(*input, MIN(size, input->len));
    *input = str_skip(*input, body.len);
    for (bool ok = true; ok && body.len; body = str_skip(body, size)) {
        size = step ? MIN(step, body.len) : body.len;
        ok = call->write(call, body.ptr, size);
    }
    call->done(call);
}

static void do_nothing(UNUSED Ask *ask)
{
}

/* Serves all that the ask has started, and begins it anew. Says whether that succeeded. */
static bool serve(Server *server, Ask *ask, Str *input)
{
    for (ask_release(ask); ask->holds;) {
        server->next_check_ns = 0;
        server_tend(server);
        assert(unanswered || server->resting.count || !ask->holds);
        if (unanswered)
            answer(input);
    }
    bool ok = !ask->fault;
    assert(ok || ask->reason.len);
    ask_begin(ask, do_nothing);
    return ok;
}

static Blobs blob_list(Arena *arena, const Str *contents, size_t count)
{
    Blobs blobs = {0};
    for (size_t i = 0; i < count; i++)
        vec_push(arena, &blobs, blob_of_bytes(arena, contents[i]));
    return blobs;
}

void fuzz_grpc(Arena *arena, Str input)
{
    static const RpcPlugin plugin = {.channel_new = channel_new, .start = start};
    static const Str contents[] = {STR_INIT("one"), STR_INIT("two")};
    Lane lane = {.plugin = &plugin};
    Server server = {
        &lane,        .shown = STR("server"), .endpoint.is_grpc = true, .invocation_id = STR("id"),
        .retries = 2, .most_connections = 1,  .has_credentials = true};
    GrpcStore *grpc = grpc_store_new(&server);
    Store *store = &grpc->store;
    Ask ask = {&lane, arena};
    ask_begin(&ask, do_nothing);

    store->greet(store, &ask);
    serve(&server, &ask, &input);

    Digest action = digest_of(STR("action"));
    PbActionResult *result = NULL;
    store->get_result(store, &ask, &action, &result);
    if (serve(&server, &ask, &input))
        fuzz_touch(pb_encode(arena, result));

    store->put_blobs(store, &ask, blob_list(arena, contents, ARRAY_LEN(contents)));
    serve(&server, &ask, &input);

    PbExecuteResponse *response = NULL;
    grpc_execute(grpc, &ask, PB_NEW(arena, ExecuteRequest, .action = pb_digest(arena, &action)),
                 &response);
    if (serve(&server, &ask, &input))
        fuzz_touch(pb_encode(arena, response->result));

    Blobs wanted = blob_list(arena, contents, ARRAY_LEN(contents));
    for (size_t i = 0; i < wanted.count; i++)
        wanted.items[i]->bytes = (Str){0};
    store->get_blobs(store, &ask, wanted);
    bool is_fetched = serve(&server, &ask, &input);
    for (size_t i = 0; is_fetched && i < wanted.count; i++)
        assert(str_equal(wanted.items[i]->bytes, contents[i]));
    arena_free(&server.arena);
}
