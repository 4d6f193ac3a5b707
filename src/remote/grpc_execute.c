/* Execute starts an operation, and streams its states. If the stream breaks, WaitExecution takes
 * the same operation up again, and if the server has forgotten that, it is started anew. */
#include "remote/grpc_store.h"

#include <stdio.h>

typedef struct {
    Unary unary;
    GrpcStore *grpc;
    PbExecuteRequest *request;
    PbExecuteResponse **out;
    Str operation; /* its name, while it is running */
    bool is_waiting, is_done;
    const PbStatus *status; /* of one that is done */
} Execution;

static void begin(Call *call)
{
    Execution *execution = (Execution *)call;
    execution->is_waiting = execution->operation.len > 0;
    execution->is_done = false;
    call->rpc.target = execution->is_waiting ? REMOTE_METHOD("Execution/WaitExecution")
                                             : REMOTE_METHOD("Execution/Execute");
    execution->unary.request = execution->request;
    if (execution->is_waiting)
        execution->unary.request =
            PB_NEW(call->ask->arena, Name, .name = pb_text(execution->operation));
}

static bool take(Call *call, Str message)
{
    Execution *execution = (Execution *)call;
    Arena *arena = call->ask->arena;
    const PbOperation *operation = PB_DECODE(arena, Operation, message);
    if (!operation)
        return ask_fail(call->ask, FAULT_SERVICE, "%s sent an operation that cannot be read",
                        call->server->shown.ptr);
    execution->is_done = operation->is_done;
    execution->operation = operation->is_done ? STR("") : pb_str(operation->name);
    if (!operation->is_done)
        return true;
    PbExecuteResponse *response =
        operation->response ? PB_DECODE(arena, ExecuteResponse, pb_str(operation->response->value))
                            : NULL;
    execution->status = response ? response->status : operation->error;
    *execution->out = response;
    return true;
}

/* An action that ran out of time has a result, if an empty one. */
static Code code_of_operation(Execution *execution)
{
    Call *call = &execution->unary.call;
    PbExecuteResponse *response = *execution->out;
    Code code = execution->status ? (Code)execution->status->code : CODE_OK;
    if (execution->status)
        snprintf(call->rpc.message, sizeof call->rpc.message, STR_FMT,
                 STR_ARG(pb_str(execution->status->message)));
    if (code == CODE_DEADLINE_EXCEEDED && response) {
        if (!response->result)
            response->result = PB_NEW(call->ask->arena, ActionResult, .exit_code = -1);
        return CODE_OK;
    }
    if (code == CODE_OK && (!response || !response->result))
        return CODE_INTERNAL;
    return code == CODE_CANCELLED ? CODE_ABORTED : code;
}

static Code judge(Call *call, Code code)
{
    Execution *execution = (Execution *)call;
    if (code == CODE_CANCELLED)
        return code;
    if (execution->is_done)
        return code_of_operation(execution);
    if (execution->is_waiting &&
        (code == CODE_NOT_FOUND || code == CODE_UNIMPLEMENTED || code == CODE_INVALID_ARGUMENT)) {
        execution->operation = STR("");
        return CODE_ABORTED;
    }
    /* A server may end a sound stream now and then, however long the action takes. */
    if (code == CODE_OK && execution->operation.len)
        call->attempts = 0;
    return code == CODE_OK ? CODE_UNAVAILABLE : code;
}

static void ignore_end(Call *call, Code code)
{
    (void)call, (void)code;
}

static void cancel_operation(const Execution *execution)
{
    Ask *ask = execution->unary.call.ask;
    Unary *unary = ARENA_NEW(ask->arena, Unary);
    unary_init(unary, execution->grpc, ask, "/google.longrunning.Operations/CancelOperation",
               PB_NEW(ask->arena, Name, .name = pb_text(execution->operation)));
    unary->call.is_last_word = true;
    unary->call.end = ignore_end;
    call_start(&unary->call);
}

static void end(Call *call, Code code)
{
    Execution *execution = (Execution *)call;
    if (code == CODE_FAILED_PRECONDITION)
        ask_fail(call->ask, FAULT_ABSENT, "%s: Execute failed with FAILED_PRECONDITION: %s",
                 call->server->shown.ptr, call->rpc.message);
    else
        call_fail(call, code);
    if (code == CODE_CANCELLED && execution->operation.len)
        cancel_operation(execution);
}

void grpc_execute(GrpcStore *grpc, Ask *ask, PbExecuteRequest *request, PbExecuteResponse **out)
{
    Execution *execution = ARENA_NEW(ask->arena, Execution);
    *execution = (Execution){.grpc = grpc, .request = request, .out = out};
    request->instance = pb_text(grpc->server->instance);
    unary_init(&execution->unary, grpc, ask, REMOTE_METHOD("Execution/Execute"), request);
    Call *call = &execution->unary.call;
    call->is_long = true;
    call->begin = begin;
    call->take = take;
    call->judge = judge;
    call->end = end;
    call_start(call);
}
