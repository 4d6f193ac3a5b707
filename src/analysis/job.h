/* The analysis of one rule, or of one aspect on a rule. Private to this folder.
 *
 * A job runs as a list of stages. A stage that needs other nodes awaits them and returns; the next
 * stage starts, perhaps on another thread, once they have all finished. So a chain of targets never
 * nests on the C stack. */
#ifndef THYME_ANALYSIS_JOB_H
#define THYME_ANALYSIS_JOB_H

#include "analysis/aspect.h"
#include "analysis/rule/context.h"
#include "analysis/target.h"

/* The attributes and execution groups of the rule, or those of the aspect. */
typedef struct {
    const Attr *attrs;
    ResolvedAttr *values;
    size_t attr_count;
    const ExecGroup *group_defs;
    ResolvedGroup *groups;
    size_t group_count;
} Side;

/* One label in one attribute, in one configuration. */
typedef struct {
    NodeKey key;
    const Target *target; /* as written, so perhaps an alias */
    const Side *side;
    size_t attr;
} Edge;

typedef struct Job Job;
typedef bool (*Stage)(Job *job, Diag *err);

struct Job {
    Task *task;
    Arena *arena;
    NodeKey key;
    const Target *rule;
    const Config *config;

    AspectPath aspects; /* the one being applied comes last, after those that it sees */
    const Aspect *aspect;

    Value *written; /* the rule's attributes, with their selects */
    Side own, of_aspect;
    const Configured *target_platform;
    VEC(Edge) edges;

    const Stage *stage; /* the next one */
    bool is_waiting;
    bool is_replay;           /* see job_replay */
    Diag failure;             /* the first */
    const Configured *result; /* ends the job */
};

/* The `compute` of the two kinds of node. */
const void *job_run_rule(Task *task, NodeKey key, const Target *rule, Diag *err);
const void *job_run_aspect(Task *task, NodeKey key, const Target *rule, AspectPath aspects,
                           Diag *err);

/* Works out the attributes, groups and edges of a rule that has been analysed, once more. It awaits
 * nothing, so any task may call it. The edges have no aspects. Of a rule whose own constraints
 * fail, only the attributes are known. */
const Job *job_replay(Task *task, Arena *arena, NodeKey key, const Target *rule, Diag *err);

void job_await(Job *job, NodeKey key);

/* The result of an awaited node that an attribute names. If that failed, the job fails when the
 * stage ends, and an error that has no place gets that of the label. `attr` may be NO_ATTR. */
const void *job_get(Job *job, NodeKey key, const Side *side, size_t attr);

/* Where the label, which may be NO_LABEL, is written in the attribute. */
Loc job_loc(const Job *job, const Side *side, size_t attr, Label label);

/* Fails with "in ATTR attribute of KIND rule LABEL: ...". */
bool job_fail(const Job *job, const Side *side, size_t attr, Label label, Diag *err,
              const char *name, const char *format, ...) PRINTF_LIKE(7);

/* ---- Stages in other files ---- */

/* attributes.c: fills in each `value`. Before a rule's own transition, one that cannot be resolved
 * is left unset, since it may well resolve in the new configuration. */
bool attributes_await_conditions(Job *job, Diag *err);
bool attributes_resolve(Job *job, Diag *err);
bool attributes_resolve_for_transition(Job *job, Diag *err);

typedef VEC(Label) LabelList;
LabelList attribute_conditions(Arena *arena, Value written); /* of its selects */

/* edges.c: fills in each `deps`. */
bool edges_await(Job *job, Diag *err);
bool edges_collect(Job *job, Diag *err);

/* checks.c: whether the attribute may hold the dependency. */
MUST_USE bool check_edge(const Job *job, const Edge *edge, const Configured *dep, Diag *err);
MUST_USE bool check_visible(const Job *job, const Edge *edge, Diag *err);

#endif
