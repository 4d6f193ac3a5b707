/* What `test` prints about tests, laid out as Bazel does. */
#ifndef THYME_CLI_TEST_REPORT_H
#define THYME_CLI_TEST_REPORT_H

#include "exec/exec.h"
#include "options/options.h"

/* As a test ends: its failures, and the logs that --test_output asks for. */
void test_report_result(const Options *options, const Plan *plan, const TestResult *result);

/* The table of --test_summary, and the count below it. Gives EXIT_OK, EXIT_TESTS_FAILED, or with
 * nothing printed EXIT_NO_TESTS. */
ExitCode test_report_summary(const Options *options, const Plan *plan, const ExecResult *result);

#endif
