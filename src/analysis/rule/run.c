/* One run of a rule: from its inputs, through its implementation, to a frozen Configured. */
#include "analysis/rule/coverage.h"
#include "analysis/rule/executable.h"
#include "analysis/rule/providers.h"
#include "analysis/rule/starlark_rule.h"

static const char rule_host; /* its address is the EvalHost's kind */

/* The EvalHost's data. */
typedef struct {
    RuleState state;
    RuleContext *ctx;
} Run;

RuleContext *eval_rule_context(const Eval *ev)
{
    const Run *run = eval_host(ev, &rule_host);
    return run ? run->ctx : NULL;
}

static bool is_runnable(const RuleContext *ctx)
{
    return !ctx->in.aspect && (ctx->in.rule->rule_class->flags & (RULE_EXECUTABLE | RULE_TEST));
}

static const RuleDef *native_rule(const RuleContext *ctx)
{
    return ctx->in.aspect ? NULL : ctx->in.rule->rule_class->native;
}

static bool run_implementation(RuleContext *ctx, Diag *err)
{
    const Target *rule = ctx->in.rule;
    for (size_t i = 0; !ctx->in.aspect && i < rule->outputs.count; i++)
        ctx_declare(ctx, sym_str(label_name(rule->outputs.items[i].file->label)), FILE_OUTPUT);

    const RuleDef *native = native_rule(ctx);
    if (!native)
        return starlark_rule_analyse(ctx, err);
    if (!native->analyse)
        return diag_set(err, "unsupported-rule", rule->loc, "%s rules such as %s are not supported",
                        native->name, label_cstr(ctx->label));
    return native->analyse(ctx, err);
}

static bool needs_runfiles_tree(const RuleContext *ctx)
{
    if (!ctx->executable)
        return false;
    if (native_rule(ctx))
        return is_runnable(ctx);
    return ctx->default_runfiles || (ctx->in.rule->rule_class->flags & RULE_TEST);
}

/* An implicit output that a built-in rule does not make is an error only for those who want it. */
static bool refuse_output(RuleContext *ctx, const File *file, Diag *err)
{
    ActionSpec spec = {.kind = ACTION_FAIL,
                       .mnemonic = STR("Fail"),
                       .outputs = {&file, 1},
                       .command = {.arena = ctx->arena}};
    command_add(&spec.command, STR("this implicit output is not supported"));
    return ctx_register(ctx, &spec, err);
}

static bool check_declared_files(RuleContext *ctx, Diag *err)
{
    for (size_t i = 0; i < ctx->state->declared.count; i++) {
        DeclaredFile declared = ctx->state->declared.items[i];
        if (declared.has_action)
            continue;
        if (native_rule(ctx) && i < ctx->in.rule->outputs.count) {
            if (!refuse_output(ctx, declared.file, err))
                return false;
            continue;
        }
        ctx_fail(ctx, NO_ATTR, err, "no action makes the declared file '" STR_FMT "'",
                 STR_ARG(file_root_relative_path(declared.file)));
        return diag_fix(err, "list it among the outputs of an action, or do not declare it");
    }
    return true;
}

/* Tools and implicit dependencies pass on no validations. */
static void inherit_validations(RuleContext *ctx)
{
    Sym name = SYM(VALIDATION_GROUP);
    DepsetBuilder all = {.arena = ctx->arena};
    AttrView view = ctx_rule_attrs(ctx);
    for (size_t i = 0; i < view.count; i++) {
        DepList deps = view.resolved[i].deps;
        if (!deps.count || (view.attrs[i].flags & ATTR_EXEC) ||
            sym_cstr(view.attrs[i].name)[0] == '_')
            continue;
        for (size_t j = 0; j < deps.count; j++) {
            Value files = configured_output_group(deps.items[j], name);
            if (!depset_is_empty(files))
                depset_add_child(&all, files);
        }
    }
    if (all.children.count)
        ctx_add_output_group(ctx, VALIDATION_GROUP, depset_build(&all, ctx->heap, ORDER_DEFAULT));
}

static Value freeze(Value v)
{
    return value_is_set(v) ? heap_freeze(v) : v;
}

static const Runfiles *freeze_runfiles(const Runfiles *runfiles)
{
    return value_as_runfiles(heap_freeze(runfiles_value(runfiles)));
}

static const RuleProducts *freeze_products(const RuleContext *ctx, const RunFacts *facts)
{
    for (Action *action = ctx->state->first_action; action; action = action->next)
        action_freeze(action);
    RuleProducts *products = ARENA_NEW(arena_forever(), RuleProducts);
    products->actions = ctx->state->first_action;
    if (facts) {
        RunFacts *run = arena_copy(arena_forever(), facts, sizeof *facts);
        run->args = freeze(run->args);
        run->env = freeze(run->env);
        run->exec_info = freeze(run->exec_info);
        run->coverage_inputs = freeze(run->coverage_inputs);
        products->run = run;
    }
    return products;
}

static Configured *freeze_result(RuleContext *ctx, const File *runfiles_tree, const RunFacts *facts)
{
    RuleState *state = ctx->state;
    if (state->groups.count)
        vec_push(ctx->arena, &state->providers, output_group_info_new(ctx->heap, state->groups));
    Value *providers = ARENA_ARRAY(arena_forever(), Value, state->providers.count);
    for (size_t i = 0; i < state->providers.count; i++)
        providers[i] = heap_freeze(state->providers.items[i]);

    Configured *result = heap_new(heap_frozen(), &configured_type, sizeof *result);
    result->label = result->written_label = ctx->label;
    result->target = ctx->in.rule;
    result->config = ctx->in.config;
    result->aspect = ctx->in.aspect;
    result->files =
        value_is_set(ctx->files) ? heap_freeze(ctx->files) : depset_empty(ORDER_DEFAULT);
    result->default_runfiles = freeze_runfiles(ctx->default_runfiles);
    result->data_runfiles = freeze_runfiles(ctx->data_runfiles);
    result->executable = ctx->executable;
    result->runfiles_tree = runfiles_tree;
    result->providers = providers;
    result->provider_count = state->providers.count;
    result->products = freeze_products(ctx, facts);
    return result;
}

static Configured *analyse(RuleContext *ctx, Diag *err)
{
    if (!run_implementation(ctx, err))
        return NULL;
    const File *tree = NULL;
    if (needs_runfiles_tree(ctx)) {
        tree = executable_add_runfiles(ctx, err);
        if (!tree)
            return NULL;
    }
    RunFacts facts = {0};
    if ((is_runnable(ctx) && !executable_read_facts(ctx, &facts, err)) ||
        !coverage_finish_rule(ctx, &facts, err) || !check_declared_files(ctx, err))
        return NULL;
    inherit_validations(ctx);
    return freeze_result(ctx, tree, is_runnable(ctx) ? &facts : NULL);
}

Configured *rule_run(const RuleInputs *inputs, Diag *err)
{
    Run run = {.state.host = {inputs->task}};
    Eval *ev = eval_begin((EvalHost){&rule_host, &run});
    RuleContext ctx = {
        .in = *inputs,
        .label = inputs->rule->label,
        .ev = ev,
        .heap = eval_heap(ev),
        .arena = heap_arena(eval_heap(ev)),
        .state = &run.state,
    };
    run.ctx = &ctx;
    run.state.package_dir = package_exec_path(ctx.arena, label_package(ctx.label));
    Configured *result = analyse(&ctx, err);
    eval_end(ev);
    return result;
}
