/* The part of a RuleContext that only this folder sees. */
#ifndef THYME_ANALYSIS_RULE_STATE_H
#define THYME_ANALYSIS_RULE_STATE_H

#include "analysis/rule/context.h"
#include "analysis/rule/output_groups.h"
#include "analysis/rule/products.h"
#include "load/load.h"

typedef struct {
    const File *file;
    bool has_action;
} DeclaredFile;

/* The depsets of an InstrumentedFilesInfo. */
typedef enum {
    COVERAGE_SOURCES,
    COVERAGE_METADATA,
    COVERAGE_SUPPORT,
    COVERAGE_NOTES,
    COVERAGE_SET_COUNT,
} CoverageSet;

typedef struct RuleState {
    HostBase host;
    const RuleClass *ancestor; /* whose implementation ctx.super() is running, or NULL */
    const Subrule *subrule;    /* that is running, or NULL */
    Str package_dir;           /* below the bin folder */

    VEC(DeclaredFile) declared; /* the rule's own outputs first, as in Target.outputs */
    IntMap declared_by_path;    /* to 1 + an index */
    Action *first_action, *last_action;
    unsigned script_count;

    ValueList providers; /* but for DefaultInfo and OutputGroupInfo */
    OutputGroupList groups;
    const File *host_file; /* of the machine, which the executable needs when it runs */

    /* Made on first use. */
    DepsetBuilder *coverage; /* by CoverageSet */
    Value tag_info;
    Str shell;
    struct Locations *locations[2]; /* without and with `data` */
    const File *default_executable; /* ctx.outputs.executable */
    IntMap members; /* of Starlark's `ctx`, by the address of what they are made from */
} RuleState;

/* A table of attributes with their values. */
typedef struct {
    const Attr *attrs;
    const ResolvedAttr *resolved;
    size_t count;
} AttrView;

AttrView ctx_rule_attrs(const RuleContext *ctx);
AttrView ctx_own_attrs(const RuleContext *ctx); /* an aspect's own, if this is one */

/* The files of all the targets, each once. */
FileList deps_files(Arena *arena, DepList deps);

/* VALUE_UNSET if the rule's class lacks it. */
Value ctx_common_value(const RuleContext *ctx, CommonAttr which);

/* NULL if this rule did not declare it. Valid until the next declaration. */
DeclaredFile *ctx_find_declared(const RuleContext *ctx, const File *file);

/* Adds an action just as it is, with no check and nothing from the rule or its configuration. */
void ctx_add_action(RuleContext *ctx, const ActionSpec *spec);

/* Whether a tag or a key of execution_requirements says how to run an action. */
bool is_execution_requirement(Str key);

/* Appends "KEY=VALUE" to a list for each entry of a dict of strings. */
void list_append_pairs(Heap *heap, Value list, Value dict);

/* Appends the entries that are execution requirements, as an action's exec_info has them. */
void list_append_requirements(Heap *heap, Value list, Value dict);

#endif
