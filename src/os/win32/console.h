/* The standard streams, where they are a console. */
#ifndef THYME_OS_WIN32_CONSOLE_H
#define THYME_OS_WIN32_CONSOLE_H

#include "os/win32/win.h"

bool win_is_console(OsFile file);

/* Shows UTF-8 whatever the console's code page is. */
OsError win_console_write(OsFile file, const char *text, size_t size);

#endif
