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

typedef struct {
    Object object;
    Diag fault;
    EraFeature era;
} Absent;

static bool fail_absent(Eval *ev, Value self, Sym name, UNUSED Value *result)
{
    const Absent *absent = (const Absent *)value_to_object(self);
    if (absent->era == ERA_ALWAYS) {
        *eval_diag(ev) = absent->fault;
        return false;
    }
    diag_set(eval_diag(ev), "undefined-name", NO_LOC, "name '%s' is not defined", sym_cstr(name));
    return starlark_era_explain(absent->era, eval_diag(ev));
}

static const Type absent_type = {.name = "undefined", .get_attr = fail_absent, .is_variable = true};

Value scope_failing_variable(const Diag *fault)
{
    Absent *absent = heap_new(heap_frozen(), &absent_type, sizeof *absent);
    absent->fault = *fault;
    return value_object(absent);
}

void scope_define_in_era(Scope *scope, Str name, Value value, EraFeature era)
{
    if (starlark_era_has(era)) {
        scope_define(scope, name, value);
        return;
    }
    Absent *absent = heap_new(heap_frozen(), &absent_type, sizeof *absent);
    absent->era = era;
    int_map_put(arena_forever(), &scope->values, sym_intern(name).id, NULL)->number =
        value_object(absent).bits;
}

void scope_define_builtins(Scope *scope, const Builtin *builtins)
{
    for (const Builtin *builtin = builtins; builtin->name; builtin++)
        scope_define_in_era(scope, str_from(builtin->name),
                            builtin_new(heap_frozen(), builtin, VALUE_UNSET), builtin->era);
}

static Value find(const Scope *scope, Sym name)
{
    const MapValue *found = scope ? int_map_find(&scope->values, name.id) : NULL;
    return found ? (Value){found->number} : VALUE_UNSET;
}

Value scope_get(const Scope *scope, Str name)
{
    Value value = find(scope, sym_intern(name));
    return value_as(value, &absent_type) ? VALUE_UNSET : value;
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
