/* Starlark's `ctx`, and its parts by the file that makes each. */
#ifndef THYME_ANALYSIS_RULE_CTX_VALUE_H
#define THYME_ANALYSIS_RULE_CTX_VALUE_H

#include "analysis/rule/handle.h"

Value ctx_value_new(RuleContext *ctx);

/* ctx_attrs.c */
Value ctx_make_attr(RuleContext *ctx);
Value ctx_make_split_attr(RuleContext *ctx);
Value ctx_make_file(RuleContext *ctx);
Value ctx_make_files(RuleContext *ctx);
Value ctx_make_executable(RuleContext *ctx);
Value ctx_make_outputs(RuleContext *ctx);
Value ctx_make_rule(RuleContext *ctx);
Value ctx_targets_value(RuleContext *ctx, const Attr *attr, DepList deps); /* of labels */

/* ctx_subrule.c */
extern const Type subrule_ctx_type;
MUST_USE bool ctx_run_subrule(Eval *ev, const Subrule *subrule, const CallArgs *args,
                              Value *result);
Value ctx_make_super(RuleContext *ctx);

/* ctx_config.c */
Value ctx_make_configuration(RuleContext *ctx);
Value ctx_make_fragments(RuleContext *ctx);
Value ctx_make_toolchains(RuleContext *ctx);
Value ctx_make_exec_groups(RuleContext *ctx);
Value ctx_make_bin_dir(RuleContext *ctx);
Value ctx_make_genfiles_dir(RuleContext *ctx);
MUST_USE bool ctx_find_exec_group(RuleContext *ctx, Value name, size_t *index);

/* ctx_methods.c */
extern const Builtin ctx_methods[];

/* ctx_legacy.c */
extern const Field ctx_legacy_fields[];

/* ctx_actions.c */
extern const Type ctx_actions_type;

/* Declares `name`, which starts from `dir`, below `root`; an empty root is the rule's own. */
MUST_USE bool ctx_declare_call(RuleContext *ctx, Str root, Str dir, Str name, FileKind kind,
                               Value *result);

/* ctx_spawn.c */
extern const Param ctx_run_params[], ctx_run_shell_params[];
MUST_USE bool ctx_call_run(Eval *ev, Value self, const Value *args, Value *result);
MUST_USE bool ctx_call_run_shell(Eval *ev, Value self, const Value *args, Value *result);

/* ctx_register for a Starlark call, whose place an error gets. The call's result is None. */
MUST_USE bool ctx_register_call(RuleContext *ctx, const ActionSpec *spec, Value *result);

#endif
