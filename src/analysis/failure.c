#include "analysis/failure.h"

#include "analysis/state.h"

enum { CHAIN_END_LENGTH = 10 };

typedef struct FailedEdge {
    NodeKey to;
    Diag why;
    const struct FailedEdge *previous;
} FailedEdge;

/* A target, its aspects and its select() conditions share one entry: they are one link of a chain.
 */
static uint64_t entry_key(NodeKey key)
{
    return pair_key(key.label.id, key.config);
}

void failure_record(Task *task, NodeKey from, NodeKey to, const Diag *why)
{
    if (entry_key(from) == entry_key(to))
        return;
    Analysis *analysis = task_analysis(task);
    FailedEdge *edge = ARENA_NEW(arena_forever(), FailedEdge);
    os_mutex_lock(&analysis->lock);
    MapValue *entry = int_map_put(arena_forever(), &analysis->failures, entry_key(from), NULL);
    *edge = (FailedEdge){to, *why, entry->constant};
    entry->constant = edge;
    os_mutex_unlock(&analysis->lock);
}

static const FailedEdge *newest_edge(Task *task, NodeKey from)
{
    Analysis *analysis = task_analysis(task);
    os_mutex_lock(&analysis->lock);
    const MapValue *entry = int_map_find(&analysis->failures, entry_key(from));
    const FailedEdge *edge = entry ? entry->constant : NULL;
    os_mutex_unlock(&analysis->lock);
    return edge;
}

Str chain_text(Arena *arena, LabelChain chain)
{
    Buf text = {.arena = arena};
    for (size_t i = 0; i < chain.count; i++) {
        if (i)
            buf_add(&text, STR(" -> "));
        if (i == CHAIN_END_LENGTH && chain.count > 2 * CHAIN_END_LENGTH + 1) {
            i = chain.count - CHAIN_END_LENGTH;
            buf_format(&text, "(%zu more) -> ", i - CHAIN_END_LENGTH);
        }
        buf_add(&text, label_str(chain.items[i]));
    }
    return buf_str(&text);
}

typedef struct {
    const FailedEdge *edge;
    bool is_entered; /* and so a link of the chain to the top of the stack */
} Visit;

typedef VEC(Visit) VisitStack;

/* Ends at the first mention of the last target, so it does not run round a cycle. */
static LabelChain current_chain(Arena *arena, const VisitStack *stack)
{
    LabelChain chain = {0};
    Label last = vec_last(stack).edge->to.label;
    for (size_t i = 0; i < stack->count; i++) {
        Label label = stack->items[i].edge->to.label;
        if (!stack->items[i].is_entered || (chain.count && label_equal(vec_last(&chain), label)))
            continue;
        vec_push(arena, &chain, label);
        if (label_equal(label, last))
            break;
    }
    return chain;
}

static void report_if_new(FailureReport *report, const VisitStack *stack)
{
    Diag why = vec_last(stack).edge->why;
    if (!int_map_add(report->arena, &report->reported, pointer_key(why.message.ptr)))
        return;
    LabelChain chain = current_chain(report->arena, stack);
    if (chain.count > 1)
        diag_note(&why, NO_LOC, "Needed through: %s", chain_text(report->arena, chain).ptr);
    report_diag(SEVERITY_ERROR, &why);
    report->must_stop = !report->keep_going && strcmp(why.name, "repository-missing") != 0;
}

void failure_report(FailureReport *report, Task *task, NodeKey failed, const Diag *why)
{
    FailedEdge root = {failed, *why, NULL};
    VisitStack stack = {0};
    vec_push(NULL, &stack, (Visit){&root, false});
    while (stack.count && !report->must_stop) {
        /* On the way out, so that the deepest target with a cause is the one that reports it. */
        if (vec_last(&stack).is_entered) {
            report_if_new(report, &stack);
            stack.count--;
            continue;
        }
        vec_last(&stack).is_entered = true;
        NodeKey key = vec_last(&stack).edge->to;
        if (!int_map_add(report->arena, &report->visited, entry_key(key)))
            continue;
        for (const FailedEdge *edge = newest_edge(task, key); edge; edge = edge->previous)
            vec_push(NULL, &stack, (Visit){edge, false});
    }
    vec_free(&stack);
}
