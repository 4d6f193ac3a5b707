#include "net/url_rules.h"

#include "base/regex.h"
#include "base/saved_text.h"
#include "net/url.h"

typedef struct {
    const Regex *pattern;
    Str replacement;
} Rewrite;

struct UrlRules {
    VEC(Rewrite) rewrites;
    StrList allowed, blocked;
    Str blocked_message;
};

static Str take_word(Str *line)
{
    size_t end = 0;
    while (end < line->len && line->ptr[end] != ' ' && line->ptr[end] != '\t')
        end++;
    Str word = str_prefix(*line, end);
    *line = str_trim(str_skip(*line, end));
    return word;
}

static bool add_rewrite(UrlRules *rules, Str pattern, Str replacement, Loc loc, Diag *err)
{
    Rewrite rewrite = {regex_compile(pattern, true, err), replacement};
    if (!rewrite.pattern)
        return diag_locate(err, loc);
    uint32_t groups = regex_group_count(rewrite.pattern);
    for (size_t i = 0; i + 1 < replacement.len; i++) {
        char digit = replacement.ptr[i + 1];
        if (replacement.ptr[i] == '$' && digit > '0' && digit <= '9' &&
            (uint32_t)(digit - '0') > groups)
            return diag_usage(err, "bad-downloader-config", loc,
                              "the replacement has $%c, but the pattern has no such group", digit);
    }
    vec_push(arena_forever(), &rules->rewrites, rewrite);
    return true;
}

static bool parse_line(UrlRules *rules, Str line, Loc loc, Diag *err)
{
    Str directive = take_word(&line);
    if (str_is(directive, "all_blocked_message")) {
        rules->blocked_message = line;
        return true;
    }
    Str first = take_word(&line), second = take_word(&line);
    if (str_is(directive, "rewrite") && second.len && !line.len)
        return add_rewrite(rules, first, second, loc, err);
    bool allows = str_is(directive, "allow");
    if ((allows || str_is(directive, "block")) && first.len && !second.len) {
        vec_push(arena_forever(), allows ? &rules->allowed : &rules->blocked, first);
        return true;
    }
    diag_usage(err, "bad-downloader-config", loc, "this line of the downloader config is invalid");
    return diag_fix(err, "write `rewrite PATTERN REPLACEMENT`, `allow HOST`, `block HOST` or "
                         "`all_blocked_message TEXT`");
}

const UrlRules *url_rules_parse(Sym file, Str text, Diag *err)
{
    if (!saved_text_check(sym_str(file), &text, err))
        return NULL;
    UrlRules *rules = ARENA_NEW(arena_forever(), UrlRules);
    Loc loc = {file, 0, 1};
    for (Str rest = str_copy(arena_forever(), text), line; str_next(&rest, '\n', &line);) {
        loc.line++;
        line = str_trim(line);
        if (line.len && line.ptr[0] != '#' && !parse_line(rules, line, loc, err))
            return NULL;
    }
    return rules;
}

static bool lists_host(StrList hosts, Str host)
{
    for (size_t i = 0; i < hosts.count; i++) {
        Str rest = host;
        if (str_drop_suffix(&rest, hosts.items[i]) && (!rest.len || str_ends_with(rest, STR("."))))
            return true;
    }
    return false;
}

static void add_unless_blocked(const UrlRules *rules, Arena *arena, Str url, StrList *out)
{
    Str host = url_split(url).host;
    bool is_blocked = str_list_has(rules->blocked, STR("*")) || lists_host(rules->blocked, host);
    if ((!is_blocked || lists_host(rules->allowed, host)) && !str_list_has(*out, url))
        vec_push(arena, out, url);
}

void url_rules_apply(const UrlRules *rules, Arena *arena, Str url, StrList *out)
{
    if (!rules || !url_is_http(url)) {
        vec_push(arena, out, url);
        return;
    }
    Str lead = str_prefix(url, url_split(url).scheme.len + strlen("://"));
    bool matched = false;
    for (size_t i = 0; i < rules->rewrites.count; i++) {
        const Rewrite *rewrite = &rules->rewrites.items[i];
        Str result =
            regex_replace(arena, rewrite->pattern, str_skip(url, lead.len), rewrite->replacement);
        if (!result.len)
            continue;
        matched = true;
        bool has_scheme = url_is_http(result) || str_starts_with(result, STR("file://"));
        add_unless_blocked(rules, arena, has_scheme ? result : str_concat(arena, lead, result),
                           out);
    }
    if (!matched)
        add_unless_blocked(rules, arena, url, out);
}

Str url_rules_blocked_message(const UrlRules *rules)
{
    return rules ? rules->blocked_message : (Str){0};
}
