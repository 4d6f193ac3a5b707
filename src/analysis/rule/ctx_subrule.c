/* Running one rule's code from another's: subrules, and ctx.super(). */
#include "analysis/rule/ctx_value.h"
#include "analysis/rule/providers.h"
#include "load/subrule.h"

/* ---- A subrule's ctx ---- */

static const char *const shared_members[] = {"actions", "fragments", "label", "toolchains"};

static bool subrule_ctx_get_attr(Eval *ev, Value self, Sym name, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    *result = VALUE_UNSET;
    for (size_t i = 0; ctx && i < ARRAY_LEN(shared_members); i++) {
        if (str_is(sym_str(name), shared_members[i]))
            return eval_get_attr(ev, ctx_value_new(ctx), name, result);
    }
    return ctx != NULL;
}

static void subrule_ctx_attr_names(Value self UNUSED, Arena *arena, StrList *names)
{
    for (size_t i = 0; i < ARRAY_LEN(shared_members); i++)
        vec_push(arena, names, str_from(shared_members[i]));
}

const Type subrule_ctx_type = {
    .name = "subrule_ctx",
    .get_attr = subrule_ctx_get_attr,
    .attr_names = subrule_ctx_attr_names,
};

/* ---- Calling a subrule ---- */

/* The class whose implementation is running. */
static const RuleClass *running_class(const RuleContext *ctx)
{
    return ctx->state->ancestor ? ctx->state->ancestor : ctx->in.rule->rule_class;
}

static bool check_declared(RuleContext *ctx, const Subrule *subrule)
{
    const Subrule *outer = ctx->state->subrule;
    const Aspect *aspect = ctx->in.aspect;
    SubruleList declared = outer    ? outer->subrules
                           : aspect ? aspect->subrules
                                    : running_class(ctx)->subrules;
    for (size_t i = 0; i < declared.count; i++) {
        if (declared.items[i] == subrule)
            return true;
    }
    Sym caller = outer ? outer->name : aspect ? aspect->name : running_class(ctx)->name;
    eval_fail(ctx->ev, "%s calls the subrule %s, but does not declare it", sym_cstr(caller),
              sym_cstr(subrule->name));
    return diag_fix(eval_diag(ctx->ev), "add it to the `subrules` of %s", sym_cstr(caller));
}

static bool dependency_value(RuleContext *ctx, const Subrule *subrule, const Attr *attr,
                             Value *result)
{
    AttrView view = ctx_own_attrs(ctx);
    Sym name = subrule_attr_name(subrule, attr);
    size_t index = 0;
    while (!sym_equal(view.attrs[index].name, name))
        index++;
    DepList deps = view.resolved[index].deps;
    *result = ctx_targets_value(ctx, attr, deps);
    if (deps.count && attr->flags & ATTR_EXECUTABLE)
        return eval_get_attr(ctx->ev, *result, SYM("files_to_run"), result);
    if (deps.count && attr->flags & ATTR_SINGLE_FILE)
        *result = value_object(files_single(deps.items[0]->files));
    return true;
}

bool ctx_run_subrule(Eval *ev, const Subrule *subrule, const CallArgs *args, Value *result)
{
    RuleContext *ctx = eval_rule_context(ev);
    if (!ctx)
        return eval_fail(ev, "the subrule %s can be called only while a rule or an aspect runs",
                         sym_cstr(subrule->name));
    if (!check_declared(ctx, subrule))
        return false;

    ValueList positional = {0}, named = {0};
    VEC(Sym) names = {0};
    vec_push(ctx->arena, &positional, handle_new(ctx, &subrule_ctx_type, 0));
    for (size_t i = 0; i < args->positional_count; i++)
        vec_push(ctx->arena, &positional, args->positional[i]);
    for (size_t i = 0; i < args->named_count; i++) {
        if (attr_list_find(subrule->attrs, args->names[i]) != NO_ATTR)
            return eval_fail(ev, "'%s' is an attribute of the subrule %s, and cannot be passed",
                             sym_cstr(args->names[i]), sym_cstr(subrule->name));
        vec_push(ctx->arena, &names, args->names[i]);
        vec_push(ctx->arena, &named, args->named[i]);
    }
    for (size_t i = 0; i < subrule->attrs.count; i++) {
        vec_push(ctx->arena, &names, subrule->attrs.items[i].name);
        vec_push(ctx->arena, &named, VALUE_UNSET);
        if (!dependency_value(ctx, subrule, &subrule->attrs.items[i], &vec_last(&named)))
            return false;
    }

    CallArgs all = {positional.items, positional.count, names.items, named.items, named.count};
    const Subrule *outer = ctx->state->subrule;
    ctx->state->subrule = subrule;
    bool ok = eval_call(ev, subrule->implementation, &all, result);
    ctx->state->subrule = outer;
    return ok;
}

/* ---- Calling the parent ---- */

static bool call_super(Eval *ev, Value self, const Value *args UNUSED, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    if (!ctx)
        return false;
    const RuleClass *child = ctx->state->ancestor;
    const RuleClass *parent = ctx->in.aspect ? NULL : running_class(ctx)->parent;
    if (!parent)
        return eval_fail(ev, "ctx.super() can be called only by a rule that has a `parent`");

    ctx->state->ancestor = parent;
    bool ok = eval_call_with(ev, parent->implementation, &self, 1, result);
    ctx->state->ancestor = child;
    if (ok && !value_has_type(*result, T_LIST)) {
        bool is_many = value_has_type(*result, T_TUPLE | T_NONE);
        ValueSpan items = is_many ? sequence_items(*result) : (ValueSpan){result, 1};
        *result = list_new(ctx->heap, items.items, items.count);
    }
    return ok;
}

Value ctx_make_super(RuleContext *ctx)
{
    static const Builtin super = {"super", call_super};
    return builtin_new(ctx->heap, &super, ctx_value_new(ctx));
}
