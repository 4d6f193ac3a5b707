#include "base/path.h"

#include "base/buf.h"

/* The length of "/" or "C:/" at the start, or 0. */
static size_t root_length(Str path)
{
    if (path.len > 0 && path.ptr[0] == '/')
        return 1;
    bool has_drive = path.len >= 3 && (path.ptr[0] | 0x20) >= 'a' && (path.ptr[0] | 0x20) <= 'z' &&
                     path.ptr[1] == ':' && path.ptr[2] == '/';
    return has_drive ? 3 : 0;
}

bool path_is_absolute(Str path)
{
    return root_length(path) > 0;
}

Str path_join(Arena *arena, Str a, Str b)
{
    if (a.len == 0 || path_is_absolute(b))
        return str_copy(arena, b);
    if (b.len == 0 || a.ptr[a.len - 1] == '/')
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
    size_t root = root_length(path), depth = 0; /* of parts that ".." can take back */
    Buf out = {.arena = arena};
    buf_add(&out, str_prefix(path, root));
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
    size_t slash = str_rfind_char(path, '/');
    return str_prefix(path, slash == STR_NPOS ? 0 : MAX(slash, root_length(path)));
}

Str path_basename(Str path)
{
    size_t slash = str_rfind_char(path, '/');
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
    if (dir.len == 0 ? path_is_absolute(path) : !str_drop_prefix(&path, dir))
        return false;
    bool ends_a_part = dir.len == 0 || path.len == 0 || dir.ptr[dir.len - 1] == '/' ||
                       str_drop_prefix(&path, STR("/"));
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
