#include "starlark/syntax/lexer.h"

#include "starlark/values/number.h"
#include "starlark/values/text.h"

#include <math.h>

typedef struct {
    char text[sizeof "continue"];
    uint8_t len, kind, precedence, op;
    bool is_operator;
} Spelling;

static const Spelling keywords[] = {
#define KEYWORD(name, text, precedence) {text, sizeof text - 1, TOK_##name, PREC_##precedence},
#include "starlark/syntax/tokens.def"
};

static const Spelling symbols[] = {
#define SYMBOL(name, text, precedence) {text, sizeof text - 1, TOK_##name, PREC_##precedence},
#define OPERATOR(name, text, precedence, op) \
    {text, sizeof text - 1, TOK_##name, PREC_##precedence, op, true},
#include "starlark/syntax/tokens.def"
};

/* Python's other keywords, which cannot be names. */
static const struct {
    Str word;
    const char *fix;
} reserved_words[] = {
    {STR_INIT("as")},
    {STR_INIT("assert"), "use `if not condition: fail(...)`"},
    {STR_INIT("class"), "use struct(...) or provider(...)"},
    {STR_INIT("del"), "use the method pop"},
    {STR_INIT("except")},
    {STR_INIT("finally")},
    {STR_INIT("from"), "use load(...)"},
    {STR_INIT("global")},
    {STR_INIT("import"), "use load(...)"},
    {STR_INIT("is"), "use == or !="},
    {STR_INIT("nonlocal")},
    {STR_INIT("raise"), "use fail(...)"},
    {STR_INIT("try")},
    {STR_INIT("while"), "use `for` over a range, with `break`"},
    {STR_INIT("with")},
    {STR_INIT("yield")},
};

const char *lexer_describe(TokenKind kind)
{
    static const char *const descriptions[] = {
#define TOKEN(name, description) description,
#define KEYWORD(name, spelling, precedence) "'" spelling "'",
#define SYMBOL(name, spelling, precedence) "'" spelling "'",
#include "starlark/syntax/tokens.def"
    };
    return descriptions[kind];
}

/* NUL past the end. */
static char peek(const Lexer *lexer, size_t ahead)
{
    return (size_t)(lexer->end - lexer->at) > ahead ? lexer->at[ahead] : '\0';
}

static Pos here(const Lexer *lexer)
{
    return (Pos){lexer->line, (uint32_t)(lexer->at - lexer->line_start) + 1};
}

/* Steps over LF or CRLF, if that is next. */
static bool take_line_end(Lexer *lexer)
{
    size_t len = peek(lexer, 0) == '\r' ? 2 : 1;
    if (peek(lexer, len - 1) != '\n')
        return false;
    lexer->line_start = lexer->at += len;
    lexer->line++;
    return true;
}

static bool is_name_char(char c)
{
    return ascii_is_letter(c) || c == '_' || ascii_is_digit(c);
}

bool lexer_is_name(Str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (!is_name_char(text.ptr[i]))
            return false;
    }
    return text.len > 0 && !ascii_is_digit(text.ptr[0]);
}

/* ---- Strings ---- */

static char scan_octal_escape(Lexer *lexer, Pos pos)
{
    int code = 0;
    for (int i = 0; i < 3 && peek(lexer, 0) >= '0' && peek(lexer, 0) <= '7'; i++)
        code = code * 8 + *lexer->at++ - '0';
    if (code > UINT8_MAX)
        unit_fail(lexer->unit, pos, NULL, "an octal escape cannot be above \\377");
    return (char)code;
}

static void scan_escape(Lexer *lexer, bool raw, Buf *out)
{
    static const char letters[] = "abfnrtv\\'\"", meanings[] = "\a\b\f\n\r\t\v\\'\"";
    Pos pos = here(lexer);
    lexer->at++;
    if (take_line_end(lexer)) {
        if (raw)
            buf_add(out, STR("\\\n"));
        return;
    }
    if (lexer->at == lexer->end)
        return;
    char c = *lexer->at;
    const char *letter = c ? strchr(letters, c) : NULL;
    if (raw) {
        buf_add_bytes(out, lexer->at++ - 1, 2);
    } else if (c >= '0' && c <= '7') {
        buf_add_char(out, scan_octal_escape(lexer, pos));
    } else if (letter) {
        buf_add_char(out, meanings[letter - letters]);
        lexer->at++;
    } else if (starlark_era_has(ERA_LOOSE_ESCAPES)) {
        buf_add_char(out, '\\');
    } else {
        unit_fail_in_era(lexer->unit, pos, ERA_LOOSE_ESCAPES,
                         "write \\\\ for a backslash, or put r before the string",
                         "unknown escape sequence \\%c", c);
    }
}

/* Steps over the bytes that stand for themselves in any string. */
static Str scan_plain_run(Lexer *lexer, char quote)
{
    const char *start = lexer->at, *at = start;
    while (at < lexer->end && *at != quote && *at != '\\' && *at != '\n')
        at++;
    lexer->at = at;
    return (Str){start, (size_t)(at - start)};
}

static void scan_string(Lexer *lexer, bool raw)
{
    Token *token = &lexer->token;
    char quote = *lexer->at;
    bool triple = peek(lexer, 1) == quote && peek(lexer, 2) == quote;
    lexer->at += triple ? 3 : 1;
    token->kind = TOK_STRING;

    Buf text = {.arena = lexer->unit->scratch};
    for (;;) {
        Str run = scan_plain_run(lexer, quote);
        char c = peek(lexer, 0);
        if (c == quote && (!triple || (peek(lexer, 1) == quote && peek(lexer, 2) == quote))) {
            lexer->at += triple ? 3 : 1;
            if (text.len)
                buf_add(&text, run);
            token->text = text.len ? (Str){text.ptr, text.len} : run;
            return;
        }
        buf_add(&text, run);
        if (c == '\\') {
            scan_escape(lexer, raw, &text);
        } else if (c == quote) {
            buf_add_char(&text, *lexer->at++);
        } else if (triple && take_line_end(lexer)) {
            buf_add_char(&text, '\n');
        } else {
            unit_fail(lexer->unit, token->pos, NULL, "this string is never closed");
        }
    }
}

/* ---- Numbers, names and symbols ---- */

static void skip_digits(Lexer *lexer, bool hex)
{
    for (char c;
         c = ascii_to_lower(peek(lexer, 0)), ascii_is_digit(c) || (hex && c >= 'a' && c <= 'f');)
        lexer->at++;
}

/* Returns whether the number is a float. */
static bool skip_number(Lexer *lexer)
{
    char base = ascii_to_lower(peek(lexer, 1));
    if (peek(lexer, 0) == '0' && (base == 'x' || base == 'o' || base == 'b')) {
        lexer->at += 2;
        skip_digits(lexer, base == 'x');
        return false;
    }
    skip_digits(lexer, false);
    const char *whole_end = lexer->at;
    if (peek(lexer, 0) == '.') {
        lexer->at++;
        skip_digits(lexer, false);
    }
    if (ascii_to_lower(peek(lexer, 0)) == 'e') {
        lexer->at += peek(lexer, 1) == '+' || peek(lexer, 1) == '-' ? 2 : 1;
        skip_digits(lexer, false);
    }
    return lexer->at != whole_end;
}

static void scan_number(Lexer *lexer)
{
    Unit *unit = lexer->unit;
    Token *token = &lexer->token;
    const char *start = lexer->at;
    bool is_float = skip_number(lexer);
    Str text = {start, (size_t)(lexer->at - start)};
    token->kind = TOK_NUMBER;

    double d;
    if (is_float && float_parse(text, &d)) {
        if (!isfinite(d))
            unit_fail(unit, token->pos, NULL, "this number is too large for a float");
        token->number = float_new(&unit->constants, d);
        return;
    }
    bool is_old_octal =
        !is_float && text.len > 1 && text.ptr[0] == '0' && ascii_is_digit(text.ptr[1]);
    int base = is_old_octal && starlark_era_has(ERA_OLD_OCTAL) ? 8 : 0;
    IntParse outcome = int_parse(&unit->constants, text, base, &token->number);
    if (outcome == INT_TOO_LARGE)
        unit_fail_limit(unit, token->pos, LIMIT_INT_BITS, "bits in an int");
    if (outcome == INT_MALFORMED && is_old_octal && !base)
        unit_fail_in_era(unit, token->pos, ERA_OLD_OCTAL, "start an octal number with 0o",
                         "malformed number " STR_FMT, STR_ARG(text));
    if (outcome == INT_MALFORMED)
        unit_fail(unit, token->pos, NULL, "malformed number " STR_FMT, STR_ARG(text));
}

static void take_spelling(Token *token, const Spelling *spelling)
{
    token->kind = spelling->kind;
    token->precedence = spelling->precedence;
    token->op = spelling->op;
}

static void scan_word(Lexer *lexer)
{
    Token *token = &lexer->token;
    const char *start = lexer->at, *at = start;
    while (at < lexer->end && is_name_char(*at))
        at++;
    lexer->at = at;
    Str word = token->text = (Str){start, (size_t)(at - start)};
    token->kind = TOK_NAME;
    if (word.len >= sizeof keywords[0].text)
        return;
    for (size_t i = 0; i < ARRAY_LEN(keywords); i++) {
        if (keywords[i].text[0] == *start &&
            str_equal(word, (Str){keywords[i].text, keywords[i].len})) {
            take_spelling(token, &keywords[i]);
            return;
        }
    }
    for (size_t i = 0; i < ARRAY_LEN(reserved_words); i++) {
        if (reserved_words[i].word.ptr[0] == *start && str_equal(word, reserved_words[i].word))
            unit_fail(lexer->unit, token->pos, reserved_words[i].fix,
                      "'" STR_FMT "' is a reserved word, and has no use in Starlark",
                      STR_ARG(word));
    }
}

static const Spelling *match_symbol(const Lexer *lexer)
{
    char first = peek(lexer, 0), second = peek(lexer, 1);
    for (const Spelling *s = symbols; s < symbols + ARRAY_LEN(symbols); s++) {
        if (s->text[0] == first && (s->len == 1 || s->text[1] == second))
            return s;
    }
    if (first > ' ' && first <= '~')
        unit_fail(lexer->unit, here(lexer), NULL, "unexpected character '%c'", first);
    unit_fail(lexer->unit, here(lexer), "outside strings and comments, use only plain ASCII",
              "unexpected byte 0x%02x", (uint8_t)first);
}

static void scan_symbol(Lexer *lexer)
{
    Token *token = &lexer->token;
    const Spelling *symbol = match_symbol(lexer);
    take_spelling(token, symbol);
    lexer->at += symbol->len;
    char c = symbol->text[0];
    if (c == '(' || c == '[' || c == '{') {
        vec_push(lexer->unit->scratch, &lexer->brackets, (OpenBracket){c, token->pos});
    } else if ((c == ')' || c == ']' || c == '}') && lexer->brackets.count) {
        lexer->brackets.count--;
    } else if (symbol->is_operator && peek(lexer, 0) == '=') {
        lexer->at++;
        token->kind = TOK_AUGMENT;
        token->precedence = PREC_NONE;
    }
}

/* ---- Lines and blocks ---- */

/* Stops at a token, at the end of the file, or at a line end that ends a statement. */
static void skip_blanks(Lexer *lexer)
{
    while (lexer->at < lexer->end) {
        char c = *lexer->at;
        if (c == ' ' || c == '\t' || c == '\r') {
            lexer->at++;
        } else if (c == '#') {
            const char *line_end = memchr(lexer->at, '\n', (size_t)(lexer->end - lexer->at));
            lexer->at = line_end ? line_end : lexer->end;
        } else if (c == '\n' && (lexer->brackets.count || !lexer->line_has_token)) {
            take_line_end(lexer);
        } else if (c == '\\') {
            Pos pos = here(lexer);
            lexer->at++;
            if (!take_line_end(lexer))
                unit_fail(lexer->unit, pos, NULL, "a backslash must be the last thing on its line");
        } else {
            return;
        }
    }
}

static uint32_t measure_indent(Lexer *lexer)
{
    if (lexer->at == lexer->end)
        return 0;
    Str margin = {lexer->line_start, (size_t)(lexer->at - lexer->line_start)};
    size_t tab = str_find_char(margin, '\t');
    if (tab != STR_NPOS)
        unit_fail(lexer->unit, (Pos){lexer->line, (uint32_t)tab + 1}, "indent with spaces",
                  "a tab cannot be used to indent");
    return (uint32_t)margin.len;
}

/* Makes the token open or close a block, if the line's indent asks for that. */
static bool scan_block_change(Lexer *lexer)
{
    U32List *indents = &lexer->indents;
    uint32_t indent = measure_indent(lexer);
    if (indent == vec_last(indents))
        return false;
    if (indent > vec_last(indents)) {
        vec_push(lexer->unit->scratch, indents, indent);
        lexer->token.kind = TOK_INDENT;
        return true;
    }
    indents->count--;
    if (indent > vec_last(indents))
        unit_fail(lexer->unit, here(lexer), NULL, "this indent matches no block around it");
    lexer->token.kind = TOK_OUTDENT;
    return true;
}

static void scan_line_end(Lexer *lexer)
{
    if (lexer->brackets.count) {
        OpenBracket open = vec_last(&lexer->brackets);
        unit_fail(lexer->unit, open.pos, NULL, "this '%c' is never closed", open.symbol);
    }
    lexer->token.kind = lexer->line_has_token ? TOK_NEWLINE : TOK_END;
    lexer->line_has_token = false;
    take_line_end(lexer);
}

void lexer_next(Lexer *lexer)
{
    skip_blanks(lexer);
    lexer->token.pos = here(lexer);
    lexer->token.precedence = PREC_NONE;
    if (!lexer->line_has_token && scan_block_change(lexer))
        return;
    char c = peek(lexer, 0), next = peek(lexer, 1);
    if (c == '\n' || lexer->at == lexer->end) {
        scan_line_end(lexer);
        return;
    }
    lexer->line_has_token = true;
    if (c == '"' || c == '\'') {
        scan_string(lexer, false);
    } else if (c == 'r' && (next == '"' || next == '\'')) {
        lexer->at++;
        scan_string(lexer, true);
    } else if (ascii_is_digit(c) || (c == '.' && ascii_is_digit(next))) {
        scan_number(lexer);
    } else if (is_name_char(c)) {
        scan_word(lexer);
    } else {
        scan_symbol(lexer);
    }
}

void lexer_start(Lexer *lexer, Unit *unit)
{
    Str text = unit->source->text.len ? str_skip_bom(unit->source->text) : STR("");
    if (text.len > LIMIT_STRING_BYTES)
        unit_fail_limit(unit, (Pos){1, 1}, LIMIT_STRING_BYTES, "bytes in a file");
    if (str_starts_with(text, STR("\xff\xfe")) || str_starts_with(text, STR("\xfe\xff")))
        unit_fail(unit, (Pos){1, 1}, "save it as UTF-8", "this file is saved in UTF-16");
    *lexer = (Lexer){.unit = unit,
                     .at = text.ptr,
                     .end = text.ptr + text.len,
                     .line_start = text.ptr,
                     .line = 1};
    vec_push(unit->scratch, &lexer->indents, 0);
    lexer_next(lexer);
}
