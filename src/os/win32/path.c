#include "os/win32/path.h"

enum { MOST_HOPS = 40 };

static bool is_slash(wchar_t c)
{
    return c == L'\\' || c == L'/';
}

static bool has_drive(const wchar_t *text)
{
    return (text[0] | 0x20) >= L'a' && (text[0] | 0x20) <= L'z' && text[1] == L':';
}

/* Of "\\?\" and "\??\", which switch off the system's own parsing. */
static size_t prefix_length(const wchar_t *text)
{
    bool found = is_slash(text[0]) && (is_slash(text[1]) || text[1] == L'?') && text[2] == L'?' &&
                 is_slash(text[3]);
    return found ? 4 : 0;
}

static bool is_unc_prefix(const wchar_t *text)
{
    return _wcsnicmp(text, L"UNC", 3) == 0 && is_slash(text[3]);
}

/* Where the last part starts, less its backslash. */
static size_t parent_end(const WinPath *path, size_t end)
{
    while (end > path->root && path->text[--end] != L'\\')
        ;
    return end;
}

static OsError add_part(WinPath *path, const wchar_t *part, size_t length)
{
    if (path->length + 1 + length >= OS_PATH_MAX)
        return OS_TOO_LONG;
    /* The system would take what follows a colon for a hidden stream of the file before it. */
    if (wmemchr(part, L':', length))
        return OS_BAD_NAME;
    path->text[path->length++] = L'\\';
    wmemcpy(path->text + path->length, part, length);
    path->length += length;
    return OS_OK;
}

OsError win_path_append(WinPath *path, const wchar_t *name)
{
    OsError error = OS_OK;
    if (path->length == path->root + 1)
        path->length = path->root;
    for (size_t length; !error && *name; name += length + (name[length] != 0)) {
        length = wcscspn(name, L"\\/");
        if (length == 2 && name[0] == L'.' && name[1] == L'.')
            path->length = parent_end(path, path->length);
        else if (length > 1 || (length == 1 && name[0] != L'.'))
            error = add_part(path, name, length);
    }
    /* Without its backslash, a root names the volume and not its folder. */
    if (path->length == path->root)
        path->text[path->length++] = L'\\';
    path->text[path->length] = 0;
    return error;
}

static void start_with(WinPath *out, const wchar_t *text)
{
    wcscpy(out->text, text);
    out->length = out->root = wcslen(text);
    out->hops = 0;
}

static OsError parse_share(const wchar_t *text, WinPath *out)
{
    start_with(out, L"\\\\?\\UNC");
    for (int part = 0; part < 2; part++) {
        size_t length = wcscspn(text, L"\\/");
        OsError error = length ? add_part(out, text, length) : OS_NOT_FOUND;
        if (error)
            return error;
        text += length + (text[length] != 0);
    }
    out->root = out->length;
    return win_path_append(out, text);
}

static bool is_absolute(const wchar_t *text)
{
    return prefix_length(text) || (has_drive(text) && is_slash(text[2])) ||
           (is_slash(text[0]) && is_slash(text[1]));
}

static OsError parse_absolute(const wchar_t *text, WinPath *out)
{
    size_t prefix = prefix_length(text);
    if (has_drive(text + prefix)) {
        start_with(out, (wchar_t[]){L'\\', L'\\', L'?', L'\\', text[prefix], L':', 0});
        return win_path_append(out, text + prefix + 2);
    }
    if (prefix ? is_unc_prefix(text + prefix) : text[2] != L'.' || !is_slash(text[3]))
        return parse_share(text + (prefix ? prefix + 4 : 2), out);
    start_with(out, text); /* a device, or a volume that has no letter */
    return OS_OK;
}

static void copy_path(WinPath *to, const WinPath *from)
{
    wmemcpy(to->text, from->text, from->length + 1);
    to->length = from->length;
    to->root = from->root;
    to->hops = from->hops;
}

/* `base` may be NULL. */
static OsError parse(const WinPath *base, const char *path, WinPath *out)
{
    wchar_t text[OS_PATH_MAX], full[OS_PATH_MAX];
    if (!*path)
        return OS_NOT_FOUND;
    if (strcmp(path, "/dev/null") == 0)
        path = "//./NUL";
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, text, OS_PATH_MAX))
        return GetLastError() == ERROR_INSUFFICIENT_BUFFER ? OS_TOO_LONG : OS_BAD_NAME;
    if (is_absolute(text))
        return parse_absolute(text, out);
    if (base && !is_slash(text[0])) {
        copy_path(out, base);
        return win_path_append(out, text);
    }
    DWORD length = GetFullPathNameW(text, OS_PATH_MAX, full, NULL);
    if (length == 0 || length >= OS_PATH_MAX)
        return length ? OS_TOO_LONG : win_check(false);
    return parse_absolute(full, out);
}

OsError win_path(OsDir base, const char *path, WinPath *out)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return parse(base.handle == OS_CWD.handle ? NULL : (const WinPath *)base.handle, path, out);
}

OsError win_path_beside(const WinPath *link, const char *target, WinPath *out)
{
    WinPath folder;
    copy_path(&folder, link);
    win_path_append(&folder, L"..");
    return parse(&folder, target, out);
}

OsError win_path_to_utf8(const wchar_t *text, char out[OS_PATH_MAX])
{
    size_t prefix = prefix_length(text);
    bool is_share = prefix && is_unc_prefix(text + prefix);
    if (is_share)
        text += prefix + 2; /* the C becomes a slash */
    else if (has_drive(text + prefix))
        text += prefix;
    if (!WideCharToMultiByte(CP_UTF8, 0, text, -1, out, OS_PATH_MAX, NULL, NULL))
        return OS_TOO_LONG;
    if (is_share)
        out[0] = '/';
    else if (has_drive(text))
        out[0] &= ~0x20;
    for (char *slash = out; (slash = strchr(slash, '\\'));)
        *slash = '/';
    return OS_OK;
}

void win_path_plain(const WinPath *path, wchar_t out[OS_PATH_MAX + 16])
{
    bool is_share = is_unc_prefix(path->text + 4);
    wcscpy(out, path->text + (is_share ? 6 : has_drive(path->text + 4) ? 4 : 0));
    if (is_share)
        out[0] = L'\\';
}

bool win_read_private_link(const wchar_t *path, uint64_t size, char target[OS_PATH_MAX])
{
    if (size != PRIVATE_LINK_SIZE)
        return false;
    HANDLE file = CreateFileW(path, GENERIC_READ, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    char bytes[PRIVATE_LINK_SIZE];
    DWORD got = 0;
    ReadFile(file, bytes, sizeof bytes, &got, NULL);
    CloseHandle(file);
    size_t magic = strlen(PRIVATE_LINK_MAGIC);
    if (got != sizeof bytes || memcmp(bytes, PRIVATE_LINK_MAGIC, magic) != 0)
        return false;
    memcpy(target, bytes + magic, OS_PATH_MAX);
    return target[OS_PATH_MAX - 1] == '\0';
}

/* Gives OS_NOT_DIR unless the first `end` characters name a private link. */
static OsError pass_through(WinPath *path, size_t end, const WIN32_FILE_ATTRIBUTE_DATA *data)
{
    char target[OS_PATH_MAX];
    WinPath link, resolved;
    copy_path(&link, path);
    link.text[link.length = end] = 0;
    if (!win_read_private_link(link.text, win_size(data->nFileSizeHigh, data->nFileSizeLow),
                               target))
        return OS_NOT_DIR;
    OsError error =
        path->hops < MOST_HOPS ? win_path_beside(&link, target, &resolved) : OS_LINK_LOOP;
    if (!error)
        error = win_path_append(&resolved, path->text + end);
    if (error)
        return error;
    resolved.hops = path->hops + 1;
    copy_path(path, &resolved);
    return OS_OK;
}

bool win_detour(WinPath *path, OsError *error)
{
    DWORD code = GetLastError();
    *error = win_check(false);
    /* With ERROR_FILE_NOT_FOUND, all but the last part are folders. */
    if (code != ERROR_PATH_NOT_FOUND && code != ERROR_DIRECTORY)
        return false;
    for (size_t end = path->length; (end = parent_end(path, end)) > path->root;) {
        WIN32_FILE_ATTRIBUTE_DATA data;
        path->text[end] = 0;
        bool exists = GetFileAttributesExW(path->text, GetFileExInfoStandard, &data);
        path->text[end] = L'\\';
        if (exists ? data.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY
                   : GetLastError() == ERROR_FILE_NOT_FOUND)
            return false;
        if (exists)
            return (*error = pass_through(path, end, &data)) == OS_OK;
    }
    return false;
}

OsError win_attributes(WinPath *path, WIN32_FILE_ATTRIBUTE_DATA *out)
{
    OsError error = OS_OK;
    while (!GetFileAttributesExW(path->text, GetFileExInfoStandard, out))
        if (!win_detour(path, &error))
            return error == OS_BAD_NAME ? OS_NOT_FOUND : error;
    return OS_OK;
}

OsError win_resolve(WinPath *path, WIN32_FILE_ATTRIBUTE_DATA *out)
{
    for (;;) {
        OsError error = win_attributes(path, out);
        if (error || out->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ||
            out->nFileSizeLow != PRIVATE_LINK_SIZE)
            return error;
        error = pass_through(path, path->length, out);
        if (error)
            return error == OS_NOT_DIR ? OS_OK : error;
    }
}
