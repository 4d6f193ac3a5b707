#include "era/source_text.h"

#include "base/fs.h"
#include "base/path.h"

#include <ctype.h>

/* A '#' within a string costs the rest of its line too, where no marker is looked for anyway. */
static void blank_comments(char *text, size_t len)
{
    for (char *at = text, *end = text + len; (at = memchr(at, '#', (size_t)(end - at)));) {
        while (at < end && *at != '\n')
            *at++ = ' ';
    }
}

bool source_read(Arena *arena, Str workspace, const char *name, SourceText *out, Diag *err)
{
    *out = (SourceText){0};
    Str path = path_join(arena, workspace, str_from(name));
    Str preferred = str_concat(arena, path, STR(".bazel"));
    if (!workspace.len)
        return true;
    if (strcmp(name, "WORKSPACE") == 0 && fs_kind(preferred) == OS_KIND_FILE)
        path = preferred;
    else if (fs_kind(path) != OS_KIND_FILE)
        return true;
    out->path = sym_intern(path);
    if (!fs_read(arena, path, &out->text, err))
        return false;
    if (out->text.len)
        blank_comments((char *)out->text.ptr, out->text.len);
    return true;
}

bool source_find(const SourceText *file, Str *rest, Str marker)
{
    for (size_t at; (at = str_find(*rest, marker)) != STR_NPOS;) {
        const char *start = rest->ptr + at;
        *rest = str_skip(*rest, at + marker.len);
        if (start == file->text.ptr || !(isalnum((unsigned char)start[-1]) || start[-1] == '_'))
            return true;
    }
    return false;
}

bool source_next_literal(Str *rest, Str *before, Str *literal)
{
    size_t at = 0;
    while (at < rest->len && rest->ptr[at] != '"' && rest->ptr[at] != '\'')
        at++;
    *before = str_prefix(*rest, at);
    return at < rest->len && str_cut(str_skip(*rest, at + 1), rest->ptr[at], literal, rest);
}

Loc source_loc(const SourceText *file, Str part)
{
    Loc loc = {file->path, 1, 1};
    for (const char *at = file->text.ptr; at < part.ptr; at++)
        loc = *at == '\n' ? (Loc){loc.file, loc.line + 1, 1}
                          : (Loc){loc.file, loc.line, loc.column + 1};
    return loc;
}
