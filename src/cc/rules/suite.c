/* cc_toolchain_suite: what --crosstool_top names. It chooses a cc_toolchain by --cpu and
 * --compiler, and gives one that has no toolchain_config its part of the CROSSTOOL file. */
#include "base/path.h"
#include "cc/rules/rules.h"
#include "cc/toolchain/config_info.h"
#include "cc/toolchain/crosstool_text.h"
#include "cc/toolchain/toolchain.h"
#include "load/load.h"

enum { SUITE_TOOLCHAINS, SUITE_PROTO, SUITE_ATTR_COUNT };

static const AttrDef suite_attrs[SUITE_ATTR_COUNT] = {
    [SUITE_TOOLCHAINS] = {"toolchains", ATTR_STRING_KEYED_LABEL_DICT, ATTR_MANDATORY | ATTR_FIXED,
                          .doc = "A cc_toolchain for each \"CPU\" or \"CPU|COMPILER\"."},
    [SUITE_PROTO] = {"proto", ATTR_STRING, ATTR_FIXED,
                     .doc = "Text to read in place of the CROSSTOOL file."},
};

typedef struct {
    RuleContext *ctx;
    Str cpu, compiler; /* from the flags */
    Loc crosstool_loc;
    Value release; /* of the CROSSTOOL file, once that is read */
} Suite;

static Str text_of(Value message, const char *field)
{
    return string_str(struct_get(message, sym_intern(str_from(field))));
}

/* ---- The CROSSTOOL file ---- */

static Str crosstool_path(const RuleContext *ctx)
{
    return path_join(ctx->arena, ctx->in.rule->package->dir, STR("CROSSTOOL"));
}

static bool has_crosstool(const Suite *suite)
{
    RuleContext *ctx = suite->ctx;
    return ctx_string(ctx, SUITE_PROTO).len ||
           task_file_kind(ctx->in.task, crosstool_path(ctx)) == OS_KIND_FILE;
}

static bool read_crosstool(Suite *suite, Diag *err)
{
    if (value_is_set(suite->release))
        return true;
    RuleContext *ctx = suite->ctx;
    Str text = ctx_string(ctx, SUITE_PROTO);
    Sym file = text.len ? (Sym){0} : sym_intern(crosstool_path(ctx));
    Crosstool crosstool;
    if ((file.id && !task_read_file(ctx->in.task, ctx->arena, sym_str(file), &text, err)) ||
        !crosstool_parse(ctx->heap, file, text, &crosstool, err))
        return diag_locate(err, ctx->in.rule->loc);
    if (crosstool.legacy_field.len && !starlark_era_has(ERA_LEGACY_CROSSTOOL_FIELDS)) {
        diag_set(err, "bad-crosstool", crosstool.legacy_loc,
                 "features have replaced the field '" STR_FMT "'", STR_ARG(crosstool.legacy_field));
        diag_locate(err, ctx->in.rule->loc);
        return starlark_era_explain(ERA_LEGACY_CROSSTOOL_FIELDS, err);
    }
    suite->crosstool_loc = (Loc){file};
    suite->release = crosstool.release;
    return true;
}

/* The first message in the list whose fields have these values. `second` may be NULL. */
static Value find_message(const Suite *suite, const char *list, NamedString first,
                          const NamedString *second)
{
    ValueSpan all = sequence_items(struct_get(suite->release, sym_intern(str_from(list))));
    for (size_t i = 0; i < all.count; i++) {
        if (str_equal(text_of(all.items[i], first.name.ptr), first.value) &&
            (!second || str_equal(text_of(all.items[i], second->name.ptr), second->value)))
            return all.items[i];
    }
    return VALUE_UNSET;
}

static Value toolchain_by_identifier(const Suite *suite, Str identifier)
{
    return find_message(suite, "toolchain", (NamedString){STR("toolchain_identifier"), identifier},
                        NULL);
}

static Value toolchain_by_cpu(const Suite *suite, Str cpu, Str compiler)
{
    const NamedString target = {STR("target_cpu"), cpu}, named = {STR("compiler"), compiler};
    if (compiler.len)
        return find_message(suite, "toolchain", target, &named);
    Value usual = find_message(suite, "default_toolchain", (NamedString){STR("cpu"), cpu}, NULL);
    return value_is_set(usual)
               ? toolchain_by_identifier(suite, text_of(usual, "toolchain_identifier"))
               : find_message(suite, "toolchain", target, NULL);
}

static Value toolchain_for(const Suite *suite, const ToolchainParts *parts)
{
    if (parts->identifier.len)
        return toolchain_by_identifier(suite, parts->identifier);
    Value found =
        parts->compiler.len ? toolchain_by_cpu(suite, parts->cpu, parts->compiler) : VALUE_UNSET;
    return value_is_set(found) ? found : toolchain_by_cpu(suite, suite->cpu, suite->compiler);
}

static const CcConfig *config_from_crosstool(Suite *suite, const ToolchainParts *parts, Diag *err)
{
    RuleContext *ctx = suite->ctx;
    if (!has_crosstool(suite)) {
        ctx_fail(ctx, SUITE_TOOLCHAINS, err,
                 "%s has no toolchain_config, and there is no CROSSTOOL file beside the suite",
                 label_cstr(parts->label));
        return NULL;
    }
    if (!read_crosstool(suite, err))
        return NULL;
    Value toolchain = toolchain_for(suite, parts), config;
    if (!value_is_set(toolchain)) {
        ctx_fail(ctx, SUITE_TOOLCHAINS, err, "CROSSTOOL has no toolchain for %s",
                 label_cstr(parts->label));
        diag_fix(err, "give that rule the toolchain_identifier of one of them");
        return NULL;
    }
    Label label = LABEL("@@bazel_tools//tools/cpp:crosstool.bzl");
    const BzlFile *file = load_bzl(ctx->in.task, label, err);
    if (!file)
        return NULL;
    Value function = module_get(file->module, STR("crosstool_config"));
    if (eval_call_with(ctx->ev, function, &toolchain, 1, &config))
        return value_as(config, &cc_config_type);

    /* The place and the stack would lie in Thyme's own Starlark. */
    int64_t line = 0;
    value_as_int(struct_get(toolchain, SYM("line")), &line);
    Diag why = *eval_diag(ctx->ev);
    diag_set(err, "bad-crosstool", (Loc){suite->crosstool_loc.file, (uint32_t)line, 1},
             "in the toolchain '" STR_FMT "': " STR_FMT,
             STR_ARG(text_of(toolchain, "toolchain_identifier")), STR_ARG(why.message));
    err->fix = why.fix;
    diag_locate(err, ctx->in.rule->loc);
    return NULL;
}

/* ---- Choosing ---- */

static Str key_of(Arena *arena, Str cpu, Str compiler)
{
    return compiler.len ? str_format(arena, STR_FMT "|" STR_FMT, STR_ARG(cpu), STR_ARG(compiler))
                        : cpu;
}

static const Configured *entry_for(const RuleContext *ctx, Str cpu, Str compiler)
{
    Str wanted = key_of(ctx->arena, cpu, compiler);
    Value key, label;
    size_t index = 0;
    for (size_t at = 0; dict_next(ctx_attr(ctx, SUITE_TOOLCHAINS), &at, &key, &label); index++) {
        if (str_equal(string_str(key), wanted))
            return ctx_deps(ctx, SUITE_TOOLCHAINS).items[index];
    }
    return NULL;
}

/* Leaves `chosen` NULL if there is none. */
static bool choose(Suite *suite, const Configured **chosen, Diag *err)
{
    *chosen = entry_for(suite->ctx, suite->cpu, suite->compiler);
    if (*chosen || !starlark_era_has(ERA_CROSSTOOL_FILE) || !has_crosstool(suite))
        return true;
    if (!read_crosstool(suite, err))
        return false;
    Value toolchain = toolchain_by_cpu(suite, suite->cpu, suite->compiler);
    if (value_is_set(toolchain))
        *chosen =
            entry_for(suite->ctx, text_of(toolchain, "target_cpu"), text_of(toolchain, "compiler"));
    return true;
}

static bool fail_no_entry(const Suite *suite, Diag *err)
{
    RuleContext *ctx = suite->ctx;
    const char *prefix = config_is_exec(ctx->in.config) ? "host_" : "";
    StrList keys = {0};
    Value key, label;
    for (size_t at = 0; dict_next(ctx_attr(ctx, SUITE_TOOLCHAINS), &at, &key, &label);)
        vec_push(ctx->arena, &keys, string_str(key));
    ctx_fail(ctx, SUITE_TOOLCHAINS, err, "there is no toolchain for '" STR_FMT "'; it has " STR_FMT,
             STR_ARG(key_of(ctx->arena, suite->cpu, suite->compiler)),
             STR_ARG(str_join(ctx->arena, keys, STR(", "))));
    return diag_fix(err,
                    "set --%scpu=CPU, and --%scompiler=COMPILER if the key has one, or name "
                    "another suite with --%scrosstool_top",
                    prefix, prefix, prefix);
}

static bool analyse_suite(RuleContext *ctx, Diag *err)
{
    Suite suite = {ctx, config_string(ctx->in.config, FLAG_CPU),
                   config_string(ctx->in.config, FLAG_COMPILER)};
    const Configured *chosen;
    if (!choose(&suite, &chosen, err))
        return false;
    if (!chosen) /* Where platforms choose, a suite that fits nothing is merely unused. */
        return starlark_era_has(ERA_CC_TOOLCHAIN_RESOLUTION) || fail_no_entry(&suite, err);

    const CcToolchain *toolchain =
        value_as(configured_provider(chosen, &cc_toolchain_info_provider), &cc_toolchain_type.type);
    if (!toolchain) {
        const ToolchainParts *parts = cc_toolchain_parts_of(chosen);
        if (!parts)
            return ctx_fail(ctx, SUITE_TOOLCHAINS, err, "%s is not a cc_toolchain",
                            label_cstr(chosen->label));
        const CcConfig *config = config_from_crosstool(&suite, parts, err);
        toolchain = config ? cc_toolchain_new(ctx, config, parts, err) : NULL;
    }
    if (toolchain)
        cc_toolchain_provide(ctx, toolchain);
    return toolchain;
}

const RuleDef cc_toolchain_suite_rule = {
    .name = "cc_toolchain_suite",
    .attrs = suite_attrs,
    .attr_count = SUITE_ATTR_COUNT,
    .analyse = analyse_suite,
    .doc = "The C++ toolchains that --cpu and --compiler choose from.",
};
