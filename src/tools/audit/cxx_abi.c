/* A symbol that one binary needs, and that another defines only for the other C++ ABI. Binaries of
 * different ABIs that share no such symbol work together, and are left alone. */
#include "probe/cxx_symbol.h"
#include "tools/audit/artifact.h"

typedef struct {
    const Member *member;
    const BinarySymbol *symbol;
} Wanted;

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

typedef struct {
    BinarySymbols symbols;
    Members members; /* that of each symbol */
} Pool;

static void add_symbols(Arena *arena, Pool *pool, Member *member, BinarySymbols symbols)
{
    for (size_t i = 0; i < symbols.count; i++) {
        if (cxx_is_mangled(symbols.items[i].name)) {
            vec_push(arena, &pool->symbols, symbols.items[i]);
            vec_push(arena, &pool->members, member);
        }
    }
}

void audit_cxx_abi(Artifact *artifact)
{
    Pool wanted = {0}, offered = {0};
    for (size_t i = 0; i < artifact->members.count; i++) {
        Member *member = artifact->members.items[i];
        add_symbols(artifact->arena, &offered, member, member->binary.defined);
        if (!member->is_neighbour)
            add_symbols(artifact->arena, &wanted, member, member->binary.undefined);
    }
    const BinarySymbol *needed, *twin;
    if (cxx_find_twins(wanted.symbols, offered.symbols, &needed, &twin))
        report_mix(artifact, &(Wanted){wanted.members.items[needed - wanted.symbols.items], needed},
                   offered.members.items[twin - offered.symbols.items], twin);
}
