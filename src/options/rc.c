#include "options/rc.h"

#include "base/fs.h"
#include "base/path.h"
#include "options/scope.h"
#include "os/traits.h"

#include <ctype.h>

typedef struct {
    Str rest;
    Loc loc; /* of the start of `rest` */
} Cursor;

/* A file being read, and the import that named it. */
typedef struct Import {
    Str real_path;
    Loc named_at;
    unsigned depth;
    const struct Import *importer;
} Import;

static size_t line_end_size(Str text)
{
    if (str_starts_with(text, STR("\r\n")))
        return 2;
    return text.len && (text.ptr[0] == '\n' || text.ptr[0] == '\r');
}

static void advance(Cursor *at)
{
    size_t line_end = line_end_size(at->rest);
    at->rest = str_skip(at->rest, MAX(line_end, 1));
    at->loc.line += line_end > 0;
    at->loc.column = line_end ? 1 : at->loc.column + 1;
}

/* The next character, or NUL at the end of the line. Passes over continuations. */
static char peek(Cursor *at)
{
    while (str_starts_with(at->rest, STR("\\")) && line_end_size(str_skip(at->rest, 1))) {
        advance(at);
        advance(at);
    }
    return at->rest.len && !line_end_size(at->rest) ? at->rest.ptr[0] : '\0';
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

/* Bazel takes every backslash for an escape, and so reads C:\tmp as C:tmp. On a host that has such
 * paths, one that would escape the start of a name stays. `word` is what came before it. */
static bool separates_names(Str word, char next)
{
    if (!os_traits.takes_backslashes)
        return false;
    bool in_path = str_ends_with(word, STR(":")) ||
                   str_find(word, STR("%workspace%")) != STR_NPOS ||
                   str_ends_with(word, STR("..")) || str_find(word, STR(":\\")) != STR_NPOS;
    return isalnum((unsigned char)next) || next == '_' || next & 0x80 ||
           (in_path && !strchr("\\\"'# \t", next));
}

static RcWord read_word(Cursor *at)
{
    Buf text = {.arena = arena_forever()};
    Loc start = at->loc;
    char quote = '\0';
    for (char c; (c = peek(at)) && (quote || (!is_blank(c) && c != '#'));) {
        advance(at);
        if (c == '\\') {
            if (!peek(at))
                break;
            if (separates_names(buf_str(&text), at->rest.ptr[0]))
                buf_add_char(&text, c);
            buf_add_char(&text, at->rest.ptr[0]);
            advance(at);
        } else if (quote ? c == quote : c == '\'' || c == '"') {
            quote = quote ? '\0' : c;
        } else {
            buf_add_char(&text, c);
        }
    }
    if (quote)
        report(SEVERITY_WARNING, "unclosed-quote", start,
               "a %c is never closed, so this word runs to the end of the line", quote);
    return (RcWord){buf_str(&text), start};
}

static RcWords read_line(Cursor *at)
{
    RcWords words = {0};
    bool in_comment = false;
    for (char c; (c = peek(at));) {
        in_comment |= c == '#';
        if (in_comment || is_blank(c)) {
            advance(at);
            continue;
        }
        RcWord word = read_word(at);
        if (word.text.len)
            vec_push(arena_forever(), &words, word);
    }
    if (at->rest.len)
        advance(at);
    return words;
}

/* Warns of a line that no command will ever read. */
static void check_section(RcWord section)
{
    Str command, config;
    bool has_config = str_cut(section.text, ':', &command, &config);
    if (scope_find(command) || str_is(command, "common") || str_is(command, "always") ||
        (str_is(command, "startup") && !has_config))
        return;

    Diag warning;
    if (section.text.ptr[0] == '-') {
        diag_usage(&warning, "rc-line-without-command", section.loc,
                   "'" STR_FMT "' is ignored, as its line starts with no command",
                   STR_ARG(section.text));
        diag_fix(&warning, "start the line with 'build', or end the line above it with \\");
    } else if (str_is(command, "startup")) {
        diag_usage(&warning, "rc-startup-config", section.loc,
                   "this line is ignored, as startup flags cannot belong to a config");
    } else {
        StrList names = scope_commands(arena_forever());
        for (Str rest = STR("common always startup import try-import"), name;
             str_next(&rest, ' ', &name);)
            vec_push(arena_forever(), &names, name);
        diag_usage(&warning, "rc-unknown-command", section.loc,
                   "this line is ignored, as '" STR_FMT "' is not a command", STR_ARG(command));
        diag_suggest_nearest(&warning, command, names);
    }
    report_diag(SEVERITY_WARNING, &warning);
}

static void add_line(Rc *rc, RcWords words)
{
    Arena *arena = arena_forever();
    RcLine *line = ARENA_NEW(arena, RcLine);
    *line = (RcLine){words.items[0], {words.items + 1, words.count - 1}};
    check_section(line->section);

    MapValue *entry = str_map_put(arena, &rc->sections, line->section.text, NULL);
    if (!entry->pointer)
        entry->pointer = ARENA_NEW(arena, RcLines);
    RcLines *section = entry->pointer;
    vec_push(arena, section, line);
    vec_push(arena, &rc->lines, line);
}

static bool read_file(Rc *rc, Str path, bool optional, Import import, Diag *err);

static bool read_import(Rc *rc, RcWords words, const Import *importer, Diag *err)
{
    RcWord keyword = words.items[0];
    bool optional = str_is(keyword.text, "try-import");
    if (words.count != 2) {
        diag_usage(err, "bad-import", keyword.loc, STR_FMT " takes one path, and has %zu",
                   STR_ARG(keyword.text), words.count - 1);
        return diag_fix(err, "give each file a line, and quote a path that has spaces");
    }
    Str path = words.items[1].text;
    Import import = {
        .named_at = words.items[1].loc, .depth = importer->depth + 1, .importer = importer};
    if (str_drop_prefix(&path, STR("%workspace%/")) ||
        (os_traits.takes_backslashes && str_drop_prefix(&path, STR("%workspace%\\")))) {
        if (!rc->workspace.len)
            return optional || diag_usage(err, "bad-import", import.named_at,
                                          "%%workspace%% has no meaning outside a workspace");
        path = path_join(arena_forever(), rc->workspace, path);
    }
    Str whole = path_join(arena_forever(), rc->working_dir, path);
    vec_push(arena_forever(), &rc->imports,
             str_copy(arena_forever(), path_normalize(arena_forever(), whole)));
    return read_file(rc, path, optional || rc->imports_may_be_absent, import, err);
}

/* Bounds the recursion through imports, and the work that repeated imports can cause. */
static bool check_import(Rc *rc, const Import *import, Diag *err)
{
    for (const Import *outer = import->importer; outer; outer = outer->importer) {
        if (!str_equal(outer->real_path, import->real_path))
            continue;
        diag_usage(err, "import-cycle", import->named_at, "'" STR_FMT "' imports itself",
                   STR_ARG(import->real_path));
        for (const Import *link = import->importer; link != outer; link = link->importer)
            diag_note(err, link->named_at, "through the import of '" STR_FMT "'",
                      STR_ARG(link->real_path));
        return false;
    }
    if (import->depth > RC_MAX_IMPORT_DEPTH || ++rc->file_count > RC_MAX_FILES)
        return diag_usage(err, "too-many-imports", import->named_at,
                          "imports may nest %d deep and name %d files in all", RC_MAX_IMPORT_DEPTH,
                          RC_MAX_FILES);
    return true;
}

static bool read_text(Rc *rc, Str path, Str text, const Import *import, Diag *err)
{
    Cursor at = {str_skip_bom(text), {sym_intern(path), 1, 1}};
    if (str_find_char(text, '\0') != STR_NPOS) {
        diag_usage(err, "rc-not-text", (Loc){at.loc.file},
                   "this rc file holds NUL bytes, as one saved in UTF-16 does");
        return diag_fix(err, "save it as UTF-8");
    }
    while (at.rest.len) {
        RcWords words = read_line(&at);
        if (!words.count)
            continue;
        if (!str_is(words.items[0].text, "import") && !str_is(words.items[0].text, "try-import"))
            add_line(rc, words);
        else if (!read_import(rc, words, import, err))
            return false;
    }
    return true;
}

static bool read_file(Rc *rc, Str path, bool optional, Import import, Diag *err)
{
    Arena *arena = arena_forever();
    path = str_copy(arena, path_join(arena, rc->working_dir, path));
    OsStat stat;
    OsError error = fs_stat(path, &stat);
    if (optional && (error || stat.kind == OS_KIND_DIR))
        return true;
    Str text;
    if (error ? !fs_fail(err, "read the rc file", path, error)
              : !fs_read(arena, path, &text, err)) {
        err->exit_code = EXIT_USAGE;
        if (error == OS_NOT_FOUND && import.importer)
            diag_fix(err, "write try-import for a file that may be absent");
        return diag_locate(err, import.named_at);
    }

    import.real_path = fs_real_path(arena, path);
    if (!import.importer) {
        if (str_list_has(rc->roots, import.real_path))
            return true;
        vec_push(arena, &rc->roots, import.real_path);
    }
    return check_import(rc, &import, err) && read_text(rc, path, text, &import, err);
}

bool rc_read(Rc *rc, Str path, bool optional, Diag *err)
{
    return read_file(rc, path, optional, (Import){0}, err);
}

RcWords rc_split(Str line)
{
    return read_line(&(Cursor){line});
}

RcLines rc_section(const Rc *rc, Str section)
{
    const MapValue *entry = str_map_find(&rc->sections, section);
    return entry ? *(const RcLines *)entry->constant : (RcLines){0};
}
