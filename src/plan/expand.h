/* Turning a plan's sets and recipes into flat lists, to run or print one action. */
#ifndef THYME_PLAN_EXPAND_H
#define THYME_PLAN_EXPAND_H

#include "plan/plan.h"

/* Appends the set's items in its order. */
void plan_flatten(Arena *arena, const Plan *plan, SetId set, U32List *items);

/* Appends the paths or words of a set of files or words. */
void plan_flatten_strings(Arena *arena, const Plan *plan, SetId set, StrList *strings);

typedef struct {
    /* Appends the paths, from the execution root and sorted, of the files in a built tree.
     * With no lister, a tree stands for itself. */
    bool (*list_tree)(void *context, FileId tree, Arena *arena, StrList *paths, Diag *err);
    void *context;

    /* Optional parameter files are used past this many bytes of arguments. 0 is never. */
    size_t length_limit;

    /* For showing a command: leaves all arguments in `argv`, and makes no parameter file. */
    bool inline_params;
} ExpandOptions;

typedef struct {
    Str path, content;
    StrList args;
} ParamFile;

typedef struct {
    StrList argv;
    VEC(ParamFile) param_files; /* to write before the command runs */
} PlanCommand;

/* For an ACTION_WRITE, `argv` is always one word: the file's content. */
MUST_USE bool plan_expand(Arena *arena, const Plan *plan, ActionId action,
                          const ExpandOptions *options, PlanCommand *out, Diag *err);

/* The line that shows the action at work: "Compiling a/b.cc". */
Str plan_action_message(Arena *arena, const Plan *plan, ActionId action);

#endif
