#include "tools/doctor/fixes.h"

#include "base/path.h"
#include "base/shell.h"
#include "tools/configure/rc_file.h"

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static size_t skip_blanks(Str line, size_t at)
{
    while (at < line.len && is_blank(line.ptr[at]))
        at++;
    return at;
}

/* By the rules of options/rc.h. A backslash at the end joins the next line, and is left. */
static size_t word_end(Str line, size_t at)
{
    for (char quote = 0; at < line.len; at++) {
        char c = line.ptr[at];
        if (c == '\\' && at + 1 == line.len)
            break;
        if (c == '\\')
            at++;
        else if (quote ? c == quote : c == '"' || c == '\'')
            quote = quote ? 0 : c;
        else if (!quote && (is_blank(c) || c == '#'))
            break;
    }
    return at;
}

static bool takes_next_word(Str word)
{
    FlagId id;
    ForeignFlag foreign;
    if (str_drop_prefix(&word, STR("--")))
        return flag_find(word, &id) ? !flag_is_switch(id)
                                    : foreign_find(word, &foreign) && !foreign.is_switch;
    return word.len == 2 && flag_find_short(word.ptr[1], &id) && !flag_is_switch(id);
}

void fix_replace_flag(Finding *finding, const char *lead, Loc at, Str word)
{
    Arena *arena = arena_forever();
    Str line = finding_source_line(at);
    size_t start = at.column - 1, end = 0;
    bool is_whole = at.column > 0 && start < line.len;
    if (is_whole) {
        end = word_end(line, start);
        if (takes_next_word(str_slice(line, start, end))) {
            size_t value = skip_blanks(line, end);
            end = word_end(line, value);
            is_whole = end > value;
        }
    }
    if (!is_whole) {
        diag_fix(&finding->diag, "%s%s", lead, word.len ? "give in its place" : "leave it out");
        finding_paste(finding, NO_LOC, STR_FMT, STR_ARG(word));
        return;
    }

    Str before = str_prefix(line, start), after = str_skip(line, end);
    if (word.len == 0) {
        while (before.len > 0 && is_blank(before.ptr[before.len - 1]))
            before.len--;
    }
    Str changed =
        str_format(arena, STR_FMT STR_FMT STR_FMT, STR_ARG(before), STR_ARG(word), STR_ARG(after));
    /* A section with no flag left would be a mistake of its own. */
    Str rest = str_trim(str_skip(changed, word_end(changed, skip_blanks(changed, 0))));
    if (word.len == 0 && (rest.len == 0 || rest.ptr[0] == '#') && !is_blank(line.ptr[0]) &&
        line.ptr[0] != '-' && str_find_char(before, ':') == STR_NPOS)
        changed = str_concat(arena, STR("# "), line);
    diag_fix(&finding->diag, "%sreplace line %u of " STR_FMT " with", lead, at.line,
             STR_ARG(path_basename(sym_str(at.file))));
    finding_paste(finding, at, "%s", changed.ptr);
}

static Str flag_word(Str name, Str value, bool is_for_a_file)
{
    Buf word = {.arena = arena_forever()};
    buf_format(&word, "--" STR_FMT "=", STR_ARG(name));
    if (is_for_a_file)
        buf_add(&word, rc_file_quote(word.arena, value, false));
    else
        shell_quote(&word, value);
    return buf_str(&word);
}

void fix_change_use(Finding *finding, const char *lead, const OptionUse *use, Str value)
{
    fix_replace_flag(finding, lead, use->loc,
                     value.len ? flag_word(use->name, value, use->loc.line) : value);
}

void fix_add_flag(const Exam *exam, Finding *finding, const char *lead, const char *flag, Str value)
{
    Loc rc = {sym_intern(path_join(exam->arena, exam->layout->workspace, STR(".bazelrc")))};
    diag_fix(&finding->diag, "%sadd to .bazelrc", lead);
    finding_paste(finding, rc, "build %s", flag_word(str_from(flag), value, true).ptr);
}

void fix_set_variable(const Exam *exam, Finding *finding, const char *lead, const char *name,
                      Str value)
{
    Str start = str_format(exam->arena, "%s=", name), pair = str_concat(exam->arena, start, value);
    const OptionUse *use = exam_find_use(exam, (FlagId[]){FLAG_REPO_ENV, FLAG_COUNT}, start);
    if (!use)
        use = exam_find_use(exam, (FlagId[]){FLAG_ACTION_ENV, FLAG_COUNT}, start);
    if (use)
        fix_change_use(finding, lead, use, pair);
    else
        fix_add_flag(exam, finding, lead, "action_env", pair);
}
