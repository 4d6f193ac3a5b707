#include "os/win32/command.h"

#include "os/machine.h"
#include "os/win32/program.h"

/* CreateProcess takes no long path for a folder, nor do most programs expect to have one. So a
 * long one gets short names, where the volume keeps them. Returns whether it was long. */
static bool shorten(WinPath *path)
{
    if (path->length < MAX_PATH)
        return false;
    DWORD length = GetShortPathNameW(path->text, path->text, ARRAYSIZE(path->text));
    if (length > 0 && length < ARRAYSIZE(path->text))
        path->length = length;
    return true;
}

/* ---- The line ---- */

typedef enum {
    STYLE_C,      /* Microsoft's C runtime: backslashes are doubled only before a quote */
    STYLE_CYGWIN, /* and MSYS2: between quotes, every backslash is doubled */
    STYLE_BATCH,  /* a script of cmd.exe: a quote is doubled, and % must not expand */
} Style;

static void add_char(WinCommand *out, wchar_t c, size_t count)
{
    for (; count > 0; count--, out->length++) {
        if (out->length < MOST_LINE_CHARS)
            out->line[out->length] = c;
    }
}

static void add_text(WinCommand *out, const wchar_t *text)
{
    for (; *text; text++)
        add_char(out, *text, 1);
}

/* Besides blanks, this guards what cmd.exe acts on, and what the runtimes of MinGW and Cygwin would
 * expand as a pattern. */
static bool needs_quotes(const wchar_t *word, Style style)
{
    return !*word || wcspbrk(word, L" \t\r\n\"'&|<>^()*?[]{}~") ||
           (style == STYLE_BATCH && wcspbrk(word, L"%!,;="));
}

static void add_word(WinCommand *out, const wchar_t *word, Style style)
{
    if (!needs_quotes(word, style)) {
        add_text(out, word);
        return;
    }
    add_char(out, L'"', 1);
    for (;; word++) {
        size_t backslashes = wcsspn(word, L"\\");
        word += backslashes;
        bool doubled = style == STYLE_CYGWIN || !*word || *word == L'"';
        add_char(out, L'\\', doubled ? 2 * backslashes : backslashes);
        if (!*word)
            break;
        if (*word == L'"')
            add_char(out, style == STYLE_BATCH ? L'"' : L'\\', 1);
        /* An empty piece of %cd% follows, and takes the sign that would have begun a variable. */
        if (*word == L'%' && style == STYLE_BATCH)
            add_text(out, L"%%cd:~,");
        add_char(out, *word, 1);
    }
    add_char(out, L'"', 1);
}

static bool has_neighbour(const WinPath *program, const char *name)
{
    WinPath path;
    return !win_path_beside(program, name, &path) &&
           GetFileAttributesW(path.text) != INVALID_FILE_ATTRIBUTES;
}

/* The two runtimes agree unless there is a backslash. Git's bin/bash.exe only passes its line on to
 * the one in usr/bin. */
static Style style_of(const WinPath *program, const char *const *argv)
{
    if (win_ends_with(program->text, L".bat") || win_ends_with(program->text, L".cmd"))
        return STYLE_BATCH;
    bool differ = false;
    while (!differ && *++argv)
        differ = strstr(*argv, "\\\\") != NULL;
    bool is_cygwin = differ && (has_neighbour(program, "msys-2.0.dll") ||
                                has_neighbour(program, "cygwin1.dll") ||
                                (win_ends_with(program->text, L"sh.exe") &&
                                 has_neighbour(program, "../usr/bin/msys-2.0.dll")));
    return is_cygwin ? STYLE_CYGWIN : STYLE_C;
}

/* cmd.exe knows no escapes. It drops the outer quotes of what follows /c, and runs the rest. */
static bool is_cmd_script(const WinPath *program, const char *const *word)
{
    return !word[1] && _stricmp(word[-1], "/c") == 0 && win_ends_with(program->text, L"\\cmd.exe");
}

static OsError add_arguments(const WinPath *program, const char *const *argv, Style style,
                             WinCommand *out)
{
    for (const char *const *word = argv + 1; *word; word++) {
        if (style == STYLE_BATCH && strpbrk(*word, "\r\n"))
            return OS_INVALID; /* it would end the command */
        wchar_t *wide = win_widen(*word);
        if (!wide)
            return OS_NO_MEMORY;
        add_char(out, L' ', 1);
        if (is_cmd_script(program, word)) {
            add_char(out, L'"', 1);
            add_text(out, wide);
            add_char(out, L'"', 1);
        } else {
            add_word(out, wide, style);
        }
        free(wide);
    }
    return OS_OK;
}

static OsError make_line(WinProgram *found, const char *const *argv, WinCommand *out)
{
    WinPath *program = &found->file;
    Style style = style_of(program, argv);
    bool was_long = shorten(program);
    win_path_plain(program, out->program);
    if (style == STYLE_BATCH) {
        WinPath shell;
        if (!win_find_system_program("cmd.exe", &shell))
            return OS_NOT_FOUND;
        add_text(out, L"cmd.exe /d /e:on /v:off /s /c \"");
        add_word(out, out->program, style);
        win_path_plain(&shell, out->program);
    } else { /* the first word has no escapes, and needs none */
        bool quoted = wcschr(out->program, L' ');
        add_char(out, L'"', quoted);
        add_text(out, out->program);
        add_char(out, L'"', quoted);
        /* Wine expands the short names of a plain path again, and then starts the wrong file. */
        if (was_long)
            wcscpy(out->program, program->text);
    }
    const char *script = found->script[0] ? found->script : NULL;
    const char *const before[] = {"", found->option ? found->option : script,
                                  found->option ? script : NULL, NULL};
    OsError error = add_arguments(program, before, style, out);
    if (!error)
        error = add_arguments(program, argv, style, out);
    add_char(out, L'"', style == STYLE_BATCH);
    out->line[min(out->length, MOST_LINE_CHARS)] = 0;
    return error || out->length <= MOST_LINE_CHARS ? error : OS_TOO_LONG;
}

/* ---- The variables ---- */

static int compare_names(const void *a, const void *b)
{
    const wchar_t *first = *(wchar_t *const *)a, *second = *(wchar_t *const *)b;
    return CompareStringOrdinal(first, (int)wcscspn(first, L"="), second,
                                (int)wcscspn(second, L"="), TRUE) -
           CSTR_EQUAL;
}

/* The block must be sorted. An empty one still has two NULs. */
static wchar_t *pack(wchar_t **entries, size_t count)
{
    size_t size = 2;
    for (size_t i = 0; i < count; i++) {
        if (!entries[i])
            return NULL;
        size += wcslen(entries[i]) + 1;
    }
    qsort(entries, count, sizeof *entries, compare_names);
    wchar_t *block = calloc(size, sizeof *block), *next = block;
    for (size_t i = 0; block && i < count; i++)
        next += wcslen(wcscpy(next, entries[i])) + 1;
    return block;
}

/* As in Bazel, a child always learns where the system is. Sockets and random numbers need that. */
static wchar_t *make_variables(const char *const *env)
{
    static const char *const needed[] = {"SYSTEMROOT", "SYSTEMDRIVE"};
    size_t given = 0, count = 0;
    while (env[given])
        given++;
    wchar_t **entries = calloc(given + ARRAYSIZE(needed), sizeof *entries);
    if (!entries)
        return NULL;
    for (; count < given; count++)
        entries[count] = win_widen(env[count]);
    for (size_t i = 0; i < ARRAYSIZE(needed); i++) {
        const char *own = os_getenv(needed[i]);
        if (own && !win_find_variable(env, needed[i]))
            entries[count++] = win_widen(own - strlen(needed[i]) - 1);
    }
    wchar_t *block = pack(entries, count);
    for (size_t i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return block;
}

OsError win_command_make(const OsCommand *command, WinCommand *out)
{
    out->length = 0;
    out->variables = make_variables(command->env);
    OsDir base;
    OsError error =
        out->variables ? os_dir_open(command->dir ? command->dir : ".", &base) : OS_NO_MEMORY;
    if (error)
        return error;
    WinPath dir;
    WinProgram program;
    win_path(base, ".", &dir);
    shorten(&dir);
    win_path_plain(&dir, out->dir);
    if (wcslen(out->dir) >= MAX_PATH - 1)
        error = OS_TOO_LONG;
    else if (!(error = win_find_program(command, base, &program)))
        error = make_line(&program, command->argv, out);
    os_dir_close(base);
    return error;
}

void win_command_free(WinCommand *command)
{
    free(command->variables);
}
