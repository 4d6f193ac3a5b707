/* Turns the items of sets into groups of words, by an ArgMapper or a `map_each` function. Each
 * distinct item is mapped once, so that it is also one item in the plan. One thread uses it. */
#ifndef THYME_ACTION_MAPPING_H
#define THYME_ACTION_MAPPING_H

#include "action/action.h"
#include "base/map.h"
#include "graph/graph.h"
#include "plan/writer.h"

/* A row of the plan, or else the error to give if an action that needs the row runs. */
typedef struct {
    uint32_t id;
    StrId failure;
} Outcome;

/* Set the first five members, and leave the others zero. */
typedef struct {
    Task *task;
    PlanWriter *writer;
    const ArgMapper *mapper;
    Value function;
    bool expands_trees;

    IntMap by_hash; /* (hash, how many earlier items share it) to an index into `known` */
    VEC(struct MappedItem {
        Value item;
        Outcome outcome;
    })
    known;
} Mapping;

/* A WordsId, which is 0 if the item gives no words. The tables grow in `arena`. */
Outcome mapping_apply(Arena *arena, Mapping *mapping, Value item);

#endif
