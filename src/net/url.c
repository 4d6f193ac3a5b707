#include "net/url.h"

#include "base/buf.h"
#include "base/path.h"

#include <ctype.h>
#include <stdlib.h>

/* Splits `rest` before its first byte that is one of `ends`, and returns the first part. */
static Str take_until(Str *rest, const char *ends)
{
    size_t end = 0;
    while (end < rest->len && !strchr(ends, rest->ptr[end]))
        end++;
    Str taken = str_prefix(*rest, end);
    *rest = str_skip(*rest, end);
    return taken;
}

static void split_authority(Str authority, Url *url)
{
    size_t at = str_rfind_char(authority, '@');
    if (at != STR_NPOS) {
        url->user = str_prefix(authority, at);
        authority = str_skip(authority, at + 1);
    }
    size_t colon = str_rfind_char(authority, ':');
    bool has_port = colon != STR_NPOS && !str_ends_with(authority, STR("]"));
    url->host = has_port ? str_prefix(authority, colon) : authority;
    url->port = has_port ? str_skip(authority, colon + 1) : (Str){0};
}

Url url_split(Str text)
{
    Url url = {.scheme = take_until(&text, ":/")};
    if (str_drop_prefix(&text, STR("://")))
        split_authority(take_until(&text, "/?#"), &url);
    else if (!str_is(url.scheme, "file") || !str_drop_prefix(&text, STR(":")))
        return (Url){0};
    url.path = take_until(&text, "?#");
    url.query = text;
    return url;
}

bool url_is_http(Str text)
{
    Str scheme = url_split(text).scheme;
    return str_is(scheme, "http") || str_is(scheme, "https");
}

bool url_same_origin(Str a, Str b)
{
    Url first = url_split(a), second = url_split(b);
    return str_equal(first.scheme, second.scheme) && str_equal(first.host, second.host) &&
           str_equal(first.port, second.port);
}

static Str decode(Arena *arena, Str text)
{
    Buf out = {.arena = arena};
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '%' && i + 2 < text.len && isxdigit((unsigned char)text.ptr[i + 1]) &&
            isxdigit((unsigned char)text.ptr[i + 2])) {
            c = (char)strtoul((char[]){text.ptr[i + 1], text.ptr[i + 2], 0}, NULL, 16);
            i += 2;
        }
        buf_add_char(&out, c);
    }
    return buf_str(&out);
}

bool url_file_path(Arena *arena, Str text, Str *path)
{
    /* Rules write "file://" before a path, which on Windows starts with its drive. */
    Str rest = text;
    if (str_drop_prefix(&rest, STR("file://")) && path_is_absolute(rest) && rest.ptr[0] != '/')
        text = str_concat(arena, STR("file:///"), rest);
    Url url = url_split(text);
    if (!str_is(url.scheme, "file") || (url.host.len && !str_is(url.host, "localhost")))
        return false;
    *path = decode(arena, url.path);
    if (path->len > 2 && path->ptr[2] == ':') /* "/C:/x" */
        *path = str_skip(*path, 1);
    return path_is_absolute(*path);
}

Str url_file_name(Arena *arena, Str text)
{
    return path_basename(decode(arena, url_split(text).path));
}

static bool names_credential(Arena *arena, Str key)
{
    static const char *const words[] = {"auth",   "credential", "key",  "pass",
                                        "secret", "sig",        "token"};
    char *lower = arena_alloc(arena, key.len + 1);
    for (size_t i = 0; i < key.len; i++)
        lower[i] = (char)tolower((unsigned char)key.ptr[i]);
    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        if (strstr(lower, words[i]))
            return true;
    return false;
}

Str url_shown(Arena *arena, Str text)
{
    Url url = url_split(text);
    Buf out = {.arena = arena};
    Str head = str_prefix(text, text.len - url.query.len);
    if (url.user.len) {
        buf_format(&out, STR_FMT "://***", STR_ARG(url.scheme));
        head = str_skip(head, (size_t)(url.user.ptr - text.ptr) + url.user.len);
    }
    buf_add(&out, head);
    for (Str rest = url.query, pair; str_next(&rest, '&', &pair);) {
        Str key, value;
        if (str_cut(pair, '=', &key, &value) && names_credential(arena, key))
            buf_format(&out, STR_FMT "=***", STR_ARG(key));
        else
            buf_add(&out, pair);
        if (rest.len)
            buf_add_char(&out, '&');
    }
    return buf_str(&out);
}
