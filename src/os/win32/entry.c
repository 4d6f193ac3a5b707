/* Making, removing and renaming the entries of folders.
 *
 * A file that is running, mapped or open elsewhere cannot be deleted at once, but it can mostly be
 * renamed. It then goes to a folder of discarded files, which frees its name, and is deleted there
 * when the next one comes. Only a holder that forbids renaming makes the call wait, and fail. */
#include "os/traits.h"
#include "os/win32/stat.h"

#include <stdatomic.h>
#include <stdio.h>

OsError os_make_dir(OsDir base, const char *path)
{
    WinPath name;
    OsError error = win_path(base, path, &name);
    while (!error && !CreateDirectoryW(name.text, NULL))
        win_detour(&name, &error);
    return error;
}

static OsError set_read_only(const WinPath *path, DWORD attributes, bool read_only)
{
    if (read_only == ((attributes & FILE_ATTRIBUTE_READONLY) != 0))
        return OS_OK;
    attributes ^= FILE_ATTRIBUTE_READONLY;
    return win_check(SetFileAttributesW(path->text, attributes | FILE_ATTRIBUTE_NORMAL));
}

/* Only the owner's leave to write has a counterpart, and only for a file. */
OsError os_set_mode(OsDir base, const char *path, uint32_t mode)
{
    WinPath name;
    WIN32_FILE_ATTRIBUTE_DATA data;
    OsError error = win_path(base, path, &name);
    if (error || (error = win_resolve(&name, &data)) ||
        data.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)
        return error;
    return set_read_only(&name, data.dwFileAttributes, !(mode & 0200));
}

/* Unlike DeleteFileW this fails if the file is open, rather than leave its name taken. */
static bool delete_unheld(const wchar_t *path)
{
    HANDLE file = CreateFileW(path, DELETE, 0, NULL, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    FILE_DISPOSITION_INFO disposition = {TRUE};
    bool ok =
        SetFileInformationByHandle(file, FileDispositionInfo, &disposition, sizeof disposition);
    DWORD code = GetLastError();
    CloseHandle(file);
    SetLastError(code);
    return ok;
}

static void delete_discarded(void *context, const char *name, OsKind kind)
{
    WinPath path;
    if (kind != OS_KIND_DIR && !win_path(*(const OsDir *)context, name, &path))
        delete_unheld(path.text);
}

static bool discard_into(const WinPath *path, const char *parent)
{
    static atomic_uint serial;
    char text[OS_PATH_MAX + 32];
    OsDir bin;
    snprintf(text, sizeof text, "%s/thyme-discarded", parent);
    os_make_dir(OS_CWD, text);
    if (os_dir_open(text, &bin))
        return false;
    os_list(bin, ".", delete_discarded, &bin);

    WinPath to;
    snprintf(text, sizeof text, "%lu-%llu-%u", GetCurrentProcessId(), GetTickCount64(), serial++);
    bool moved = !win_path(bin, text, &to) && MoveFileExW(path->text, to.text, 0);
    DWORD code = GetLastError();
    if (moved)
        DeleteFileW(to.text);
    os_dir_close(bin);
    SetLastError(code);
    return moved;
}

/* A file moves only within its volume. On another than the scratch folder's, the folder lies as
 * near the top as the user may write. */
static bool discard(const WinPath *path)
{
    if (discard_into(path, os_temp_dir()))
        return true;
    char parent[OS_PATH_MAX];
    if (GetLastError() != ERROR_NOT_SAME_DEVICE || win_path_to_utf8(path->text, parent))
        return false;
    for (char *slash = parent + 2; (slash = strchr(slash, '/')); slash++) {
        *slash = '\0';
        bool moved = discard_into(path, parent);
        *slash = '/';
        if (moved || GetLastError() == ERROR_SHARING_VIOLATION)
            return moved;
    }
    return false;
}

static OsError remove_file(const WinPath *path)
{
    for (DWORD waited_ms = 0; !delete_unheld(path->text);) {
        DWORD code = GetLastError();
        if (code != ERROR_SHARING_VIOLATION && code != ERROR_ACCESS_DENIED)
            return win_error(code);
        if (discard(path))
            break;
        if (code != ERROR_SHARING_VIOLATION && GetLastError() != ERROR_SHARING_VIOLATION)
            return OS_DENIED;
        if (!win_wait_for_holder(&waited_ms))
            return OS_BUSY;
    }
    return OS_OK;
}

/* It seems not to be empty while a scanner has a file open that was deleted in it. */
static OsError remove_dir(const WinPath *path)
{
    enum { MOST_WAIT_FOR_EMPTY_MS = 50 };
    for (DWORD waited_ms = 0; !RemoveDirectoryW(path->text);) {
        OsError error = win_check(false);
        bool may_pass =
            error == OS_BUSY || (error == OS_NOT_EMPTY && waited_ms < MOST_WAIT_FOR_EMPTY_MS);
        if (!may_pass || !win_wait_for_holder(&waited_ms))
            return error;
    }
    return OS_OK;
}

static OsError remove_entry(WinPath *path, bool wants_dir)
{
    WIN32_FILE_ATTRIBUTE_DATA data;
    OsError error = win_attributes(path, &data);
    if (error)
        return error;
    bool is_dir = data.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    OsStat stat;
    if (is_dir && data.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT)
        is_dir = !win_stat(path, false, &stat) && stat.kind == OS_KIND_DIR;
    if (is_dir != wants_dir)
        return is_dir ? OS_IS_DIR : OS_NOT_DIR;
    set_read_only(path, data.dwFileAttributes, false); /* if this fails, so does the next step */
    return is_dir ? remove_dir(path) : remove_file(path);
}

OsError os_remove_file(OsDir base, const char *path)
{
    WinPath name;
    OsError error = win_path(base, path, &name);
    return error ? error : remove_entry(&name, false);
}

OsError os_remove_dir(OsDir base, const char *path)
{
    WinPath name;
    OsError error = win_path(base, path, &name);
    return error ? error : remove_entry(&name, true);
}

/* Resolves the private links above both. `to` need not exist. */
static OsError find_both(const char *from, const char *to, WinPath *source, WinPath *place)
{
    WIN32_FILE_ATTRIBUTE_DATA data;
    OsError error = win_path(OS_CWD, from, source);
    if (error || (error = win_path(OS_CWD, to, place)) || (error = win_attributes(source, &data)))
        return error;
    error = win_attributes(place, &data);
    return error == OS_NOT_FOUND ? OS_OK : error;
}

/* The system replaces only a plain file that is writable and closed. Anything else is removed
 * first, and so is absent for a moment. */
OsError os_rename(const char *from, const char *to)
{
    WinPath source, place;
    OsError error = find_both(from, to, &source, &place);
    if (error)
        return error;
    for (DWORD waited_ms = 0; !MoveFileExW(source.text, place.text, MOVEFILE_REPLACE_EXISTING);) {
        error = win_check(false);
        if (error != OS_DENIED && error != OS_EXISTS && error != OS_BUSY)
            return error;
        OsStat stat;
        OsError removal = error == OS_BUSY || win_stat(&source, false, &stat)
                              ? OS_NOT_FOUND
                              : remove_entry(&place, stat.kind == OS_KIND_DIR);
        if (removal && removal != OS_NOT_FOUND)
            return removal;
        /* A folder is denied while any file below it is open. */
        if (!win_wait_for_holder(&waited_ms))
            return error;
    }
    return OS_OK;
}

OsError os_hard_link(const char *from, const char *to)
{
    WinPath source, place;
    OsError error = find_both(from, to, &source, &place);
    return error ? error : win_check(CreateHardLinkW(place.text, source.text, NULL));
}
