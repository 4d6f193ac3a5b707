/* An action between its registration and the plan. A build keeps all of them at once, so they are
 * small: text is interned, and a plain word takes 8 bytes. They last as long as the process. */
#ifndef THYME_ACTION_STORED_H
#define THYME_ACTION_STORED_H

#include "action/action.h"

typedef struct {
    Sym text;        /* as Arg.text */
    uint32_t detail; /* 0 for a plain word, else 1 + an index into `details` */
} StoredArg;

/* The rest of an Arg. */
typedef struct {
    uint8_t op, flags, style;
    uint32_t count;
    Sym format, name, before, after;
    Value operand, map_each;
    const ArgMapper *mapper;
} ArgDetail;

typedef enum {
    ACTION_INPUTS,
    ACTION_PRUNABLE,
    ACTION_SYSTEM_DIRS,
    ACTION_ENV,
    ACTION_EXEC_INFO,
    ACTION_LINKS,
    ACTION_ROOT_LINKS,
    ACTION_SET_COUNT,
} ActionSet;

typedef struct Action {
    struct Action *next; /* of the same rule */
    uint8_t kind;
    bool has_depfile; /* it is the last output */
    uint16_t flags;
    Sym mnemonic, message;
    uint32_t output_count, arg_count, detail_count;
    Value sets[ACTION_SET_COUNT];
    const File **outputs;
    StoredArg *args;
    ArgDetail *details;
} Action;

/* `spec->env` is taken as the whole environment. Values still lie where the spec had them. */
Action *action_store(const ActionSpec *spec);

/* Moves its values to the frozen heap, once the rule has returned. */
void action_freeze(Action *action);

#endif
