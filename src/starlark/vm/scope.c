#include "starlark/vm/scope.h"

#include "base/map.h"
#include "os/thread.h"
#include "starlark/lib/universe.h"

struct Scope {
    IntMap values; /* their bits, by Sym */
    VEC(Sym) names;
};

Scope *scope_new(void)
{
    return ARENA_NEW(arena_forever(), Scope);
}

void scope_define(Scope *scope, Str name, Value value)
{
    assert(value_is_set(value) && value_is_frozen(value));
    Sym sym = sym_intern(name);
    bool added;
    int_map_put(arena_forever(), &scope->values, sym.id, &added)->number = value.bits;
    if (added)
        vec_push(arena_forever(), &scope->names, sym);
}

void scope_define_builtins(Scope *scope, const Builtin *builtins)
{
    for (const Builtin *builtin = builtins; builtin->name; builtin++)
        scope_define(scope, str_from(builtin->name),
                     builtin_new(heap_frozen(), builtin, VALUE_UNSET));
}

static Value find(const Scope *scope, Sym name)
{
    const MapValue *found = scope ? int_map_find(&scope->values, name.id) : NULL;
    return found ? (Value){found->number} : VALUE_UNSET;
}

Value scope_get(const Scope *scope, Str name)
{
    return find(scope, sym_intern(name));
}

static Scope universe_scope;

static void fill_universe(void)
{
    universe_define(&universe_scope);
}

static const Scope *universe(void)
{
    static OsOnce once;
    os_once(&once, fill_universe);
    return &universe_scope;
}

Value scope_lookup(const Scope *scope, Sym name)
{
    Value value = find(scope, name);
    return value_is_set(value) ? value : find(universe(), name);
}

static void add_names(const Scope *scope, Arena *arena, StrList *names)
{
    for (size_t i = 0; scope && i < scope->names.count; i++)
        vec_push(arena, names, sym_str(scope->names.items[i]));
}

void scope_visible_names(const Scope *scope, Arena *arena, StrList *names)
{
    add_names(scope, arena, names);
    add_names(universe(), arena, names);
}
