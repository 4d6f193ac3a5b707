#include "remote/grpc_store.h"

enum {
    SHA256_FUNCTION = 1,
    API_MAJOR = 2,
    BLOB_FRAMING_BYTES = 128, /* that a blob adds to a batch besides its content, at most */

    /* Below gRPC's usual limit of 4 MiB a message, and so that one batch does not hold up the rest.
     */
    MOST_BATCH_BYTES = 2 << 20,
};

static bool give_request(Call *call, Buf *out, bool *is_last)
{
    pb_append(out, ((Unary *)call)->request);
    return *is_last = true;
}

static bool take_answer(Call *call, Str message)
{
    Unary *unary = (Unary *)call;
    return !unary->answer_type ||
           (unary->answer = pb_decode(call->ask->arena, unary->answer_type, message)) ||
           ask_fail(call->ask, FAULT_DAMAGED, "%s gave an answer that cannot be read",
                    call->server->shown.ptr);
}

static Code demand_answer(Call *call, Code code)
{
    const Unary *unary = (Unary *)call;
    return code == CODE_OK && unary->answer_type && !unary->answer ? CODE_INTERNAL : code;
}

void unary_init(Unary *unary, GrpcStore *grpc, Ask *ask, const char *method, const void *request)
{
    *unary = (Unary){{{method},
                      grpc->server,
                      ask,
                      .give = give_request,
                      .take = take_answer,
                      .judge = demand_answer,
                      .end = call_fail},
                     request};
}

void waiters_add(Waiter **list, Ask *ask)
{
    Waiter *waiter = ARENA_NEW(ask->arena, Waiter);
    *waiter = (Waiter){ask, *list};
    *list = waiter;
    ask_hold(ask);
}

void waiters_release(Waiter **list, Fault fault, Str reason)
{
    Waiter *first = *list;
    *list = NULL;
    for (Waiter *waiter = first, *next; waiter; waiter = next) {
        next = waiter->next;
        if (fault)
            ask_fail(waiter->ask, fault, STR_FMT, STR_ARG(reason));
        ask_release(waiter->ask);
    }
}

void grpc_divide_blobs(GrpcStore *grpc, Ask *ask, Blobs blobs,
                       void (*alone)(GrpcStore *, Ask *, Blob *),
                       void (*batch)(GrpcStore *, Ask *, Blobs))
{
    Blobs group = {0};
    uint64_t size = 0;
    for (size_t i = 0; i < blobs.count; i++) {
        uint64_t share = blobs.items[i]->digest.size + BLOB_FRAMING_BYTES;
        if (!batch || share > grpc->most_batch_bytes) {
            alone(grpc, ask, blobs.items[i]);
            continue;
        }
        if (size + share > grpc->most_batch_bytes) {
            batch(grpc, ask, group);
            group = (Blobs){0};
            size = 0;
        }
        size += share;
        vec_push(ask->arena, &group, blobs.items[i]);
    }
    if (group.count)
        batch(grpc, ask, group);
}

Str grpc_resource_name(const GrpcStore *grpc, Arena *arena, Str rest)
{
    Str instance = grpc->server->instance;
    return str_format(arena, STR_FMT "%s" STR_FMT, STR_ARG(instance), instance.len ? "/" : "",
                      STR_ARG(rest));
}

typedef struct {
    Unary unary;
    GrpcStore *grpc;
    PbActionResult **out;
} Question;

static bool has_sha256(const PbCacheCapabilities *cache)
{
    for (size_t i = 0; i < cache->digest_functions_count; i++)
        if (cache->digest_functions[i] == SHA256_FUNCTION)
            return true;
    return false;
}

static void read_capabilities(GrpcStore *grpc, Ask *ask, const PbCapabilities *offer)
{
    const PbCacheCapabilities *cache = offer->cache;
    const char *shown = grpc->server->shown.ptr;
    if (offer->lowest_version && offer->lowest_version->value > API_MAJOR)
        ask_fail(ask, FAULT_SERVICE, "%s does not offer version 2 of the API", shown);
    if (cache && !has_sha256(cache))
        ask_fail(ask, FAULT_SERVICE, "%s does not take SHA-256 digests", shown);
    grpc->executes = offer->execution && offer->execution->is_enabled;
    grpc->store.is_read_only = !cache || !cache->takes_results || !cache->takes_results->value;
    if (cache && cache->most_batch_bytes > 0)
        grpc->most_batch_bytes = (size_t)MIN(cache->most_batch_bytes, MOST_BATCH_BYTES);
}

/* No call about the server as a whole can be a mere miss. */
static void end_greeting(Call *call, Code code)
{
    Question *question = (Question *)call;
    GrpcStore *grpc = question->grpc;
    Ask *ask = call->ask;
    call_fail(call, code);
    if (code == CODE_OK)
        read_capabilities(grpc, ask, question->unary.answer);
    if (ask->fault)
        ask->fault = MAX(ask->fault, FAULT_SERVICE);
    grpc->state = ask->fault == FAULT_HALTED ? NOT_GREETED : GREETED;
    if (ask->fault && grpc->state == GREETED)
        grpc->refusal = str_copy(&grpc->server->arena, ask->reason);
    waiters_release(&grpc->greeters, ask->fault, ask->reason);
}

static void greet(Store *store, Ask *ask)
{
    GrpcStore *grpc = (GrpcStore *)store;
    if (grpc->refusal.len)
        ask_fail(ask, FAULT_SERVICE, "%s", grpc->refusal.ptr);
    if (grpc->state == GREETING)
        waiters_add(&grpc->greeters, ask);
    if (grpc->state != NOT_GREETED)
        return;
    grpc->state = GREETING;
    Question *question = ARENA_NEW(ask->arena, Question);
    question->grpc = grpc;
    unary_init(&question->unary, grpc, ask, REMOTE_METHOD("Capabilities/GetCapabilities"),
               PB_NEW(ask->arena, Name, .name = pb_text(grpc->server->instance)));
    question->unary.answer_type = &pb_descriptor_Capabilities;
    question->unary.call.end = end_greeting;
    call_start(&question->unary.call);
}

static void end_lookup(Call *call, Code code)
{
    Question *question = (Question *)call;
    *question->out = question->unary.answer;
    call_fail(call, code);
}

static PbResultRequest *result_request(const GrpcStore *grpc, Ask *ask, const Digest *action,
                                       PbActionResult *result)
{
    return PB_NEW(ask->arena, ResultRequest, .instance = pb_text(grpc->server->instance),
                  .action = pb_digest(ask->arena, action), .result = result);
}

static void get_result(Store *store, Ask *ask, const Digest *action, PbActionResult **out)
{
    GrpcStore *grpc = (GrpcStore *)store;
    Question *question = ARENA_NEW(ask->arena, Question);
    question->out = out;
    unary_init(&question->unary, grpc, ask, REMOTE_METHOD("ActionCache/GetActionResult"),
               result_request(grpc, ask, action, NULL));
    question->unary.answer_type = &pb_descriptor_ActionResult;
    question->unary.call.end = end_lookup;
    call_start(&question->unary.call);
}

static void put_result(Store *store, Ask *ask, const Digest *action, PbActionResult *result)
{
    GrpcStore *grpc = (GrpcStore *)store;
    Unary *unary = ARENA_NEW(ask->arena, Unary);
    unary_init(unary, grpc, ask, REMOTE_METHOD("ActionCache/UpdateActionResult"),
               result_request(grpc, ask, action, result));
    call_start(&unary->call);
}

GrpcStore *grpc_store_new(Server *server)
{
    GrpcStore *grpc = ARENA_NEW(&server->arena, GrpcStore);
    *grpc = (GrpcStore){{greet, get_result, put_result, grpc_get_blobs, grpc_put_blobs},
                        server,
                        .most_batch_bytes = MOST_BATCH_BYTES};
    return grpc;
}
