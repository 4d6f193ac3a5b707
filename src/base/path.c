#include "base/path.h"

#include "base/buf.h"
#include "os/traits.h"

static bool is_slash(char c)
{
    return c == '/' || (c == '\\' && os_traits.takes_backslashes);
}

static size_t last_slash(Str path)
{
    if (!os_traits.takes_backslashes)
        return str_rfind_char(path, '/');
    while (path.len > 0 && !is_slash(path.ptr[path.len - 1]))
        path.len--;
    return path.len ? path.len - 1 : STR_NPOS;
}

/* The length of "/", "C:/" or a share's "//" at the start, or 0. */
static size_t root_length(Str path)
{
    if (path.len > 0 && is_slash(path.ptr[0]))
        return os_traits.takes_backslashes && path.len > 1 && is_slash(path.ptr[1]) ? 2 : 1;
    bool has_drive = path.len >= 3 && (path.ptr[0] | 0x20) >= 'a' && (path.ptr[0] | 0x20) <= 'z' &&
                     path.ptr[1] == ':' && is_slash(path.ptr[2]);
    return has_drive ? 3 : 0;
}

static char fold(char c)
{
    if (is_slash(c))
        return '/';
    return os_traits.ignores_case && c >= 'A' && c <= 'Z' ? (char)(c | 0x20) : c;
}

bool path_equal(Str a, Str b)
{
    if (!os_traits.ignores_case || a.len != b.len)
        return str_equal(a, b);
    size_t i = 0;
    while (i < a.len && fold(a.ptr[i]) == fold(b.ptr[i]))
        i++;
    return i == a.len;
}

Str path_key(Arena *arena, Str path)
{
    if (!os_traits.ignores_case)
        return path;
    char *key = arena_alloc(arena, path.len + 1);
    for (size_t i = 0; i < path.len; i++)
        key[i] = fold(path.ptr[i]);
    return (Str){key, path.len};
}

bool path_is_absolute(Str path)
{
    return root_length(path) > 0;
}

Str path_join(Arena *arena, Str a, Str b)
{
    if (a.len == 0 || path_is_absolute(b))
        return str_copy(arena, b);
    if (b.len == 0 || is_slash(a.ptr[a.len - 1]))
        return str_concat(arena, a, b);
    size_t len = a.len + 1 + b.len;
    char *joined = arena_alloc_raw(arena, len + 1);
    memcpy(joined, a.ptr, a.len);
    joined[a.len] = '/';
    memcpy(joined + a.len + 1, b.ptr, b.len);
    joined[len] = '\0';
    return (Str){joined, len};
}

static void add_part(Buf *path, Str part)
{
    if (path->len > 0 && path->ptr[path->len - 1] != '/')
        buf_add_char(path, '/');
    buf_add(path, part);
}

Str path_normalize(Arena *arena, Str path)
{
    if (os_traits.takes_backslashes)
        path = str_replace(arena, path, STR("\\"), STR("/"));
    size_t root = root_length(path), depth = 0; /* of parts that ".." can take back */
    Buf out = {.arena = arena};
    buf_add(&out, str_prefix(path, root));
    if (root == 3 && os_traits.ignores_case)
        out.ptr[0] &= ~0x20;
    for (Str rest = str_skip(path, root), part; str_next(&rest, '/', &part);) {
        if (part.len == 0 || str_is(part, "."))
            continue;
        if (!str_is(part, "..")) {
            add_part(&out, part);
            depth++;
        } else if (depth > 0) {
            out.len = path_dirname(buf_str(&out)).len;
            depth--;
        } else if (!root) {
            add_part(&out, part);
        }
    }
    return buf_str(&out);
}

Str path_dirname(Str path)
{
    size_t slash = last_slash(path);
    return str_prefix(path, slash == STR_NPOS ? 0 : MAX(slash, root_length(path)));
}

Str path_basename(Str path)
{
    size_t slash = last_slash(path);
    return slash == STR_NPOS ? path : str_skip(path, slash + 1);
}

Str path_extension(Str path)
{
    Str name = path_basename(path);
    size_t dot = str_rfind_char(name, '.');
    return str_skip(name, dot == STR_NPOS ? name.len : dot + 1);
}

bool path_is_under(Str path, Str dir, Str *rest)
{
    if (dir.len == 0 ? path_is_absolute(path)
                     : path.len < dir.len || !path_equal(str_prefix(path, dir.len), dir))
        return false;
    path = str_skip(path, dir.len);
    bool ends_a_part = dir.len == 0 || path.len == 0 || is_slash(dir.ptr[dir.len - 1]);
    if (!ends_a_part && is_slash(path.ptr[0])) {
        ends_a_part = true;
        path = str_skip(path, 1);
    }
    if (ends_a_part && rest)
        *rest = path;
    return ends_a_part;
}

Str path_relative(Arena *arena, Str from, Str to)
{
    Buf out = {.arena = arena};
    Str rest = to;
    for (; from.len > root_length(from) && !path_is_under(to, from, NULL);
         from = path_dirname(from))
        add_part(&out, STR(".."));
    path_is_under(to, from, &rest);
    if (rest.len > 0)
        add_part(&out, rest);
    return buf_str(&out);
}

StrList path_program_names(Arena *arena, Str name)
{
    StrList names = {0};
    for (const char *const *entry = os_traits.program_suffixes; *entry; entry++) {
        Str suffix = str_from(*entry);
        if (name.len >= suffix.len && path_equal(str_skip(name, name.len - suffix.len), suffix)) {
            names.count = 0;
            vec_push(arena, &names, name);
            break;
        }
        Str full = str_concat(arena, name, suffix);
        vec_push(arena, &names, full);
    }
    return names;
}
