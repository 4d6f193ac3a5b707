#include "os/library.h"

#include "os/thread.h"
#include "os/win32/path.h"

#include <locale.h>

static const char *describe(DWORD code)
{
    if (code == ERROR_MOD_NOT_FOUND)
        return "it is missing, or a DLL that it needs is";
    return code == ERROR_PROC_NOT_FOUND ? "it lacks a symbol, or a DLL that it needs does"
                                        : os_error_text(win_error(code));
}

/* The DLLs that it needs lie beside it or belong to the system. PATH has no say. */
const void *os_library_data(const char *path, const char *symbol, const char **reason)
{
    WinPath name;
    wchar_t plain[ARRAYSIZE(name.text)];
    OsError error = win_path(OS_CWD, path, &name);
    if (error) {
        *reason = os_error_text(error);
        return NULL;
    }
    win_path_plain(&name, plain);
    HMODULE library = LoadLibraryExW(
        plain, NULL, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32);
    const void *data = library ? (const void *)GetProcAddress(library, symbol) : NULL;
    if (!data)
        *reason = describe(GetLastError());
    return data;
}

/* It is the libraries' C runtime that matters, which need not be this program's. */
static void choose_utf8(void)
{
    char *(*set_locale)(int, const char *) =
        (char *(*)(int, const char *))win_function(L"ucrtbase.dll", "setlocale");
    if (set_locale)
        set_locale(LC_CTYPE, ".UTF8");
}

/* Nothing else here depends on the locale, so it stays. */
void *os_utf8_begin(void)
{
    static OsOnce once;
    os_once(&once, choose_utf8);
    return NULL;
}

void os_utf8_end(void *token)
{
    (void)token;
}
