#include "analysis/rule/properties.h"

#include "analysis/providers.h"
#include "analysis/rule/state.h"
#include "plan/property.h"

static const ResolvedGroup *find_group(const RuleContext *ctx, Str name)
{
    for (size_t i = 1; i < ctx->in.group_count; i++)
        if (str_equal(sym_str(ctx->in.groups[i].name), name))
            return &ctx->in.groups[i];
    return NULL;
}

/* Takes those for the group, or with an empty one those for all. A platform may name groups that
 * only other rules have; in a target's own, such a dot is part of the name. */
static void take_properties(RuleContext *ctx, Value dict, bool of_platform, Str group, Value into)
{
    Value key, value;
    for (size_t at = 0; value_has_type(dict, T_DICT) && dict_next(dict, &at, &key, &value);) {
        Str prefix, name;
        if (!str_cut(string_str(key), '.', &prefix, &name) ||
            !(of_platform || str_is(prefix, "test") || str_is(prefix, "cpp_link") ||
              find_group(ctx, prefix))) {
            name = string_str(key);
            prefix = STR("");
        }
        if (!str_equal(prefix, group))
            continue;
        Str word = str_format(heap_arena(ctx->heap), PLAN_PROPERTY_PREFIX STR_FMT "=" STR_FMT,
                              STR_ARG(name), STR_ARG(string_str(value)));
        list_append(ctx->heap, into, string_new(ctx->heap, word));
    }
}

static bool has_items(Value dict)
{
    Value key, value;
    return value_has_type(dict, T_DICT) && dict_next(dict, &(size_t){0}, &key, &value);
}

Value ctx_exec_properties(RuleContext *ctx, Str group)
{
    const ResolvedGroup *own = find_group(ctx, group);
    const Configured *platform = own                   ? own->platform
                                 : ctx->in.group_count ? ctx->in.groups[0].platform
                                                       : NULL;
    const Value sources[] = {platform ? platform_exec_properties(platform) : VALUE_NONE,
                             ctx_common_value(ctx, COMMON_EXEC_PROPERTIES)};
    if (!has_items(sources[0]) && !has_items(sources[1]))
        return VALUE_UNSET;
    Value words = list_new(ctx->heap, NULL, 0);
    for (size_t i = 0; i < ARRAY_LEN(sources); i++) {
        take_properties(ctx, sources[i], i == 0, STR(""), words);
        if (group.len)
            take_properties(ctx, sources[i], i == 0, group, words);
    }
    return words;
}
