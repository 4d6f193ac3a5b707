/* A bash.exe for tests under Wine, where MSYS2's cannot fork. It has the host's bash do the work.
 *
 * Wine starts a program of its host but cannot wait for it. So a script gets the command, and the
 * two sides talk through files: NAME.out, NAME.err and at last NAME.code come back, and when
 * NAME.alive vanishes, as it does when this process is killed, the script kills the command. As
 * MSYS2 would, it turns Windows paths in arguments and variables into the host's.
 *
 * Under another name it stands in for any program: it then runs the script that has been appended
 * to its file, after a line "#script". */
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char name[64];

static HANDLE open_file(const char *suffix, DWORD access, DWORD creation, DWORD flags)
{
    char path[128];
    snprintf(path, sizeof path, "Z:%s.%s", name, suffix);
    return CreateFileA(path, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                       creation, flags, NULL);
}

/* Each such file goes when this process ends. */
static HANDLE make_file(const char *suffix)
{
    return open_file(suffix, GENERIC_READ | GENERIC_WRITE, CREATE_ALWAYS,
                     FILE_FLAG_DELETE_ON_CLOSE);
}

static void put(HANDLE file, const char *text, size_t size)
{
    DWORD count;
    WriteFile(file, text, (DWORD)size, &count, NULL);
}

static void put_text(HANDLE script, const char *text)
{
    put(script, text, strlen(text));
}

static void put_word(HANDLE script, const wchar_t *wide)
{
    static char text[1 << 17], quoted[1 << 19];
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, sizeof text, NULL, NULL);
    BOOL is_path = FALSE, is_search_path = strncmp(text, "PATH=", 5) == 0;
    char *end = quoted + sprintf(quoted, " '");
    for (const char *c = text; *c; c++) {
        if ((*c == 'Z' || *c == 'z') && c[1] == ':' && (c[2] == '/' || c[2] == '\\')) {
            is_path |= c++[2] == '\\';
        } else if (*c == '\'') {
            end += sprintf(end, "'\\''");
        } else {
            *end++ = *c == '\\' && is_path ? '/' : *c == ';' && is_search_path ? ':' : *c;
        }
    }
    strcpy(end, is_search_path ? ":/usr/bin:/bin'" : "'");
    put_text(script, quoted);
}

static BOOL is_same_file(HANDLE a, HANDLE b)
{
    BY_HANDLE_FILE_INFORMATION first, second;
    return GetFileInformationByHandle(a, &first) && GetFileInformationByHandle(b, &second) &&
           first.nFileIndexLow == second.nFileIndexLow;
}

static void put_own_script(HANDLE script)
{
    wchar_t self[4096];
    GetModuleFileNameW(NULL, self, ARRAYSIZE(self));
    if (wcscmp(wcsrchr(self, L'\\'), L"\\bash.exe") == 0)
        return;
    put_text(script, " -c 'eval \"$(LC_ALL=C sed \"1,/^#script$/d\" \"$0\")\"'");
    put_word(script, self);
}

/* Only a file is passed on, since a pipe may never end. */
static void copy_input(void)
{
    HANDLE from = GetStdHandle(STD_INPUT_HANDLE), to = make_file("in");
    char block[4096];
    for (DWORD count; GetFileType(from) == FILE_TYPE_DISK &&
                      ReadFile(from, block, sizeof block, &count, NULL) && count > 0;)
        put(to, block, count);
}

static void write_script(HANDLE script, wchar_t **argv, BOOL merge)
{
    wchar_t dir[MAX_PATH];
    GetCurrentDirectoryW(MAX_PATH, dir);
    put_text(script, "set -m; cd");
    put_word(script, dir);
    put_text(script, "\nenv -i");
    for (const wchar_t *entry = GetEnvironmentStringsW(); *entry; entry += wcslen(entry) + 1) {
        if (*entry != L'=')
            put_word(script, entry);
    }
    put_text(script, " 'LD_PRELOAD=" EXEC_LIBRARY "' /bin/bash");
    put_own_script(script);
    while (*++argv)
        put_word(script, *argv);
    put_text(script, merge ? " >>$1.out 2>&1" : " >>$1.out 2>>$1.err");
    put_text(script, " <$1.in &\n"
                     "child=$!; set +m\n"
                     "(while [[ -e $1.alive ]]; do sleep 0.2; done; kill -KILL -- -$child) &\n"
                     "wait $child; code=$?; kill $!; kill -KILL -- -$child\n"
                     "[[ ! -e $1.alive ]] || echo $code >>$1.code\n");
}

static void pass_on(HANDLE from, DWORD stream)
{
    char block[4096];
    for (DWORD count; ReadFile(from, block, sizeof block, &count, NULL) && count > 0;)
        put(GetStdHandle(stream), block, count);
}

int wmain(int argc, wchar_t **argv);
int wmain(int argc, wchar_t **argv)
{
    (void)argc;
    snprintf(name, sizeof name, "/tmp/thyme-bash-%lu-%lu", GetCurrentProcessId(), GetTickCount());
    HANDLE out = make_file("out"), err = make_file("err"), code = make_file("code");
    make_file("alive");
    copy_input();
    write_script(make_file("sh"), argv,
                 is_same_file(GetStdHandle(STD_OUTPUT_HANDLE), GetStdHandle(STD_ERROR_HANDLE)));

    char line[256], status[8] = "";
    snprintf(line, sizeof line, "bash -c \"exec /bin/bash %s.sh %s &>/dev/null\"", name, name);
    STARTUPINFOA start = {sizeof start};
    PROCESS_INFORMATION made;
    if (!CreateProcessA("Z:\\bin\\bash", line, NULL, NULL, FALSE, 0, NULL, NULL, &start, &made))
        return 127;
    for (DWORD count = 0; count == 0;) {
        Sleep(3);
        ReadFile(code, status, sizeof status - 1, &count, NULL);
        pass_on(out, STD_OUTPUT_HANDLE);
        pass_on(err, STD_ERROR_HANDLE);
    }
    return (int)strtol(status, NULL, 10);
}
