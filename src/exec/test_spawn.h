/* The command and environment of one run of a test, as Bazel's Test Encyclopedia describes them. */
#ifndef THYME_EXEC_TEST_SPAWN_H
#define THYME_EXEC_TEST_SPAWN_H

#include "exec/strategy.h"
#include "exec/test_runs.h"

/* The files in a run's folder. The first four are its result. */
typedef enum {
    TEST_FILE_LOG,
    TEST_FILE_XML,
    TEST_FILE_OUTPUTS,
    TEST_FILE_COVERAGE, /* only if it is collected */
    TEST_FILE_OUTPUTS_MANIFEST,
    TEST_FILE_EXITED_PREMATURELY,
    TEST_FILE_SHARD,
    TEST_FILE_WARNINGS,
    TEST_FILE_INFRASTRUCTURE_FAILURE,
    TEST_FILE_UNUSED_RUNFILES,
    TEST_FILE_RAW_SPLITLOGS,
    TEST_FILE_COUNT,
} TestFile;

Str test_file_path(Arena *arena, const TestRun *run, TestFile file);

typedef struct {
    const Site *site;
    const ExecOptions *options;
    const Settings *settings;
    const TestRun *run;
    uint32_t shard_count, run_count;
} TestSpec;

/* Also appends to `variables` the words that the rule and the user added, for those that are
 * inherited. */
void test_spawn_fill(Arena *arena, const TestSpec *spec, Spawn *spawn, StrList *variables);

/* The words of --run_under, with the program of its target in place of a label. */
void run_under_words(Arena *arena, const Plan *plan, const Settings *settings, SpawnWords *argv);

#endif
