/* Paths as text, with `/` between parts. Nothing here looks at the disk.
 *
 * On a Windows host `\` counts as `/`, and ASCII letters compare without regard to case. */
#ifndef THYME_BASE_PATH_H
#define THYME_BASE_PATH_H

#include "base/str.h"

bool path_is_absolute(Str path); /* "/x" or "C:/x" */

bool path_equal(Str a, Str b);

/* For tables: the keys of equal paths have the same bytes. It may be `path` itself. */
Str path_key(Arena *arena, Str path);

/* `b` alone if it is absolute or `a` is empty; `a` alone if `b` is empty. */
Str path_join(Arena *arena, Str a, Str b);

/* Drops empty and "." parts, and resolves ".." where it can. "." becomes empty. The result
 * has only `/`. */
Str path_normalize(Arena *arena, Str path);

Str path_dirname(Str path); /* empty if there is no `/`; "/" for "/x" */
Str path_basename(Str path);
Str path_extension(Str path); /* after the last dot of the last part, or empty */

/* Whether `path` is `dir` or below it; if so `rest`, which may be NULL, is the remainder.
 * Every relative path is below the empty one. */
bool path_is_under(Str path, Str dir, Str *rest);

/* The way from the folder `from` to `to`. Both are normal, and both or neither absolute. */
Str path_relative(Arena *arena, Str from, Str to);

/* The files that starting `name` may mean on this host, in search order: "cc.exe", "cc.bat". */
StrList path_program_names(Arena *arena, Str name);

#endif
