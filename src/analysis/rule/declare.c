/* Declaring a rule's files, actions and providers. */
#include "analysis/rule/properties.h"
#include "analysis/rule/state.h"
#include "base/path.h"
#include "load/label_value.h"

static DeclaredFile *find_by_path(const RuleState *state, Sym path)
{
    const MapValue *found = int_map_find(&state->declared_by_path, path.id);
    return found ? &state->declared.items[found->number - 1] : NULL;
}

DeclaredFile *ctx_find_declared(const RuleContext *ctx, const File *file)
{
    return find_by_path(ctx->state, file->path);
}

Str rule_output_dir(const Target *rule, const Config *config)
{
    if (!(rule->rule_class->flags & RULE_OUTPUT_TO_GENFILES))
        return config_bin_dir(config);
    size_t exception = rule->rule_class->native
                           ? rule_class_find_attr(rule->rule_class, SYM("output_to_bindir"))
                           : NO_ATTR;
    bool in_bin = exception != NO_ATTR && value_truth(rule_attr(rule, exception));
    return in_bin ? config_bin_dir(config) : config_genfiles_dir(config);
}

const File *ctx_declare_in(RuleContext *ctx, Str root, Str path, FileKind kind)
{
    RuleState *state = ctx->state;
    const File *file = file_generated(root, path, kind, ctx->label);
    MapValue *slot = int_map_put(ctx->arena, &state->declared_by_path, file->path.id, NULL);
    if (!slot->number) {
        vec_push(ctx->arena, &state->declared, (DeclaredFile){file});
        slot->number = state->declared.count;
    }
    return state->declared.items[slot->number - 1].file;
}

const File *ctx_declare_in_bin(RuleContext *ctx, Str path, FileKind kind)
{
    const Config *config = ctx->in.config;
    Str root = ctx->in.aspect ? config_bin_dir(config) : rule_output_dir(ctx->in.rule, config);
    return ctx_declare_in(ctx, root, path, kind);
}

const File *ctx_declare(RuleContext *ctx, Str path, FileKind kind)
{
    return ctx_declare_in_bin(ctx, path_join(ctx->arena, ctx->state->package_dir, path), kind);
}

FileList ctx_outputs(RuleContext *ctx, size_t attr)
{
    Value value = ctx_attr(ctx, attr);
    Label label;
    ValueSpan labels =
        value_as_label(value, &label) ? (ValueSpan){&value, 1} : sequence_items(value);
    FileList files = {0};
    for (size_t i = 0; i < labels.count && value_as_label(labels.items[i], &label); i++) {
        const File *file = ctx_declare(ctx, sym_str(label_name(label)), FILE_OUTPUT);
        vec_push(ctx->arena, &files, file);
    }
    return files;
}

/* ---- Execution requirements and the environment ---- */

bool is_execution_requirement(Str key)
{
    static const char *const prefixes[] = {"block-",   "requires-", "no-",       "supports-",
                                           "disable-", "cpu:",      "resources:"};
    for (size_t i = 0; i < ARRAY_LEN(prefixes); i++) {
        if (str_starts_with(key, str_from(prefixes[i])))
            return true;
    }
    return str_is(key, "local") || str_is(key, "worker-key-mnemonic");
}

static Value pair_new(Heap *heap, Value key, Value value)
{
    return string_new(heap, str_format(heap_arena(heap), STR_FMT "=" STR_FMT,
                                       STR_ARG(string_str(key)), STR_ARG(string_str(value))));
}

void list_append_pairs(Heap *heap, Value list, Value dict)
{
    Value key, value;
    for (size_t at = 0; dict_next(dict, &at, &key, &value);)
        list_append(heap, list, pair_new(heap, key, value));
}

void list_append_requirements(Heap *heap, Value list, Value dict)
{
    Value key, value;
    for (size_t at = 0; dict_next(dict, &at, &key, &value);) {
        if (is_execution_requirement(string_str(key)))
            list_append(heap, list, string_str(value).len ? pair_new(heap, key, value) : key);
    }
}

/* The tags that are execution requirements. */
static Value tag_info(RuleContext *ctx)
{
    RuleState *state = ctx->state;
    if (value_is_set(state->tag_info))
        return state->tag_info;
    ValueSpan tags = sequence_items(ctx_common_value(ctx, COMMON_TAGS));
    ValueList kept = {0};
    for (size_t i = 0; i < tags.count; i++) {
        if (is_execution_requirement(string_str(tags.items[i])))
            vec_push(ctx->arena, &kept, tags.items[i]);
    }
    state->tag_info = kept.count ? tuple_new(ctx->heap, kept.items, kept.count) : VALUE_NONE;
    return state->tag_info;
}

static ValueSpan items_of(Arena *arena, Value set)
{
    if (!value_is_given(set) || !value_is_depset(set))
        return sequence_items(set);
    ValueList flat = depset_flatten(arena, set);
    return (ValueSpan){flat.items, flat.count};
}

static Str key_of(Value entry)
{
    Str key, value;
    str_cut(string_str(entry), '=', &key, &value);
    return key;
}

/* The entries of `base` whose keys `top` lacks, and then those of `top`. */
static Value overlay(RuleContext *ctx, Value base, Value top)
{
    ValueSpan lower = items_of(ctx->arena, base), upper = items_of(ctx->arena, top);
    if (!lower.count || !upper.count)
        return upper.count ? top : lower.count ? base : VALUE_UNSET;

    StrMap taken = {0};
    for (size_t i = 0; i < upper.count; i++)
        str_map_add(ctx->arena, &taken, key_of(upper.items[i]));
    ValueList all = {0};
    for (size_t i = 0; i < lower.count; i++) {
        if (!str_map_find(&taken, key_of(lower.items[i])))
            vec_push(ctx->arena, &all, lower.items[i]);
    }
    for (size_t i = 0; i < upper.count; i++)
        vec_push(ctx->arena, &all, upper.items[i]);
    return tuple_new(ctx->heap, all.items, all.count);
}

/* A toolchain gives thousands of actions in a row the same frozen variables, so they share one
 * result. */
static Value with_default_env(RuleContext *ctx, Value own)
{
    static _Thread_local struct {
        Value base, own, whole;
    } last;
    Value base = config_action_env(ctx->in.config);
    if (!value_is_set(own) || !value_is_frozen(own))
        return overlay(ctx, base, own);
    if (!value_same(last.base, base) || !value_same(last.own, own)) {
        last.base = base;
        last.own = own;
        last.whole = heap_snapshot(overlay(ctx, base, own));
    }
    return last.whole;
}

/* ---- Actions ---- */

void ctx_add_action(RuleContext *ctx, const ActionSpec *spec)
{
    RuleState *state = ctx->state;
    Action *action = action_store(spec);
    *(state->last_action ? &state->last_action->next : &state->first_action) = action;
    state->last_action = action;
}

static bool claim_output(RuleContext *ctx, const File *output, Diag *err)
{
    DeclaredFile *declared = ctx_find_declared(ctx, output);
    if (!declared) {
        ctx_fail(ctx, NO_ATTR, err,
                 "an action has the output '%s', which this rule did not declare",
                 file_path(output).ptr);
        return diag_fix(err, "make its outputs with ctx.actions.declare_file");
    }
    declared->has_action = true;
    return true;
}

static Str group_of(const ActionSpec *spec)
{
    return str_is(spec->mnemonic, "CppLink") ? STR("cpp_link") : spec->exec_group;
}

bool ctx_register(RuleContext *ctx, const ActionSpec *spec, Diag *err)
{
    if (!spec->outputs.count)
        return ctx_fail(ctx, NO_ATTR, err, "an action needs at least one output");
    for (size_t i = 0; i < spec->outputs.count; i++) {
        if (!claim_output(ctx, spec->outputs.items[i], err))
            return false;
    }
    if (spec->depfile && !claim_output(ctx, spec->depfile, err))
        return false;

    ActionSpec whole = *spec;
    if (config_is_exec(ctx->in.config))
        whole.flags |= ACTION_FOR_TOOL;
    if (spec->use_default_env)
        whole.env = with_default_env(ctx, spec->env);
    if (spec->kind == ACTION_SPAWN) {
        whole.exec_info = overlay(ctx, tag_info(ctx), spec->exec_info);
        whole.exec_info = overlay(ctx, whole.exec_info, ctx_exec_properties(ctx, group_of(spec)));
    }
    ctx_add_action(ctx, &whole);
    return true;
}

/* ---- Providers ---- */

void ctx_provide(RuleContext *ctx, Value instance)
{
    const OutputGroupInfo *info = value_as(instance, &output_group_info_type);
    if (!info) {
        vec_push(ctx->arena, &ctx->state->providers, instance);
        return;
    }
    for (size_t i = 0; i < info->count; i++)
        output_groups_add(ctx->heap, &ctx->state->groups, info->groups[i]);
}

void ctx_add_output_group(RuleContext *ctx, const char *name, Value depset)
{
    OutputGroup group = {sym_intern(str_from(name)), depset};
    output_groups_add(ctx->heap, &ctx->state->groups, group);
}

void ctx_add_output_group_of(RuleContext *ctx, const char *name, const File *file)
{
    Value item = file ? value_object(file) : VALUE_NONE;
    ctx_add_output_group(ctx, name, depset_new(ctx->heap, ORDER_DEFAULT, &item, !!file, NULL, 0));
}
