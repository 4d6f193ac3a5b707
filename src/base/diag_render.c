/* A Diag as text for people. */
#include "base/diag.h"
#include "os/file.h"

/* Of a longer source line, only this many bytes around the column are shown. */
enum { EXCERPT_WIDTH = 160 };

static const struct {
    const char *word, *color;
} severities[] = {
    [SEVERITY_ERROR] = {"ERROR", "1;31"}, [SEVERITY_WARNING] = {"WARNING", "35"},
    [SEVERITY_INFO] = {"INFO", "32"},     [SEVERITY_DEBUG] = {"DEBUG", "33"},
    [SEVERITY_PROGRESS] = {"INFO", "32"},
};

static void render_loc(Loc loc, Buf *out)
{
    if (!loc.file.id)
        return;
    buf_add(out, sym_str(loc.file));
    if (loc.line)
        buf_format(out, ":%u", loc.line);
    if (loc.line && loc.column)
        buf_format(out, ":%u", loc.column);
    buf_add(out, STR(": "));
}

static bool continues_character(char c)
{
    return (c & 0xc0) == 0x80;
}

/* `at` is the offset of the fault in `line`, or STR_NPOS. */
static void render_excerpt(Str line, uint32_t number, size_t at, Buf *out)
{
    size_t start = at != STR_NPOS && at > EXCERPT_WIDTH ? at - EXCERPT_WIDTH / 2 : 0;
    size_t end = MIN(line.len, start + EXCERPT_WIDTH);
    while (start > 0 && continues_character(line.ptr[start]))
        start--;
    while (end < line.len && continues_character(line.ptr[end]))
        end++;

    buf_format(out, "%5u | ", number);
    for (size_t i = start; i < end; i++) {
        char c = line.ptr[i];
        buf_add_char(out, (unsigned char)c < ' ' ? ' ' : c); /* a tab would move the caret */
    }
    buf_add(out, end < line.len ? STR("...\n") : STR("\n"));
    if (at == STR_NPOS)
        return;
    buf_add(out, STR("      | "));
    for (size_t i = start; i < at; i++) {
        if (!continues_character(line.ptr[i]))
            buf_add_char(out, ' ');
    }
    buf_add(out, STR("^\n"));
}

static void render_source_line(Loc loc, Buf *out)
{
    OsMapping file;
    if (!loc.line || os_map(sym_cstr(loc.file), &file) != OS_OK)
        return;
    Str rest = str_skip_bom((Str){file.bytes, file.size}), line = {0};
    uint32_t number = 0;
    while (number < loc.line && str_next(&rest, '\n', &line))
        number++;
    str_drop_suffix(&line, STR("\r"));
    if (number == loc.line && line.len > 0)
        render_excerpt(line, number, loc.column ? MIN(loc.column - 1, line.len) : STR_NPOS, out);
    os_unmap(&file);
}

static void render_notes(const Note *newest, Buf *out)
{
    VEC(const Note *) notes = {0};
    for (const Note *note = newest; note; note = note->previous)
        vec_push(NULL, &notes, note);
    while (notes.count > 0) {
        const Note *note = vec_pop(&notes);
        buf_add(out, STR("  "));
        render_loc(note->loc, out);
        buf_format(out, STR_FMT "\n", STR_ARG(note->text));
    }
    vec_free(&notes);
}

void diag_render(const Diag *diag, Severity severity, bool color, Buf *out)
{
    if (color)
        buf_format(out, "\033[%sm%s:\033[0m ", severities[severity].color,
                   severities[severity].word);
    else
        buf_format(out, "%s: ", severities[severity].word);
    render_loc(diag->loc, out);
    buf_add(out, diag->message);
    if (diag->name)
        buf_format(out, " [%s]", diag->name);
    buf_add_char(out, '\n');

    if (severity == SEVERITY_ERROR || severity == SEVERITY_WARNING)
        render_source_line(diag->loc, out);
    render_notes(diag->notes, out);
    if (diag->fix.len > 0)
        buf_format(out, "  Fix: " STR_FMT "\n", STR_ARG(diag->fix));
}
