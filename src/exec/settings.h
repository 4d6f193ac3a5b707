/* The options of execution, parsed and checked. */
#ifndef THYME_EXEC_SETTINGS_H
#define THYME_EXEC_SETTINGS_H

#include "base/regex.h"
#include "exec/options.h"

enum { RESOURCE_CPU, RESOURCE_MEMORY, MOST_RESOURCES = 8 };

typedef struct {
    double of[MOST_RESOURCES]; /* memory in MB */
} Amounts;

/* PLACE_LINKS is a sandbox that has no namespaces, even where the system offers them. */
typedef enum { PLACE_SANDBOX, PLACE_LINKS, PLACE_LOCAL, PLACE_CLUSTER, PLACE_COUNT } Place;

/* Where to run a spawn, in order of preference. Empty if the flag was not given. */
typedef struct {
    Place items[PLACE_COUNT];
    size_t count;
} Places;

typedef struct {
    Str mnemonic;
    const RegexFilter *message; /* or else by mnemonic */
    Places places;
} PlaceRule;

typedef struct {
    const RegexFilter *labels; /* NULL for all */
    uint32_t count;            /* 0 for the default */
} CountRule;

typedef VEC(CountRule) CountRules;

enum { TIMEOUT_KINDS = 4 };

typedef struct {
    uint32_t jobs, test_jobs;
    uint32_t shared_jobs; /* with the caches or the cluster */
    bool has_cluster;
    VEC(const Regex *) downloads;
    Amounts budget;
    StrList resource_names; /* by their place in Amounts */
    Places places;
    VEC(PlaceRule) place_rules;

    uint32_t timeout_seconds[TIMEOUT_KINDS];
    CountRules runs, attempts;
    uint32_t forced_shards; /* or 0 to follow the rule */
    bool exclusive_tests;
    StrList run_under; /* as words */
} Settings;

MUST_USE bool settings_parse(Arena *arena, const ExecOptions *options, Settings *out, Diag *err);

Places default_places(bool has_cluster);
Places settings_places(const Settings *settings, Str mnemonic, Str message);
uint32_t settings_timeout_seconds(const Settings *settings, Str timeout); /* "short", ... */

/* What the last rule that matches says. */
uint32_t count_for_label(CountRules rules, Str label, uint32_t by_default);

/* A decimal number that is not negative, and nothing else. */
bool parse_amount(Str text, double *out);

#endif
