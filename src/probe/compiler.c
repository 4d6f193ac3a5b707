#include "probe/compiler.h"

#include "base/fs.h"
#include "os/machine.h"
#include "probe/run.h"

enum { TIMEOUT_S = 60, MAX_MACRO_DEPTH = 8 };

const char *compiler_kind_name(CompilerKind kind)
{
    static const char *const names[COMPILER_KIND_COUNT] = {"GCC", "Clang", "MSVC"};
    return names[kind];
}

/* Takes a run of letters, digits and underscores off `text`, with any blanks and `(` before it. */
static Str take_word(Str *text)
{
    while (text->len && strchr(" \t(", text->ptr[0]))
        *text = str_skip(*text, 1);
    size_t len = 0;
    for (char c; len < text->len && (c = text->ptr[len]); len++) {
        if (c != '_' && !(c >= '0' && c <= '9') && !((c | 0x20) >= 'a' && (c | 0x20) <= 'z'))
            break;
    }
    Str word = str_prefix(*text, len);
    *text = str_skip(*text, len);
    return word;
}

static Str macro_word(Str text, Str name)
{
    for (Str rest = str_skip_bom(text), line; str_next(&rest, '\n', &line);) {
        line = str_trim(line);
        if (str_drop_prefix(&line, STR("#")) && str_is(take_word(&line), "define") &&
            str_equal(take_word(&line), name))
            return take_word(&line);
    }
    return STR("");
}

bool macro_number(Str text, const char *name, int64_t *out)
{
    Str word = str_from(name);
    for (int depth = 0; depth < MAX_MACRO_DEPTH && word.len; depth++) {
        word = macro_word(text, word);
        if (str_to_int(word, out))
            return true;
    }
    return false;
}

bool compiler_macros(Arena *arena, Str compiler, StrList flags, Str *macros, Diag *err)
{
    StrList argv = {0};
    vec_push(arena, &argv, compiler);
    for (size_t i = 0; i < flags.count; i++)
        vec_push(arena, &argv, flags.items[i]);
    for (Str rest = STR("-E -dM -xc -"), word; str_next(&rest, ' ', &word);)
        vec_push(arena, &argv, word);

    ProbeOutput output;
    if (!probe_run(arena, argv, TIMEOUT_S, &output, err))
        return false;
    *macros = output.out;
    Str complaint, rest;
    str_cut(str_trim(output.err), '\n', &complaint, &rest);
    return !output.code ||
           diag_set(err, "compiler-failed", NO_LOC, STR_FMT " exited with %d: " STR_FMT,
                    STR_ARG(compiler), output.code, STR_ARG(complaint));
}

static Release release_of_macros(Str macros, const char *const names[3])
{
    Release release = {0};
    for (int64_t part; release.count < 3 && macro_number(macros, names[release.count], &part);)
        release.part[release.count++] = (unsigned)part;
    return release;
}

static Str locate(Arena *arena, Str request, Str search_path)
{
    if (str_find_char(request, '/') != STR_NPOS)
        return fs_kind(request) == OS_KIND_FILE ? request : STR("");
    Str path = fs_which(arena, request, search_path);
    if (!path.len && str_is(str_from(os_name()), "windows"))
        path = fs_which(arena, str_concat(arena, request, STR(".exe")), search_path);
    return path;
}

bool compiler_probe(Arena *arena, Str request, Str search_path, Compiler *out, Diag *err)
{
    static const char *const clang[] = {"__clang_major__", "__clang_minor__",
                                        "__clang_patchlevel__"};
    static const char *const gcc[] = {"__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"};
    Str path = locate(arena, request, search_path), macros;
    if (!path.len)
        return diag_set(err, "compiler-not-found", NO_LOC, "there is no compiler '" STR_FMT "'",
                        STR_ARG(request));
    if (!compiler_macros(arena, path, (StrList){0}, &macros, err))
        return false;
    *out = (Compiler){path, COMPILER_CLANG, release_of_macros(macros, clang)};
    if (!out->release.count)
        *out = (Compiler){path, COMPILER_GCC, release_of_macros(macros, gcc)};
    return out->release.count || diag_set(err, "compiler-failed", NO_LOC,
                                          STR_FMT " is neither GCC nor Clang", STR_ARG(path));
}
