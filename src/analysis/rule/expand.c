#include "analysis/rule/expand.h"

#include "analysis/providers.h"
#include "analysis/rule/state.h"
#include "base/shell.h"

/* How deeply variables may refer to variables, as in Bazel. It bounds the recursion here. */
enum { MAX_VARIABLE_DEPTH = 10 };

/* Variables that each name another several times grow a text exponentially. */
enum { MAX_EXPANDED_SIZE = 64 << 20 };

static void add_source(Arena *arena, ValueList *sources, const Configured *target)
{
    Value info =
        target ? configured_provider(target, &template_variable_info_provider) : VALUE_UNSET;
    if (value_is_set(info))
        vec_push(arena, sources, struct_get(info, SYM("variables")));
}

/* The dicts that define the rule's variables, by falling priority. */
static ValueList variable_sources(RuleContext *ctx)
{
    ValueList sources = {0};
    DepList named = ctx_deps(ctx, ctx_common(ctx, COMMON_TOOLCHAINS));
    for (size_t i = 0; i < named.count; i++)
        add_source(ctx->arena, &sources, named.items[i]);
    for (size_t i = 0; ctx->in.group_count && i < ctx->in.groups[0].toolchains.count; i++)
        add_source(ctx->arena, &sources, ctx->in.groups[0].toolchains.items[i].toolchain);
    vec_push(ctx->arena, &sources, config_make_variables(ctx->in.config));
    return sources;
}

Value ctx_variables(RuleContext *ctx)
{
    ValueList sources = variable_sources(ctx);
    if (sources.count == 1)
        return sources.items[0];
    Value all = dict_new(ctx->heap), name, value;
    for (size_t i = sources.count; i-- > 0;) {
        for (size_t at = 0; dict_next(sources.items[i], &at, &name, &value);)
            dict_set(ctx->heap, all, name, value);
    }
    return all;
}

typedef struct {
    RuleContext *ctx;
    const Expansion *options;
    LocationScope scope;
    ValueList sources;
    Buf out;
    Diag *err;
} Expander;

static Value find_variable(const Expander *ex, Str name)
{
    Value own = ex->options->variables;
    Value value = value_is_given(own) ? dict_get_str(own, name) : VALUE_UNSET;
    for (size_t i = 0; !value_is_set(value) && i < ex->sources.count; i++)
        value = dict_get_str(ex->sources.items[i], name);
    return value;
}

static bool fail_undefined(const Expander *ex, Str name)
{
    diag_set(ex->err, "undefined-variable", NO_LOC, "$(" STR_FMT ") is not defined", STR_ARG(name));
    diag_fix(ex->err, "write $$ for a dollar sign that is meant for the shell");
    StrList names = {0};
    Value key, value;
    for (size_t i = 0; i < ex->sources.count; i++) {
        for (size_t at = 0; dict_next(ex->sources.items[i], &at, &key, &value);)
            vec_push(ex->ctx->arena, &names, string_str(key));
    }
    return diag_suggest_nearest(ex->err, name, names);
}

static bool expand_variables(Expander *ex, Str text, int depth);

static bool expand_reference(Expander *ex, Str name, int depth)
{
    if ((ex->options->how & EXPAND_LOCATIONS) && location_is_call(name))
        return location_expand(ex->ctx, &ex->scope, name, &ex->out, ex->err);

    bool found = false;
    if (ex->options->special && !ex->options->special(ex->ctx, name, &ex->out, &found, ex->err))
        return false;
    if (found)
        return true;

    Value value = find_variable(ex, name);
    if (!value_is_set(value))
        return fail_undefined(ex, name);
    if (depth == MAX_VARIABLE_DEPTH || ex->out.len > MAX_EXPANDED_SIZE)
        return diag_set(ex->err, "recursive-variable", NO_LOC,
                        "$(" STR_FMT ") refers to itself, nests more than %d deep, or grows the "
                        "text past %d MB",
                        STR_ARG(name), MAX_VARIABLE_DEPTH, MAX_EXPANDED_SIZE >> 20);
    return expand_variables(ex, string_str(value), depth + 1);
}

static bool fail_dollar(const Expander *ex, Str rest)
{
    size_t len = 0;
    while (len < rest.len && len < 30 && rest.ptr[len] != ' ' && rest.ptr[len] != '\n')
        len++;
    Str word = str_prefix(rest, len);
    diag_set(ex->err, "invalid-variable", NO_LOC, "'$" STR_FMT "' is not a Make variable",
             STR_ARG(word));
    return diag_fix(ex->err, "write '$$" STR_FMT "' for the shell, or $(NAME) for a Make variable",
                    STR_ARG(word));
}

static bool is_name_char(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

/* Takes "(NAME)" or a one-character name off the text after a dollar sign. */
static bool take_name(const Expander *ex, Str *rest, Str *name)
{
    Str after = *rest;
    if (str_drop_prefix(&after, STR("("))) {
        if (str_cut(after, ')', name, rest))
            return true;
        return diag_set(ex->err, "invalid-variable", NO_LOC, "a '$(' is not closed");
    }
    bool is_word = after.len > 1 && is_name_char(after.ptr[0]) && is_name_char(after.ptr[1]);
    if (!after.len || after.ptr[0] == '{' || is_word)
        return fail_dollar(ex, after);
    *name = str_prefix(after, 1);
    *rest = str_skip(after, 1);
    return true;
}

static bool expand_variables(Expander *ex, Str text, int depth)
{
    for (Str plain, name;;) {
        bool has_dollar = str_cut(text, '$', &plain, &text);
        buf_add(&ex->out, plain);
        if (!has_dollar)
            return true;
        size_t start = ex->out.len;
        if (str_drop_prefix(&text, STR("$")))
            buf_add_char(&ex->out, '$');
        else if (!take_name(ex, &text, &name) || !expand_reference(ex, name, depth))
            return false;
        for (size_t i = start; ex->options->for_cmd && i < ex->out.len; i++) {
            if (ex->out.ptr[i] == '/')
                ex->out.ptr[i] = '\\';
        }
    }
}

/* All but calls of $(location) and its kin stays as it is, even "$$". */
static bool expand_locations_only(Expander *ex, Str text)
{
    for (size_t start; (start = str_find(text, STR("$("))) != STR_NPOS;) {
        buf_add(&ex->out, str_prefix(text, start));
        text = str_skip(text, start + 2);
        if (!location_is_call(str_prefix(text, MIN(text.len, sizeof "rlocationpaths")))) {
            buf_add(&ex->out, STR("$("));
            continue;
        }
        Str call;
        if (!str_cut(text, ')', &call, &text))
            return diag_set(ex->err, "invalid-variable", NO_LOC, "a '$(' is not closed");
        if (!location_expand(ex->ctx, &ex->scope, call, &ex->out, ex->err))
            return false;
    }
    buf_add(&ex->out, text);
    return true;
}

bool expand_text(RuleContext *ctx, const Expansion *expansion, Str text, Str *out, Diag *err)
{
    uint32_t how = expansion->how;
    *out = text;
    if (!(how & (EXPAND_VARIABLES | EXPAND_LOCATIONS)) || str_find_char(text, '$') == STR_NPOS)
        return true;

    Expander ex = {
        .ctx = ctx,
        .options = expansion,
        .scope = {expansion->extra, expansion->with_data, how & EXPAND_EXEC_PATHS,
                  expansion->for_cmd},
        .sources = variable_sources(ctx),
        .out = {.arena = ctx->arena},
        .err = err,
    };
    if (!(how & EXPAND_VARIABLES ? expand_variables(&ex, text, 0)
                                 : expand_locations_only(&ex, text)))
        return false;
    *out = buf_str(&ex.out);
    return true;
}

bool expand_attr_text(RuleContext *ctx, size_t attr, const Expansion *expansion, Str text, Str *out,
                      Diag *err)
{
    return expand_text(ctx, expansion, text, out, err) || ctx_blame(ctx, attr, err);
}

static bool is_one_variable(Str text)
{
    return str_starts_with(text, STR("$(")) && str_find_char(text, ')') == text.len - 1;
}

bool ctx_expand(RuleContext *ctx, size_t attr, uint32_t how, Value variables, StrList *out,
                Diag *err)
{
    Expansion expansion = {.how = how, .variables = variables, .with_data = true};
    Value value = ctx_attr(ctx, attr);
    ValueSpan items = value_is_string(value) ? (ValueSpan){&value, 1} : sequence_items(value);
    for (size_t i = 0; i < items.count; i++) {
        Str text;
        if (!expand_attr_text(ctx, attr, &expansion, string_str(items.items[i]), &text, err))
            return false;
        if (!(how & EXPAND_SPLIT) &&
            !((how & EXPAND_SPLIT_VARIABLE) && is_one_variable(string_str(items.items[i]))))
            vec_push(ctx->arena, out, text);
        else if (!shell_split(ctx->arena, text, out, err))
            return ctx_blame(ctx, attr, err);
    }
    return true;
}
