#include "probe/variables.h"

#include "os/machine.h"

/* Windows spells it Path, and does not tell cases apart. */
static Str usual_name(Str name)
{
    return str_is(name, "Path") && str_is(str_from(os_name()), "windows") ? STR("PATH") : name;
}

Variables variables_of_environment(Arena *arena)
{
    Variables variables = {0};
    for (const char *const *entry = os_environment(); *entry; entry++) {
        Str name, value;
        if (str_cut(str_from(*entry), '=', &name, &value))
            vec_push(arena, &variables, (Variable){usual_name(name), value});
    }
    return variables;
}

const Variable *variable_find(const Variables *variables, const char *name)
{
    for (size_t i = name ? variables->count : 0; i-- > 0;) {
        if (str_is(variables->items[i].name, name))
            return variables->items[i].value.len ? &variables->items[i] : NULL;
    }
    return NULL;
}

Str variables_value(const Variables *variables, const char *name)
{
    const Variable *variable = variable_find(variables, name);
    return variable ? variable->value : STR("");
}

Str variable_text(Arena *arena, const Variable *variable)
{
    Str name = variable->flag.len ? variable->flag : variable->name;
    return str_format(arena, STR_FMT "=" STR_FMT, STR_ARG(name), STR_ARG(variable->value));
}
