#include "repo/ctx/request.h"

#include "repo/ctx/ctx.h"

static bool read_strings(Eval *ev, Value one_or_many, const char *what, StrList *out)
{
    *out = (StrList){0};
    if (value_is_string(one_or_many)) {
        vec_push(heap_arena(eval_heap(ev)), out, string_str(one_or_many));
        return true;
    }
    if (!value_has_type(one_or_many, T_SEQUENCE))
        return eval_fail(ev, "'%s' takes a string or a list of them, not %s", what,
                         value_type_name(one_or_many));
    return eval_strings(ev, one_or_many, what, out);
}

/* The text is not shown, since it may be a credential. */
static bool check_header(Eval *ev, Str text)
{
    return (str_find_char(text, '\n') == STR_NPOS && str_find_char(text, '\r') == STR_NPOS) ||
           eval_fail(ev, "a header or a credential has a line break");
}

static bool auth_field(Eval *ev, Value entry, const char *name, Str *text)
{
    Value value = dict_get_str(entry, str_from(name));
    if (!value_is_set(value) || !value_is_string(value))
        return eval_fail(ev, "an entry of 'auth' lacks the string \"%s\"", name);
    *text = string_str(value);
    return true;
}

static bool fill_pattern(Eval *ev, Value entry, Str *header)
{
    static const char *const names[] = {"login", "password"};
    Arena *arena = eval_repo_ctx(ev)->arena;
    if (!auth_field(ev, entry, "pattern", header))
        return false;
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        Str slot = str_format(arena, "<%s>", names[i]), value = {0};
        if (str_find(*header, slot) != STR_NPOS && !auth_field(ev, entry, names[i], &value))
            return false;
        *header = str_replace(arena, *header, slot, value);
    }
    return check_header(ev, *header);
}

static bool read_authorization(Eval *ev, Value entry, Str *header)
{
    Arena *arena = eval_repo_ctx(ev)->arena;
    Str type = {0}, login = {0}, password = {0};
    if (!value_has_type(entry, T_DICT))
        return eval_fail(ev, "'auth' must map each URL to a dict, not %s", value_type_name(entry));
    if (!dict_count(entry))
        return true;
    if (!auth_field(ev, entry, "type", &type))
        return false;
    if (str_is(type, "pattern"))
        return fill_pattern(ev, entry, header);
    if (!str_is(type, "basic"))
        return eval_fail(ev, "the \"type\" of an entry of 'auth' must be \"basic\" or \"pattern\"");
    if (!auth_field(ev, entry, "login", &login) || !auth_field(ev, entry, "password", &password))
        return false;
    Str pair = str_format(arena, STR_FMT ":" STR_FMT, STR_ARG(login), STR_ARG(password));
    *header = str_concat(arena, STR("Basic "), base64_encode(arena, pair));
    return true;
}

static bool read_mirrors(Eval *ev, Value url, Value auth, Download *download)
{
    Arena *arena = eval_repo_ctx(ev)->arena;
    StrList urls;
    if (!read_strings(ev, url, "url", &urls))
        return false;
    for (size_t i = 0; i < urls.count; i++) {
        Mirror mirror = {str_copy(arena, urls.items[i])};
        Value entry = value_is_given(auth) ? dict_get_str(auth, mirror.url) : VALUE_UNSET;
        if (value_is_set(entry) && !read_authorization(ev, entry, &mirror.authorization))
            return false;
        vec_push(arena, &download->mirrors, mirror);
    }
    return true;
}

static bool read_headers(Eval *ev, Value headers, Download *download)
{
    Arena *arena = eval_repo_ctx(ev)->arena;
    Value name, given;
    for (size_t at = 0; dict_next(headers, &at, &name, &given);) {
        StrList values;
        if (!value_is_string(name))
            return eval_fail(ev, "the keys of 'headers' must be strings");
        if (!read_strings(ev, given, "headers", &values))
            return false;
        for (size_t i = 0; i < values.count; i++) {
            Str header = str_format(arena, STR_FMT ": " STR_FMT, STR_ARG(string_str(name)),
                                    STR_ARG(values.items[i]));
            if (!check_header(ev, header))
                return false;
            vec_push(arena, &download->headers, header);
        }
    }
    return true;
}

static bool read_checksum(Eval *ev, Str sha256, Str integrity, Checksum *checksum)
{
    if (sha256.len && integrity.len)
        return eval_fail(ev, "a download takes 'sha256' or 'integrity', not both");
    return integrity.len ? checksum_parse_integrity(integrity, checksum, eval_diag(ev))
                         : checksum_parse_sha256(sha256, checksum, eval_diag(ev));
}

bool request_read(Eval *ev, RequestArgs args, Download *download)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    *download = (Download){
        .canonical_id = str_copy(ctx->arena, arg_string(args.canonical_id)),
        .subject = str_format(ctx->arena, "@%s", sym_cstr(ctx->name)),
    };
    return read_mirrors(ev, args.url, args.auth, download) &&
           read_headers(ev, args.headers, download) &&
           read_checksum(ev, arg_string(args.sha256), arg_string(args.integrity),
                         &download->checksum);
}
