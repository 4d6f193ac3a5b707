#include "analysis/selection.h"

#include "analysis/suites.h"
#include "load/pattern.h"

typedef struct {
    Task *task;
    Arena *arena;
    const Options *options;
    const AnalysisRequest *request;
    Selection *out;
    IntMap position; /* of each target in `out`, from 1 */
} Selector;

/* ---- Filters ---- */

static Str common_string(const Target *rule, CommonAttr which)
{
    Value value = rule_common_attr(rule, which);
    return value_is_given(value) && value_is_string(value) ? string_str(value) : STR("");
}

static bool has_size(const Target *test, Str size)
{
    return str_equal(common_string(test, COMMON_SIZE), size);
}

static bool has_timeout(const Target *test, Str timeout)
{
    return str_equal(common_string(test, COMMON_TIMEOUT), timeout);
}

static bool has_language(const Target *test, Str language)
{
    Str kind = sym_str(test->rule_class->name);
    str_drop_suffix(&kind, STR("_test"));
    return str_equal(kind, language);
}

/* "flaky" or "noflaky", by the value of the attribute. */
static bool has_switch(const Target *test, CommonAttr which, const char *name, Str word)
{
    bool wanted = !str_drop_prefix(&word, STR("no"));
    return str_is(word, name) && value_truth(rule_common_attr(test, which)) == wanted;
}

static bool has_keyword(const Target *target, Str word)
{
    return target_has_tag(target, word) ||
           (target_is_test(target) && (has_size(target, word) || has_timeout(target, word) ||
                                       has_switch(target, COMMON_FLAKY, "flaky", word) ||
                                       has_switch(target, COMMON_LOCAL, "local", word)));
}

typedef struct {
    FlagId flag;
    bool (*has)(const Target *target, Str word);
    const char *words; /* all that there are, or NULL for any */
} Filter;

static const Filter build_filter = {FLAG_BUILD_TAG_FILTERS, has_keyword, NULL};

static const Filter test_filters[] = {
    {FLAG_TEST_TAG_FILTERS, has_keyword, NULL},
    {FLAG_TEST_SIZE_FILTERS, has_size, "small medium large enormous"},
    {FLAG_TEST_TIMEOUT_FILTERS, has_timeout, "short moderate long eternal"},
    {FLAG_TEST_LANG_FILTERS, has_language, NULL},
};

static bool check_filter(const Selector *selector, const Filter *filter, Diag *err)
{
    StrList known = {0};
    for (Str rest = str_from(filter->words), word; str_next(&rest, ' ', &word);)
        vec_push(selector->arena, &known, word);
    StrList words = options_list(selector->options, filter->flag);
    for (size_t i = 0; known.count && i < words.count; i++) {
        Str word = words.items[i];
        tag_take_sign(&word);
        if (!word.len || str_list_has(known, word))
            continue;
        diag_usage(err, "bad-flag-value", options_loc(selector->options, filter->flag),
                   "--%s has '" STR_FMT "', which is not one of: %s", flag_info(filter->flag)->name,
                   STR_ARG(word), filter->words);
        return diag_suggest_nearest(err, word, known);
    }
    return true;
}

/* It must have none of the words with a minus, and one of the others if there are any. */
static bool passes(const Selector *selector, const Filter *filter, const Target *target)
{
    StrList words = options_list(selector->options, filter->flag);
    bool wants_one = false;
    bool has_one = false;
    for (size_t i = 0; i < words.count; i++) {
        Str word = words.items[i];
        bool is_unwanted = tag_take_sign(&word);
        if (!word.len)
            continue;
        bool has = filter->has(target, word);
        if (is_unwanted && has)
            return false;
        wants_one = wants_one || !is_unwanted;
        has_one = has_one || has;
    }
    return has_one || !wants_one;
}

static bool passes_test_filters(const Selector *selector, const Target *test)
{
    for (size_t i = 0; i < ARRAY_LEN(test_filters); i++) {
        if (!passes(selector, &test_filters[i], test))
            return false;
    }
    return true;
}

/* ---- The selection ---- */

/* Gives the target, or the tests of a suite. With keep_going, a faulty suite has none. */
static bool expand(Selector *selector, const Target *target, bool keep_error, TargetList *out,
                   Diag *err)
{
    out->count = 0;
    if (!target_is_suite(target)) {
        vec_push(selector->arena, out, target);
        return true;
    }
    if (suite_expand(selector->task, selector->arena, target, out, err))
        return true;
    out->count = 0;
    if (keep_error)
        vec_push(selector->arena, &selector->out->errors, *err);
    return selector->request->keep_going;
}

static Selected *select_target(Selector *selector, const Target *target)
{
    Selection *out = selector->out;
    MapValue *position =
        int_map_put(selector->arena, &selector->position, pointer_key(target), NULL);
    if (!position->number) {
        vec_push(selector->arena, &out->targets, (Selected){target, false, false});
        position->number = out->targets.count;
    }
    return &out->targets.items[position->number - 1];
}

static bool match_patterns(const Selector *selector, StrList patterns, bool skip_manual,
                           PatternResult *out, Diag *err)
{
    PatternOptions options = {selector->request->base, skip_manual, selector->request->keep_going};
    return pattern_expand(selector->task, selector->arena, patterns, options, out, err);
}

/* Sets each test that the matches stand for to `wanted`. */
static bool mark_tests(Selector *selector, const PatternResult *matched, bool wanted, IntMap *tests,
                       Diag *err)
{
    TargetList found = {0};
    for (size_t i = 0; i < matched->matches.count; i++) {
        PatternMatch match = matched->matches.items[i];
        if (!match.is_explicit && wanted && target_has_tag(match.target, STR("manual")))
            continue;
        if (!expand(selector, match.target, false, &found, err))
            return false;
        for (size_t j = 0; j < found.count; j++) {
            const Target *test = found.items[j];
            if (target_is_test(test))
                int_map_put(selector->arena, tests, pointer_key(test), NULL)->number =
                    wanted && passes_test_filters(selector, test);
        }
    }
    return true;
}

/* A negative pattern takes a test out of an earlier suite, and a negative suite takes out all its
 * tests, so with those each pattern is expanded alone. */
static bool find_tests(Selector *selector, const PatternResult *matched, IntMap *tests, Diag *err)
{
    StrList patterns = selector->request->patterns;
    bool has_negative = false;
    for (size_t i = 0; i < patterns.count; i++)
        has_negative = has_negative || str_starts_with(patterns.items[i], STR("-"));
    if (!has_negative)
        return mark_tests(selector, matched, true, tests, err);

    for (size_t i = 0; i < patterns.count; i++) {
        Str pattern = patterns.items[i];
        bool wanted = !str_drop_prefix(&pattern, STR("-"));
        PatternResult alone = {0};
        if (!match_patterns(selector, (StrList){&pattern, 1, 1}, false, &alone, err) ||
            !mark_tests(selector, &alone, wanted, tests, err))
            return false;
    }
    return true;
}

static bool select_matches(Selector *selector, const PatternResult *matched, const IntMap *tests,
                           Diag *err)
{
    bool runs_tests = selector->request->goal == GOAL_TEST;
    bool tests_only = options_bool(selector->options, FLAG_BUILD_TESTS_ONLY);
    bool keeps_suites = !options_bool(selector->options, FLAG_EXPAND_TEST_SUITES);
    TargetList found = {0};
    for (size_t i = 0; i < matched->matches.count; i++) {
        PatternMatch match = matched->matches.items[i];
        bool is_built = !tests_only && passes(selector, &build_filter, match.target);
        if (is_built && keeps_suites && target_is_suite(match.target)) {
            select_target(selector, match.target)->is_explicit = match.is_explicit;
            is_built = false;
        }
        if (!expand(selector, match.target, true, &found, err))
            return false;
        for (size_t j = 0; j < found.count; j++) {
            const MapValue *test = int_map_find(tests, pointer_key(found.items[j]));
            bool is_wanted_test = test && test->number;
            if (!is_built && !is_wanted_test)
                continue;
            Selected *selected = select_target(selector, found.items[j]);
            selected->is_explicit |= match.is_explicit && found.items[j] == match.target;
            selected->runs = runs_tests && is_wanted_test;
        }
    }
    return true;
}

bool selection_make(Task *task, Arena *arena, const AnalysisRequest *request, Selection *out,
                    Diag *err)
{
    Selector selector = {task, arena, task_options(task), request, out};
    for (size_t i = 0; i < ARRAY_LEN(test_filters); i++) {
        if (!check_filter(&selector, &test_filters[i], err))
            return false;
    }
    PatternResult matched = {0};
    bool skip_manual =
        request->goal != GOAL_QUERY && !options_bool(selector.options, FLAG_BUILD_MANUAL_TESTS);
    if (!match_patterns(&selector, request->patterns, skip_manual, &matched, err))
        return false;
    for (size_t i = 0; i < matched.errors.count; i++)
        vec_push(arena, &out->errors, matched.errors.items[i]);

    if (request->goal == GOAL_QUERY) {
        for (size_t i = 0; i < matched.matches.count; i++)
            select_target(&selector, matched.matches.items[i].target);
        return true;
    }
    IntMap tests = {0};
    bool needs_tests =
        request->goal == GOAL_TEST || options_bool(selector.options, FLAG_BUILD_TESTS_ONLY);
    return (!needs_tests || find_tests(&selector, &matched, &tests, err)) &&
           select_matches(&selector, &matched, &tests, err);
}
