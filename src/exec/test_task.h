/* The runs of tests as tasks. A test that fails is a result, and its task is done. */
#ifndef THYME_EXEC_TEST_TASK_H
#define THYME_EXEC_TEST_TASK_H

#include "exec/build.h"
#include "exec/test_runs.h"

extern const TaskKind test_kind;

/* Passes on what a running test has added to its log, if output is streamed. */
void test_stream_output(Build *build, uint32_t run);

#endif
