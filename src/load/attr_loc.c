/* Finding where an attribute or a label is written. Rules keep only the place of their call, so an
 * error reads the BUILD file again and scans that call's arguments. */
#include "load/host.h"

typedef struct {
    Str text;
    size_t at;
    Loc loc;
} Scanner;

static char peek(const Scanner *s)
{
    return s->at < s->text.len ? s->text.ptr[s->at] : '\0';
}

static void skip(Scanner *s, size_t count)
{
    for (; count > 0 && s->at < s->text.len; count--, s->at++) {
        s->loc.line += peek(s) == '\n';
        s->loc.column = peek(s) == '\n' ? 1 : s->loc.column + 1;
    }
}

static bool is_at(const Scanner *s, Str text)
{
    return str_starts_with(str_skip(s->text, s->at), text);
}

static Str scan_string(Scanner *s)
{
    Str quote = {s->text.ptr + s->at, is_at(s, STR("\"\"\"")) || is_at(s, STR("'''")) ? 3 : 1};
    skip(s, quote.len);
    size_t start = s->at;
    while (peek(s) && !is_at(s, quote))
        skip(s, peek(s) == '\\' ? 2 : 1);
    Str content = str_slice(s->text, start, s->at);
    skip(s, quote.len);
    return content;
}

static bool is_word_char(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/* Returns the word if `=` follows it. */
static Str scan_keyword(Scanner *s)
{
    size_t start = s->at;
    while (is_word_char(peek(s)))
        skip(s, 1);
    Str word = str_slice(s->text, start, s->at);
    while (peek(s) == ' ' || peek(s) == '\t')
        skip(s, 1);
    return peek(s) == '=' && !is_at(s, STR("==")) ? word : (Str){0};
}

static bool names_label(Task *task, const Target *rule, Str text, Label label)
{
    Label written;
    Diag ignored = {0};
    return label.id && load_parse_label(task, text, rule->package->id, &written, &ignored) &&
           label_equal(written, label);
}

/* The best is the label in the attribute. A macro may pass it on from another argument. */
static Loc scan_call(Task *task, Scanner *s, const Target *rule, Str attr, Label label)
{
    Loc of_attr = NO_LOC, of_label = NO_LOC;
    Str keyword = {0};
    size_t depth = 0;
    do {
        Loc here = s->loc;
        char c = peek(s);
        if (c == '"' || c == '\'') {
            if (!names_label(task, rule, scan_string(s), label) || str_is(keyword, "name"))
                continue;
            if (str_equal(keyword, attr))
                return here;
            of_label = of_label.line ? of_label : here;
        } else if (c == '#') {
            while (peek(s) && peek(s) != '\n')
                skip(s, 1);
        } else if (is_word_char(c)) {
            Str word = scan_keyword(s);
            if (depth == 1 && word.len > 0) {
                keyword = word;
                of_attr = str_equal(word, attr) ? here : of_attr;
            }
        } else {
            depth += c == '(' || c == '[' || c == '{';
            depth -= c == ')' || c == ']' || c == '}';
            skip(s, 1);
        }
    } while (depth > 0 && peek(s));
    return of_label.line ? of_label : of_attr.line ? of_attr : rule->loc;
}

Loc rule_attr_loc(Task *task, const Target *rule, size_t index, Label label)
{
    Arena arena = {0};
    Diag ignored = {0};
    Scanner s = {.loc = {rule->loc.file, 1, 1}};
    Loc loc = rule->loc;
    if (loc.file.id && task_read_file(task, &arena, sym_str(loc.file), &s.text, &ignored)) {
        s.text = str_skip_bom(s.text);
        while (peek(&s) && (s.loc.line < loc.line || s.loc.column < loc.column))
            skip(&s, 1);
        Str attr = index == NO_ATTR ? STR("?") : sym_str(rule->rule_class->attrs[index].name);
        if (peek(&s) == '(')
            loc = scan_call(task, &s, rule, attr, label);
    }
    arena_free(&arena);
    return loc;
}
