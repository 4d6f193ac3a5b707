/* The era that this process runs Starlark in. */
#include "starlark/value.h"

static const Era bazel_7 = {7, 7, 1, STR_INIT("the default")};
static const Era *current = &bazel_7;

void starlark_set_era(const Era *era)
{
    current = era;
}

bool starlark_era_has(EraFeature feature)
{
    return feature == ERA_ALWAYS || era_has(current, feature);
}

bool starlark_era_explain(EraFeature feature, Diag *err)
{
    return era_explain(current, feature, err);
}
