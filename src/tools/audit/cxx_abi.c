/* A symbol that one binary needs, and that another defines only for the other C++ ABI. Binaries of
 * different ABIs that share no such symbol work together, and are left alone. */
#include "probe/cxx_symbol.h"
#include "tools/audit/artifact.h"

typedef struct {
    const Member *member;
    const BinarySymbol *symbol;
} Wanted;

/* The objects of a static library are linked with each other. */
static bool takes_part(const Member *member)
{
    return member->binary.format == BINARY_ELF || member->binary.format == BINARY_PE;
}

/* From the neutral name of each C++ symbol that nothing here defines, to a Wanted. */
static StrMap unresolved_symbols(Artifact *artifact)
{
    Arena *arena = artifact->arena;
    StrMap defined = {0}, wanted = {0};
    for (size_t i = 0; i < artifact->members.count; i++) {
        BinarySymbols symbols = artifact->members.items[i]->binary.defined;
        for (size_t k = 0; k < symbols.count; k++) {
            if (cxx_is_mangled(symbols.items[k].name))
                str_map_add(arena, &defined, symbols.items[k].name);
        }
    }
    for (size_t i = 0; i < artifact->members.count; i++) {
        const Member *member = artifact->members.items[i];
        BinarySymbols symbols = member->binary.undefined;
        for (size_t k = 0; k < symbols.count && takes_part(member); k++) {
            const BinarySymbol *symbol = &symbols.items[k];
            if (member->is_neighbour || symbol->is_weak || !cxx_is_mangled(symbol->name) ||
                cxx_is_standard(symbol->name) || !str_map_add(arena, &defined, symbol->name))
                continue;
            Str key = cxx_neutral_name(arena, cxx_demangle(arena, symbol->name));
            str_map_put(arena, &wanted, key, NULL)->pointer =
                arena_copy(arena, &(Wanted){member, symbol}, sizeof(Wanted));
        }
    }
    return wanted;
}

static Str place_of(Arena *arena, const Member *member, const BinarySymbol *symbol)
{
    return symbol->member.len ? str_format(arena, "%s(%s)", member->name.ptr, symbol->member.ptr)
                              : member->name;
}

static void report_mix(Artifact *artifact, const Wanted *wanted, const Member *member,
                       const BinarySymbol *symbol)
{
    Arena *arena = artifact->arena;
    CxxAbi theirs = cxx_symbol_abi(symbol->name) == CXX_ABI_NEW ? CXX_ABI_NEW : CXX_ABI_OLD;
    Str user = place_of(arena, wanted->member, wanted->symbol);
    Str owner = place_of(arena, member, symbol);
    Finding *f = finding_add(artifact->findings, FINDING_MIXED_CXX_ABIS, artifact->loc, user,
                             "'%s' and '%s' are built for different C++ ABIs", user.ptr, owner.ptr);
    diag_note(&f->diag, NO_LOC, "The first needs\n      %s",
              cxx_brief_name(arena, cxx_demangle(arena, wanted->symbol->name)).ptr);
    diag_note(&f->diag, NO_LOC, "The second has the %s ABI, and defines\n      %s",
              cxx_abi_word(theirs), cxx_brief_name(arena, cxx_demangle(arena, symbol->name)).ptr);
    diag_fix(&f->diag, "build the first again, with this line in .bazelrc");
    finding_paste(f, NO_LOC, "build --cxxopt=-D_GLIBCXX_USE_CXX11_ABI=%d", theirs == CXX_ABI_NEW);
}

void audit_cxx_abi(Artifact *artifact)
{
    StrMap wanted = unresolved_symbols(artifact);
    for (size_t i = 0; i < artifact->members.count && wanted.count > 0; i++) {
        const Member *member = artifact->members.items[i];
        for (size_t k = 0; k < member->binary.defined.count; k++) {
            const BinarySymbol *symbol = &member->binary.defined.items[k];
            if (!cxx_is_mangled(symbol->name) || cxx_is_standard(symbol->name))
                continue;
            ArenaMark scratch = scratch_begin(artifact->arena);
            const MapValue *found =
                str_map_find(&wanted, cxx_neutral_name(scratch.arena,
                                                       cxx_demangle(scratch.arena, symbol->name)));
            arena_release(scratch);
            /* Two constructors have one demangled name too. */
            const Wanted *want = found ? found->constant : NULL;
            if (want && (cxx_symbol_abi(symbol->name) == CXX_ABI_NEW) !=
                            (cxx_symbol_abi(want->symbol->name) == CXX_ABI_NEW))
                report_mix(artifact, want, member, symbol);
        }
    }
}
