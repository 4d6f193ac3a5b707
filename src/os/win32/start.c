/* The program starts here, so that `main` gets its arguments in UTF-8 as on any other system. */
#include "os/win32/win.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>

int main(int argc, char **argv);
int wmain(int argc, wchar_t **wide);

/* Target patterns such as //pkg:* are no file names. MinGW's start-up code reads this. */
int _dowildcard = 0; /* NOLINT(bugprone-reserved-identifier) */

int wmain(int argc, wchar_t **wide)
{
    /* No dialogue may hold up a build, here or in a child, which inherits this. */
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);

    static char **argv;
    argv = calloc((size_t)argc + 1, sizeof *argv);
    for (int i = 0; i < argc; i++) {
        if (!argv || !(argv[i] = win_narrow(wide[i])))
            abort();
    }
    return main(argc, argv);
}
