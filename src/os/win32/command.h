/* An OsCommand as CreateProcess takes it: one line that the child splits again, and one block of
 * variables. */
#ifndef THYME_OS_WIN32_COMMAND_H
#define THYME_OS_WIN32_COMMAND_H

#include "os/process.h"
#include "os/win32/path.h"

enum { MOST_LINE_CHARS = 32766 };

typedef struct {
    wchar_t program[OS_PATH_MAX + 16], dir[OS_PATH_MAX + 16];
    wchar_t line[MOST_LINE_CHARS + 1];
    size_t length; /* of the line, also of what did not fit */
    wchar_t *variables;
} WinCommand;

/* Call win_command_free even after an error. */
OsError win_command_make(const OsCommand *command, WinCommand *out);
void win_command_free(WinCommand *command);

#endif
