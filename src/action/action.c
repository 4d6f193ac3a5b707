#include "action/action.h"

#include "load/label_value.h"

Str arg_text(Arena *arena, Value item)
{
    if (value_is_string(item))
        return string_str(item);
    const File *file = value_as_file(item);
    if (file)
        return file_path(file);
    if (value_has_type(item, T_BOOL))
        return value_truth(item) ? STR("true") : STR("false");
    Buf text = {.arena = arena};
    const Type *type = value_type(item);
    (type->display ? type->display : value_str)(item, &text);
    return buf_str(&text);
}

void command_add_arg(Command *command, Arg arg)
{
    vec_push(command->arena, &command->args, arg);
}

void command_add(Command *command, Str word)
{
    command_add_arg(command, (Arg){.op = ARG_STRING, .text = word});
}

void command_add_all(Command *command, StrList words)
{
    for (size_t i = 0; i < words.count; i++)
        command_add(command, words.items[i]);
}

void command_add_file(Command *command, const File *file)
{
    command_add_arg(command, (Arg){.op = ARG_FILE, .operand = value_object(file)});
}
