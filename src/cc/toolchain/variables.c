#include "cc/toolchain/variables.h"

static void project_plain(Value item, UNUSED uint32_t mode, Arena *arena, VarList *out)
{
    const File *file = value_as_file(item);
    vec_push(arena, out, var_string(file ? file_path(file) : string_str(item)));
}

void plain_samples(Arena *arena, VarList *out)
{
    vec_push(arena, out, var_string(STR("")));
    vec_push(arena, out, var_string(STR("word")));
}

const Projection plain_projection = {project_plain, plain_samples};

Var var_sequence(Arena *arena, Sequence sequence)
{
    return (Var){.kind = VAR_SEQUENCE, .sequence = arena_copy(arena, &sequence, sizeof sequence)};
}

VarList var_list(Arena *arena, StrList strings)
{
    VarList list = {0};
    vec_reserve(arena, &list, strings.count);
    for (size_t i = 0; i < strings.count; i++)
        vec_push(arena, &list, var_string(strings.items[i]));
    return list;
}

Var var_strings(Arena *arena, StrList strings)
{
    return var_sequence(arena, (Sequence){.head = var_list(arena, strings)});
}

Var var_set(Arena *arena, Value depset)
{
    return var_sequence(arena, (Sequence){.set = depset, .projection = &plain_projection});
}

void variables_set(Variables *variables, const char *name, Var value)
{
    vec_push(variables->arena, &variables->bindings, (Binding){str_from(name), value});
}

static bool is_word(Value value)
{
    return value_is_string(value) || value_as_file(value);
}

static bool var_of_value(Arena *arena, Value value, Var *out)
{
    if (value_is_string(value)) {
        *out = var_string(string_str(value));
        return true;
    }
    if (value_has_type(value, T_BOOL)) {
        *out = var_bool(value_truth(value));
        return true;
    }
    if (value_is_depset(value)) {
        const Type *type = depset_item_type(value);
        *out = var_set(arena, value);
        return !type || type == &file_type || type == value_type(string_of_sym((Sym){0}));
    }
    if (!value_has_type(value, T_SEQUENCE))
        return false;

    Sequence sequence = {0};
    ValueSpan items = sequence_items(value);
    for (size_t i = 0; i < items.count; i++) {
        if (!is_word(items.items[i]))
            return false;
        project_plain(items.items[i], 0, arena, &sequence.head);
    }
    *out = var_sequence(arena, sequence);
    return true;
}

bool variables_set_all(Variables *variables, Value dict, Diag *err)
{
    Value name, value;
    for (size_t at = 0; dict_next(dict, &at, &name, &value);) {
        if (!value_is_string(name))
            return diag_set(err, "bad-toolchain-variable", NO_LOC,
                            "a variable's name must be a string, not a %s", value_type_name(name));
        Binding binding = {.name = string_str(name)};
        if (!var_of_value(variables->arena, value, &binding.value))
            return diag_set(err, "bad-toolchain-variable", NO_LOC,
                            "the variable '" STR_FMT
                            "' must be a string, or a list or depset of strings",
                            STR_ARG(binding.name));
        vec_push(variables->arena, &variables->bindings, binding);
    }
    return true;
}

static const Var *find_bound(const Variables *variables, Str name)
{
    for (; variables; variables = variables->parent) {
        for (size_t i = variables->bindings.count; i-- > 0;) {
            if (str_equal(variables->bindings.items[i].name, name))
                return &variables->bindings.items[i].value;
        }
    }
    return NULL;
}

const Var *variables_find(const Variables *variables, Str name)
{
    const Var *found = find_bound(variables, name);
    size_t dot = found ? STR_NPOS : str_rfind_char(name, '.');
    if (dot == STR_NPOS)
        return found;
    const Var *owner = find_bound(variables, str_prefix(name, dot));
    if (!owner || owner->kind != VAR_STRUCT)
        return NULL;
    return find_bound(owner->fields, str_skip(name, dot + 1));
}

VarList sequence_flatten(Arena *arena, const Sequence *sequence)
{
    VarList all = {0};
    for (size_t i = 0; i < sequence->head.count; i++)
        vec_push(arena, &all, sequence->head.items[i]);
    ValueList items = depset_flatten(arena, sequence->set);
    for (size_t i = 0; i < items.count; i++)
        sequence->projection->project(items.items[i], sequence->mode, arena, &all);
    for (size_t i = 0; i < sequence->tail.count; i++)
        vec_push(arena, &all, sequence->tail.items[i]);
    return all;
}
