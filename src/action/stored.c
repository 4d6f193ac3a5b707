#include "action/stored.h"

static bool is_plain_word(const Arg *arg)
{
    return arg->op == ARG_STRING && !arg->flags && !arg->format.len && !arg->name.len;
}

static Sym intern_unless_empty(Str text)
{
    return text.len ? sym_intern(text) : (Sym){0};
}

static ArgDetail detail_of(const Arg *arg)
{
    return (ArgDetail){
        .op = (uint8_t)arg->op,
        .flags = arg->flags,
        .style = (uint8_t)arg->style,
        .count = arg->count,
        .format = intern_unless_empty(arg->format),
        .name = intern_unless_empty(arg->name),
        .before = intern_unless_empty(arg->before),
        .after = intern_unless_empty(arg->after),
        .operand = arg->operand,
        .map_each = arg->map_each,
        .mapper = arg->mapper,
    };
}

static void store_command(Arena *arena, Action *action, const Command *command)
{
    const Arg *args = command->args.items;
    size_t detail_count = 0;
    for (size_t i = 0; i < command->args.count; i++)
        detail_count += !is_plain_word(&args[i]);

    action->arg_count = (uint32_t)command->args.count;
    action->args = ARENA_ARRAY(arena, StoredArg, action->arg_count);
    action->details = ARENA_ARRAY(arena, ArgDetail, detail_count);
    for (size_t i = 0; i < command->args.count; i++) {
        action->args[i].text = intern_unless_empty(args[i].text);
        if (!is_plain_word(&args[i])) {
            action->details[action->detail_count++] = detail_of(&args[i]);
            action->args[i].detail = action->detail_count;
        }
    }
}

Action *action_store(const ActionSpec *spec)
{
    Arena *arena = arena_forever();
    Action *action = ARENA_NEW(arena, Action);
    *action = (Action){
        .kind = (uint8_t)spec->kind,
        .has_depfile = spec->depfile != NULL,
        .flags = spec->flags,
        .mnemonic = intern_unless_empty(spec->mnemonic),
        .message = intern_unless_empty(spec->message),
        .output_count = (uint32_t)spec->outputs.count + (spec->depfile != NULL),
        .sets = {[ACTION_INPUTS] = spec->inputs,
                 [ACTION_PRUNABLE] = spec->prunable,
                 [ACTION_SYSTEM_DIRS] = spec->system_dirs,
                 [ACTION_ENV] = spec->env,
                 [ACTION_EXEC_INFO] = spec->exec_info,
                 [ACTION_LINKS] = spec->links,
                 [ACTION_ROOT_LINKS] = spec->root_links},
    };
    action->outputs = ARENA_ARRAY(arena, const File *, action->output_count);
    for (size_t i = 0; i < action->output_count; i++)
        action->outputs[i] = i < spec->outputs.count ? spec->outputs.items[i] : spec->depfile;
    store_command(arena, action, &spec->command);
    return action;
}

static void freeze(Value *slot)
{
    if (value_is_set(*slot))
        *slot = heap_freeze(*slot);
}

void action_freeze(Action *action)
{
    for (size_t i = 0; i < ACTION_SET_COUNT; i++)
        freeze(&action->sets[i]);
    for (size_t i = 0; i < action->detail_count; i++) {
        freeze(&action->details[i].operand);
        freeze(&action->details[i].map_each);
    }
}
