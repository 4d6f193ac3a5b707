#include "era/era.h"

#define V(major, minor) ((major)*1000U + (minor))
#define NEVER UINT32_MAX

static const struct {
    uint32_t from, until;
    const char *flag;
} features[ERA_FEATURE_COUNT] = {
#define ERA(name, from, until, flag, doc) {from, until, flag},
#include "era/era.def"
#undef ERA
};

bool era_has(const Era *era, EraFeature feature)
{
    uint32_t version = V(era->major, era->minor);
    return version >= features[feature].from && version < features[feature].until;
}

const char *era_feature_flag(EraFeature feature)
{
    return features[feature].flag;
}

Str era_version(Arena *arena, const Era *era)
{
    return str_format(arena, "%u.%u.%u", era->major, era->minor, era->patch);
}
