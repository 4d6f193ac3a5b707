#include "cli/command.h"
#include "cli/console.h"

/* Instrumented code is slower, so Bazel gives the shorter tests more time. */
ExitCode command_coverage(Invocation *inv)
{
    StrList flags = {0};
    if (!options_given(inv->options, FLAG_COLLECT_CODE_COVERAGE))
        vec_push(arena_forever(), &flags, STR("--collect_code_coverage"));
    if (!options_given(inv->options, FLAG_TEST_TIMEOUT))
        vec_push(arena_forever(), &flags, STR("--test_timeout=300,600,1200,3600"));
    Diag err;
    return invocation_add_defaults(inv, flags, &err) ? command_test(inv) : console_fail(&err);
}
