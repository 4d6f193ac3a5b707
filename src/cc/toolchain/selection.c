#include "cc/toolchain/selection.h"

bool cc_selection_has(const CcConfig *config, const bool *on, Str name)
{
    size_t index = cc_config_find(config, name);
    return index != NO_SELECTABLE && on[index];
}

static bool all_are(const CcConfig *config, const bool *on, StrList names, bool wanted)
{
    for (size_t i = 0; i < names.count; i++) {
        if (cc_selection_has(config, on, names.items[i]) != wanted)
            return false;
    }
    return true;
}

bool cc_selection_passes(const CcConfig *config, const bool *on, FeatureTests tests)
{
    for (size_t i = 0; i < tests.count; i++) {
        if (all_are(config, on, tests.items[i].features, true) &&
            all_are(config, on, tests.items[i].not_features, false))
            return true;
    }
    return tests.count == 0;
}

/* Turns on what is wanted and what that implies, leaving out the ruled-out ones. */
static void turn_on(const CcConfig *config, const bool *wanted, const bool *ruled_out, bool *on)
{
    U32List pending = {0};
    for (uint32_t i = 0; i < config->selectables.count; i++) {
        on[i] = wanted[i] && !ruled_out[i];
        if (on[i])
            vec_push(NULL, &pending, i);
    }
    while (pending.count) {
        StrList implies = config->selectables.items[vec_pop(&pending)].implies;
        for (size_t i = 0; i < implies.count; i++) {
            size_t index = cc_config_find(config, implies.items[i]);
            if (!on[index] && !ruled_out[index]) {
                on[index] = true;
                vec_push(NULL, &pending, (uint32_t)index);
            }
        }
    }
    vec_free(&pending);
}

/* Returns whether it found any. */
static bool rule_out_unsatisfied(const CcConfig *config, const bool *on, bool *ruled_out)
{
    bool found = false;
    for (size_t i = 0; i < config->selectables.count; i++) {
        const Selectable *selectable = &config->selectables.items[i];
        if (on[i] && !(all_are(config, on, selectable->implies, true) &&
                       cc_selection_passes(config, on, selectable->requires)))
            found = ruled_out[i] = true;
    }
    return found;
}

static bool check_provides(Arena *arena, const CcConfig *config, const bool *on, Diag *err)
{
    StrMap providers = {0};
    for (size_t i = 0; i < config->selectables.count; i++) {
        const Selectable *selectable = &config->selectables.items[i];
        for (size_t j = 0; on[i] && j < selectable->provides.count; j++) {
            Str symbol = selectable->provides.items[j];
            MapValue *place = str_map_put(arena, &providers, symbol, NULL);
            const Selectable *other = place->constant;
            place->constant = selectable;
            if (!other || other == selectable)
                continue;
            diag_set(err, "conflicting-features", NO_LOC,
                     "the features '" STR_FMT "' and '" STR_FMT "' both provide '" STR_FMT "'",
                     STR_ARG(other->name), STR_ARG(selectable->name), STR_ARG(symbol));
            return diag_fix(err, "turn one off, as with features = [\"-" STR_FMT "\"]",
                            STR_ARG(other->name));
        }
    }
    return true;
}

const bool *cc_selection_make(Arena *arena, const CcConfig *config, StrList requested,
                              StrList unsupported, Diag *err)
{
    size_t count = config->selectables.count;
    bool *wanted = ARENA_ARRAY(arena, bool, count + 1);
    bool *ruled_out = ARENA_ARRAY(arena, bool, count + 1);
    bool *on = ARENA_ARRAY(arena, bool, count + 1);
    for (size_t i = 0; i < count; i++) {
        const Selectable *selectable = &config->selectables.items[i];
        wanted[i] = (selectable->enabled || str_list_has(requested, selectable->name)) &&
                    !str_list_has(unsupported, selectable->name);
    }
    do
        turn_on(config, wanted, ruled_out, on);
    while (rule_out_unsatisfied(config, on, ruled_out));

    for (size_t i = 0; i < unsupported.count; i++) {
        if (cc_selection_has(config, on, unsupported.items[i])) {
            diag_set(err, "conflicting-features", NO_LOC,
                     "the feature '" STR_FMT "' is turned off, but another one implies it",
                     STR_ARG(unsupported.items[i]));
            return NULL;
        }
    }
    return check_provides(arena, config, on, err) ? on : NULL;
}
