#include "action/template_dict.h"

#include "action/args.h"
#include "starlark/eval.h"

typedef struct {
    Object header;
    Value entries; /* a list of tuples: the arguments of each `add` and `add_joined` */
} TemplateDict;

enum {
    ENTRY_KEY,
    ENTRY_VALUE,
    ENTRY_JOIN_WITH,
    ENTRY_MAP_EACH,
    ENTRY_UNIQUIFY,
    ENTRY_FORMAT_JOINED,
    ENTRY_ALLOW_CLOSURE,
    ENTRY_SIZE,
};

Value template_dict_new(Heap *heap)
{
    TemplateDict *dict = heap_new(heap, &template_dict_type, sizeof *dict);
    dict->entries = list_new(heap, NULL, 0);
    return value_object(dict);
}

static Value entries_of(Value dict)
{
    return ((const TemplateDict *)value_as(dict, &template_dict_type))->entries;
}

static bool add_entry(Eval *ev, Value self, const Value *args, size_t count, Value *result)
{
    if (value_is_frozen(self))
        return eval_fail(ev,
                         "this TemplateDict is frozen: only the rule that made it can add to it");
    Value entry[ENTRY_SIZE];
    for (size_t i = 0; i < count; i++)
        entry[i] = value_is_set(args[i]) ? args[i] : VALUE_NONE;
    list_append(eval_heap(ev), entries_of(self), tuple_new(eval_heap(ev), entry, count));
    *result = self;
    return true;
}

static bool call_add(Eval *ev, Value self, const Value *args, Value *result)
{
    return add_entry(ev, self, args, ENTRY_VALUE + 1, result);
}

static bool call_add_joined(Eval *ev, Value self, const Value *args, Value *result)
{
    return args_check_format(ev, args[ENTRY_FORMAT_JOINED], "format_joined") &&
           args_check_map_each(ev, args[ENTRY_MAP_EACH], args[ENTRY_ALLOW_CLOSURE]) &&
           add_entry(ev, self, args, ENTRY_SIZE, result);
}

static const Builtin methods[] = {
    {"add", call_add,
     (const Param[]){{"key", T_STRING, P_REQUIRED}, {"value", T_STRING, P_REQUIRED}, {0}}},
    {"add_joined", call_add_joined,
     (const Param[]){{"key", T_STRING, P_REQUIRED},
                     {"values", T_DEPSET, P_REQUIRED},
                     {"join_with", T_STRING, P_REQUIRED | P_NAMED},
                     {"map_each", T_CALLABLE, P_REQUIRED | P_NAMED},
                     {"uniquify", T_BOOL, P_NAMED},
                     {"format_joined", T_STRING | T_NONE, P_NAMED},
                     {"allow_closure", T_BOOL, P_NAMED},
                     {0}}},
    {0},
};

static void visit(void *self, Visitor *visitor)
{
    visitor->visit(visitor, &((TemplateDict *)self)->entries);
}

const Type template_dict_type = {.name = "TemplateDict", .methods = methods, .visit = visit};

static Arg joined_arg(const Value *entry)
{
    Arg arg = {.op = ARG_JOINED,
               .flags = ARG_KEEP_IF_EMPTY | ARG_HAS_BEFORE,
               .operand = entry[ENTRY_VALUE],
               .map_each = entry[ENTRY_MAP_EACH],
               .before = string_str(entry[ENTRY_JOIN_WITH])};
    if (value_truth(entry[ENTRY_UNIQUIFY]))
        arg.flags |= ARG_UNIQUIFY;
    if (value_is_given(entry[ENTRY_FORMAT_JOINED])) {
        arg.flags |= ARG_HAS_AFTER;
        arg.after = string_str(entry[ENTRY_FORMAT_JOINED]);
    }
    return arg;
}

void template_dict_append(Command *command, Value dict)
{
    ValueSpan entries = sequence_items(entries_of(dict));
    for (size_t i = 0; i < entries.count; i++) {
        ValueSpan entry = sequence_items(entries.items[i]);
        command_add(command, string_str(entry.items[ENTRY_KEY]));
        if (entry.count == ENTRY_SIZE)
            command_add_arg(command, joined_arg(entry.items));
        else
            command_add(command, string_str(entry.items[ENTRY_VALUE]));
    }
}
