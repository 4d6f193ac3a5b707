#include "exec/settings.h"

#include "base/shell.h"
#include "os/machine.h"
#include "os/traits.h"

#include <stdlib.h>

enum { MOST_JOBS = 5000, MOST_SHARDS = 50, MOST_ATTEMPTS = 10, MOST_RUNS = 1000000 };
enum { CLUSTER_JOBS = 200, LOOKUP_JOBS = 64 };
enum { MOST_SECONDS = 2000000 }; /* fits 32 bits as milliseconds */

static const struct {
    const char *name;
    uint32_t seconds;
} timeouts[TIMEOUT_KINDS] = {{"short", 60}, {"moderate", 300}, {"long", 900}, {"eternal", 3600}};

/* Those with PLACE_COUNT are Bazel's that Thyme lacks; a list passes over them to the next. */
static const struct {
    const char *name;
    Place place;
} place_names[] = {
    {"sandboxed", PLACE_SANDBOX},
    {"linux-sandbox", PLACE_SANDBOX},
    {"processwrapper-sandbox", PLACE_LINKS},
    {"darwin-sandbox", PLACE_SANDBOX},
    {"local", PLACE_LOCAL},
    {"standalone", PLACE_LOCAL},
    {"worker", PLACE_COUNT},
    {"remote", PLACE_CLUSTER},
    {"dynamic", PLACE_COUNT},
    {"docker", PLACE_COUNT},
};

static bool refuse(Diag *err, const char *flag, Str value, const char *wanted)
{
    return diag_usage(err, "bad-flag-value", NO_LOC, "--%s takes %s, not '" STR_FMT "'", flag,
                      wanted, STR_ARG(value));
}

bool parse_amount(Str text, double *out)
{
    char digits[32] = "";
    if (text.len == 0 || text.len >= sizeof digits)
        return false;
    memcpy(digits, text.ptr, text.len);
    char *end;
    *out = strtod(digits, &end);
    return strspn(digits, "0123456789.") == text.len && end == digits + text.len;
}

static bool parse_count(Str text, int64_t least, int64_t most, uint32_t *out)
{
    int64_t value;
    if (!str_to_int(text, &value) || value < least || value > most)
        return false;
    *out = (uint32_t)value;
    return true;
}

static double host_memory_mb(void)
{
    return (double)(os_memory_bytes() >> 20);
}

/* A number, or a keyword with an optional "-N" or "*N". */
static bool parse_share(const char *flag, Str text, double automatic, double *out, Diag *err)
{
    Str rest = text;
    double operand;
    bool keyword = true;
    if (str_drop_prefix(&rest, STR("HOST_CPUS")))
        *out = os_core_count();
    else if (str_drop_prefix(&rest, STR("HOST_RAM")))
        *out = host_memory_mb();
    else if (text.len == 0 || str_drop_prefix(&rest, STR("auto")))
        *out = automatic;
    else
        keyword = false;

    if (keyword ? rest.len == 0 : parse_amount(text, out))
        return true;
    if (!keyword || (rest.ptr[0] != '-' && rest.ptr[0] != '*') ||
        !parse_amount(str_skip(rest, 1), &operand))
        return refuse(err, flag, text,
                      "a number, or HOST_CPUS or HOST_RAM with an optional -N or *N");
    *out = rest.ptr[0] == '-' ? MAX(*out - operand, 0) : *out * operand;
    return true;
}

/* Nought, or less than one, means `if_none`. */
static bool parse_jobs(const char *flag, Str text, double automatic, uint32_t if_none,
                       uint32_t *out, Diag *err)
{
    double jobs;
    if (!parse_share(flag, text, automatic, &jobs, err))
        return false;
    *out = (uint32_t)(MIN(jobs, MOST_JOBS) + 0.5);
    if (*out == 0)
        *out = if_none;
    return true;
}

/* Before Bazel 3.0 the flag took "RAM,CPU,IO". */
static bool parse_resource_triple(Str text, Amounts *budget)
{
    Str memory, cpu, io, rest;
    double unused;
    return str_cut(text, ',', &memory, &rest) && str_cut(rest, ',', &cpu, &io) &&
           parse_amount(memory, &budget->of[RESOURCE_MEMORY]) &&
           parse_amount(cpu, &budget->of[RESOURCE_CPU]) && parse_amount(io, &unused);
}

static bool parse_resources(Arena *arena, const char *flag, StrList uses, Settings *out, Diag *err)
{
    for (size_t i = 0; i < uses.count; i++) {
        Str name, amount;
        if (!str_cut(uses.items[i], '=', &name, &amount) || amount.len == 0) {
            if (!parse_resource_triple(uses.items[i], &out->budget))
                return refuse(err, flag, uses.items[i], "NAME=AMOUNT, such as cpu=4");
            continue;
        }
        size_t slot = 0;
        while (slot < out->resource_names.count &&
               !str_equal(out->resource_names.items[slot], name))
            slot++;
        if (slot == MOST_RESOURCES)
            return refuse(err, flag, name, "at most 6 names besides cpu and memory");
        if (slot == out->resource_names.count)
            vec_push(arena, &out->resource_names, name);
        if (!parse_share(flag, amount, out->budget.of[slot], &out->budget.of[slot], err))
            return false;
    }
    return true;
}

static bool parse_budget(Arena *arena, const ExecOptions *options, Settings *out, Diag *err)
{
    double cores = os_core_count();
    vec_push(arena, &out->resource_names, STR("cpu"));
    vec_push(arena, &out->resource_names, STR("memory"));
    return parse_jobs("jobs", options->jobs, cores, 1, &out->jobs, err) &&
           parse_jobs("jobs", options->has_cluster ? options->jobs : STR(""),
                      options->has_cluster ? CLUSTER_JOBS : LOOKUP_JOBS, 1, &out->shared_jobs,
                      err) &&
           parse_jobs("local_test_jobs", options->local_test_jobs, 0, MOST_JOBS, &out->test_jobs,
                      err) &&
           parse_share("local_cpu_resources", options->local_cpu_resources, cores,
                       &out->budget.of[RESOURCE_CPU], err) &&
           parse_share("local_ram_resources", options->local_ram_resources, host_memory_mb() * 0.67,
                       &out->budget.of[RESOURCE_MEMORY], err) &&
           parse_resources(arena, "local_extra_resources", options->local_extra_resources, out,
                           err) &&
           parse_resources(arena, "local_resources", options->local_resources, out, err);
}

static bool has_place(const Places *places, Place place)
{
    for (size_t i = 0; i < places->count; i++)
        if (places->items[i] == place)
            return true;
    return false;
}

static bool add_place(Arena *arena, const char *flag, Str name, bool has_cluster, Places *out,
                      Diag *err)
{
    StrList known = {0};
    for (size_t i = 0; i < ARRAY_LEN(place_names); i++) {
        Place place = place_names[i].place;
        if (str_is(name, place_names[i].name)) {
            if (place != PLACE_COUNT && (place != PLACE_CLUSTER || has_cluster) &&
                !has_place(out, place))
                out->items[out->count++] = place;
            return true;
        }
        vec_push(arena, &known, str_from(place_names[i].name));
    }
    diag_usage(err, "unknown-strategy", NO_LOC, "--%s names the unknown strategy '" STR_FMT "'",
               flag, STR_ARG(name));
    diag_fix(err, "use remote, sandboxed or local");
    return diag_suggest_nearest(err, name, known);
}

static bool parse_places(Arena *arena, const char *flag, Str names, bool has_cluster, Places *out,
                         Diag *err)
{
    *out = (Places){0};
    for (Str rest = names, name; str_next(&rest, ',', &name);)
        if (!add_place(arena, flag, name, has_cluster, out, err))
            return false;
    if (out->count || names.len == 0)
        return true;
    bool is_remote = str_is(names, "remote");
    diag_usage(err, "unsupported-strategy", NO_LOC, "--%s asks for '" STR_FMT "', %s", flag,
               STR_ARG(names), is_remote ? "but no cluster is named" : "which Thyme does not have");
    return diag_fix(err, "add %s',sandboxed,local' to the list",
                    is_remote ? "--remote_executor=ADDRESS, or add " : "");
}

static bool add_place_rule(Arena *arena, const char *flag, PlaceRule rule, Str names, Settings *out,
                           Diag *err)
{
    if (!parse_places(arena, flag, names, out->has_cluster, &rule.places, err))
        return false;
    vec_push(arena, &out->place_rules, rule);
    return true;
}

static bool parse_strategy_flag(Arena *arena, Str text, bool by_message, Settings *out, Diag *err)
{
    const char *flag = by_message ? "strategy_regexp" : "strategy";
    size_t split = str_rfind_char(text, '=');
    if (split == STR_NPOS)
        return refuse(err, flag, text, by_message ? "REGEX=STRATEGIES" : "MNEMONIC=STRATEGIES");
    PlaceRule rule = {.mnemonic = str_prefix(text, split)};
    if (by_message && !(rule.message = regex_filter_compile(rule.mnemonic, err))) {
        err->exit_code = EXIT_USAGE;
        return diag_note(err, NO_LOC, "in --strategy_regexp");
    }
    return add_place_rule(arena, flag, rule, str_skip(text, split + 1), out, err);
}

/* A sandbox of copies is too slow to be the default. */
Places default_places(bool has_cluster)
{
    Places places = {0};
    if (has_cluster)
        places.items[places.count++] = PLACE_CLUSTER;
    if (!os_traits.copies_files)
        places.items[places.count++] = PLACE_SANDBOX;
    places.items[places.count++] = PLACE_LOCAL;
    return places;
}

static bool parse_downloads(Arena *arena, StrList patterns, Settings *out, Diag *err)
{
    for (size_t i = 0; i < patterns.count; i++) {
        const Regex *regex = regex_compile(patterns.items[i], true, err);
        if (!regex)
            return refuse(err, "remote_download_regex", patterns.items[i], "a regular expression");
        vec_push(arena, &out->downloads, regex);
    }
    return true;
}

/* Later rules win. */
static bool parse_strategies(Arena *arena, const ExecOptions *options, Settings *out, Diag *err)
{
    if (!parse_places(arena, "spawn_strategy", str_join(arena, options->spawn_strategy, STR(",")),
                      out->has_cluster, &out->places, err) ||
        !add_place_rule(arena, "genrule_strategy", (PlaceRule){STR("Genrule")},
                        str_join(arena, options->genrule_strategy, STR(",")), out, err))
        return false;
    if (out->places.count == 0)
        out->places = default_places(out->has_cluster);
    for (size_t i = 0; i < options->strategy.count; i++)
        if (!parse_strategy_flag(arena, options->strategy.items[i], false, out, err))
            return false;
    for (size_t i = 0; i < options->strategy_regexp.count; i++)
        if (!parse_strategy_flag(arena, options->strategy_regexp.items[i], true, out, err))
            return false;
    return true;
}

static bool parse_timeouts(Arena *arena, StrList values, Settings *out, Diag *err)
{
    bool ok = values.count <= 1 || values.count == TIMEOUT_KINDS;
    for (size_t i = 0; ok && i < TIMEOUT_KINDS; i++) {
        int64_t seconds = -1;
        ok = values.count == 0 || str_to_int(values.items[i % values.count], &seconds);
        out->timeout_seconds[i] =
            seconds > 0 ? (uint32_t)MIN(seconds, MOST_SECONDS) : timeouts[i].seconds;
    }
    return ok || refuse(err, "test_timeout", str_join(arena, values, STR(",")),
                        "one number of seconds, or four");
}

static bool parse_count_rules(Arena *arena, const char *flag, StrList uses, int64_t most,
                              CountRules *out, Diag *err)
{
    for (size_t i = 0; i < uses.count; i++) {
        Str text = uses.items[i];
        size_t at = str_rfind_char(text, '@');
        Str count = str_skip(text, at + 1);
        CountRule rule = {0};
        if (!str_is(count, "default") && !parse_count(count, 1, most, &rule.count))
            return refuse(err, flag, text,
                          str_format(arena, "N or REGEX@N, with N from 1 to %d", (int)most).ptr);
        if (at != STR_NPOS && !(rule.labels = regex_filter_compile(str_prefix(text, at), err))) {
            err->exit_code = EXIT_USAGE;
            return diag_note(err, NO_LOC, "in --%s", flag);
        }
        vec_push(arena, out, rule);
    }
    return true;
}

static bool parse_sharding(const TestOptions *test, Settings *out, Diag *err)
{
    Str text = test->sharding_strategy, count = text;
    if (str_is(text, "disabled"))
        out->forced_shards = 1;
    else if (text.len && !str_is(text, "explicit") &&
             !(str_drop_prefix(&count, STR("forced=")) &&
               parse_count(count, 1, MOST_SHARDS, &out->forced_shards)))
        return refuse(err, "test_sharding_strategy", text,
                      "explicit, disabled, or forced=N with N up to 50");
    if (test->streamed)
        out->forced_shards = 1;
    return true;
}

static bool parse_tests(Arena *arena, const TestOptions *test, Settings *out, Diag *err)
{
    bool exclusive = str_is(test->strategy, "exclusive");
    if (test->strategy.len && !exclusive && !str_is(test->strategy, "standalone"))
        return refuse(err, "test_strategy", test->strategy, "standalone or exclusive");
    out->exclusive_tests = exclusive || test->streamed;
    return parse_timeouts(arena, test->timeout, out, err) && parse_sharding(test, out, err) &&
           parse_count_rules(arena, "runs_per_test", test->runs_per_test, MOST_RUNS, &out->runs,
                             err) &&
           parse_count_rules(arena, "flaky_test_attempts", test->flaky_attempts, MOST_ATTEMPTS,
                             &out->attempts, err);
}

bool settings_parse(Arena *arena, const ExecOptions *options, Settings *out, Diag *err)
{
    *out = (Settings){.has_cluster = options->has_cluster};
    if (!shell_split(arena, options->run_under, &out->run_under, err))
        return refuse(err, "run_under", options->run_under, "a command whose quotes are closed");
    return parse_budget(arena, options, out, err) && parse_strategies(arena, options, out, err) &&
           parse_tests(arena, &options->test, out, err) &&
           parse_downloads(arena, options->download_regexes, out, err);
}

Places settings_places(const Settings *settings, Str mnemonic, Str message)
{
    for (size_t i = settings->place_rules.count; i--;) {
        const PlaceRule *rule = &settings->place_rules.items[i];
        if (rule->message ? regex_filter_passes(rule->message, message)
                          : str_equal(rule->mnemonic, mnemonic))
            return rule->places.count ? rule->places : settings->places;
    }
    return settings->places;
}

uint32_t settings_timeout_seconds(const Settings *settings, Str timeout)
{
    size_t kind = 0;
    while (kind < TIMEOUT_KINDS - 1 && !str_is(timeout, timeouts[kind].name))
        kind++;
    return settings->timeout_seconds[kind];
}

uint32_t count_for_label(CountRules rules, Str label, uint32_t by_default)
{
    for (size_t i = rules.count; i--;)
        if (!rules.items[i].labels || regex_filter_passes(rules.items[i].labels, label))
            return rules.items[i].count ? rules.items[i].count : by_default;
    return by_default;
}
