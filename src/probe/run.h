/* Running a program to hear what it says about itself. */
#ifndef THYME_PROBE_RUN_H
#define THYME_PROBE_RUN_H

#include "base/diag.h"

typedef struct {
    int code;
    Str out, err; /* each ends in NUL */
} ProbeOutput;

/* Runs `argv` with this process's environment and no input, and waits for it. Fails only if it
 * cannot start, if the user interrupts, or after `timeout_s` seconds (0 for no limit): an exit code
 * is an answer. Any thread may call it. */
MUST_USE bool probe_run(Arena *arena, StrList argv, unsigned timeout_s, ProbeOutput *out,
                        Diag *err);

/* The same in another folder than this process's. */
MUST_USE bool probe_run_in(Arena *arena, const char *working_dir, StrList argv, unsigned timeout_s,
                           ProbeOutput *out, Diag *err);

/* Makes a new, empty folder among the system's temporary files, for the caller to remove. */
MUST_USE bool probe_temp_dir(Arena *arena, Str *path, Diag *err);

#endif
