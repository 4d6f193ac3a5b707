/* NAME.exe for a script on Windows: runs an interpreter on a file that lies beside it.
 *
 * The rule makes each program by writing these lines over the start of `settings` in a copy:
 *
 *     bash | python | none
 *     the interpreter: a path, a name on PATH, or "runfiles:" and a path among the runfiles;
 *         for none, why there is no interpreter
 *     the script's name after NAME, such as ".zip"
 */
#define WIN32_LEAN_AND_MEAN
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <windows.h>

enum { LONGEST = 32768 }; /* of a path, a variable and a command line */

#define TIMES_4(text) text text text text

/* The compiler must not act on what it sees here. */
static volatile char settings[] = "<launcher>" TIMES_4(TIMES_4(TIMES_4(TIMES_4("........"))));

/* Before 3.13, Python cannot run a zip64 archive, though its zipfile module reads one. */
static const wchar_t start_archive[] =
    L"import sys; sys.path[:] = filter(None, sys.path); import zipfile; del sys.argv[0]; "
    L"exec(zipfile.ZipFile(sys.argv[0]).read('__main__.py'), "
    L"{'__name__': '__main__', '__file__': sys.argv[0] + '/__main__.py'})";

static wchar_t self[LONGEST];

static void fail(const char *what, const wchar_t *subject)
{
    fprintf(stderr, "%ls: %s %ls\n", self, what, subject);
    exit(127);
}

static wchar_t *new_text(void)
{
    wchar_t *text = calloc(LONGEST, sizeof *text);
    if (!text)
        fail("out of", L"memory");
    return text;
}

static void append(wchar_t *text, const wchar_t *more)
{
    if (wcslen(text) + wcslen(more) >= LONGEST)
        fail("too long for Windows:", text);
    wcscat(text, more);
}

static wchar_t *join(const wchar_t *first, const wchar_t *second)
{
    wchar_t *text = new_text();
    append(text, first);
    append(text, second);
    return text;
}

static wchar_t *widen(const char *utf8, size_t length)
{
    wchar_t *text = new_text();
    MultiByteToWideChar(CP_UTF8, 0, utf8, (int)length, text, LONGEST - 1);
    return text;
}

static wchar_t *variable(const wchar_t *name)
{
    wchar_t *value = new_text();
    GetEnvironmentVariableW(name, value, LONGEST);
    return value;
}

static int exists(const wchar_t *path)
{
    return GetFileAttributesW(path) != INVALID_FILE_ATTRIBUTES;
}

static wchar_t *with_slashes(wchar_t *path)
{
    for (wchar_t *at = path; (at = wcschr(at, L'\\')) != NULL;)
        *at = L'/';
    return path;
}

static wchar_t *next_setting(size_t *at)
{
    char line[sizeof settings];
    size_t length = 0;
    for (; *at < sizeof settings && settings[*at] != '\n'; ++*at)
        line[length++] = settings[*at];
    ++*at;
    return widen(line, length);
}

/* A program's own runfiles come first: those in the environment may be its caller's. */
static void announce_runfiles(void)
{
    wchar_t *tree = join(self, L".runfiles"), *manifest = join(self, L".runfiles_manifest");
    if (!exists(tree) && !exists(manifest))
        return;
    SetEnvironmentVariableW(L"RUNFILES_DIR", exists(tree) ? tree : NULL);
    SetEnvironmentVariableW(L"RUNFILES_MANIFEST_FILE", exists(manifest) ? manifest : NULL);
}

static wchar_t *find_runfile(const wchar_t *name)
{
    wchar_t *path = join(variable(L"RUNFILES_DIR"), join(L"/", name));
    FILE *manifest = exists(path) ? NULL : _wfopen(variable(L"RUNFILES_MANIFEST_FILE"), L"rb");
    static char line[3 * LONGEST];
    size_t length = wcslen(name);
    while (manifest && fgets(line, sizeof line, manifest)) {
        wchar_t *entry = widen(line, strcspn(line, "\r\n"));
        if (wcsncmp(entry, name, length) == 0 && entry[length] == L' ')
            return entry + length + 1;
        free(entry);
    }
    return path;
}

/* Windows' own search would try its system folder first, whose bash.exe starts WSL. */
static wchar_t *find_on_path(const wchar_t *name)
{
    wchar_t *found = new_text();
    return SearchPathW(variable(L"PATH"), name, L".exe", LONGEST, found, NULL) ? found : NULL;
}

static wchar_t *find_interpreter(wchar_t *named, int is_bash)
{
    if (wcsncmp(named, L"runfiles:", 9) == 0)
        return find_runfile(named + 9);
    if (is_bash && variable(L"BAZEL_SH")[0])
        return variable(L"BAZEL_SH");
    if (wcschr(with_slashes(named), L'/') && exists(named))
        return named;

    /* The path may be one of the machine that built this program. */
    wchar_t *found = wcschr(named, L'/') ? NULL : find_on_path(named);
    if (!found)
        found = find_on_path(is_bash ? L"bash" : L"python");
    if (!found)
        fail("cannot find the interpreter", named);
    return found;
}

/* Between quotes, Bash halves all backslashes, and other programs only those before a quote. */
static void append_word(wchar_t *command, const wchar_t *word, int for_bash)
{
    append(command, command[0] ? L" \"" : L"\"");
    for (; *word; word++) {
        wchar_t after = word[wcsspn(word, L"\\")], same[] = {*word, 0};
        if (*word == L'"' || (*word == L'\\' && (for_bash || after == L'"' || !after)))
            append(command, L"\\");
        append(command, same);
    }
    append(command, L"\"");
}

/* As the C runtime splits a command line, but without its wildcards. NULL after the last word. */
static wchar_t *next_word(const wchar_t **at, int is_program)
{
    *at += wcsspn(*at, L" \t");
    if (!**at)
        return NULL;
    wchar_t *word = new_text(), *end = word;
    for (int is_quoted = 0; **at && (is_quoted || !wcschr(L" \t", **at)); ++*at) {
        size_t backslashes = is_program ? 0 : wcsspn(*at, L"\\");
        int before_quote = (*at)[backslashes] == L'"';
        for (size_t i = 0; before_quote && i < backslashes / 2; i++)
            *end++ = L'\\';
        *at += before_quote ? backslashes : 0;
        if (!before_quote || backslashes % 2)
            *end++ = **at;
        else if (is_quoted && !is_program && (*at)[1] == L'"')
            *end++ = *++*at;
        else
            is_quoted = !is_quoted;
    }
    return word;
}

/* The child gets Ctrl-C too, and decides. */
static BOOL WINAPI ignore(DWORD event)
{
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

static int run(const wchar_t *program, wchar_t *command)
{
    STARTUPINFOW start = {0};
    start.cb = sizeof start;
    start.dwFlags = STARTF_USESTDHANDLES;
    start.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
    start.hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
    start.hStdError = GetStdHandle(STD_ERROR_HANDLE);
    PROCESS_INFORMATION child;
    DWORD code = 127;
    SetConsoleCtrlHandler(ignore, TRUE);
    if (!CreateProcessW(program, command, NULL, NULL, TRUE, 0, NULL, NULL, &start, &child))
        fail("cannot start", program);
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &code);
    return (int)code;
}

int main(void)
{
    size_t at = 0;
    wchar_t *language = next_setting(&at), *named = next_setting(&at), *suffix = next_setting(&at);
    int is_bash = wcscmp(language, L"bash") == 0;
    GetModuleFileNameW(NULL, self, LONGEST);
    if (wcscmp(language, L"none") == 0) {
        fprintf(stderr, "%ls: %ls\n", self, named);
        return 1;
    }
    if (wcsncmp(self, L"\\\\?\\", 4) != 0)
        with_slashes(self);
    announce_runfiles();

    wchar_t *script = join(self, L""), *interpreter = find_interpreter(named, is_bash);
    *wcsrchr(script, L'.') = 0;
    append(script, suffix);

    /* MSYS2 keeps its tools beside Bash, and off Windows' PATH. */
    wchar_t *folder = with_slashes(join(interpreter, L"")), *slash = wcsrchr(folder, L'/');
    if (is_bash && slash) {
        *slash = 0;
        SetEnvironmentVariableW(L"PATH", join(join(folder, L";"), variable(L"PATH")));
    }

    wchar_t *command = new_text();
    append_word(command, interpreter, 0);
    if (wcscmp(suffix, L".zip") == 0) {
        append_word(command, L"-c", 0);
        append_word(command, start_archive, 0);
    }
    append_word(command, script, is_bash);
    const wchar_t *rest = GetCommandLineW();
    free(next_word(&rest, 1));
    for (wchar_t *word; (word = next_word(&rest, 0)) != NULL; free(word))
        append_word(command, word, is_bash);
    return run(interpreter, command);
}
