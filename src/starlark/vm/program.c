/* From a file's text to a Program. */
#include "starlark/vm/compiler.h"
#include "starlark/vm/module.h"

/* Cuts a chunk out of the statements. */
static Node *select_chunk(Node *statements, uint32_t wanted, bool *is_last)
{
    Node *first = wanted <= 1 ? statements : NULL;
    uint32_t chunk = 1;
    *is_last = true;
    for (Node *node = statements; wanted > 0 && node && node->next; node = node->next) {
        if (node->kind == N_LOAD || node->next->kind != N_LOAD)
            continue;
        if (chunk == wanted) {
            *is_last = false;
            node->next = NULL;
            break;
        }
        if (++chunk == wanted)
            first = node->next;
    }
    return first;
}

static void list_loads(const Unit *unit, const Node *statements, Program *program)
{
    Arena *arena = unit->source->arena;
    size_t count = 0;
    for (const Node *node = statements; node; node = node->next)
        count += node->kind == N_LOAD;
    LoadRef *loads = ARENA_ARRAY(arena, LoadRef, count);
    for (const Node *node = statements; node; node = node->next) {
        if (node->kind == N_LOAD)
            loads[program->load_count++] =
                (LoadRef){str_copy(arena, node->a->text), unit_loc(unit, node->a->pos)};
    }
    program->loads = loads;
}

static Program *compile_unit(Unit *unit)
{
    const Source *source = unit->source;
    Program *program = ARENA_NEW(source->arena, Program);
    FunctionNode top = {.name = SYM("<toplevel>"), .pos = {1, 1}};
    top.body = select_chunk(syntax_parse(unit), source->chunk, &program->is_last_chunk);

    VariableList variables = syntax_resolve(unit, &top);
    GlobalName *globals = ARENA_ARRAY(source->arena, GlobalName, variables.count);
    for (size_t i = 0; i < variables.count; i++)
        globals[i] = (GlobalName){variables.items[i]->name, variables.items[i]->is_loaded};
    program->globals = globals;
    program->global_count = variables.count;
    program->previous = source->previous;

    list_loads(unit, top.body, program);
    program->code = compiler_function(unit, &top);
    return program;
}

static Program *try_compile(Unit *unit)
{
    if (setjmp(unit->abandon))
        return NULL;
    return compile_unit(unit);
}

Program *program_compile(const Source *source, Diag *err)
{
    ArenaMark mark = scratch_begin(source->arena);
    /* Constants that last are shared as they are. Freezing copies the others. */
    uint32_t flags = source->arena == arena_forever() ? OBJECT_FROZEN : 0;
    Unit unit = {source, mark.arena, {source->arena, flags}, err};
    Program *program = try_compile(&unit);
    arena_release(mark);
    return program;
}

size_t program_load_count(const Program *program)
{
    return program->load_count;
}

LoadRef program_load(const Program *program, size_t index)
{
    assert(index < program->load_count);
    return program->loads[index];
}

bool program_is_last_chunk(const Program *program)
{
    return program->is_last_chunk;
}
