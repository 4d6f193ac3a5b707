/* Looking at files and folders. */
#include "os/win32/stat.h"

#include "os/machine.h"

/* Other reparse points, such as the files of OneDrive, are what they seem. Wine gives no tag for
 * the symbolic links of its host. */
static OsKind kind_of(DWORD attributes, DWORD tag)
{
    if (attributes & FILE_ATTRIBUTE_REPARSE_POINT && (tag == 0 || IsReparseTagNameSurrogate(tag)))
        return OS_KIND_LINK;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? OS_KIND_DIR : OS_KIND_FILE;
}

OsError os_file_stat(OsFile file, OsStat *out)
{
    HANDLE handle = win_handle(file);
    BY_HANDLE_FILE_INFORMATION info;
    FILE_BASIC_INFO basic;
    *out = (OsStat){0};
    if (!GetFileInformationByHandle(handle, &info) ||
        !GetFileInformationByHandleEx(handle, FileBasicInfo, &basic, sizeof basic)) {
        OsError error = win_check(false);
        DWORD type = GetFileType(handle);
        out->kind = type == FILE_TYPE_CHAR || type == FILE_TYPE_PIPE ? OS_KIND_OTHER : 0;
        return out->kind ? OS_OK : error;
    }
    bool is_dir = info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    *out = (OsStat){
        .size = is_dir ? 0 : win_size(info.nFileSizeHigh, info.nFileSizeLow),
        .inode = win_size(info.nFileIndexHigh, info.nFileIndexLow),
        .mtime_ns = win_ticks_to_ns(basic.LastWriteTime.QuadPart),
        .ctime_ns = win_ticks_to_ns(basic.ChangeTime.QuadPart),
        .kind = is_dir ? OS_KIND_DIR : OS_KIND_FILE,
        /* As in Bazel, every file counts as executable. */
        .mode = !is_dir && info.dwFileAttributes & FILE_ATTRIBUTE_READONLY ? 0555 : 0755,
    };
    /* FAT keeps no time of change, and does not touch a folder when its entries change. */
    if (basic.ChangeTime.QuadPart == 0)
        out->ctime_ns = is_dir ? os_wall_ns() : out->mtime_ns;
    return OS_OK;
}

static OsError open_to_look(WinPath *path, bool follow, HANDLE *out)
{
    DWORD flags = FILE_FLAG_BACKUP_SEMANTICS | (follow ? 0 : FILE_FLAG_OPEN_REPARSE_POINT);
    OsError error = OS_OK;
    while ((*out = CreateFileW(path->text, FILE_READ_ATTRIBUTES, SHARE_ALL, NULL, OPEN_EXISTING,
                               flags, NULL)) == INVALID_HANDLE_VALUE) {
        /* The Store's aliases, such as python.exe, can be started but not followed. */
        if (follow && GetLastError() == ERROR_CANT_ACCESS_FILE)
            return open_to_look(path, false, out);
        if (!win_detour(path, &error))
            return error == OS_BAD_NAME ? OS_NOT_FOUND : error;
    }
    return OS_OK;
}

static bool is_system_link(const WinPath *path, HANDLE handle)
{
    DWORD attributes = GetFileAttributesW(path->text);
    FILE_ATTRIBUTE_TAG_INFO tag = {0};
    if (attributes == INVALID_FILE_ATTRIBUTES || !(attributes & FILE_ATTRIBUTE_REPARSE_POINT))
        return false;
    GetFileInformationByHandleEx(handle, FileAttributeTagInfo, &tag, sizeof tag);
    return kind_of(attributes, tag.ReparseTag) == OS_KIND_LINK;
}

OsError win_stat(WinPath *path, bool follow, OsStat *out)
{
    HANDLE handle;
    *out = (OsStat){0};
    OsError error = open_to_look(path, follow, &handle);
    if (error)
        return error;
    error = os_file_stat((OsFile){(intptr_t)handle}, out);
    if (!error && !follow && is_system_link(path, handle))
        out->kind = OS_KIND_LINK;
    CloseHandle(handle);

    char target[OS_PATH_MAX];
    if (out->kind != OS_KIND_FILE || !win_read_private_link(path->text, out->size, target))
        return error;
    if (!follow) {
        out->kind = OS_KIND_LINK;
        return OS_OK;
    }
    WIN32_FILE_ATTRIBUTE_DATA data;
    *out = (OsStat){0};
    error = win_resolve(path, &data);
    return error ? error : win_stat(path, true, out);
}

static OsError stat_by_name(OsDir base, const char *name, bool follow, OsStat *out)
{
    WinPath path;
    *out = (OsStat){0};
    OsError error = win_path(base, name, &path);
    return error == OS_BAD_NAME ? OS_NOT_FOUND : error ? error : win_stat(&path, follow, out);
}

OsError os_stat(OsDir base, const char *path, OsStat *out)
{
    return stat_by_name(base, path, true, out);
}

OsError os_lstat(OsDir base, const char *path, OsStat *out)
{
    return stat_by_name(base, path, false, out);
}

static OsError find_folder(OsDir base, const char *name, WinPath *out)
{
    WIN32_FILE_ATTRIBUTE_DATA data = {0};
    OsError error = win_path(base, name, out);
    if (!error)
        error = win_resolve(out, &data);
    out->hops = 0;
    return error || data.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? error : OS_NOT_DIR;
}

/* An OsDir is its path: the Win32 calls take no folder to start from, and a handle would keep the
 * folders above from being renamed. */
OsError os_dir_open(const char *path, OsDir *out)
{
    WinPath *folder = malloc(sizeof *folder);
    OsError error = folder ? find_folder(OS_CWD, path, folder) : OS_NO_MEMORY;
    *out = error ? OS_CWD : (OsDir){(intptr_t)folder};
    if (error)
        free(folder);
    return error;
}

void os_dir_close(OsDir dir)
{
    if (dir.handle != OS_CWD.handle)
        free((WinPath *)dir.handle); /* NOLINT(performance-no-int-to-ptr) */
}

/* `pattern` ends in the `*` that found the entry. */
static OsKind entry_kind(const WinPath *pattern, const WIN32_FIND_DATAW *entry)
{
    OsKind kind = kind_of(entry->dwFileAttributes, entry->dwReserved0);
    uint64_t size = win_size(entry->nFileSizeHigh, entry->nFileSizeLow);
    if (kind != OS_KIND_FILE || size != PRIVATE_LINK_SIZE)
        return kind;
    char target[OS_PATH_MAX];
    WinPath path = *pattern;
    bool is_link = !win_path_append(&path, L"..") && !win_path_append(&path, entry->cFileName) &&
                   win_read_private_link(path.text, size, target);
    return is_link ? OS_KIND_LINK : kind;
}

OsError os_list(OsDir base, const char *path, OsEntryVisitor visit, void *context)
{
    WinPath pattern;
    OsError error = find_folder(base, path, &pattern);
    if (error || (error = win_path_append(&pattern, L"*")))
        return error;
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileExW(pattern.text, FindExInfoBasic, &entry, FindExSearchNameMatch,
                                     NULL, FIND_FIRST_EX_LARGE_FETCH);
    if (search == INVALID_HANDLE_VALUE) /* the top of a drive has no "." */
        return win_check(GetLastError() == ERROR_FILE_NOT_FOUND);
    do {
        char name[MAX_PATH * 3];
        WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1, name, sizeof name, NULL, NULL);
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            visit(context, name, entry_kind(&pattern, &entry));
    } while (FindNextFileW(search, &entry));
    error = win_check(GetLastError() == ERROR_NO_MORE_FILES);
    FindClose(search);
    return error;
}

OsError os_real_path(const char *path, char out[OS_PATH_MAX])
{
    WinPath found;
    WIN32_FILE_ATTRIBUTE_DATA data;
    HANDLE handle;
    OsError error = win_path(OS_CWD, path, &found);
    if (error || (error = win_resolve(&found, &data)) ||
        (error = open_to_look(&found, true, &handle)))
        return error;
    wchar_t real[OS_PATH_MAX];
    DWORD length = GetFinalPathNameByHandleW(handle, real, OS_PATH_MAX, FILE_NAME_NORMALIZED);
    CloseHandle(handle);
    /* The drivers of some RAM disks do not answer. */
    return length >= OS_PATH_MAX ? OS_TOO_LONG : win_path_to_utf8(length ? real : found.text, out);
}

/* The system keeps the folder as it was typed, in any case and perhaps with short names. */
OsError os_get_cwd(char out[OS_PATH_MAX])
{
    return os_real_path(".", out);
}

OsError os_set_cwd(const char *path)
{
    WinPath folder;
    wchar_t plain[ARRAYSIZE(folder.text)];
    OsError error = find_folder(OS_CWD, path, &folder);
    if (error)
        return error;
    win_path_plain(&folder, plain);
    return win_check(SetCurrentDirectoryW(plain));
}

int64_t os_file_clock_ns(void)
{
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return win_ticks_to_ns(win_ticks(now));
}
