/* Open files. They are shared for everything, so that Thyme never stands in an editor's way. */
#include "os/file.h"

#include "os/file_time.h"
#include "os/win32/console.h"
#include "os/win32/path.h"

enum { MOST_AT_ONCE = 1 << 24 }; /* bytes; pipes and network drives refuse much more */

static OsError open_path(WinPath *path, OsOpenMode mode, HANDLE *out)
{
    /* A handle that may only append cannot be emptied, and MSYS2's programs cannot write to one. */
    static const struct {
        DWORD access, creation;
    } modes[] = {
        [OS_OPEN_READ] = {GENERIC_READ, OPEN_EXISTING},
        [OS_OPEN_WRITE] = {GENERIC_WRITE | FILE_READ_ATTRIBUTES, CREATE_ALWAYS},
        [OS_OPEN_NEW] = {GENERIC_WRITE | FILE_READ_ATTRIBUTES, CREATE_NEW},
        [OS_OPEN_APPEND] = {GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS},
        [OS_OPEN_UPDATE] = {GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS},
    };
    OsError error = OS_OK;
    for (DWORD waited_ms = 0;;) {
        *out = CreateFileW(path->text, modes[mode].access, SHARE_ALL, NULL, modes[mode].creation,
                           FILE_ATTRIBUTE_NORMAL, NULL);
        if (*out != INVALID_HANDLE_VALUE)
            return OS_OK;
        if (!win_detour(path, &error) && !(error == OS_BUSY && win_wait_for_holder(&waited_ms)))
            break;
    }
    DWORD attributes = error == OS_DENIED ? GetFileAttributesW(path->text) : 0;
    if (attributes == INVALID_FILE_ATTRIBUTES || !(attributes & FILE_ATTRIBUTE_DIRECTORY))
        return error;
    return mode == OS_OPEN_NEW ? OS_EXISTS : OS_IS_DIR;
}

OsError os_open(OsDir base, const char *path, OsOpenMode mode, OsFile *out)
{
    WinPath name;
    HANDLE handle;
    *out = OS_NO_FILE;
    OsError error = win_path(base, path, &name);
    if (error || (error = open_path(&name, mode, &handle)))
        return error;

    /* Only a link to a folder is meant to be private, but its target may have become a file. */
    LARGE_INTEGER size;
    if (mode == OS_OPEN_READ && GetFileSizeEx(handle, &size) &&
        size.QuadPart == PRIVATE_LINK_SIZE) {
        WIN32_FILE_ATTRIBUTE_DATA data;
        CloseHandle(handle);
        if ((error = win_resolve(&name, &data)) || (error = open_path(&name, mode, &handle)))
            return error;
    }
    if (mode == OS_OPEN_APPEND)
        SetFilePointerEx(handle, (LARGE_INTEGER){0}, NULL, FILE_END);
    out->handle = (intptr_t)handle;
    return OS_OK;
}

OsError os_read(OsFile file, void *into, size_t size, size_t *got)
{
    for (*got = 0; *got < size;) {
        DWORD count;
        if (!ReadFile(win_handle(file), (char *)into + *got, (DWORD)min(size - *got, MOST_AT_ONCE),
                      &count, NULL))
            return win_check(GetLastError() == ERROR_BROKEN_PIPE);
        if (count == 0)
            break;
        *got += count;
    }
    return OS_OK;
}

OsError os_write(OsFile file, const void *bytes, size_t size)
{
    if (win_is_console(file))
        return win_console_write(file, bytes, size);
    for (size_t done = 0; done < size;) {
        DWORD count;
        if (!WriteFile(win_handle(file), (const char *)bytes + done,
                       (DWORD)min(size - done, MOST_AT_ONCE), &count, NULL))
            return win_check(false);
        done += count;
    }
    return OS_OK;
}

OsError os_seek(OsFile file, uint64_t offset)
{
    LARGE_INTEGER place = {.QuadPart = (LONGLONG)offset};
    return win_check(SetFilePointerEx(win_handle(file), place, NULL, FILE_BEGIN));
}

OsError os_truncate(OsFile file, uint64_t size)
{
    OsError error = os_seek(file, size);
    return error ? error : win_check(SetEndOfFile(win_handle(file)));
}

OsError os_close(OsFile file)
{
    return file.handle == OS_NO_FILE.handle ? OS_OK : win_check(CloseHandle(win_handle(file)));
}

OsError os_set_modified(OsFile file, int64_t seconds_since_1970)
{
    uint64_t ticks = (uint64_t)seconds_since_1970 * 10000000 + EPOCH_TICKS;
    FILETIME time = {(DWORD)ticks, (DWORD)(ticks >> 32)};
    return win_check(SetFileTime(win_handle(file), NULL, NULL, &time));
}

OsError os_map(const char *path, OsMapping *out)
{
    *out = (OsMapping){0};
    OsFile file;
    OsError error = os_open(OS_CWD, path, OS_OPEN_READ, &file);
    if (error)
        return error;

    OsStat st;
    error = os_file_stat(file, &st);
    if (!error && st.size > 0) {
        HANDLE section = CreateFileMappingW(win_handle(file), NULL, PAGE_READONLY, 0, 0, NULL);
        const void *bytes = section ? MapViewOfFile(section, FILE_MAP_READ, 0, 0, st.size) : NULL;
        error = win_check(bytes != NULL);
        if (bytes)
            *out = (OsMapping){bytes, st.size};
        if (section)
            CloseHandle(section);
    }
    os_close(file);
    return error;
}

void os_unmap(OsMapping *mapping)
{
    if (mapping->bytes)
        UnmapViewOfFile(mapping->bytes);
    *mapping = (OsMapping){0};
}

/* Nobody else can read a locked byte, so the one that is locked lies far past the end. */
OsError os_lock(OsFile file, bool wait)
{
    OVERLAPPED place = {.OffsetHigh = 1u << 30};
    DWORD flags = LOCKFILE_EXCLUSIVE_LOCK | (wait ? 0 : LOCKFILE_FAIL_IMMEDIATELY);
    return win_check(LockFileEx(win_handle(file), flags, 0, 1, 0, &place));
}
