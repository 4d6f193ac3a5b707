#include "tools/finding.h"

#include "base/path.h"
#include "os/file.h"

typedef struct {
    const char *name;
    Severity severity;
    const char *area;
} FindingKind;

static const FindingKind kinds[FINDING_COUNT] = {
#define FINDING(id, name, severity) {name, SEVERITY_##severity, FINDING_AREA},
#include "tools/findings/all.def"
#undef FINDING
};

static const FindingKind *find_kind(Str name)
{
    for (size_t i = 0; i < FINDING_COUNT; i++) {
        if (str_is(name, kinds[i].name))
            return &kinds[i];
    }
    return NULL;
}

bool findings_silence(Findings *findings, StrList items, Diag *err)
{
    for (size_t i = 0; i < items.count; i++) {
        Str name, text;
        str_cut(items.items[i], ':', &name, &text);
        if (find_kind(name)) {
            vec_push(arena_forever(), &findings->silences, items.items[i]);
            continue;
        }
        StrList names = {0};
        for (size_t k = 0; k < FINDING_COUNT; k++)
            vec_push(arena_forever(), &names, str_from(kinds[k].name));
        diag_usage(err, "unknown-finding", NO_LOC, "--silence: no finding is named '" STR_FMT "'",
                   STR_ARG(name));
        diag_fix(err, "give the name that stands in brackets after the finding");
        return diag_suggest_nearest(err, name, names);
    }
    return true;
}

static bool is_silenced(const Findings *findings, const Finding *finding)
{
    for (size_t i = 0; i < findings->silences.count; i++) {
        Str name, text;
        bool has_text = str_cut(findings->silences.items[i], ':', &name, &text);
        if (str_is(name, finding->diag.name) &&
            (!has_text || str_find(finding->subject, text) != STR_NPOS))
            return true;
    }
    return false;
}

static Finding *add(Findings *findings, const Diag *diag, Severity severity, Str subject)
{
    Arena *forever = arena_forever();
    Finding *finding = ARENA_NEW(forever, Finding);
    *finding = (Finding){*diag, severity, str_copy(forever, subject)};
    Str name = str_from(diag->name);
    const FindingKind *kind = find_kind(name);
    if (kind)
        finding->page = str_format(forever, "docs/findings/%s.md#%s", kind->area, kind->name);

    Str key = str_format(forever, STR_FMT " %s:%u " STR_FMT, STR_ARG(name),
                         sym_cstr(diag->loc.file), diag->loc.line, STR_ARG(diag->message));
    if (!str_map_add(forever, &findings->seen, key))
        return finding;
    if (is_silenced(findings, finding))
        findings->silenced_count++;
    else
        vec_push(forever, &findings->list, finding);
    return finding;
}

Finding *finding_add(Findings *findings, FindingId id, Loc loc, Str subject, const char *format,
                     ...)
{
    Diag diag;
    va_list arguments;
    va_start(arguments, format);
    diag_vset(&diag, kinds[id].name, loc, format, arguments);
    va_end(arguments);
    return add(findings, &diag, kinds[id].severity, subject);
}

Finding *finding_adopt(Findings *findings, Severity severity, const Diag *diag)
{
    return add(findings, diag, severity, diag->message);
}

void finding_paste(Finding *finding, Loc at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    finding->paste = str_vformat(arena_forever(), format, arguments);
    va_end(arguments);
    finding->paste_at = at;
}

Str finding_source_line(Loc at)
{
    OsMapping file;
    if (!at.line || os_map(sym_cstr(at.file), &file) != OS_OK)
        return STR("");
    Str rest = str_skip_bom((Str){file.bytes, file.size}), line = {0};
    uint32_t number = 0;
    while (number < at.line && str_next(&rest, '\n', &line))
        number++;
    str_drop_suffix(&line, STR("\r"));
    line = number == at.line ? str_copy(arena_forever(), line) : STR("");
    os_unmap(&file);
    return line;
}

bool finding_paste_edit(Finding *finding, const char *lead, Loc at, Str from, Str to)
{
    Str line = finding_source_line(at);
    size_t start = MIN(at.column ? at.column - 1 : 0, line.len);
    size_t offset = from.len ? str_find(str_skip(line, start), from) : STR_NPOS;
    if (offset == STR_NPOS)
        return false;
    diag_fix(&finding->diag, "%sreplace line %u of " STR_FMT " with", lead, at.line,
             STR_ARG(path_basename(sym_str(at.file))));
    finding_paste(finding, at, STR_FMT STR_FMT STR_FMT, STR_ARG(str_prefix(line, start + offset)),
                  STR_ARG(to), STR_ARG(str_skip(line, start + offset + from.len)));
    return true;
}

size_t findings_count(const Findings *findings, Severity severity)
{
    size_t count = 0;
    for (size_t i = 0; i < findings->list.count; i++)
        count += findings->list.items[i]->severity == severity;
    return count;
}

ExitCode findings_exit_code(const Findings *findings)
{
    return findings_count(findings, SEVERITY_ERROR) ? EXIT_BUILD_FAILED : EXIT_OK;
}

Diag finding_as_diag(const Finding *finding)
{
    Diag diag = finding->diag;
    if (diag.fix.len == 0) {
        if (finding->page.len > 0)
            diag_note(&diag, NO_LOC, "More: " STR_FMT, STR_ARG(finding->page));
        return diag;
    }
    Buf fix = {.arena = arena_forever()};
    buf_add(&fix, diag.fix);
    for (Str rest = finding->paste, line; str_next(&rest, '\n', &line);)
        buf_format(&fix, "\n      " STR_FMT, STR_ARG(line));
    if (finding->page.len > 0)
        buf_format(&fix, "\n  More: " STR_FMT, STR_ARG(finding->page));
    diag.fix = buf_str(&fix);
    return diag;
}

void findings_report(const Findings *findings)
{
    for (size_t i = 0; i < findings->list.count; i++) {
        Diag diag = finding_as_diag(findings->list.items[i]);
        report_diag(findings->list.items[i]->severity, &diag);
    }
}

json_t *finding_json_text(Str text)
{
    json_t *value = json_stringn(text.len ? text.ptr : "", text.len);
    if (value)
        return value;
    Buf ascii = {0};
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = text.ptr[i];
        buf_format(&ascii, c < 128 ? "%c" : "\\x%02x", c);
    }
    value = json_stringn(ascii.ptr, ascii.len);
    buf_free(&ascii);
    return value;
}

static json_t *text_or_null(Str text)
{
    return text.len > 0 ? finding_json_text(text) : json_null();
}

static json_t *place_json(Loc loc)
{
    if (!loc.file.id)
        return json_null();
    return json_pack("{so sI sI}", "file", finding_json_text(sym_str(loc.file)), "line",
                     (json_int_t)loc.line, "column", (json_int_t)loc.column);
}

static json_t *finding_json(const Finding *finding)
{
    const Diag *diag = &finding->diag;
    json_t *evidence = json_array();
    for (const Note *note = diag->notes; note; note = note->previous) {
        json_array_insert_new(evidence, 0,
                              json_pack("{so so}", "place", place_json(note->loc), "text",
                                        finding_json_text(note->text)));
    }
    json_t *fix = diag->fix.len == 0 ? json_null()
                                     : json_pack("{so so so}", "text", finding_json_text(diag->fix),
                                                 "paste", text_or_null(finding->paste), "place",
                                                 place_json(finding->paste_at));
    const char *severity = finding->severity == SEVERITY_ERROR     ? "error"
                           : finding->severity == SEVERITY_WARNING ? "warning"
                                                                   : "info";
    return json_pack("{ss? ss so so so so so so}", "name", diag->name, "severity", severity,
                     "subject", finding_json_text(finding->subject), "place", place_json(diag->loc),
                     "message", finding_json_text(diag->message), "evidence", evidence, "fix", fix,
                     "page", text_or_null(finding->page));
}

json_t *findings_json(const Findings *findings)
{
    json_t *list = json_array();
    for (size_t i = 0; i < findings->list.count; i++)
        json_array_append_new(list, finding_json(findings->list.items[i]));
    return json_pack("{so sI sI sI}", "findings", list, "errors",
                     (json_int_t)findings_count(findings, SEVERITY_ERROR), "warnings",
                     (json_int_t)findings_count(findings, SEVERITY_WARNING), "silenced",
                     (json_int_t)findings->silenced_count);
}
