#include "options/internal.h"

static bool apply_use(Options *options, const OptionUse *use, Diag *err)
{
    Arena *arena = arena_forever();
    if (use->kind == USE_STARLARK)
        vec_push(arena, &options->starlark_flags,
                 (StarlarkFlag){use->name, use->value, use->has_value, use->loc});
    if (use->kind != USE_FLAG)
        return true;
    if (!flag_accumulates(use->id))
        options->values[use->id].count = 0;
    options->last_use[use->id] = use;
    return flag_parse(arena, use->id, use->value, &options->values[use->id], err);
}

static bool apply_default(Options *options, FlagId id, Diag *err)
{
    Arena *arena = arena_forever();
    Str text = str_from(flag_info(id)->default_text);
    if (!text.ptr)
        return true;
    if (flag_is_list(id))
        return flag_parse(arena, id, text, &options->values[id], err);
    options->values[id] = (StrList){arena_copy(arena, &text, sizeof text), 1, 1};
    return true;
}

bool options_resolve(Options *options, Diag *err)
{
    const OptionUses *uses = &options->expansion.uses;
    for (size_t i = 0; i < uses->count; i++) {
        if (!apply_use(options, &uses->items[i], err))
            return false;
    }
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        if (!options->last_use[id] && !apply_default(options, id, err))
            return false;
    }
    return true;
}

void options_settle_era(Options *options)
{
    static const Str answers[] = {STR_INIT("false"), STR_INIT("true")};
    static const FlagId flips[ERA_FEATURE_COUNT] = {
#define ERA(name, from, until, doc)
#define ERA_IF(name, from, until, flag, doc) [ERA_##name] = FLAG_FLIP_##name,
#define ERA_UNLESS ERA_IF
#include "era/era.def"
    };
    Era *era = &options->era;
    /* Bazel would write an empty MODULE.bazel into such a workspace, which Thyme never does. */
    if (options->lacks_module_file)
        era_set(era, ERA_MODULES, false);
    for (EraFeature feature = 0; feature < ERA_FEATURE_COUNT; feature++) {
        bool turns_on;
        FlagId id = flips[feature];
        if (!era_feature_flag(feature, &turns_on))
            continue;
        if (options_given(options, id))
            era_set(era, feature, options_bool(options, id) == turns_on);
        else
            vec_push(arena_forever(), &options->values[id],
                     answers[era_has(era, feature) == turns_on]);
    }
}

bool options_given(const Options *options, FlagId id)
{
    return options->last_use[id] != NULL;
}

bool options_bool(const Options *options, FlagId id)
{
    assert(flag_info(id)->type == F_BOOL);
    return str_is(options_string(options, id), "true");
}

int64_t options_int(const Options *options, FlagId id)
{
    assert(flag_info(id)->type == F_INT);
    int64_t number;
    return str_to_int(options_string(options, id), &number) ? number : 0;
}

Str options_string(const Options *options, FlagId id)
{
    const StrList *items = &options->values[id];
    return items->count ? vec_last(items) : STR("");
}

StrList options_list(const Options *options, FlagId id)
{
    /* With no room to spare, a caller that adds to its copy cannot write into this one. */
    StrList items = options->values[id];
    items.capacity = items.count;
    return items;
}

Loc options_loc(const Options *options, FlagId id)
{
    return options->last_use[id] ? options->last_use[id]->loc : NO_LOC;
}

const StarlarkFlag *options_starlark_flags(const Options *options, size_t *count)
{
    *count = options->starlark_flags.count;
    return options->starlark_flags.items;
}

const Era *options_era(const Options *options)
{
    return &options->era;
}

bool options_era_has(const Options *options, EraFeature feature)
{
    return era_has(&options->era, feature);
}

/* Defaults are left out: they belong to the program, whose identity is part of a request. */
Fingerprint options_plan_fingerprint(const Options *options)
{
    const uint16_t era[] = {options->era.major, options->era.minor, options->era.patch,
                            options->lacks_module_file};
    Fingerprint sum = fingerprint_add((Fingerprint){0}, era, sizeof era);
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        if (!options->last_use[id] || flag_info(id)->effect == AFFECTS_RUN)
            continue;
        StrList items = options->values[id];
        sum = fingerprint_add_str(sum, options->last_use[id]->name);
        sum = fingerprint_add(sum, &items.count, sizeof items.count);
        for (size_t i = 0; i < items.count; i++)
            sum = fingerprint_add_str(sum, items.items[i]);
    }
    for (size_t i = 0; i < options->starlark_flags.count; i++) {
        const StarlarkFlag *flag = &options->starlark_flags.items[i];
        sum = fingerprint_add_str(sum, flag->label);
        sum = fingerprint_add(sum, &flag->has_value, sizeof flag->has_value);
        sum = fingerprint_add_str(sum, flag->value);
    }
    return sum;
}

static Options *copy_without_uses(const Options *options)
{
    Options *copy = ARENA_NEW(arena_forever(), Options);
    *copy = *options;
    memset(copy->values, 0, sizeof copy->values);
    memset((void *)copy->last_use, 0, sizeof copy->last_use);
    memset(&copy->starlark_flags, 0, sizeof copy->starlark_flags);
    copy->expansion.uses = (OptionUses){0};
    return copy;
}

const Options *options_without_tests(const Options *options, Diag *err)
{
    Options *copy = copy_without_uses(options);
    for (size_t i = 0; i < options->expansion.uses.count; i++) {
        if (!options->expansion.uses.items[i].is_for_tests)
            vec_push(arena_forever(), &copy->expansion.uses, options->expansion.uses.items[i]);
    }
    return options_resolve(copy, err) ? copy : NULL;
}

const Options *options_filter(const Options *options,
                              bool (*keep)(void *context, const OptionUse *), void *context,
                              Diag *err)
{
    Options *copy = copy_without_uses(options);
    bool keeping = true;
    for (size_t i = 0; i < options->expansion.uses.count; i++) {
        const OptionUse *use = &options->expansion.uses.items[i];
        if (!use->config)
            keeping = use->loc.line || keep(context, use);
        if (keeping)
            vec_push(arena_forever(), &copy->expansion.uses, *use);
    }
    return options_resolve(copy, err) ? copy : NULL;
}

const char *options_command(const Options *options)
{
    return options->command;
}

const CommandScope *options_scope(const Options *options)
{
    return options->scope;
}

const Expansion *options_expansion(const Options *options)
{
    return &options->expansion;
}

bool options_check_supported(const Options *options, Diag *err)
{
    const OptionUses *uses = &options->expansion.uses;
    StrMap overridden = {0};
    for (size_t i = uses->count; i-- > 0;) {
        const OptionUse *use = &uses->items[i];
        if (use->kind != USE_FOREIGN || !str_map_add(arena_forever(), &overridden, use->name))
            continue;
        if (!foreign_check(&use->foreign, use->value, err)) {
            diag_locate(err, use->loc);
            return config_chain_note(use->config, err);
        }
    }
    return true;
}
