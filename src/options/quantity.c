#include "options/quantity.h"

typedef struct {
    const char *suffix; /* NULL ends a table */
    int64_t factor;
} Unit;

static const Unit time_units[] = {{"ms", 1},       {"s", 1000}, {"m", 60000}, {"h", 3600000},
                                  {"d", 86400000}, {"", 1000},  {NULL}};
static const Unit size_units[] = {{"K", 1 << 10},          {"M", 1 << 20}, {"G", 1 << 30},
                                  {"T", INT64_C(1) << 40}, {"", 1},        {NULL}};

static bool read_quantity(const Options *options, FlagId id, const Unit *units, int64_t *out,
                          Diag *err)
{
    Str text = options_string(options, id);
    *out = 0;
    for (const Unit *unit = units; text.len && unit->suffix; unit++) {
        Str digits = text;
        if (str_drop_suffix(&digits, str_from(unit->suffix)) && str_to_int(digits, out) &&
            *out >= 0 && *out <= INT64_MAX / unit->factor) {
            *out *= unit->factor;
            return true;
        }
    }
    return !text.len || diag_usage(err, "bad-flag-value", options_loc(options, id),
                                   "--%s takes %s, not '" STR_FMT "'", flag_info(id)->name,
                                   units == time_units ? "a time such as 60s or 7d"
                                                       : "a size such as 500M or 20G",
                                   STR_ARG(text));
}

bool options_seconds(const Options *options, FlagId id, int64_t *out, Diag *err)
{
    bool ok = read_quantity(options, id, time_units, out, err);
    *out = *out / 1000 + (*out % 1000 > 0);
    return ok;
}

bool options_duration_ms(const Options *options, FlagId id, uint32_t *out, Diag *err)
{
    int64_t ms;
    bool ok = read_quantity(options, id, time_units, &ms, err);
    *out = (uint32_t)MIN(ms, UINT32_MAX);
    return ok;
}

bool options_bytes(const Options *options, FlagId id, uint64_t *out, Diag *err)
{
    int64_t bytes;
    bool ok = read_quantity(options, id, size_units, &bytes, err);
    *out = (uint64_t)bytes;
    return ok;
}
