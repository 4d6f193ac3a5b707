/* Configured targets: their providers, and Starlark's view of them.
 *
 * The fields of a struct that a rule returned in the old style are kept as one plain struct among
 * the providers. */
#include "analysis/rule/context.h"
#include "analysis/rule/coverage.h"
#include "analysis/rule/default_info.h"
#include "analysis/rule/output_groups.h"
#include "analysis/rule/providers.h"
#include "load/label_value.h"

Value configured_provider(const Configured *configured, const Provider *provider)
{
    for (size_t i = 0; i < configured->provider_count; i++) {
        if (provider_of(configured->providers[i]) == provider)
            return configured->providers[i];
    }
    return VALUE_UNSET;
}

bool configured_has_provider(const Configured *configured, const Provider *provider)
{
    /* Bazel gives every rule hidden output groups, and rules count on that. */
    if (provider == &output_group_info_provider && configured->target &&
        configured->target->kind == TARGET_RULE)
        return true;
    return provider == &default_info_provider ||
           value_is_set(configured_provider(configured, provider));
}

/* ---- Files ---- */

static Configured *configured_file(const Target *target, const File *file)
{
    Configured *configured = heap_new(heap_frozen(), &configured_type, sizeof *configured);
    configured->label = configured->written_label = target->label;
    configured->target = target;
    Value item = value_object(file);
    configured->files = depset_new(heap_frozen(), ORDER_DEFAULT, &item, 1, NULL, 0);
    configured->executable = file;
    return configured;
}

Configured *configured_source_file(const Target *file)
{
    return configured_file(file, file_source(file->label));
}

Configured *configured_output_file(const Target *file, const Configured *rule)
{
    ArenaMark scratch = scratch_begin(NULL);
    Str path = label_exec_path(scratch.arena, file->label);
    const File *output = file_generated(rule_output_dir(file->generator, rule->config), path,
                                        FILE_OUTPUT, rule->label);
    arena_release(scratch);

    Configured *configured = configured_file(file, output);
    configured->config = rule->config;
    configured->deps = arena_copy(arena_forever(), &rule, sizeof rule);
    configured->dep_count = 1;

    OutputGroup validations = {SYM(VALIDATION_GROUP)};
    validations.files = configured_output_group(rule, validations.name);
    if (!depset_is_empty(validations.files)) {
        Value info = output_group_info_new(heap_frozen(), (OutputGroupList){&validations, 1});
        configured->providers = arena_copy(arena_forever(), &info, sizeof info);
        configured->provider_count = 1;
    }
    return configured;
}

/* ---- Aspects ---- */

static bool merge_output_groups(const Configured *view, const Configured *aspect, Value *merged,
                                Diag *err)
{
    const OutputGroupInfo *own = configured_output_groups(view);
    const OutputGroupInfo *added = configured_output_groups(aspect);
    if (!own->count || !added->count) {
        *merged = own->count ? value_object(own) : added->count ? value_object(added) : VALUE_UNSET;
        return true;
    }
    OutputGroupList all = {0};
    for (size_t i = 0; i < own->count; i++)
        output_groups_add(heap_frozen(), &all, own->groups[i]);
    for (size_t i = 0; i < added->count; i++) {
        Sym name = added->groups[i].name;
        if (value_is_set(configured_output_group(view, name)) &&
            !str_is(sym_str(name), VALIDATION_GROUP))
            return diag_set(err, "duplicate-provider", NO_LOC,
                            "the aspect %s gives %s the output group '%s', which it has already",
                            sym_cstr(aspect->aspect->name), label_cstr(view->label),
                            sym_cstr(name));
        output_groups_add(heap_frozen(), &all, added->groups[i]);
    }
    *merged = output_group_info_new(heap_frozen(), all);
    return true;
}

bool configured_add_aspect(Configured *view, const Configured *aspect, Diag *err)
{
    if (!aspect->provider_count)
        return true;
    Value groups = VALUE_UNSET;
    if (!merge_output_groups(view, aspect, &groups, err))
        return false;

    Value *all = ARENA_ARRAY(arena_forever(), Value, view->provider_count + aspect->provider_count);
    size_t count = 0;
    /* Under coverage every target has this one, and an aspect's takes its place. */
    const Provider *coverage = &instrumented_files_info_provider;
    bool replaces_coverage = value_is_set(configured_provider(aspect, coverage));
    for (size_t i = 0; i < view->provider_count; i++) {
        if (!value_as(view->providers[i], &output_group_info_type) &&
            !(replaces_coverage && provider_of(view->providers[i]) == coverage))
            all[count++] = view->providers[i];
    }
    for (size_t i = 0; i < aspect->provider_count; i++) {
        const Provider *provider = provider_of(aspect->providers[i]);
        if (provider == &output_group_info_provider)
            continue;
        if (provider && provider != coverage && value_is_set(configured_provider(view, provider)))
            return diag_set(err, "duplicate-provider", NO_LOC,
                            "the aspect %s gives %s the provider %s, which it has already",
                            sym_cstr(aspect->aspect->name), label_cstr(view->label),
                            provider->name);
        all[count++] = aspect->providers[i];
    }
    if (value_is_set(groups))
        all[count++] = groups;
    view->providers = all;
    view->provider_count = count;
    return true;
}

/* ---- Starlark ---- */

static const Configured *as_target(Value v)
{
    return value_as(v, &configured_type);
}

static bool get_label(Eval *ev UNUSED, Value self, Value *result)
{
    *result = label_value(as_target(self)->label);
    return true;
}

static bool get_files(Eval *ev UNUSED, Value self, Value *result)
{
    Value files = as_target(self)->files;
    *result = value_is_set(files) ? files : depset_empty(ORDER_DEFAULT);
    return true;
}

static bool get_default_runfiles(Eval *ev UNUSED, Value self, Value *result)
{
    *result = runfiles_value(as_target(self)->default_runfiles);
    return true;
}

static bool get_data_runfiles(Eval *ev UNUSED, Value self, Value *result)
{
    *result = runfiles_value(as_target(self)->data_runfiles);
    return true;
}

static bool get_files_to_run(Eval *ev, Value self, Value *result)
{
    *result = files_to_run_of(eval_heap(ev), as_target(self));
    return true;
}

static bool get_output_groups(Eval *ev UNUSED, Value self, Value *result)
{
    *result = value_object(configured_output_groups(as_target(self)));
    return true;
}

static const Field target_fields[] = {
    {"data_runfiles", get_data_runfiles},
    {"default_runfiles", get_default_runfiles},
    {"files", get_files},
    {"files_to_run", get_files_to_run},
    {"label", get_label},
    {"output_groups", get_output_groups},
    {0},
};

static bool call_output_group(Eval *ev UNUSED, Value self, const Value *args, Value *result)
{
    Value files = configured_output_group(as_target(self), sym_intern(string_str(args[0])));
    *result = value_is_set(files) ? files : depset_empty(ORDER_DEFAULT);
    return true;
}

static const Builtin target_methods[] = {
    {"output_group", call_output_group, (const Param[]){{"group_name", T_STRING, P_REQUIRED}, {0}},
     ERA_TARGET_OUTPUT_GROUP},
    {0},
};

/* The fields that built-in providers were known by. One with no provider is its rule's to give. */
static const struct {
    const char *field, *provider;
    EraFeature era;
} legacy_fields[] = {
    {"cc", NULL, ERA_LEGACY_CC_PROVIDER},
    {"proto", "ProtoInfo", ERA_LEGACY_PROTO_PROVIDER},
    {"py", "PyInfo", ERA_LEGACY_PY_PROVIDER},
};

static Value legacy_field(const Configured *target, size_t row)
{
    const char *wanted = legacy_fields[row].provider;
    for (size_t i = 0; wanted && i < target->provider_count; i++) {
        const Provider *provider = provider_of(target->providers[i]);
        if (provider && strcmp(provider->name, wanted) == 0)
            return starlark_era_has(legacy_fields[row].era) ? target->providers[i] : VALUE_UNSET;
    }
    return VALUE_UNSET;
}

static EraFeature target_attr_era(Value self UNUSED, Sym name)
{
    for (size_t i = 0; i < ARRAY_LEN(legacy_fields); i++) {
        if (str_is(sym_str(name), legacy_fields[i].field))
            return legacy_fields[i].era;
    }
    return ERA_ALWAYS;
}

static bool target_get_attr(Eval *ev UNUSED, Value self, Sym name, Value *result)
{
    const Configured *target = as_target(self);
    *result = VALUE_UNSET;
    for (size_t i = 0; i < target->provider_count && !value_is_set(*result); i++) {
        if (!provider_of(target->providers[i]))
            *result = struct_get(target->providers[i], name);
    }
    for (size_t i = 0; i < ARRAY_LEN(legacy_fields) && !value_is_set(*result); i++) {
        if (str_is(sym_str(name), legacy_fields[i].field))
            *result = legacy_field(target, i);
    }
    return true;
}

static void target_attr_names(Value self, Arena *arena, StrList *names)
{
    const Configured *target = as_target(self);
    for (size_t i = 0; i < target->provider_count; i++) {
        if (provider_of(target->providers[i]))
            continue;
        Sym name;
        Value value;
        for (size_t at = 0; struct_next(target->providers[i], &at, &name, &value);)
            vec_push(arena, names, sym_str(name));
    }
    for (size_t i = 0; i < ARRAY_LEN(legacy_fields); i++) {
        Str field = str_from(legacy_fields[i].field);
        if (value_is_set(legacy_field(target, i)) && !str_list_has(*names, field))
            vec_push(arena, names, field);
    }
}

static const Provider *key_as_provider(Eval *ev, Value key)
{
    const Provider *provider = value_as(key, &provider_type);
    if (!provider)
        eval_fail(ev, "a Target is indexed by a provider, not by a value of type %s",
                  value_type_name(key));
    return provider;
}

static bool fail_missing(Eval *ev, const Configured *target, const Provider *provider)
{
    const char *name = provider->name ? provider->name : "that has no name";
    bool is_rule = target->target && target->target->kind == TARGET_RULE;
    eval_fail(ev, "the %s %s lacks the provider %s",
              is_rule ? sym_cstr(target->target->rule_class->name) : "file",
              label_cstr(target->label), name);
    return diag_fix(eval_diag(ev),
                    "test `PROVIDER in target` first, or name it in the attribute's `providers`");
}

static bool target_index(Eval *ev, Value self, Value key, Value *result)
{
    const Configured *target = as_target(self);
    const Provider *provider = key_as_provider(ev, key);
    if (!provider)
        return false;
    if (provider == &default_info_provider)
        *result = default_info_of(eval_heap(ev), target);
    else if (provider == &output_group_info_provider && configured_has_provider(target, provider))
        *result = value_object(configured_output_groups(target));
    else
        *result = configured_provider(target, provider);
    return value_is_set(*result) || fail_missing(ev, target, provider);
}

static bool target_contains(Eval *ev, Value self, Value item, bool *result)
{
    const Provider *provider = key_as_provider(ev, item);
    *result = provider && configured_has_provider(as_target(self), provider);
    return provider != NULL;
}

static void target_repr(Value self, Buf *out)
{
    const Configured *target = as_target(self);
    const char *label = label_cstr(target->label);
    TargetKind kind = target->target ? target->target->kind : TARGET_RULE;
    if (!label_equal(target->written_label, target->label))
        buf_format(out, "<alias target %s of %s>", label_cstr(target->written_label), label);
    else if (kind == TARGET_SOURCE_FILE || kind == TARGET_OUTPUT_FILE)
        buf_format(out, "<%s file target %s>", kind == TARGET_SOURCE_FILE ? "input" : "output",
                   label);
    else
        buf_format(out, "<target %s>", label);
}

static uint32_t target_hash(Value self)
{
    return label_hash(as_target(self)->written_label);
}

static bool target_equal(Value self, Value other)
{
    const Configured *a = as_target(self), *b = as_target(other);
    return label_equal(a->written_label, b->written_label) && a->config == b->config &&
           a->provider_count == b->provider_count;
}

const Type configured_type = {
    .name = "Target",
    .fields = target_fields,
    .methods = target_methods,
    .repr = target_repr,
    .hash = target_hash,
    .equal = target_equal,
    .get_attr = target_get_attr,
    .attr_names = target_attr_names,
    .attr_era = target_attr_era,
    .index = target_index,
    .contains = target_contains,
};
