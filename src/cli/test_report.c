#include "cli/test_report.h"

#include "base/fs.h"
#include "cli/console.h"
#include "cli/wording.h"

#include <math.h>
#include <stdlib.h>

enum { STATUS_END_COLUMN = 79 };

#define RULE_20 "===================="

/* What the last line counts a test as. */
typedef enum { COUNT_PASSED, COUNT_NOT_BUILT, COUNT_FAILED, COUNT_SKIPPED, COUNT_KINDS } CountKind;

typedef struct {
    const char *word;
    Color color;
    CountKind counts_as;
    int rank; /* the worst come last, where the eye falls */
} Verdict;

static const Verdict verdicts[] = {
    [TEST_PASSED] = {"PASSED", COLOR_GREEN, COUNT_PASSED, 0},
    [TEST_NOT_RUN] = {"NO STATUS", COLOR_MAGENTA, COUNT_SKIPPED, 2},
    [TEST_FLAKY] = {"FLAKY", COLOR_MAGENTA, COUNT_PASSED, 3},
    [TEST_NOT_BUILT] = {"FAILED TO BUILD", COLOR_RED, COUNT_NOT_BUILT, 4},
    [TEST_TIMEOUT] = {"TIMEOUT", COLOR_RED, COUNT_FAILED, 5},
    [TEST_FAILED] = {"FAILED", COLOR_RED, COUNT_FAILED, 6},
};

static const Verdict incompatible = {"SKIPPED", COLOR_MAGENTA, COUNT_SKIPPED, 1};

typedef struct {
    Str label;
    const Verdict *verdict;
    const TestAttempt *attempts;
    size_t attempt_count, cached_count, failed_count;
} Row;

typedef VEC(Row) Rows;

static void add_log(const Options *options, Str label, Str path, Buf *out)
{
    Diag err;
    OsStat stat;
    Str log;
    int64_t limit = options_int(options, FLAG_MAX_TEST_OUTPUT_BYTES);
    if (limit >= 0 && fs_stat(path, &stat) == OS_OK && stat.size > (uint64_t)limit)
        log = str_format(out->arena, "The log is over --max_test_output_bytes: " STR_FMT,
                         STR_ARG(path));
    else if (!fs_read(out->arena, path, &log, &err))
        log = err.message;
    buf_format(out, RULE_20 " Test output for " STR_FMT ":\n", STR_ARG(label));
    buf_add(out, log);
    if (log.len && !str_ends_with(log, STR("\n")))
        buf_add_char(out, '\n');
    buf_add(out, STR(RULE_20 RULE_20 RULE_20 RULE_20 "\n"));
}

static Str attempt_label(Arena *arena, Str label, const TestResult *result,
                         const TestAttempt *attempt)
{
    StrList parts = {0};
    if (result->shard_count > 1)
        vec_push(arena, &parts,
                 str_format(arena, "shard %u of %u", attempt->shard + 1, result->shard_count));
    if (result->run_count > 1)
        vec_push(arena, &parts,
                 str_format(arena, "run %u of %u", attempt->run + 1, result->run_count));
    if (!parts.count)
        return label;
    return str_format(arena, STR_FMT " (%s)", STR_ARG(label),
                      str_join(arena, parts, STR(", ")).ptr);
}

static bool has_failed(const TestAttempt *attempt)
{
    return attempt->status == TEST_FAILED || attempt->status == TEST_TIMEOUT;
}

void test_report_result(const Options *options, const Plan *plan, const TestResult *result)
{
    Str mode = options_string(options, FLAG_TEST_OUTPUT);
    for (size_t i = 0; i < result->attempts.count; i++) {
        const TestAttempt *attempt = &result->attempts.items[i];
        ArenaMark scratch = scratch_begin(NULL);
        Str label = plan_str(plan, plan_target(plan, result->target)->label);
        label = attempt_label(scratch.arena, label, result, attempt);
        if (has_failed(attempt)) {
            Buf line = {.arena = scratch.arena};
            console_paint(&line, COLOR_RED,
                          attempt->status == TEST_TIMEOUT ? STR("TIMEOUT:") : STR("FAIL:"));
            buf_format(&line, " " STR_FMT " (see " STR_FMT ")\n", STR_ARG(label),
                       STR_ARG(attempt->log));
            console_print(TEXT_STDERR, buf_str(&line));
        }
        bool wants_log = str_is(mode, "all") || (str_is(mode, "errors") && has_failed(attempt)) ||
                         (str_is(mode, "streamed") && attempt->cached);
        if (wants_log && attempt->log.len) {
            Buf log = {.arena = scratch.arena};
            add_log(options, label, attempt->log, &log);
            console_print(TEXT_STDOUT, buf_str(&log));
        }
        arena_release(scratch);
    }
}

static int compare_rows(const void *left, const void *right)
{
    const Row *a = left, *b = right;
    int order = a->verdict->rank - b->verdict->rank;
    return order ? order : str_compare(a->label, b->label);
}

static Rows collect_rows(Arena *arena, const Plan *plan, const ExecResult *result)
{
    Rows rows = {0};
    for (size_t i = 0; i < result->tests.count; i++) {
        const TestResult *test = &result->tests.items[i];
        const PlanTarget *target = plan_target(plan, test->target);
        Row row = {plan_str(plan, target->label),
                   target->flags & TARGET_SKIPPED ? &incompatible : &verdicts[test->status],
                   test->attempts.items, test->attempts.count};
        for (size_t j = 0; j < row.attempt_count; j++) {
            row.cached_count += row.attempts[j].cached;
            row.failed_count += has_failed(&row.attempts[j]);
        }
        vec_push(arena, &rows, row);
    }
    if (rows.count)
        qsort(rows.items, rows.count, sizeof *rows.items, compare_rows);
    return rows;
}

typedef struct {
    double min, max, mean, deviation;
} Seconds;

static Seconds measure(const Row *row)
{
    Seconds stats = {.min = INFINITY};
    double squares = 0, count = (double)row->attempt_count;
    for (size_t i = 0; i < row->attempt_count; i++) {
        double seconds = row->attempts[i].duration_ms / 1e3;
        stats.min = MIN(stats.min, seconds);
        stats.max = MAX(stats.max, seconds);
        stats.mean += seconds / count;
        squares += seconds * seconds / count;
    }
    stats.deviation = sqrt(MAX(squares - stats.mean * stats.mean, 0));
    return stats;
}

static void add_attempts(const Row *row, Buf *out)
{
    Seconds time = measure(row);
    if (row->failed_count && row->attempt_count > 1)
        buf_format(out, "%s in %zu out of %zu",
                   row->verdict == &verdicts[TEST_FLAKY] ? ", failed" : "", row->failed_count,
                   row->attempt_count);
    buf_format(out, " in %.1fs", time.max);
    if (row->attempt_count > 1)
        buf_format(out,
                   "\n  Stats over %zu runs: max = %.1fs, min = %.1fs, avg = %.1fs, dev = %.1fs",
                   row->attempt_count, time.max, time.min, time.mean, time.deviation);
    for (size_t i = 0; i < row->attempt_count; i++) {
        if (has_failed(&row->attempts[i]))
            buf_format(out, "\n  " STR_FMT, STR_ARG(row->attempts[i].log));
        OsStat stat;
        Str coverage = row->attempts[i].coverage;
        if (coverage.len && fs_stat(coverage, &stat) == OS_OK && stat.size)
            buf_format(out, "\n  " STR_FMT, STR_ARG(coverage));
    }
}

static void add_row(const Row *row, Buf *out)
{
    Str cached = STR(""), word = str_from(row->verdict->word);
    if (row->cached_count && row->cached_count == row->attempt_count)
        cached = STR("(cached) ");
    else if (row->cached_count)
        cached = str_format(out->arena, "(%zu/%zu cached) ", row->cached_count, row->attempt_count);
    buf_format(out, "%-*s %s", (int)(STATUS_END_COLUMN - 1 - cached.len - word.len), row->label.ptr,
               cached.ptr);
    console_paint(out, row->verdict->color, word);
    if (row->attempt_count)
        add_attempts(row, out);
    buf_add_char(out, '\n');
}

static void add_counts(const size_t counts[COUNT_KINDS], Buf *out)
{
    static const char *const phrases[COUNT_KINDS][2] = {
        [COUNT_PASSED] = {"test passes", "tests pass"},
        [COUNT_NOT_BUILT] = {"fails to build", "fail to build"},
        [COUNT_FAILED] = {"fails locally", "fail locally"},
        [COUNT_SKIPPED] = {"was skipped", "were skipped"},
    };
    size_t left = 0;
    for (CountKind kind = 0; kind < COUNT_KINDS; kind++)
        left += counts[kind] > 0;
    for (CountKind kind = 0; kind < COUNT_KINDS; kind++) {
        if (!counts[kind])
            continue;
        buf_format(out, "%zu %s", counts[kind], phrases[kind][counts[kind] > 1]);
        left--;
        buf_add(out, left > 1 ? STR(", ") : left ? STR(" and ") : STR(".\n"));
    }
}

ExitCode test_report_summary(const Options *options, const Plan *plan, const ExecResult *result)
{
    Arena *arena = arena_forever();
    Rows rows = collect_rows(arena, plan, result);
    if (!rows.count)
        return EXIT_NO_TESTS;

    Str mode = options_string(options, FLAG_TEST_SUMMARY);
    Buf text = {.arena = arena};
    size_t counts[COUNT_KINDS] = {0}, executed = 0;
    bool all_pass = true;
    for (const Row *row = rows.items; row < rows.items + rows.count; row++) {
        counts[row->verdict->counts_as]++;
        executed += row->cached_count < row->attempt_count;
        all_pass &= row->verdict->counts_as == COUNT_PASSED || row->verdict == &incompatible;
        bool is_plain = row->verdict == &verdicts[TEST_PASSED] || row->verdict == &incompatible;
        if (!str_is(mode, "none") && !(is_plain && str_is(mode, "terse")))
            add_row(row, &text);
    }
    buf_format(&text, "\nExecuted %zu out of %zu test%s: ", executed, rows.count,
               plural(rows.count));
    add_counts(counts, &text);
    console_print(TEXT_STDOUT, buf_str(&text));
    return all_pass ? EXIT_OK : EXIT_TESTS_FAILED;
}
