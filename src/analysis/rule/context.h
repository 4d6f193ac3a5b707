/* What a rule's implementation works with, whether it is C or Starlark.
 *
 * The analyser resolves a target's attributes, dependencies and toolchains into a RuleInputs and
 * calls rule_run. A built-in rule reads its RuleContext, declares files and actions, and provides
 * its results. Values it makes go in `heap`, and are frozen when it returns. */
#ifndef THYME_ANALYSIS_RULE_CONTEXT_H
#define THYME_ANALYSIS_RULE_CONTEXT_H

#include "action/action.h"
#include "analysis/configured.h"
#include "starlark/eval.h"

typedef struct {
    Value value; /* frozen, as rule_attr gives it but with select() resolved */
    DepList
        deps; /* one for each label, in order; after a split, all of one branch, then the next */
    StrList split_keys; /* of a split transition */
} ResolvedAttr;

typedef struct {
    Label type;
    const Configured *toolchain; /* NULL for an optional one that is missing */
} ResolvedToolchain;

typedef struct {
    Sym name;
    const Configured *platform;
    VEC(ResolvedToolchain) toolchains;
} ResolvedGroup;

typedef struct {
    Task *task;
    const Target *rule;
    const Config *config;
    const ResolvedAttr *attrs;   /* as in the rule's class */
    const ResolvedGroup *groups; /* as in the class or the aspect: the default one first */
    size_t group_count;
    const Configured *target_platform; /* NULL with RULE_NO_PLATFORM */
    Value build_setting_value;

    /* For an aspect on the rule. `attrs` then has the aspect applied to the dependencies. */
    const Aspect *aspect;
    const ResolvedAttr *aspect_attrs;
    const Configured *base;
} RuleInputs;

/* Runs the implementation. The caller fills in `deps` of the result, and then shares it. */
Configured *rule_run(const RuleInputs *inputs, Diag *err);

/* The Configured of a source file, and of an output file whose rule has been analysed. The latter
 * has the rule in `deps`. */
Configured *configured_source_file(const Target *file);
Configured *configured_output_file(const Target *file, const Configured *rule);

typedef struct RuleContext {
    RuleInputs in;
    Label label;
    Eval *ev;
    Heap *heap;
    Arena *arena; /* lasts until the rule has returned */

    /* DefaultInfo, for a built-in rule to set. */
    Value files;
    const Runfiles *default_runfiles, *data_runfiles;
    const File *executable;

    struct RuleState *state;
} RuleContext;

/* The context behind Starlark's `ctx` or `ctx.actions`, or NULL. */
RuleContext *value_as_rule_context(Value v);
RuleContext *eval_rule_context(const Eval *ev); /* NULL if it runs no rule or aspect */

/* ---- Attributes, by their index in the rule's class ---- */

Value ctx_attr(const RuleContext *ctx, size_t attr);
bool ctx_bool(const RuleContext *ctx, size_t attr);
int64_t ctx_int(const RuleContext *ctx, size_t attr);
Str ctx_string(const RuleContext *ctx, size_t attr);
StrList ctx_strings(const RuleContext *ctx, size_t attr);
DepList ctx_deps(const RuleContext *ctx, size_t attr);
const Configured *ctx_dep(const RuleContext *ctx, size_t attr); /* NULL if there is none */
FileList ctx_files(const RuleContext *ctx, size_t attr);     /* those with an extension it takes */
const File *ctx_file(const RuleContext *ctx, size_t attr);   /* NULL if there is none */
size_t ctx_common(const RuleContext *ctx, CommonAttr which); /* its index, or NO_ATTR */

/* From --features, the package and the rule, each sorted. */
void ctx_features(const RuleContext *ctx, StrList *enabled, StrList *disabled);

/* The ToolchainInfo of that type in the default group, or VALUE_UNSET. */
Value ctx_toolchain(const RuleContext *ctx, Label type);

/* Fails with "in ATTR attribute of KIND rule LABEL: ...", at that attribute. NO_ATTR is allowed. */
bool ctx_fail(const RuleContext *ctx, size_t attr, Diag *err, const char *format, ...)
    PRINTF_LIKE(4);

/* Does that to an error that has no place yet, and keeps its name and fix. Returns false. */
bool ctx_blame(const RuleContext *ctx, size_t attr, Diag *err);

/* ---- Make variables and $(location) ---- */

enum {
    EXPAND_VARIABLES = 1 << 0,
    EXPAND_LOCATIONS = 1 << 1,
    EXPAND_EXEC_PATHS = 1 << 2,     /* $(location) is $(execpath), not $(rootpath) */
    EXPAND_SPLIT = 1 << 3,          /* then split as a shell would */
    EXPAND_SPLIT_VARIABLE = 1 << 4, /* likewise, but only a string that is one variable */
};

/* Appends the expansion of each string of an attribute. Labels are looked up among the rule's
 * outputs and dependencies. Variables also come from TemplateVariableInfo of `toolchains`, and
 * from `variables`, a dict that may be unset. */
MUST_USE bool ctx_expand(RuleContext *ctx, size_t attr, uint32_t how, Value variables, StrList *out,
                         Diag *err);

/* ---- Results ---- */

/* `path` is below the package's folder in the bin folder; for ctx_declare_in_bin, below the bin
 * folder itself. Each declared file needs exactly one action. */
const File *ctx_declare(RuleContext *ctx, Str path, FileKind kind);
const File *ctx_declare_in_bin(RuleContext *ctx, Str path, FileKind kind);
const File *ctx_declare_in(RuleContext *ctx, Str root, Str path, FileKind kind);

/* The bin folder, unless the rule writes to the genfiles folder of an old era. */
Str rule_output_dir(const Target *rule, const Config *config);

FileList ctx_outputs(RuleContext *ctx, size_t attr); /* of an output attribute */

/* Copies what it needs. */
MUST_USE bool ctx_register(RuleContext *ctx, const ActionSpec *spec, Diag *err);

void ctx_provide(RuleContext *ctx, Value instance);
void ctx_add_output_group(RuleContext *ctx, const char *name, Value depset);
void ctx_add_output_group_of(RuleContext *ctx, const char *name, const File *file); /* or NULL */

/* Adds the files and runfiles of `data`-like dependencies, as Bazel's built-in rules do. */
void ctx_add_data_runfiles(const RuleContext *ctx, size_t attr, RunfilesBuilder *builder);

/* Adds only the default runfiles of `deps`-like dependencies. */
void ctx_add_dep_runfiles(const RuleContext *ctx, size_t attr, RunfilesBuilder *builder);

#endif
