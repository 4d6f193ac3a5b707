/* Actions as rules declare them. plan/plan.h says what each part means. Here sets are still
 * Starlark values, so they stay shared between targets until the plan is written. */
#ifndef THYME_ACTION_ACTION_H
#define THYME_ACTION_ACTION_H

#include "action/file.h"
#include "starlark/depset.h"

/* Turns one item of a set into its words. It must depend on nothing but the item and the mapper,
 * since it runs once for each pair in a whole plan. A mapper lasts as long as the process. */
typedef struct ArgMapper {
    void (*map)(const struct ArgMapper *self, Value item, Arena *arena, StrList *words);
} ArgMapper;

typedef struct {
    ArgOp op;
    uint8_t flags;
    ParamStyle style;
    Str text;                /* ARG_STRING, ARG_FAILURE */
    Value operand;           /* ARG_FILE: a File. ARG_EACH, ARG_JOINED: a depset, list or tuple. */
    uint32_t count;          /* ARG_PARAM_FILE */
    const ArgMapper *mapper; /* without one, the items are all files, or are written as text */
    Value map_each;          /* a Starlark function in place of `mapper` */
    Str format, name, before, after;
} Arg;

/* A value as a command line spells it when nothing maps it. */
Str arg_text(Arena *arena, Value item);

/* Start with `{.arena = arena}`. Strings are borrowed until the action is registered. */
typedef struct {
    Arena *arena;
    VEC(Arg) args;
} Command;

void command_add(Command *command, Str word);
void command_add_all(Command *command, StrList words);
void command_add_file(Command *command, const File *file);
void command_add_arg(Command *command, Arg arg);

/* Each set is a depset, list or tuple, or unset. It may lie in the rule's own heap. A frozen one
 * that many actions share, such as a toolchain's flags, is written to the plan once. */
typedef struct {
    ActionKind kind;
    uint16_t flags;
    Str mnemonic, message;
    Value inputs, prunable; /* of files */
    FileList outputs;
    const File *depfile; /* not among `outputs` */
    Value system_dirs;   /* of strings */
    Command command;

    Value env;               /* of "NAME=VALUE" strings, which win over the default ones */
    bool use_default_env;    /* PATH and --action_env */
    Value exec_info;         /* of strings; the rule's tags add to them */
    Value links, root_links; /* of runfiles links */
    Str exec_group;          /* empty for the default one */
} ActionSpec;

#endif
