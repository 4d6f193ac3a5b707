#include "os/win32/program.h"

#include "os/machine.h"
#include "os/traits.h"

#include <stdio.h>

const char *win_find_variable(const char *const *env, const char *name)
{
    for (size_t length = strlen(name); *env; env++) {
        if (_strnicmp(*env, name, length) == 0 && (*env)[length] == '=')
            return *env + length + 1;
    }
    return NULL;
}

static bool is_file(OsDir base, const char *name, WinPath *out)
{
    WIN32_FILE_ATTRIBUTE_DATA data;
    return !win_path(base, name, out) && !win_resolve(out, &data) &&
           !(data.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY);
}

/* A name that ends like a program is taken as it is. Any other gets each ending in turn. */
static bool try_endings(OsDir base, const char *folder, size_t folder_length, const char *name,
                        WinPath *out)
{
    const char *dot = strrchr(name, '.');
    bool has_ending = false;
    for (const char *const *suffix = os_traits.program_suffixes; dot && *suffix; suffix++)
        has_ending |= _stricmp(dot, *suffix) == 0;
    for (const char *const *suffix = os_traits.program_suffixes; *suffix; suffix++) {
        char path[OS_PATH_MAX + 1]; /* what is cut off here is still too long */
        snprintf(path, sizeof path, "%.*s%s%s%s", (int)folder_length, folder,
                 folder_length ? "/" : "", name, has_ending ? "" : *suffix);
        bool found = is_file(base, path, out);
        if (found || has_ending)
            return found;
    }
    return false;
}

static bool search(OsDir base, const char *folders, const char *name, WinPath *out)
{
    for (size_t length; *folders; folders += length + (folders[length] != 0)) {
        length = strcspn(folders, ";");
        size_t quote = length > 1 && folders[0] == '"' && folders[length - 1] == '"';
        if (length && try_endings(base, folders + quote, length - 2 * quote, name, out))
            return true;
    }
    return false;
}

bool win_find_system_program(const char *name, WinPath *out)
{
    wchar_t wide[MAX_PATH] = L"";
    char system[OS_PATH_MAX];
    OsDir base;
    GetSystemDirectoryW(wide, MAX_PATH);
    if (win_path_to_utf8(wide, system) || os_dir_open(system, &base))
        return false;
    bool found = search(base, ".;..;WindowsPowerShell/v1.0", name, out);
    os_dir_close(base);
    return found;
}

/* CreateProcess would go by this process's PATH, and try the current folder first. */
static bool find_file(const OsCommand *command, OsDir base, WinPath *out)
{
    const char *name = command->argv[0], *folders = win_find_variable(command->env, "PATH");
    if (strpbrk(name, "/\\"))
        return try_endings(base, "", 0, name, out) || is_file(base, name, out);
    return (folders && search(base, folders, name, out)) || win_find_system_program(name, out);
}

/* The first line of a script after its "#!", or false. */
static bool read_interpreter_line(const WinPath *file, char line[MAX_PATH])
{
    HANDLE handle = CreateFileW(file->text, GENERIC_READ, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    if (handle == INVALID_HANDLE_VALUE)
        return false;
    DWORD got = 0;
    bool is_script = ReadFile(handle, line, 2, &got, NULL) && got == 2 && line[0] == '#' &&
                     line[1] == '!' && ReadFile(handle, line, MAX_PATH - 1, &got, NULL);
    CloseHandle(handle);
    line[got] = '\0';
    line[strcspn(line, "\r\n")] = '\0';
    return is_script;
}

/* Ends the first word of `*rest`, and returns its last part. */
static char *take_program_name(char **rest)
{
    char *word = *rest + strspn(*rest, " \t"), *end = word + strcspn(word, " \t");
    *rest = end + strspn(end, " \t");
    *end = '\0';
    char *slash = strrchr(word, '/');
    return slash ? slash + 1 : word;
}

/* The system's bash.exe starts Linux, and the Store's python3.exe offers to install Python. */
static bool is_redirector(const WinPath *program)
{
    return win_ends_with(program->text, L"\\System32\\bash.exe") ||
           win_ends_with(program->text, L"\\WindowsApps\\bash.exe") ||
           win_ends_with(program->text, L"\\WindowsApps\\python3.exe");
}

static bool find_interpreter(const OsCommand *command, OsDir base, const char *name, WinPath *out)
{
    bool is_shell = strcmp(name, "sh") == 0 || strcmp(name, "bash") == 0;
    const char *chosen = is_shell ? os_getenv("BAZEL_SH") : NULL;
    if (chosen && *chosen)
        return try_endings(base, "", 0, chosen, out);
    const char *const names[] = {is_shell ? "bash" : name,
                                 strcmp(name, "python3") ? name : "python"};
    const char *const paths[] = {win_find_variable(command->env, "PATH"), os_getenv("PATH")};
    for (size_t i = 0; i < ARRAYSIZE(paths) * ARRAYSIZE(names); i++) {
        const char *folders = paths[i / ARRAYSIZE(names)];
        if (folders && search(base, folders, names[i % ARRAYSIZE(names)], out) &&
            !is_redirector(out))
            return true;
    }
    return false;
}

OsError win_find_program(const OsCommand *command, OsDir base, WinProgram *out)
{
    out->option = NULL;
    out->script[0] = '\0';
    if (!find_file(command, base, &out->file))
        return OS_NOT_FOUND;
    if (win_ends_with(out->file.text, L".exe") || !read_interpreter_line(&out->file, out->line))
        return OS_OK;
    char *rest = out->line, *name = take_program_name(&rest);
    if (strcmp(name, "env") == 0)
        name = take_program_name(&rest);
    out->option = *rest ? rest : NULL;
    OsError error = win_path_to_utf8(out->file.text, out->script);
    return error || find_interpreter(command, base, name, &out->file) ? error : OS_BAD_PROGRAM;
}
