#include "os/win32/console.h"

#include "os/machine.h"

enum { CHUNK = 8192 };

OsFile os_stdin(void)
{
    return (OsFile){(intptr_t)GetStdHandle(STD_INPUT_HANDLE)};
}

OsFile os_stdout(void)
{
    return (OsFile){(intptr_t)GetStdHandle(STD_OUTPUT_HANDLE)};
}

OsFile os_stderr(void)
{
    return (OsFile){(intptr_t)GetStdHandle(STD_ERROR_HANDLE)};
}

bool win_is_console(OsFile file)
{
    DWORD mode;
    return (file.handle == os_stdout().handle || file.handle == os_stderr().handle) &&
           GetConsoleMode(win_handle(file), &mode);
}

OsError win_console_write(OsFile file, const char *text, size_t size)
{
    while (size > 0) {
        size_t taken = min(size, CHUNK);
        for (int back = 0; back < 3 && taken < size && (text[taken] & 0xC0) == 0x80; back++)
            taken--;
        wchar_t wide[CHUNK];
        DWORD length = (DWORD)MultiByteToWideChar(CP_UTF8, 0, text, (int)taken, wide, CHUNK);
        for (DWORD done = 0, count; done < length; done += count) {
            if (!WriteConsoleW(win_handle(file), wide + done, length - done, &count, NULL))
                return win_check(false);
        }
        text += taken;
        size -= taken;
    }
    return OS_OK;
}

/* A console that cannot be made to obey escape sequences counts as no terminal. The shells set the
 * mode anew at each prompt, so it is not put back. */
unsigned os_terminal_columns(OsFile file)
{
    HANDLE console = win_handle(file);
    CONSOLE_SCREEN_BUFFER_INFO screen;
    DWORD mode, wanted = ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING;
    if (!GetConsoleMode(console, &mode) || !GetConsoleScreenBufferInfo(console, &screen) ||
        ((mode & wanted) != wanted && !SetConsoleMode(console, mode | wanted)))
        return 0;
    return (unsigned)(screen.srWindow.Right - screen.srWindow.Left + 1);
}
