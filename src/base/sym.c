#include "base/sym.h"

#include "base/interner.h"

static Interner syms;

Sym sym_intern(Str s)
{
    return (Sym){s.len ? interner_add(&syms, s) : 0};
}

Str sym_str(Sym sym)
{
    if (!sym.id)
        return STR("");
    const Interned *entry = interner_get(&syms, sym.id);
    return (Str){entry->bytes, entry->len};
}

uint32_t sym_hash(Sym sym)
{
    return sym.id ? interner_get(&syms, sym.id)->hash : (uint32_t)str_hash(STR(""));
}
