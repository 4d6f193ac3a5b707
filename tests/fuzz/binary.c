/* Binaries. One call reads every format, so the two harnesses differ only in their seeds. */
#include "fuzz.h"
#include "probe/cxx_symbol.h"

static void check_symbols(Arena *arena, BinarySymbols symbols)
{
    for (size_t i = 0; i < symbols.count; i++) {
        const BinarySymbol *symbol = &symbols.items[i];
        assert(symbol->name.len);
        fuzz_touch(symbol->version);
        fuzz_touch(symbol->library);
        fuzz_touch(symbol->member);
        cxx_symbol_abi(symbol->name);
        /* The demangler is a library's. What reads its result takes the name as it is here. */
        fuzz_touch(cxx_neutral_name(arena, symbol->name));
        fuzz_touch(cxx_brief_name(arena, symbol->name));
        cxx_name_parts(arena, symbol->name);
    }
}

void fuzz_elf(Arena *arena, Str input)
{
    Binary binary;
    Diag err = {0};
    if (!fuzz_check(arena, binary_parse(arena, input, STR("input"), &binary, &err), &err))
        return;
    assert(!binary.run_paths.count || binary.run_path_offset < input.len);
    check_symbols(arena, binary.defined);
    check_symbols(arena, binary.undefined);
    const StrList lists[] = {binary.needed, binary.delayed, binary.run_paths,
                             binary.defined_versions};
    for (size_t i = 0; i < ARRAY_LEN(lists); i++)
        fuzz_touch(str_join(arena, lists[i], binary.soname));
}

void fuzz_pe(Arena *arena, Str input)
{
    fuzz_elf(arena, input);
}
