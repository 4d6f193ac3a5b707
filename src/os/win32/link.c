#include "os/link.h"

#include "os/win32/stat.h"

#include <winioctl.h>

/* REPARSE_DATA_BUFFER of the driver kit. Offsets and sizes are in bytes, within the names. */
typedef struct {
    DWORD tag;
    WORD size, reserved; /* the size of what follows */
    WORD target_offset, target_size, shown_offset, shown_size;
    wchar_t names[2 * (OS_PATH_MAX + 16)]; /* in a symbolic link, after 4 bytes of flags */
} Reparse;

static HANDLE open_link(const WinPath *link, DWORD access)
{
    return CreateFileW(link->text, access, SHARE_ALL, NULL, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT, NULL);
}

static OsError read_reparse_point(const WinPath *link, char out[OS_PATH_MAX])
{
    HANDLE handle = open_link(link, FILE_READ_ATTRIBUTES);
    if (handle == INVALID_HANDLE_VALUE)
        return win_check(false);
    Reparse data;
    DWORD size;
    bool ok =
        DeviceIoControl(handle, FSCTL_GET_REPARSE_POINT, NULL, 0, &data, sizeof data, &size, NULL);
    CloseHandle(handle);
    if (!ok || (data.tag != IO_REPARSE_TAG_MOUNT_POINT && data.tag != IO_REPARSE_TAG_SYMLINK))
        return OS_INVALID;
    size_t start = (data.tag == IO_REPARSE_TAG_SYMLINK ? 2 : 0) + data.target_offset / 2u;
    size_t end = start + data.target_size / 2u;
    if (end >= ARRAYSIZE(data.names))
        return OS_TOO_LONG;
    data.names[end] = 0;
    return win_path_to_utf8(data.names + start, out);
}

static OsError read_link(WinPath *link, char out[OS_PATH_MAX], bool *is_private)
{
    WIN32_FILE_ATTRIBUTE_DATA data;
    OsError error = win_attributes(link, &data);
    if (error)
        return error;
    if (data.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT)
        return read_reparse_point(link, out);
    *is_private =
        win_read_private_link(link->text, win_size(data.nFileSizeHigh, data.nFileSizeLow), out);
    return *is_private ? OS_OK : OS_INVALID;
}

OsError os_read_link(OsDir base, const char *path, char out[OS_PATH_MAX])
{
    WinPath link;
    bool is_private;
    OsError error = win_path(base, path, &link);
    return error ? error : read_link(&link, out, &is_private);
}

bool os_link_is_private(OsDir base, const char *link)
{
    WinPath path;
    char target[OS_PATH_MAX];
    bool is_private = false;
    return !win_path(base, link, &path) && !read_link(&path, target, &is_private) && is_private;
}

/* Gives OS_OK if the name is free and its folder exists. */
static OsError find_place(OsDir base, const char *name, WinPath *link)
{
    OsError error = win_path(base, name, link);
    while (!error && GetFileAttributesW(link->text) == INVALID_FILE_ATTRIBUTES) {
        if (GetLastError() == ERROR_FILE_NOT_FOUND)
            return OS_OK;
        win_detour(link, &error);
    }
    return error ? error : OS_EXISTS;
}

/* Wine reports success for links that it has not made. */
static bool has_become_link(const WinPath *link)
{
    DWORD attributes = GetFileAttributesW(link->text);
    return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_REPARSE_POINT;
}

static bool set_junction(const WinPath *link, const WinPath *target)
{
    Reparse data = {IO_REPARSE_TAG_MOUNT_POINT};
    wchar_t *shown = data.names + target->length + 1;
    wcscpy(data.names, target->text);
    data.names[1] = L'?'; /* "\??\" is the kernel's name for "\\?\" */
    win_path_plain(target, shown);
    data.target_size = (WORD)(target->length * 2);
    data.shown_offset = (WORD)(data.target_size + 2);
    data.shown_size = (WORD)(wcslen(shown) * 2);
    DWORD size = (DWORD)offsetof(Reparse, names) + data.shown_offset + data.shown_size + 2;
    data.size = (WORD)(size - offsetof(Reparse, target_offset));

    HANDLE handle = open_link(link, GENERIC_WRITE);
    if (handle == INVALID_HANDLE_VALUE)
        return false;
    bool ok = DeviceIoControl(handle, FSCTL_SET_REPARSE_POINT, &data, size, NULL, 0, &size, NULL);
    CloseHandle(handle);
    return ok && has_become_link(link);
}

/* The system would make one to a network drive too, and then refuse to follow it. */
static bool make_junction(const WinPath *link, const WinPath *target)
{
    const wchar_t drive[] = {target->text[4], L':', L'\\', 0};
    if (target->text[5] != L':' || GetDriveTypeW(drive) == DRIVE_REMOTE ||
        !CreateDirectoryW(link->text, NULL))
        return false;
    if (set_junction(link, target))
        return true;
    RemoveDirectoryW(link->text);
    return false;
}

static bool make_symbolic(const WinPath *link, const char *target, bool to_dir)
{
    wchar_t *text = win_widen(target);
    if (!text)
        return false;
    for (wchar_t *slash = text; (slash = wcschr(slash, L'/'));)
        *slash = L'\\';
    DWORD flags =
        SYMBOLIC_LINK_FLAG_ALLOW_UNPRIVILEGED_CREATE | (to_dir ? SYMBOLIC_LINK_FLAG_DIRECTORY : 0);
    bool ok = CreateSymbolicLinkW(link->text, text, flags) && has_become_link(link);
    free(text);
    return ok;
}

static OsError make_private(OsDir base, const char *link, const char *target)
{
    char bytes[PRIVATE_LINK_SIZE] = PRIVATE_LINK_MAGIC;
    if (strlen(target) >= OS_PATH_MAX)
        return OS_TOO_LONG;
    memcpy(bytes + strlen(PRIVATE_LINK_MAGIC), target, strlen(target) + 1);
    OsFile file;
    OsError error = os_open(base, link, OS_OPEN_NEW, &file);
    if (!error)
        error = os_write(file, bytes, sizeof bytes);
    OsError closed = os_close(file);
    return error ? error : closed;
}

/* A copy's time of modification is a hash of the original's stat data, brought into the years 1980
 * to 2008. So it matches until either is written to. */
static int64_t stamp_of(const OsStat *original)
{
    const int64_t start_of_1980 = EPOCH_TICKS + INT64_C(315619200) * 10000000;
    const uint64_t parts[] = {original->size, original->inode, (uint64_t)original->mtime_ns,
                              (uint64_t)original->ctime_ns};
    uint64_t hash = 0;
    for (size_t i = 0; i < ARRAYSIZE(parts); i++)
        hash = (hash ^ hash >> 32 ^ parts[i]) * UINT64_C(0x9E3779B97F4A7C15);
    return start_of_1980 + (int64_t)(hash >> 11);
}

static OsError make_copy(const WinPath *copy, const WinPath *original, const OsStat *stat)
{
    /* Within one tick of the clock the original could change again, and keep its stat data. */
    bool is_settled = stat->ctime_ns < os_file_clock_ns();
    for (DWORD waited_ms = 0; !CopyFileW(original->text, copy->text, TRUE);) {
        if (GetLastError() != ERROR_SHARING_VIOLATION || !win_wait_for_holder(&waited_ms))
            return win_check(false);
    }
    HANDLE handle = is_settled ? open_link(copy, FILE_WRITE_ATTRIBUTES) : INVALID_HANDLE_VALUE;
    if (handle != INVALID_HANDLE_VALUE) { /* or else it is only copied again next time */
        int64_t ticks = stamp_of(stat);
        SetFileTime(handle, NULL, NULL, &(FILETIME){(DWORD)ticks, (DWORD)(ticks >> 32)});
        CloseHandle(handle);
    }
    return OS_OK;
}

typedef struct {
    WinPath link, target;
    OsStat stat;     /* of the target, which may be absent */
    bool is_visible; /* to other programs: no private link lies on the way to the target */
} Ends;

static OsError find_target(const char *target, Ends *ends)
{
    OsError error = win_path_beside(&ends->link, target, &ends->target);
    if (error)
        return error;
    ends->target.hops = 0;
    win_stat(&ends->target, true, &ends->stat);
    ends->is_visible = ends->target.hops == 0;
    return OS_OK;
}

static OsError find_ends(const char *target, OsDir base, const char *link, Ends *out)
{
    OsError error = find_place(base, link, &out->link);
    return error ? error : find_target(target, out);
}

static bool make_visible_dir_link(const Ends *ends, const char *target)
{
    return ends->is_visible &&
           (make_junction(&ends->link, &ends->target) || make_symbolic(&ends->link, target, true));
}

OsError os_link_file(const char *target, OsDir base, const char *link)
{
    Ends ends;
    OsError error = find_ends(target, base, link, &ends);
    if (error)
        return error;
    if (ends.stat.kind == OS_KIND_FILE)
        return make_copy(&ends.link, &ends.target, &ends.stat);
    bool made = ends.stat.kind == OS_KIND_DIR ? make_visible_dir_link(&ends, target)
                                              : make_symbolic(&ends.link, target, false);
    return made ? OS_OK : OS_NO_LINKS;
}

OsError os_link_dir(const char *target, OsDir base, const char *link)
{
    Ends ends;
    OsError error = find_ends(target, base, link, &ends);
    return error || make_visible_dir_link(&ends, target) ? error : make_private(base, link, target);
}

OsError os_link_symbolic(const char *target, OsDir base, const char *link)
{
    Ends ends;
    OsError error = find_ends(target, base, link, &ends);
    if (error)
        return error;
    return make_symbolic(&ends.link, target, ends.stat.kind == OS_KIND_DIR) ? OS_OK : OS_NO_LINKS;
}

bool os_link_is_current(const char *target, OsDir base, const char *link)
{
    Ends ends;
    OsStat found;
    if (win_path(base, link, &ends.link) || win_stat(&ends.link, false, &found))
        return false;
    if (found.kind != OS_KIND_LINK)
        return found.kind == OS_KIND_FILE && !find_target(target, &ends) &&
               ends.stat.kind == OS_KIND_FILE && found.size == ends.stat.size &&
               found.mtime_ns == win_ticks_to_ns(stamp_of(&ends.stat));

    char text[OS_PATH_MAX];
    bool is_private;
    return !read_link(&ends.link, text, &is_private) && strcmp(text, target) == 0 &&
           !find_target(target, &ends) && ends.stat.kind != OS_KIND_FILE;
}

bool os_link_is_hard(const char *path)
{
    WinPath name;
    HANDLE handle = win_path(OS_CWD, path, &name) ? INVALID_HANDLE_VALUE
                                                  : open_link(&name, FILE_READ_ATTRIBUTES);
    if (handle == INVALID_HANDLE_VALUE)
        return false;
    BY_HANDLE_FILE_INFORMATION info;
    bool is_hard = GetFileInformationByHandle(handle, &info) && info.nNumberOfLinks > 1;
    CloseHandle(handle);
    return is_hard;
}
