/* Reading a rule's attributes and dependencies. */
#include "analysis/providers.h"
#include "analysis/rule/state.h"

AttrView ctx_rule_attrs(const RuleContext *ctx)
{
    const RuleClass *rule_class = ctx->in.rule->rule_class;
    return (AttrView){rule_class->attrs, ctx->in.attrs, rule_class->attr_count};
}

AttrView ctx_own_attrs(const RuleContext *ctx)
{
    const Aspect *aspect = ctx->in.aspect;
    return aspect ? (AttrView){aspect->attrs, ctx->in.aspect_attrs, aspect->attr_count}
                  : ctx_rule_attrs(ctx);
}

Value ctx_attr(const RuleContext *ctx, size_t attr)
{
    return ctx->in.attrs[attr].value;
}

bool ctx_bool(const RuleContext *ctx, size_t attr)
{
    return value_truth(ctx_attr(ctx, attr));
}

int64_t ctx_int(const RuleContext *ctx, size_t attr)
{
    int64_t number;
    return value_as_int(ctx_attr(ctx, attr), &number) ? number : ctx_bool(ctx, attr);
}

Str ctx_string(const RuleContext *ctx, size_t attr)
{
    Value value = ctx_attr(ctx, attr);
    return value_is_given(value) ? string_str(value) : (Str){0};
}

StrList ctx_strings(const RuleContext *ctx, size_t attr)
{
    ValueSpan items = sequence_items(ctx_attr(ctx, attr));
    StrList strings = {0};
    vec_reserve(ctx->arena, &strings, items.count);
    for (size_t i = 0; i < items.count; i++)
        strings.items[strings.count++] = string_str(items.items[i]);
    return strings;
}

DepList ctx_deps(const RuleContext *ctx, size_t attr)
{
    return attr == NO_ATTR ? (DepList){0} : ctx->in.attrs[attr].deps;
}

const Configured *ctx_dep(const RuleContext *ctx, size_t attr)
{
    DepList deps = ctx_deps(ctx, attr);
    return deps.count ? deps.items[0] : NULL;
}

static bool takes_file(const Attr *attr, const File *file)
{
    for (size_t i = 0; i < attr->extensions.count; i++) {
        if (str_ends_with(file_path(file), attr->extensions.items[i]))
            return true;
    }
    return attr->extensions.count == 0 || file->kind == FILE_TREE;
}

FileList deps_files(Arena *arena, DepList deps)
{
    FileList files = {0};
    for (size_t i = 0; i < deps.count; i++)
        files_append(arena, &files, deps.items[i]->files);
    if (deps.count < 2)
        return files;

    ArenaMark scratch = scratch_begin(arena);
    IntMap seen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < files.count; i++) {
        if (int_map_add(scratch.arena, &seen, files.items[i]->path.id))
            files.items[kept++] = files.items[i];
    }
    files.count = kept;
    arena_release(scratch);
    return files;
}

FileList ctx_files(const RuleContext *ctx, size_t attr)
{
    FileList files = deps_files(ctx->arena, ctx_deps(ctx, attr));
    size_t kept = 0;
    for (size_t i = 0; i < files.count; i++) {
        if (takes_file(&ctx->in.rule->rule_class->attrs[attr], files.items[i]))
            files.items[kept++] = files.items[i];
    }
    files.count = kept;
    return files;
}

const File *ctx_file(const RuleContext *ctx, size_t attr)
{
    FileList files = ctx_files(ctx, attr);
    return files.count ? files.items[0] : NULL;
}

size_t ctx_common(const RuleContext *ctx, CommonAttr which)
{
    return ctx->in.rule->rule_class->common[which];
}

Value ctx_common_value(const RuleContext *ctx, CommonAttr which)
{
    size_t attr = ctx_common(ctx, which);
    return attr == NO_ATTR ? VALUE_UNSET : ctx_attr(ctx, attr);
}

/* ---- Features ---- */

typedef struct {
    Arena *arena;
    StrList names;
    StrMap is_on;
} Features;

/* Applies those of `items` that turn a feature on, or those that turn one off. */
static void apply_features(Features *features, StrList items, bool on)
{
    for (size_t i = 0; i < items.count; i++) {
        Str name = items.items[i];
        if (str_drop_prefix(&name, STR("-")) == on)
            continue;
        bool added;
        str_map_put(features->arena, &features->is_on, name, &added)->number = on;
        if (added)
            vec_push(features->arena, &features->names, name);
    }
}

void ctx_features(const RuleContext *ctx, StrList *enabled, StrList *disabled)
{
    StrList flags = config_list(ctx->in.config, FLAG_FEATURES);
    StrList package = ctx->in.rule->package->features;
    size_t attr = ctx_common(ctx, COMMON_FEATURES);
    StrList own = attr == NO_ATTR ? (StrList){0} : ctx_strings(ctx, attr);

    /* The rule overrides its package, but nothing turns on what --features turns off. */
    Features features = {.arena = ctx->arena};
    apply_features(&features, flags, true);
    apply_features(&features, package, true);
    apply_features(&features, package, false);
    apply_features(&features, own, true);
    apply_features(&features, own, false);
    apply_features(&features, flags, false);

    *enabled = *disabled = (StrList){0};
    str_list_sort(&features.names);
    for (size_t i = 0; i < features.names.count; i++) {
        Str name = features.names.items[i];
        StrList *list = str_map_find(&features.is_on, name)->number ? enabled : disabled;
        vec_push(ctx->arena, list, name);
    }
}

Value ctx_toolchain(const RuleContext *ctx, Label type)
{
    for (size_t i = 0; ctx->in.group_count && i < ctx->in.groups[0].toolchains.count; i++) {
        const ResolvedToolchain *found = &ctx->in.groups[0].toolchains.items[i];
        if (label_equal(found->type, type) && found->toolchain)
            return configured_provider(found->toolchain, &toolchain_info_provider);
    }
    return VALUE_UNSET;
}

bool ctx_fail(const RuleContext *ctx, size_t attr, Diag *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Str text = str_vformat(ctx->arena, format, arguments);
    va_end(arguments);

    const Target *rule = ctx->in.rule;
    const char *kind = sym_cstr(rule->rule_class->name), *label = label_cstr(ctx->label);
    if (ctx->in.aspect)
        return diag_set(err, "invalid-rule", rule->loc, "in aspect %s on %s rule %s: " STR_FMT,
                        sym_cstr(ctx->in.aspect->name), kind, label, STR_ARG(text));
    if (attr == NO_ATTR)
        return diag_set(err, "invalid-rule", rule->loc, "in %s rule %s: " STR_FMT, kind, label,
                        STR_ARG(text));
    return diag_set(err, "invalid-attribute", rule_attr_loc(ctx->in.task, rule, attr, NO_LABEL),
                    "in %s attribute of %s rule %s: " STR_FMT,
                    sym_cstr(rule->rule_class->attrs[attr].name), kind, label, STR_ARG(text));
}

bool ctx_blame(const RuleContext *ctx, size_t attr, Diag *err)
{
    Diag cause = *err;
    if (cause.loc.file.id)
        return false;
    ctx_fail(ctx, attr, err, STR_FMT, STR_ARG(cause.message));
    err->name = cause.name;
    err->fix = cause.fix;
    return false;
}

/* ---- Runfiles ---- */

void ctx_add_data_runfiles(const RuleContext *ctx, size_t attr, RunfilesBuilder *builder)
{
    DepList deps = ctx_deps(ctx, attr);
    for (size_t i = 0; i < deps.count; i++) {
        runfiles_add_files(builder, deps.items[i]->files);
        runfiles_merge(builder, deps.items[i]->data_runfiles);
    }
}

void ctx_add_dep_runfiles(const RuleContext *ctx, size_t attr, RunfilesBuilder *builder)
{
    DepList deps = ctx_deps(ctx, attr);
    for (size_t i = 0; i < deps.count; i++)
        runfiles_merge(builder, deps.items[i]->default_runfiles);
}
