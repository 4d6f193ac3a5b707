/* Finding the file that a command starts. */
#ifndef THYME_OS_WIN32_PROGRAM_H
#define THYME_OS_WIN32_PROGRAM_H

#include "os/process.h"
#include "os/win32/path.h"

/* Windows knows no "#!". For a file that starts so, `file` is the interpreter, found by the last
 * part of its name: BAZEL_SH for a Bourne shell, and otherwise on PATH. */
typedef struct {
    WinPath file;
    char script[OS_PATH_MAX]; /* or empty */
    const char *option;       /* what follows the interpreter's name, or NULL */
    char line[MAX_PATH];
} WinProgram;

/* `base` is the command's folder. */
OsError win_find_program(const OsCommand *command, OsDir base, WinProgram *out);

bool win_find_system_program(const char *name, WinPath *out);

/* The value, or NULL. */
const char *win_find_variable(const char *const *env, const char *name);

#endif
