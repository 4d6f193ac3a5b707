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

/* Observes the files from `first` on. Returns one that is too new to tell what the command saw of
 * it, or NULL. The same file is not too new for a command that starts after this. */
const FileEntry *discovered_files_observe(Build *build, const Task *task, FileEntries files,
                                          size_t first);

/* After that: whether all are as the command saw them. Warns if not. */
bool discovered_files_held(Build *build, const Task *task, FileEntries files, size_t first,
                           const FileEntry *too_new);

#endif
