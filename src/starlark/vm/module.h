/* A compiled file, and its globals while and after it runs. */
#ifndef THYME_STARLARK_VM_MODULE_H
#define THYME_STARLARK_VM_MODULE_H

#include "base/map.h"
#include "starlark/vm/code.h"

typedef struct {
    Sym name;
    bool is_loaded; /* so other files cannot load it from this one */
} GlobalName;

struct Program {
    const Code *code;
    const GlobalName *globals;
    const LoadRef *loads;
    size_t global_count, load_count;
    const Module *previous;
    bool is_last_chunk;
};

/* Functions point at their module without owning it. Its values are frozen in place, so a
 * function may be frozen before its file has ended. */
struct Module {
    const GlobalName *names;
    Value *values;
    size_t count;
    void *host;
    IntMap places; /* by Sym, of what can be loaded; filled when it is frozen */

    /* Only while its top level runs. */
    const Program *program;
    const Module *const *loads;
};

/* The global `name` of the file that the running module's load number `load` names. */
MUST_USE bool module_import(Eval *ev, const Module *running, size_t load, Sym name, Value *value);

MUST_USE bool module_assign(Eval *ev, Module *running, size_t global, Value value);

#endif
