/* C++ symbols as GCC and Clang mangle them, and which of libstdc++'s two ABIs they belong to.
 * _GLIBCXX_USE_CXX11_ABI chooses between two sets of strings and lists, whose names differ. */
#ifndef THYME_PROBE_CXX_SYMBOL_H
#define THYME_PROBE_CXX_SYMBOL_H

#include "probe/binary.h"

typedef enum {
    CXX_ABI_EITHER,
    CXX_ABI_OLD, /* _GLIBCXX_USE_CXX11_ABI=0 */
    CXX_ABI_NEW, /* =1 */
} CxxAbi;

const char *cxx_abi_word(CxxAbi abi); /* "old" or "new" */

bool cxx_is_mangled(Str symbol);

/* Whether it belongs to the C++ library itself: in std, or in a namespace that starts with __. */
bool cxx_is_standard(Str symbol);

/* The symbol itself if it is not mangled. */
Str cxx_demangle(Arena *arena, Str symbol);

/* A function that only returns an old string is CXX_ABI_EITHER: its name does not show that. */
CxxAbi cxx_symbol_abi(Str symbol);

/* A demangled name with the marks of the ABI taken out, so that it is the same for both. */
Str cxx_neutral_name(Arena *arena, Str demangled);

/* Finds a symbol of `wanted` that `offered` has only for the other ABI. */
bool cxx_find_twins(BinarySymbols wanted, BinarySymbols offered, const BinarySymbol **needed,
                    const BinarySymbol **twin);

/* A demangled name for people: the default arguments of a string are written as "...". */
Str cxx_brief_name(Arena *arena, Str demangled);

/* The scopes and the own name of a demangled symbol: a, B and f for "a::B<int>::f(char)". */
StrList cxx_name_parts(Arena *arena, Str demangled);

#endif
