/* Interned strings, kept for the life of the process and shared by all threads.
 *
 * Ids depend on thread timing: never sort by them, fingerprint them or store them. */
#ifndef THYME_BASE_SYM_H
#define THYME_BASE_SYM_H

#include "base/str.h"

#include <stdatomic.h>

/* The zero Sym is the empty string. */
typedef struct {
    uint32_t id;
} Sym;

Sym sym_intern(Str s);
Str sym_str(Sym sym);       /* ends in NUL; takes no lock */
uint32_t sym_hash(Sym sym); /* the low half of str_hash; takes no lock */

/* Evaluates `make`, which gives a Sym or a Label, only until that has a value other than zero. */
#define INTERNED_ONCE(Type, make)                                                \
    __extension__({                                                              \
        static _Atomic uint32_t known_id;                                        \
        Type interned = {atomic_load_explicit(&known_id, memory_order_acquire)}; \
        if (!interned.id)                                                        \
            known_id = (interned = (make)).id;                                   \
        interned;                                                                \
    })

#define SYM(literal) INTERNED_ONCE(Sym, sym_intern(STR(literal)))

static inline bool sym_equal(Sym a, Sym b)
{
    return a.id == b.id;
}

static inline const char *sym_cstr(Sym sym)
{
    return sym_str(sym).ptr;
}

#endif
