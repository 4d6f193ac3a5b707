#include "probe/cxx_symbol.h"

#include "base/map.h"

#include <ctype.h>
#include <stdlib.h>

/* Of libsupc++. Its header is for C++ only. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

#define NARROW_ARGUMENTS "<char, std::char_traits<char>, std::allocator<char> >"

static bool has(Str text, const char *part)
{
    return str_find(text, str_from(part)) != STR_NPOS;
}

const char *cxx_abi_word(CxxAbi abi)
{
    return abi == CXX_ABI_OLD ? "old" : "new";
}

bool cxx_is_mangled(Str symbol)
{
    return str_starts_with(symbol, STR("_Z"));
}

bool cxx_is_standard(Str symbol)
{
    if (!str_drop_prefix(&symbol, STR("_Z")))
        return false;
    /* Capitals say what kind of thing it is: nested, const, a vtable. `Gt` marks a clone. */
    str_drop_prefix(&symbol, STR("GTt"));
    while (symbol.len > 0 && isupper((unsigned char)symbol.ptr[0]) && symbol.ptr[0] != 'S')
        symbol = str_skip(symbol, 1);
    if (str_starts_with(symbol, STR("S")))
        return true;
    while (symbol.len > 0 && isdigit((unsigned char)symbol.ptr[0]))
        symbol = str_skip(symbol, 1);
    return str_starts_with(symbol, STR("__"));
}

Str cxx_demangle(Arena *arena, Str symbol)
{
    int status;
    char *text = cxx_is_mangled(symbol)
                     ? __cxa_demangle(str_cstr(arena, symbol), NULL, NULL, &status)
                     : NULL;
    Str result = text ? str_copy(arena, str_from(text)) : symbol;
    free(text);
    return result;
}

CxxAbi cxx_symbol_abi(Str symbol)
{
    if (!cxx_is_mangled(symbol))
        return CXX_ABI_EITHER;
    if (has(symbol, "7__cxx11") || has(symbol, "B5cxx11"))
        return CXX_ABI_NEW;
    if (!has(symbol, "Ss") && !has(symbol, "Sb") && !has(symbol, "St4list"))
        return CXX_ABI_EITHER;
    /* These letters may also be part of a name. */
    ArenaMark scratch = scratch_begin(NULL);
    Str name = cxx_demangle(scratch.arena, symbol);
    bool is_old =
        has(name, "std::string") || has(name, "std::basic_string<") || has(name, "std::list<");
    arena_release(scratch);
    return is_old ? CXX_ABI_OLD : CXX_ABI_EITHER;
}

Str cxx_neutral_name(Arena *arena, Str demangled)
{
    Str name = str_replace(arena, demangled, STR("[abi:cxx11]"), STR(""));
    name = str_replace(arena, name, STR("std::__cxx11::"), STR("std::"));
    /* Demanglers differ in their spaces. */
    name = str_replace(arena, name, STR(" "), STR(""));
    return str_replace(arena, name,
                       STR("std::basic_string<char,std::char_traits<char>,std::allocator<char>>"),
                       STR("std::string"));
}

static bool is_own_cxx(const BinarySymbol *symbol)
{
    return cxx_is_mangled(symbol->name) && !cxx_is_standard(symbol->name);
}

bool cxx_find_twins(BinarySymbols wanted, BinarySymbols offered, const BinarySymbol **needed,
                    const BinarySymbol **twin)
{
    Arena arena = {0};
    StrMap defined = {0}, missed = {0};
    for (size_t i = 0; i < offered.count; i++)
        str_map_add(&arena, &defined, offered.items[i].name);
    for (size_t i = 0; i < wanted.count; i++) {
        const BinarySymbol *symbol = &wanted.items[i];
        if (is_own_cxx(symbol) && !symbol->is_weak && str_map_add(&arena, &defined, symbol->name))
            str_map_put(&arena, &missed,
                        cxx_neutral_name(&arena, cxx_demangle(&arena, symbol->name)), NULL)
                ->constant = symbol;
    }
    bool found = false;
    for (size_t i = 0; i < offered.count && missed.count > 0 && !found; i++) {
        *twin = &offered.items[i];
        ArenaMark mark = arena_mark(&arena);
        const MapValue *match =
            is_own_cxx(*twin)
                ? str_map_find(&missed,
                               cxx_neutral_name(&arena, cxx_demangle(&arena, (*twin)->name)))
                : NULL;
        arena_release(mark);
        *needed = match ? match->constant : NULL;
        /* Two constructors have one demangled name too. */
        found = match && (cxx_symbol_abi((*needed)->name) == CXX_ABI_NEW) !=
                             (cxx_symbol_abi((*twin)->name) == CXX_ABI_NEW);
    }
    arena_free(&arena);
    return found;
}

Str cxx_brief_name(Arena *arena, Str demangled)
{
    return str_replace(arena, demangled, STR(NARROW_ARGUMENTS), STR("<char, ...>"));
}

static bool is_name_char(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

StrList cxx_name_parts(Arena *arena, Str demangled)
{
    StrList parts = {0};
    size_t depth = 0;
    for (size_t at = 0; at < demangled.len && (depth > 0 || demangled.ptr[at] != '(');) {
        size_t end = at;
        while (end < demangled.len && is_name_char(demangled.ptr[end]))
            end++;
        Str word = str_slice(demangled, at, end);
        char c = demangled.ptr[at];
        if (str_is(word, "operator") && depth == 0)
            break;
        if (word.len > 0 && depth == 0)
            vec_push(arena, &parts, word);
        else if (c == '<' || c == '[')
            depth++;
        else if ((c == '>' || c == ']') && depth > 0)
            depth--;
        else if (c == ' ' && depth == 0)
            parts.count = 0; /* that was a return type, or "vtable for" */
        at = MAX(end, at + 1);
    }
    return parts;
}
