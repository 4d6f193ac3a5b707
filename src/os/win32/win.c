#include "os/win32/win.h"

enum { MOST_WAIT_MS = 2000 };

OsError win_error(DWORD code)
{
    static const struct {
        DWORD code;
        OsError error;
    } table[] = {
        {ERROR_SUCCESS, OS_OK},
        {ERROR_FILE_NOT_FOUND, OS_NOT_FOUND},
        {ERROR_PATH_NOT_FOUND, OS_NOT_FOUND},
        {ERROR_INVALID_DRIVE, OS_NOT_FOUND},
        {ERROR_NOT_READY, OS_NOT_FOUND},
        {ERROR_BAD_NETPATH, OS_NOT_FOUND},
        {ERROR_BAD_NET_NAME, OS_NOT_FOUND},
        {ERROR_DELETE_PENDING, OS_NOT_FOUND},
        {ERROR_FILE_EXISTS, OS_EXISTS},
        {ERROR_ALREADY_EXISTS, OS_EXISTS},
        {ERROR_DIRECTORY, OS_NOT_DIR},
        {ERROR_DIR_NOT_EMPTY, OS_NOT_EMPTY},
        {ERROR_ACCESS_DENIED, OS_DENIED},
        {ERROR_WRITE_PROTECT, OS_DENIED},
        {ERROR_PRIVILEGE_NOT_HELD, OS_DENIED},
        {ERROR_CANT_RESOLVE_FILENAME, OS_LINK_LOOP},
        {ERROR_DISK_FULL, OS_NO_SPACE},
        {ERROR_HANDLE_DISK_FULL, OS_NO_SPACE},
        {ERROR_NOT_ENOUGH_MEMORY, OS_NO_MEMORY},
        {ERROR_OUTOFMEMORY, OS_NO_MEMORY},
        {ERROR_COMMITMENT_LIMIT, OS_NO_MEMORY},
        {ERROR_FILENAME_EXCED_RANGE, OS_TOO_LONG},
        {ERROR_TOO_MANY_OPEN_FILES, OS_TOO_MANY_FILES},
        {ERROR_BAD_EXE_FORMAT, OS_BAD_PROGRAM},
        {ERROR_BAD_FORMAT, OS_BAD_PROGRAM},
        {ERROR_EXE_MACHINE_TYPE_MISMATCH, OS_BAD_PROGRAM},
        {ERROR_NOT_SAME_DEVICE, OS_CROSS_DEVICE},
        {ERROR_SHARING_VIOLATION, OS_BUSY},
        {ERROR_LOCK_VIOLATION, OS_BUSY},
        {ERROR_USER_MAPPED_FILE, OS_BUSY},
        {ERROR_BUSY, OS_BUSY},
        {ERROR_OPERATION_ABORTED, OS_INTERRUPTED},
        {ERROR_INVALID_NAME, OS_BAD_NAME},
        {ERROR_BAD_PATHNAME, OS_BAD_NAME},
        {ERROR_NO_UNICODE_TRANSLATION, OS_BAD_NAME},
        {ERROR_INVALID_PARAMETER, OS_INVALID},
        {ERROR_NOT_A_REPARSE_POINT, OS_INVALID},
    };
    for (size_t i = 0; i < ARRAYSIZE(table); i++) {
        if (table[i].code == code)
            return table[i].error;
    }
    return OS_IO;
}

OsError win_check(BOOL succeeded)
{
    if (succeeded)
        return OS_OK;
    OsError error = win_error(GetLastError());
    return error ? error : OS_IO;
}

bool win_wait_for_holder(DWORD *waited_ms)
{
    if (*waited_ms >= MOST_WAIT_MS)
        return false;
    DWORD code = GetLastError(), pause_ms = *waited_ms / 2 + 1;
    Sleep(pause_ms);
    *waited_ms += pause_ms;
    SetLastError(code);
    return true;
}

wchar_t *win_widen(const char *text)
{
    int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = malloc((size_t)length * sizeof *wide);
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
    return wide;
}

char *win_narrow(const wchar_t *text)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = malloc((size_t)size);
    if (narrow)
        WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, size, NULL, NULL);
    return narrow;
}

WinFunction win_function(const wchar_t *library, const char *name)
{
    HMODULE module = LoadLibraryExW(library, NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    return module ? (WinFunction)GetProcAddress(module, name) : NULL;
}

bool win_ends_with(const wchar_t *text, const wchar_t *suffix)
{
    size_t length = wcslen(text), tail = wcslen(suffix);
    return length >= tail && _wcsicmp(text + length - tail, suffix) == 0;
}
