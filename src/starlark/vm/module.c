#include "starlark/vm/module.h"

#include "starlark/vm/machine.h"

static Value exported(const Module *module, Sym name)
{
    const MapValue *place = int_map_find(&module->places, name.id);
    return place ? module->values[place->number] : VALUE_UNSET;
}

Value module_get(const Module *module, Str name)
{
    return exported(module, sym_intern(name));
}

bool module_next(const Module *module, size_t *at, Sym *name, Value *value)
{
    while (*at < module->count) {
        size_t i = (*at)++;
        if (!module->names[i].is_loaded && value_is_set(module->values[i])) {
            *name = module->names[i].name;
            *value = module->values[i];
            return true;
        }
    }
    return false;
}

bool module_import(Eval *ev, const Module *running, size_t load, Sym name, Value *value)
{
    const Module *from = running->loads[load];
    *value = exported(from, name);
    if (value_is_set(*value))
        return true;
    diag_set(&ev->diag, "undefined-load", NO_LOC, "'" STR_FMT "' does not define '%s'",
             STR_ARG(running->program->loads[load].module), sym_cstr(name));
    StrList names = {0};
    for (size_t i = 0; i < from->count; i++) {
        Str global = sym_str(from->names[i].name);
        if (sym_equal(from->names[i].name, name) && from->names[i].is_loaded) {
            diag_fix(&ev->diag, "that file only loads it: load it from where that one does");
            return starlark_era_explain(ERA_TRANSITIVE_LOADS, &ev->diag);
        }
        if (!from->names[i].is_loaded && global.ptr[0] != '_')
            vec_push(&ev->arena, &names, global);
    }
    return diag_suggest_nearest(&ev->diag, sym_str(name), names);
}

bool module_assign(Eval *ev, Module *running, size_t global, Value value)
{
    running->values[global] = value;
    Object *object = value_to_object(value);
    /* An object with no size is static, and may be read-only. */
    if (!object || !object->type->bind_global || !object->size || object->flags & OBJECT_BOUND)
        return true;
    if (__atomic_fetch_or(&object->flags, OBJECT_BOUND, __ATOMIC_RELAXED) & OBJECT_BOUND)
        return true;
    return object->type->bind_global(ev, value, running->names[global].name);
}

static void freeze_module(Module *module)
{
    Arena *forever = arena_forever();
    if (module->count)
        module->names = arena_copy(forever, module->names, module->count * sizeof *module->names);
    for (size_t i = 0; i < module->count; i++) {
        module->values[i] = heap_freeze(module->values[i]);
        if (!module->names[i].is_loaded || starlark_era_has(ERA_TRANSITIVE_LOADS))
            int_map_put(forever, &module->places, module->names[i].name.id, NULL)->number = i;
    }
}

bool eval_program(Eval *ev, const Program *program, const Module *const *loads, void *module_host,
                  const Module **out)
{
    Arena *arena = out ? arena_forever() : &ev->arena;
    Module *module = ARENA_NEW(arena, Module);
    *module = (Module){program->globals,      ARENA_ARRAY(arena, Value, program->global_count),
                       program->global_count, module_host,
                       .program = program,    .loads = loads};
    for (size_t i = 0; program->previous && i < program->previous->count; i++)
        module->values[i] = program->previous->values[i];

    Function top = {.code = program->code, .module = module};
    Value ignored;
    bool ok = function_call(ev, value_object(&top), &(CallArgs){0}, &ignored);
    module->program = NULL;
    module->loads = NULL;
    if (ok && out) {
        freeze_module(module);
        *out = module;
    }
    return ok;
}
