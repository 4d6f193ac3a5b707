#include "era/era.h"

enum { MINORS = 1000 };

#define V(major, minor) ((major) * (uint32_t)MINORS + (minor))
#define FIRST 0
#define NEVER UINT32_MAX

typedef struct {
    const char *name;
    uint32_t from, until;
    const char *doc, *flag;
    bool flag_turns_on;
} Row;

static const Row rows[ERA_FEATURE_COUNT] = {
    {"ALWAYS", FIRST, NEVER},
#define ERA(name, from, until, doc) {#name, from, until, doc},
#define ERA_IF(name, from, until, flag, doc) {#name, from, until, doc, flag, true},
#define ERA_UNLESS(name, from, until, flag, doc) {#name, from, until, doc, flag, false},
#include "era/era.def"
};

static bool version_has(const Era *era, EraFeature feature)
{
    uint32_t version = V(era->major, era->minor);
    return version >= rows[feature].from && version < rows[feature].until;
}

bool era_has(const Era *era, EraFeature feature)
{
    return version_has(era, feature) != era->is_flipped[feature];
}

void era_set(Era *era, EraFeature feature, bool holds)
{
    era->is_flipped[feature] = holds != version_has(era, feature);
}

Str era_version(Arena *arena, const Era *era)
{
    return str_format(arena, "%u.%u.%u", era->major, era->minor, era->patch);
}

bool era_find_feature(Str name, EraFeature *out)
{
    for (*out = ERA_ALWAYS + 1; *out < ERA_FEATURE_COUNT; ++*out) {
        if (str_is(name, rows[*out].name))
            return true;
    }
    return false;
}

const char *era_feature_flag(EraFeature feature, bool *turns_on)
{
    *turns_on = rows[feature].flag_turns_on;
    return rows[feature].flag;
}

static Str describe_span(Arena *arena, const Row *row)
{
    Buf text = {.arena = arena};
    if (row->from != FIRST)
        buf_format(&text, "From Bazel %u.%u%s", row->from / MINORS, row->from % MINORS,
                   row->until == NEVER ? " on" : " and before");
    else
        buf_add(&text, STR("Before Bazel"));
    if (row->until != NEVER)
        buf_format(&text, " %u.%u", row->until / MINORS, row->until % MINORS);
    return buf_str(&text);
}

bool era_explain(const Era *era, EraFeature feature, Diag *err)
{
    Arena *arena = arena_forever();
    const Row *row = &rows[feature];
    diag_note(err, NO_LOC, "%s: %s", describe_span(arena, row).ptr, row->doc);

    Buf text = {.arena = arena};
    buf_format(&text, "Thyme acts as Bazel %s (" STR_FMT ")", era_version(arena, era).ptr,
               STR_ARG(era->reason));
    bool flag_is_on = era_has(era, feature) == row->flag_turns_on;
    if (row->flag && era->is_flipped[feature])
        buf_format(&text, ", but --%s%s overrides that.", flag_is_on ? "" : "no", row->flag);
    else if (row->flag)
        buf_format(&text, ". --era=VERSION chooses another, and --%s%s changes only this.",
                   flag_is_on ? "no" : "", row->flag);
    else
        buf_add(&text, STR(". --era=VERSION chooses another."));
    return diag_note(err, NO_LOC, "%s", buf_str(&text).ptr);
}
