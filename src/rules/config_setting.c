#include "rules/configuring.h"

#include "analysis/providers.h"
#include "analysis/setting.h"
#include "options/foreign.h"

enum { SETTING_VALUES, SETTING_DEFINES, SETTING_FLAGS, SETTING_CONSTRAINTS, SETTING_ATTR_COUNT };

static const AttrDef config_setting_attrs[SETTING_ATTR_COUNT] = {
    [SETTING_VALUES] = {"values", ATTR_STRING_DICT, ATTR_FIXED,
                        .doc = "Built-in flags, and the value that each must have."},
    [SETTING_DEFINES] = {"define_values", ATTR_STRING_DICT, ATTR_FIXED,
                         .doc = "Variables of --define, and the value that each must have."},
    [SETTING_FLAGS] = {"flag_values", ATTR_LABEL_KEYED_STRING_DICT, ATTR_FIXED | ATTR_ALLOW_FILES,
                       .doc = "Build settings, and the value that each must have."},
    [SETTING_CONSTRAINTS] = {"constraint_values", ATTR_LABEL_LIST, ATTR_FIXED,
                             .provider = &constraint_value_info_provider,
                             .doc = "What the target platform must have."},
};

typedef struct {
    RuleContext *ctx;
    StrList terms;
    Str mismatch;
} Matcher;

static void add_term(Matcher *matcher, Str name, Str wanted, bool holds, Str actual)
{
    Arena *arena = matcher->ctx->arena;
    vec_push(arena, &matcher->terms,
             str_format(arena, STR_FMT "=" STR_FMT, STR_ARG(name), STR_ARG(wanted)));
    if (!holds && !matcher->mismatch.len)
        matcher->mismatch = str_format(
            arena, "it needs " STR_FMT "=" STR_FMT ", but that is %s" STR_FMT, STR_ARG(name),
            STR_ARG(wanted), actual.len ? "" : "not set", STR_ARG(actual));
}

/* ---- Built-in flags ---- */

/* The last NAME=VALUE with the same name as `wanted`. */
static Str last_assignment(StrList items, Str wanted)
{
    Str name, value;
    str_cut(wanted, '=', &name, &value);
    for (size_t i = items.count; i-- > 0;) {
        Str other;
        str_cut(items.items[i], '=', &other, &value);
        if (str_equal(other, name))
            return items.items[i];
    }
    return STR("");
}

/* A flag that may be repeated matches if it has the value among others. */
static void match_item(Matcher *matcher, FlagId id, Str wanted)
{
    Arena *arena = matcher->ctx->arena;
    StrList items = config_list(matcher->ctx->in.config, id);
    FlagType type = flag_info(id)->type;
    bool is_map = type == F_REPEATED_PAIR || type == F_REPEATED_VARIABLE;
    Str actual = is_map ? last_assignment(items, wanted) : str_join(arena, items, STR(","));
    bool is_among = type == F_REPEATED || (type == F_REPEATED_COMMA && wanted.len);
    bool holds = is_among ? str_list_has(items, wanted) : str_equal(actual, wanted);
    if (id == FLAG_FEATURES && str_list_has(items, str_concat(arena, STR("-"), wanted)))
        holds = false;
    add_term(matcher, str_format(arena, "--%s", flag_info(id)->name), wanted, holds, actual);
}

/* For a flag of Bazel's that has one value in Thyme, such as --crosstool_top. */
static bool match_fixed_flag(Matcher *matcher, Str name, Str text)
{
    FlagId id;
    ForeignFlag flag;
    if (flag_find(name, &id) || !foreign_find(name, &flag) || !flag.group->is_fixed)
        return false;
    Arena *arena = matcher->ctx->arena;
    bool truth;
    if (flag.is_switch && parse_truth(text, &truth))
        text = truth ? STR("true") : STR("false");
    Str actual = str_prefix(flag.values, MIN(str_find_char(flag.values, '|'), flag.values.len));
    add_term(matcher, str_concat(arena, STR("--"), name), text, str_equal(text, actual), actual);
    return true;
}

static bool match_flag(Matcher *matcher, Str name, Str text, Diag *err)
{
    RuleContext *ctx = matcher->ctx;
    FlagId id;
    StrList wanted = {0};
    if (match_fixed_flag(matcher, name, text))
        return true;
    if (!config_flag_find(name, &id, err) ||
        !config_flag_parse(ctx->in.task, ctx->arena, id, text, label_package(ctx->label), &wanted,
                           err))
        return false;
    if (flag_info(id)->type != F_REPEATED_COMMA || !wanted.count) {
        match_item(matcher, id, str_join(ctx->arena, wanted, STR(",")));
        return true;
    }
    for (size_t i = 0; i < wanted.count; i++)
        match_item(matcher, id, wanted.items[i]);
    return true;
}

static bool match_flags(Matcher *matcher, Diag *err)
{
    RuleContext *ctx = matcher->ctx;
    Value name, text;
    for (size_t at = 0; dict_next(ctx_attr(ctx, SETTING_VALUES), &at, &name, &text);) {
        if (!match_flag(matcher, string_str(name), string_str(text), err))
            return ctx_blame(ctx, SETTING_VALUES, err);
    }
    for (size_t at = 0; dict_next(ctx_attr(ctx, SETTING_DEFINES), &at, &name, &text);) {
        match_item(matcher, FLAG_DEFINE,
                   str_format(ctx->arena, STR_FMT "=" STR_FMT, STR_ARG(string_str(name)),
                              STR_ARG(string_str(text))));
    }
    return true;
}

/* ---- Build settings ---- */

static Str value_text(Arena *arena, Value value)
{
    Buf text = {.arena = arena};
    value_repr(value, &text);
    return buf_str(&text);
}

static bool list_has(Value list, Value item)
{
    ValueSpan items = sequence_items(list);
    for (size_t i = 0; i < items.count; i++) {
        if (value_equal(items.items[i], item))
            return true;
    }
    return false;
}

/* A list matches if it has the one item that is asked for. */
static bool match_setting(Matcher *matcher, const Setting *setting, Str text, Diag *err)
{
    RuleContext *ctx = matcher->ctx;
    Value wanted;
    if (!setting_parse(ctx->in.task, setting, text, label_package(ctx->label), &wanted, err))
        return false;
    Value actual = setting_value(setting, ctx->in.config);
    bool holds = value_equal(wanted, actual);
    if (value_has_type(wanted, T_SEQUENCE)) {
        ValueSpan items = sequence_items(wanted);
        if (items.count != 1)
            return diag_set(
                err, "bad-flag-value", NO_LOC,
                "%s is a list, which can be tested for exactly one item, not for '" STR_FMT "'",
                label_cstr(setting->label), STR_ARG(text));
        wanted = items.items[0];
        holds = list_has(actual, wanted);
    }
    add_term(matcher, label_str(setting->label), value_text(ctx->arena, wanted), holds,
             value_text(ctx->arena, actual));
    return true;
}

static bool match_dep(Matcher *matcher, const Configured *dep, Value text, Diag *err)
{
    RuleContext *ctx = matcher->ctx;
    Value feature = configured_provider(dep, &feature_flag_info_provider);
    if (value_is_set(feature)) {
        Value actual = struct_get(feature, SYM("value"));
        add_term(matcher, label_str(dep->label), value_text(ctx->arena, text),
                 value_equal(text, actual), value_text(ctx->arena, actual));
        return true;
    }
    /* A label_flag shows as the target that it stands for, so it is looked up by its own name. */
    Setting setting;
    bool found = setting_load(ctx->in.task, dep->written_label, &setting, err) ||
                 setting_of_target(dep->target, &setting);
    return found && match_setting(matcher, &setting, string_str(text), err);
}

static bool match_settings(Matcher *matcher, Diag *err)
{
    RuleContext *ctx = matcher->ctx;
    DepList deps = ctx_deps(ctx, SETTING_FLAGS);
    Value label, text;
    for (size_t at = 0, i = 0; dict_next(ctx_attr(ctx, SETTING_FLAGS), &at, &label, &text); i++) {
        if (!match_dep(matcher, deps.items[i], text, err))
            return ctx_blame(ctx, SETTING_FLAGS, err);
    }
    return true;
}

static bool config_setting_analyse(RuleContext *ctx, Diag *err)
{
    Matcher matcher = {ctx};
    ConfigMatch *match = heap_new(ctx->heap, &config_match_type, sizeof *match);
    if (!match_flags(&matcher, err) || !match_settings(&matcher, err) ||
        !ctx_constraints(ctx, SETTING_CONSTRAINTS, &match->constraints, err))
        return false;
    if (!matcher.terms.count && !value_truth(match->constraints))
        return ctx_fail(ctx, NO_ATTR, err,
                        "it must have values, define_values, flag_values or constraint_values");
    match->terms = list_of_strings(ctx->heap, matcher.terms);
    match->mismatch = string_new(ctx->heap, matcher.mismatch);
    ctx_provide(ctx, value_object(match));
    return true;
}

const RuleDef config_setting_rule = {
    .name = "config_setting",
    .attrs = config_setting_attrs,
    .attr_count = SETTING_ATTR_COUNT,
    .flags = RULE_NO_PLATFORM | RULE_MANUAL,
    .provides = &config_match_provider,
    .analyse = config_setting_analyse,
    .doc = "A condition for select(), which matches if all its parts do.",
};
