/* The inputs of a command that show only once it has run: the headers in its dependency file,
 * those of the system too, and the programs of this machine that it starts. */
#ifndef THYME_EXEC_DISCOVERY_H
#define THYME_EXEC_DISCOVERY_H

#include "exec/build.h"

typedef enum {
    DISCOVERED_ALL,
    DISCOVERED_LEFTOVER, /* it read what an earlier build generated; that is now removed */
    DISCOVERED_FAULT,    /* see job.err */
} Discovered;

/* These append to `files`, in the job's arena, and do not observe them. */
Discovered discover_headers(Build *build, Task *task, FileEntries *files);

/* The command's program, and the interpreter that it or a tool of the command names after `#!`.
 * Also lists where the search for a bare name looked in vain. */
void discover_program(Build *build, Task *task, FileEntries *files);

/* Observes the files from `first` on, and returns whether all are as the command saw them. */
bool discovered_files_held(Build *build, const Task *task, FileEntries files, size_t first);

#endif
