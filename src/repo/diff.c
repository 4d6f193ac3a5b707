#include "repo/diff.h"

typedef struct {
    Arena *arena;
    Str rest;
    Loc loc; /* of the line last taken */
    Diff *diff;
    bool in_git_header; /* after `diff --git`, and before the names or hunks of that file */
} Parser;

static bool take_line(Parser *p, Str *line)
{
    if (!str_next(&p->rest, '\n', line))
        return false;
    str_drop_suffix(line, STR("\r"));
    p->loc.line++;
    return true;
}

static bool malformed(const Parser *p, const char *fault, Diag *err)
{
    return diag_set(err, "bad-patch", p->loc, "%s", fault);
}

static bool is_octal(char c)
{
    return c >= '0' && c <= '7';
}

/* Takes a name that git has quoted as a C string off `text`. */
static Str take_quoted(Arena *arena, Str *text)
{
    Buf name = {.arena = arena};
    size_t i = 1;
    while (i < text->len && text->ptr[i] != '"') {
        const char *at = text->ptr + i;
        if (at[0] != '\\' || i + 1 == text->len) {
            buf_add_char(&name, at[0]);
            i++;
        } else if (i + 3 < text->len && is_octal(at[1]) && is_octal(at[2]) && is_octal(at[3])) {
            buf_add_char(&name, (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0')));
            i += 4;
        } else {
            buf_add_char(&name, (char)(at[1] == 't' ? '\t' : at[1] == 'n' ? '\n' : at[1]));
            i += 2;
        }
    }
    *text = str_skip(*text, MIN(i + 1, text->len));
    return buf_str(&name);
}

/* The name on a `---` or `+++` line, which a tab and a time may follow. */
static Str header_name(Arena *arena, Str text)
{
    Str name, time;
    if (str_starts_with(text, STR("\"")))
        return take_quoted(arena, &text);
    str_cut(text, '\t', &name, &time);
    name = str_trim(name);
    return str_is(name, "/dev/null") ? (Str){0} : name;
}

/* These names count only for a file without hunks. Unquoted ones may hold spaces. */
static void parse_git_names(Arena *arena, Str text, FileDiff *file)
{
    if (str_starts_with(text, STR("\""))) {
        file->old_name = take_quoted(arena, &text);
    } else {
        size_t end = MIN(str_find(text, STR(" b/")), str_find(text, STR(" \"")));
        file->old_name = str_prefix(text, end == STR_NPOS ? text.len / 2 : end);
        text = str_skip(text, file->old_name.len);
    }
    file->new_name = header_name(arena, str_trim(text));
}

static uint32_t parse_mode(Str text)
{
    uint32_t mode = 0;
    for (size_t i = 0; i < text.len && is_octal(text.ptr[i]); i++)
        mode = mode << 3 | (uint32_t)(text.ptr[i] - '0');
    return mode;
}

static bool parse_git_header_line(const Parser *p, Str line, FileDiff *file, Diag *err)
{
    enum { TYPE_MASK = 0170000, REGULAR = 0100000 };
    bool is_new = str_drop_prefix(&line, STR("new file mode "));
    if (is_new || str_drop_prefix(&line, STR("new mode "))) {
        if ((parse_mode(line) & TYPE_MASK) != REGULAR)
            return malformed(p, "patches of links and submodules need patch_tool = \"git apply\"",
                             err);
        file->mode = parse_mode(line) & 0777;
    }
    if (is_new)
        file->old_name = (Str){0};
    if (str_starts_with(line, STR("deleted file mode ")))
        file->new_name = (Str){0};
    file->is_rename |= str_starts_with(line, STR("rename from "));
    file->is_copy |= str_starts_with(line, STR("copy from "));
    if (str_is(line, "GIT binary patch") || str_starts_with(line, STR("Binary files ")))
        return malformed(p, "binary patches need patch_tool = \"git apply\"", err);
    return true;
}

/* "12,3" or "12". */
static bool parse_range(Str text, int64_t *first, int64_t *count)
{
    Str start, length;
    *count = 1;
    return (!str_cut(text, ',', &start, &length) || str_to_int(length, count)) &&
           str_to_int(start, first) && *first >= 0 && *count >= 0;
}

static void take_newline_note(Parser *p, Hunk *hunk)
{
    Str note;
    if (str_starts_with(p->rest, STR("\\")) && take_line(p, &note))
        vec_last(&hunk->lines).lacks_newline = true;
}

static bool parse_hunk(Parser *p, Str header, FileDiff *file, Diag *err)
{
    Str old_range, new_range;
    int64_t old_first, old_count, new_first, new_count;
    if (!str_cut(header, ' ', &old_range, &header) || !str_drop_prefix(&header, STR("+")) ||
        !str_cut(header, ' ', &new_range, &header) ||
        !parse_range(old_range, &old_first, &old_count) ||
        !parse_range(new_range, &new_first, &new_count))
        return malformed(p, "this is not a hunk header such as `@@ -1,3 +1,4 @@`", err);

    Hunk hunk = {p->loc, (size_t)(old_count && old_first ? old_first - 1 : old_first)};
    Str line;
    while ((old_count > 0 || new_count > 0) && take_line(p, &line)) {
        /* Editors drop the space of an empty line of context. */
        HunkLine entry = {.mark = (char)(line.len ? line.ptr[0] : ' '),
                          .text = str_skip(line, MIN(1, line.len))};
        old_count -= entry.mark != '+';
        new_count -= entry.mark != '-';
        if (!entry.mark || !strchr(" +-", entry.mark) || old_count < 0 || new_count < 0)
            return malformed(p, "this line does not fit the counts in its hunk's header", err);
        vec_push(p->arena, &hunk.lines, entry);
        take_newline_note(p, &hunk);
    }
    /* They also drop such lines altogether at the end of the file. */
    enum { USUAL_CONTEXT = 3 };
    if (old_count != new_count || old_count > USUAL_CONTEXT)
        return malformed(p, "the patch ends in the middle of a hunk", err);
    /* Such a line would be taken for text between two diffs, and lost. "-- " starts a signature. */
    bool goes_on = str_starts_with(p->rest, STR("+")) ||
                   (str_starts_with(p->rest, STR("-")) && !str_starts_with(p->rest, STR("--")));
    if (goes_on && take_line(p, &line))
        return malformed(p, "this line does not fit the counts in its hunk's header", err);
    vec_push(p->arena, &file->hunks, hunk);
    return true;
}

static void start_file(Parser *p)
{
    vec_push(p->arena, p->diff, (FileDiff){.loc = p->loc});
}

static bool parse_line(Parser *p, Str line, Diag *err)
{
    Str next;
    if (str_drop_prefix(&line, STR("diff --git "))) {
        start_file(p);
        parse_git_names(p->arena, line, &vec_last(p->diff));
        p->in_git_header = true;
    } else if (str_starts_with(p->rest, STR("+++ ")) && str_drop_prefix(&line, STR("--- "))) {
        if (!p->in_git_header)
            start_file(p);
        take_line(p, &next);
        vec_last(p->diff).old_name = header_name(p->arena, line);
        vec_last(p->diff).new_name = header_name(p->arena, str_skip(next, strlen("+++ ")));
        p->in_git_header = false;
    } else if (str_drop_prefix(&line, STR("@@ -"))) {
        if (!p->diff->count)
            return malformed(p, "this hunk has no `---` and `+++` lines before it", err);
        p->in_git_header = false;
        return parse_hunk(p, line, &vec_last(p->diff), err);
    } else if (p->in_git_header) {
        return parse_git_header_line(p, line, &vec_last(p->diff), err);
    }
    return true;
}

bool diff_parse(Arena *arena, Sym file, Str text, Diff *out, Diag *err)
{
    Parser p = {arena, str_skip_bom(text), {file, 0, 1}, out};
    bool is_blank = !str_trim(p.rest).len;
    for (Str line; take_line(&p, &line);)
        if (!parse_line(&p, line, err))
            return false;
    if (out->count || is_blank)
        return true;
    diag_set(err, "bad-patch", (Loc){file, 1, 1}, "this file holds no unified diff");
    return diag_fix(err, "make it with `diff -u` or `git diff`, or set patch_tool = \"patch\"");
}

Str diff_strip(Str name, unsigned count)
{
    Str folder;
    for (unsigned i = 0; i < count && name.len; i++)
        str_cut(name, '/', &folder, &name);
    return name;
}
