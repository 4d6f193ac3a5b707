/* ctx.attr and the other views of attributes; ctx.rule, which has them for an aspect's target. */
#include "analysis/rule/ctx_value.h"

#include "load/attr_value.h"
#include "load/subrule.h"

/* Gives an attribute's field in one view, or VALUE_UNSET if the view leaves it out. */
typedef Value (*Projection)(RuleContext *ctx, const Attr *attr, const ResolvedAttr *resolved);

static Value project(RuleContext *ctx, AttrView view, Projection projection)
{
    Sym *names = ARENA_ARRAY(ctx->arena, Sym, view.count);
    Value *values = ARENA_ARRAY(ctx->arena, Value, view.count);
    size_t count = 0;
    for (size_t i = 0; i < view.count; i++) {
        names[count] = view.attrs[i].name;
        values[count] = projection(ctx, &view.attrs[i], &view.resolved[i]);
        count += value_is_set(values[count]) && !attr_is_of_subrule(&view.attrs[i]);
    }
    return struct_new(ctx->heap, VALUE_UNSET, names, values, count);
}

static Value target_list(RuleContext *ctx, DepList deps)
{
    if (!deps.count)
        return list_empty();
    Value *items = ARENA_ARRAY(ctx->arena, Value, deps.count);
    for (size_t i = 0; i < deps.count; i++)
        items[i] = value_object(deps.items[i]);
    return list_new(ctx->heap, items, deps.count);
}

static Value target_dict(RuleContext *ctx, const Attr *attr, Value labels, DepList deps)
{
    Value dict = dict_new(ctx->heap), key, value;
    /* After a split there is one round of the labels for each branch. */
    for (size_t i = 0; i < deps.count && dict_count(labels);) {
        for (size_t at = 0; i < deps.count && dict_next(labels, &at, &key, &value); i++) {
            Value target = value_object(deps.items[i]);
            if (attr->type == ATTR_LABEL_KEYED_STRING_DICT)
                dict_set(ctx->heap, dict, target, value);
            else
                dict_set(ctx->heap, dict, key, target);
        }
    }
    return dict;
}

static Value with_targets(RuleContext *ctx, const Attr *attr, Value labels, DepList deps)
{
    if (attr->type == ATTR_LABEL)
        return deps.count ? value_object(deps.items[0]) : VALUE_NONE;
    return attr->type == ATTR_LABEL_LIST ? target_list(ctx, deps)
                                         : target_dict(ctx, attr, labels, deps);
}

Value ctx_targets_value(RuleContext *ctx, const Attr *attr, DepList deps)
{
    return with_targets(ctx, attr, VALUE_UNSET, deps);
}

static Value project_attr(RuleContext *ctx, const Attr *attr, const ResolvedAttr *resolved)
{
    /* Rules do not see the package's default visibility. */
    size_t visibility = ctx_common(ctx, COMMON_VISIBILITY);
    if (resolved == &ctx->in.attrs[visibility] && !rule_attr_is_given(ctx->in.rule, visibility))
        return list_empty();
    if (!attr_has_deps(attr))
        return value_is_set(resolved->value) ? resolved->value : VALUE_NONE;
    /* Any transition may split, so even one label gives a list. */
    if (attr->type == ATTR_LABEL && attr->transition && resolved->deps.count)
        return target_list(ctx, resolved->deps);
    return with_targets(ctx, attr, resolved->value, resolved->deps);
}

static Value project_split(RuleContext *ctx, const Attr *attr, const ResolvedAttr *resolved)
{
    if (!attr->transition)
        return VALUE_UNSET;
    Value branches = dict_new(ctx->heap);
    StrList keys = resolved->split_keys;
    size_t count = MAX(keys.count, 1), each = resolved->deps.count / count;
    for (size_t i = 0; each && i < count; i++) {
        Value key = keys.count ? string_new(ctx->heap, keys.items[i]) : VALUE_NONE;
        DepList deps = {resolved->deps.items + i * each, each};
        dict_set(ctx->heap, branches, key, with_targets(ctx, attr, resolved->value, deps));
    }
    return branches;
}

static Value file_or_none(const File *file)
{
    return file ? value_object(file) : VALUE_NONE;
}

static Value project_file(RuleContext *ctx UNUSED, const Attr *attr, const ResolvedAttr *resolved)
{
    if (!(attr->flags & ATTR_SINGLE_FILE))
        return VALUE_UNSET;
    return file_or_none(resolved->deps.count ? files_single(resolved->deps.items[0]->files) : NULL);
}

static Value project_executable(RuleContext *ctx UNUSED, const Attr *attr,
                                const ResolvedAttr *resolved)
{
    if (!(attr->flags & ATTR_EXECUTABLE))
        return VALUE_UNSET;
    return file_or_none(resolved->deps.count ? resolved->deps.items[0]->executable : NULL);
}

Value ctx_make_attr(RuleContext *ctx)
{
    return project(ctx, ctx_own_attrs(ctx), project_attr);
}

Value ctx_make_split_attr(RuleContext *ctx)
{
    return project(ctx, ctx_own_attrs(ctx), project_split);
}

Value ctx_make_file(RuleContext *ctx)
{
    return project(ctx, ctx_own_attrs(ctx), project_file);
}

Value ctx_make_executable(RuleContext *ctx)
{
    return project(ctx, ctx_own_attrs(ctx), project_executable);
}

/* ---- ctx.files: each list flattens depsets, so it is made only when it is read ---- */

enum { FILES_OF_OWN_ATTRS, FILES_OF_RULE_ATTRS };

static AttrView files_view(const Handle *handle)
{
    return handle->index == FILES_OF_RULE_ATTRS ? ctx_rule_attrs(handle->ctx)
                                                : ctx_own_attrs(handle->ctx);
}

static Value file_list(RuleContext *ctx, const ResolvedAttr *resolved)
{
    Value list = ctx_recall(ctx, resolved);
    if (value_is_set(list))
        return list;
    FileList files = deps_files(ctx->arena, resolved->deps);
    return ctx_remember(ctx, resolved, files_to_list(ctx->heap, files));
}

static bool files_get_attr(Eval *ev, Value self, Sym name, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    if (!ctx)
        return false;
    AttrView view = files_view(handle_if_live(self));
    *result = VALUE_UNSET;
    for (size_t i = 0; i < view.count; i++) {
        if (sym_equal(view.attrs[i].name, name) && attr_has_deps(&view.attrs[i]))
            *result = file_list(ctx, &view.resolved[i]);
    }
    return true;
}

static void files_attr_names(Value self, Arena *arena, StrList *names)
{
    const Handle *live = handle_if_live(self);
    AttrView view = live ? files_view(live) : (AttrView){0};
    for (size_t i = 0; i < view.count; i++) {
        if (attr_has_deps(&view.attrs[i]) && !attr_is_of_subrule(&view.attrs[i]))
            vec_push(arena, names, sym_str(view.attrs[i].name));
    }
}

static const Type files_type = {
    .name = "struct",
    .get_attr = files_get_attr,
    .attr_names = files_attr_names,
};

Value ctx_make_files(RuleContext *ctx)
{
    return handle_new(ctx, &files_type, FILES_OF_OWN_ATTRS);
}

/* ---- ctx.outputs ---- */

static bool is_output_attr(const Attr *attr)
{
    return attr->type == ATTR_OUTPUT || attr->type == ATTR_OUTPUT_LIST;
}

static bool has_default_executable(const RuleContext *ctx)
{
    return ctx->in.rule->rule_class->flags & (RULE_EXECUTABLE | RULE_TEST);
}

static Value find_output(RuleContext *ctx, Sym name)
{
    const Target *rule = ctx->in.rule;
    size_t attr = rule_class_find_attr(rule->rule_class, name);
    if (attr != NO_ATTR && is_output_attr(&rule->rule_class->attrs[attr])) {
        FileList files = ctx_outputs(ctx, attr);
        if (rule->rule_class->attrs[attr].type == ATTR_OUTPUT)
            return file_or_none(files.count ? files.items[0] : NULL);
        return files_to_list(ctx->heap, files);
    }
    for (size_t i = 0; i < rule->outputs.count; i++) {
        if (sym_equal(rule->outputs.items[i].key, name))
            return value_object(ctx->state->declared.items[i].file);
    }
    if (!has_default_executable(ctx) || !str_is(sym_str(name), "executable"))
        return VALUE_UNSET;
    ctx->state->default_executable = ctx_declare(ctx, sym_str(label_name(ctx->label)), FILE_OUTPUT);
    return value_object(ctx->state->default_executable);
}

static bool outputs_get_attr(Eval *ev, Value self, Sym name, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    if (!ctx)
        return false;
    *result = ctx_recall(ctx, sym_cstr(name));
    if (!value_is_set(*result))
        *result = ctx_remember(ctx, sym_cstr(name), find_output(ctx, name));
    return true;
}

static void outputs_attr_names(Value self, Arena *arena, StrList *names)
{
    const Handle *live = handle_if_live(self);
    if (!live)
        return;
    const Target *rule = live->ctx->in.rule;
    AttrView view = ctx_rule_attrs(live->ctx);
    for (size_t i = 0; i < view.count; i++) {
        if (is_output_attr(&view.attrs[i]))
            vec_push(arena, names, sym_str(view.attrs[i].name));
    }
    for (size_t i = 0; i < rule->outputs.count; i++) {
        Str key = sym_str(rule->outputs.items[i].key);
        if (key.len)
            vec_push(arena, names, key);
    }
    if (live->ctx->state->default_executable)
        vec_push(arena, names, STR("executable"));
}

static const Type outputs_type = {
    .name = "Outputs",
    .get_attr = outputs_get_attr,
    .attr_names = outputs_attr_names,
};

Value ctx_make_outputs(RuleContext *ctx)
{
    if (!ctx->in.aspect)
        return handle_new(ctx, &outputs_type, 0);
    eval_fail(ctx->ev, "an aspect has no ctx.outputs; use ctx.actions.declare_file");
    return VALUE_UNSET;
}

/* ---- ctx.rule ---- */

static Value make_rule_attr(RuleContext *ctx)
{
    return project(ctx, ctx_rule_attrs(ctx), project_attr);
}

static Value make_rule_file(RuleContext *ctx)
{
    return project(ctx, ctx_rule_attrs(ctx), project_file);
}

static Value make_rule_files(RuleContext *ctx)
{
    return handle_new(ctx, &files_type, FILES_OF_RULE_ATTRS);
}

static Value make_rule_executable(RuleContext *ctx)
{
    return project(ctx, ctx_rule_attrs(ctx), project_executable);
}

static Value make_rule_kind(RuleContext *ctx)
{
    return string_of_sym(ctx->in.rule->rule_class->name);
}

static const Member rule_members[] = {
    {"attr", make_rule_attr}, {"executable", make_rule_executable},
    {"file", make_rule_file}, {"files", make_rule_files},
    {"kind", make_rule_kind}, {0},
};

static bool rule_get_attr(Eval *ev, Value self, Sym name, Value *result)
{
    return members_get(ev, self, rule_members, name, result);
}

static void rule_attr_names(Value self UNUSED, Arena *arena, StrList *names)
{
    members_names(rule_members, arena, names);
}

static const Type rule_attributes_type = {
    .name = "rule_attributes",
    .get_attr = rule_get_attr,
    .attr_names = rule_attr_names,
};

Value ctx_make_rule(RuleContext *ctx)
{
    if (ctx->in.aspect)
        return handle_new(ctx, &rule_attributes_type, 0);
    eval_fail(ctx->ev, "only an aspect has ctx.rule; a rule reads ctx.attr");
    return VALUE_UNSET;
}
