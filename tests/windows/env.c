/* env.exe NAME=VALUE... PROGRAM ARGUMENTS
 *
 * Wine sets the variables that name Windows' folders for the first program that it starts, whatever
 * it was given. The second gets what the first says. */
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <wchar.h>

/* No word before the program's arguments has a quote of its own. */
static wchar_t *after_word(wchar_t *line)
{
    line = *line == L'"' ? wcsstr(line, L"\" ") + 1 : wcschr(line, L' ');
    return line + 1;
}

int wmain(int argc, wchar_t **argv);
int wmain(int argc, wchar_t **argv)
{
    (void)argc;
    wchar_t *line = after_word(GetCommandLineW());
    for (wchar_t *sign; (sign = wcschr(*++argv, L'=')); line = after_word(line)) {
        *sign = 0;
        SetEnvironmentVariableW(*argv, sign[1] ? sign + 1 : NULL);
    }
    STARTUPINFOW start = {sizeof start};
    PROCESS_INFORMATION made;
    DWORD code = 127;
    if (CreateProcessW(*argv, line, NULL, NULL, TRUE, 0, NULL, NULL, &start, &made)) {
        WaitForSingleObject(made.hProcess, INFINITE);
        GetExitCodeProcess(made.hProcess, &code);
    }
    return (int)code;
}
