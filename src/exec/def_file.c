#include "exec/def_file.h"

#include "base/buf.h"
#include "base/map.h"
#include "probe/binary.h"

/* What compilers make for themselves, and each module has of its own: import slots, constants and
 * strings, type and exception descriptions, deleting destructors, and the entry point. */
static const Str private_prefixes[] = {
    STR_INIT("__imp_"), STR_INIT("__real@"), STR_INIT("__xmm@"), STR_INIT("__ymm@"),
    STR_INIT("__zmm@"), STR_INIT("??_C@"),   STR_INIT("??_R"),   STR_INIT("_CT?"),
    STR_INIT("_CTA"),   STR_INIT("??_G"),    STR_INIT("??_E"),   STR_INIT("DllMain"),
};

static bool is_exported(const BinarySymbol *symbol)
{
    for (size_t i = 0; i < ARRAY_LEN(private_prefixes); i++) {
        if (str_starts_with(symbol->name, private_prefixes[i]))
            return false;
    }
    /* In a DEF file, a dot would forward the name to another DLL. */
    return str_find_char(symbol->name, '.') == STR_NPOS &&
           str_find_char(symbol->name, '"') == STR_NPOS;
}

static bool add_object(Arena *arena, Str path, StrMap *seen, StrList *lines, Diag *err)
{
    ArenaMark scratch = scratch_begin(arena);
    Binary object;
    bool ok = binary_read(scratch.arena, path, &object, err);
    if (ok && (object.format != BINARY_PE || object.kind != BINARY_OBJECT)) {
        diag_set(err, "not-coff", NO_LOC,
                 "cannot list the symbols of '" STR_FMT "', which is no Windows object",
                 STR_ARG(path));
        ok = diag_fix(err, "compile it without /GL or -flto, or name the exports in win_def_file");
    }
    for (size_t i = 0; ok && i < object.defined.count; i++) {
        const BinarySymbol *symbol = &object.defined.items[i];
        Str name = symbol->name;
        if (!is_exported(symbol) || str_map_find(seen, name))
            continue;
        str_map_add(arena, seen, str_copy(arena, name));
        if (str_is(object.machine, "i686") && str_find_char(name, '@') == STR_NPOS)
            str_drop_prefix(&name, STR("_"));

        /* Quotes keep a function called DATA or NAME from being read as a keyword. */
        vec_push(arena, lines,
                 str_format(arena, "  \"" STR_FMT "\"%s\n", STR_ARG(name),
                            symbol->is_data ? " DATA" : ""));
    }
    arena_release(scratch);
    return ok;
}

bool def_file_make(Arena *arena, Str dll_name, StrList objects, Str *text, Diag *err)
{
    StrMap seen = {0};
    StrList lines = {0};
    for (size_t i = 0; i < objects.count; i++) {
        if (!add_object(arena, objects.items[i], &seen, &lines, err))
            return false;
    }
    str_list_sort(&lines);
    Buf out = {.arena = arena};
    buf_format(&out, "LIBRARY \"" STR_FMT "\"\nEXPORTS\n", STR_ARG(dll_name));
    for (size_t i = 0; i < lines.count; i++)
        buf_add(&out, lines.items[i]);
    *text = buf_str(&out);
    return true;
}
