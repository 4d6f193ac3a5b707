#include "action/args.h"

#include "starlark/eval.h"

typedef struct {
    Object header;
    Value parts;        /* a list of strings and Vectors */
    Value param_format; /* set by use_param_file */
    bool use_always, has_style;
    ParamStyle style;
} Args;

typedef enum {
    VECTOR_VALUES,
    VECTOR_MAP_EACH,
    VECTOR_FORMAT,
    VECTOR_NAME,
    VECTOR_BEFORE,
    VECTOR_AFTER,
    VECTOR_SLOT_COUNT,
} VectorSlot;

/* One call of add_all, add_joined, or add with a name. What was not given is unset. */
typedef struct {
    Object header;
    ArgOp op;
    uint8_t flags;
    Value slots[VECTOR_SLOT_COUNT];
} Vector;

static void vector_visit(void *self, Visitor *visitor)
{
    for (size_t i = 0; i < VECTOR_SLOT_COUNT; i++)
        visitor->visit(visitor, &((Vector *)self)->slots[i]);
}

static const Type vector_type = {.name = "ArgsVector", .visit = vector_visit};

Value args_new(Heap *heap)
{
    Args *args = heap_new(heap, &args_type, sizeof *args);
    args->parts = list_new(heap, NULL, 0);
    args->style = PARAMS_SHELL;
    return value_object(args);
}

static Args *as_args(Value v)
{
    return value_as(v, &args_type);
}

static bool is_tree(Value item)
{
    const File *file = value_as_file(item);
    return file && file->kind == FILE_TREE;
}

/* A set of the plan holds files or words, and only files can be folders to expand. So a list that
 * has folders beside words needs care. */
static bool mixes_trees_and_words(const Vector *vector)
{
    Value values = vector->slots[VECTOR_VALUES];
    if (!(vector->flags & ARG_EXPAND_TREES) || value_is_depset(values) ||
        value_is_set(vector->slots[VECTOR_MAP_EACH]))
        return false;
    ValueSpan items = sequence_items(values);
    bool has_tree = false, has_word = false;
    for (size_t i = 0; i < items.count; i++) {
        has_tree |= is_tree(items.items[i]);
        has_word |= !value_as_file(items.items[i]);
    }
    return has_tree && has_word;
}

/* ---- Checks ---- */

bool args_check_format(Eval *ev, Value format, const char *what)
{
    if (!value_is_given(format))
        return true;
    Str text = string_str(format);
    size_t places = 0;
    bool stray = false;
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] != '%')
            continue;
        char next = ++i < text.len ? text.ptr[i] : '\0';
        places += next == 's';
        stray |= next != 's' && next != '%';
    }
    if (places == 1 && !stray)
        return true;
    return eval_fail(ev,
                     "'%s' needs exactly one %%s, and %%%% for a percent sign, not \"" STR_FMT "\"",
                     what, STR_ARG(text));
}

Str args_apply_format(Arena *arena, Str format, Str text)
{
    Buf out = {.arena = arena};
    for (size_t i = 0; i < format.len; i++) {
        if (format.ptr[i] == '%' && format.ptr[++i] == 's')
            buf_add(&out, text);
        else
            buf_add_char(&out, format.ptr[i]);
    }
    return buf_str(&out);
}

bool args_check_map_each(Eval *ev, Value function, Value allow_closure)
{
    FunctionInfo info;
    if (!value_is_given(function) || value_same(allow_closure, VALUE_TRUE) ||
        !function_info(function, &info) || info.is_top_level)
        return true;
    return eval_fail(ev,
                     "map_each must be a top-level function, and '%s' is not; move it there, or "
                     "pass allow_closure = True",
                     sym_cstr(info.name));
}

static Args *mutable_args(Eval *ev, Value self)
{
    if (!value_is_frozen(self))
        return as_args(self);
    eval_fail(ev, "these Args are frozen: only the rule that made them can change them");
    return NULL;
}

/* add, add_all and add_joined take (values) or (name, values). */
static bool split_name(Eval *ev, const Value *given, Value *name, Value *values)
{
    bool has_name = value_is_set(given[1]);
    *name = has_name ? given[0] : VALUE_UNSET;
    *values = given[has_name];
    if (has_name && !value_is_string(*name))
        return eval_fail(ev, "an argument's name must be a string, not %s", value_type_name(*name));
    return true;
}

/* ---- Methods ---- */

enum { ADD_FIRST, ADD_SECOND, ADD_FORMAT, ADD_BEFORE_EACH, ADD_JOIN_WITH, ADD_MAP_FN };

static bool add_many(Eval *ev, Value self, const Value *given, Value values, Value *result);

static bool call_add(Eval *ev, Value self, const Value *given, Value *result)
{
    Args *args = mutable_args(ev, self);
    Value name, value, format = given[ADD_FORMAT], map = given[ADD_MAP_FN];
    if (!args || !split_name(ev, given, &name, &value) || !args_check_format(ev, format, "format"))
        return false;
    if (value_has_type(value, T_SEQUENCE | T_DEPSET | T_RANGE))
        return add_many(ev, self, given, value, result);
    if (value_is_given(map) && !eval_call_with(ev, map, (Value[]){value}, 1, &value))
        return false;
    if (is_tree(value))
        return eval_fail(ev, "Args.add takes no folder, which may stand for many files; use "
                             "add_all, or pass its `path`");

    Heap *heap = eval_heap(ev);
    if (value_is_given(format) || !value_is_string(value)) {
        Str text = arg_text(heap_arena(heap), value);
        if (value_is_given(format))
            text = args_apply_format(heap_arena(heap), string_str(format), text);
        value = string_new(heap, text);
    }
    if (value_is_set(name)) {
        /* One part for both, since "flag_per_line" puts each part on a line. */
        Vector *pair = heap_new(heap, &vector_type, sizeof *pair);
        pair->op = ARG_STRING;
        pair->flags = ARG_HAS_NAME;
        pair->slots[VECTOR_NAME] = name;
        pair->slots[VECTOR_VALUES] = value;
        value = value_object(pair);
    }
    list_append(heap, args->parts, value);
    *result = self;
    return true;
}

/* The parameters of add_all and of add_joined, which differ only in `before` and `after`. */
enum {
    ALL_FIRST,
    ALL_SECOND,
    ALL_MAP_EACH,
    ALL_FORMAT_EACH,
    ALL_BEFORE,
    ALL_AFTER,
    ALL_OMIT_IF_EMPTY,
    ALL_UNIQUIFY,
    ALL_EXPAND_DIRECTORIES,
    ALL_ALLOW_CLOSURE,
};

#define VECTOR_PARAMS(before, before_types, before_flags, after)                                   \
    (const Param[])                                                                                \
    {                                                                                              \
        {"arg_name_or_values", 0, P_REQUIRED | P_POSITIONAL}, {"values", 0, P_POSITIONAL},         \
            {"map_each", T_CALLABLE | T_NONE, P_NAMED},                                            \
            {"format_each", T_STRING | T_NONE, P_NAMED},                                           \
            {before, before_types, P_NAMED | (before_flags)}, {after, T_STRING | T_NONE, P_NAMED}, \
            {"omit_if_empty", T_BOOL, P_NAMED}, {"uniquify", T_BOOL, P_NAMED},                     \
            {"expand_directories", T_BOOL, P_NAMED}, {"allow_closure", T_BOOL, P_NAMED}, {0},      \
    }

static Value unless_none(Value v)
{
    return value_is_given(v) ? v : VALUE_UNSET;
}

static uint8_t vector_flags(const Value *given, Value name)
{
    return (value_same(given[ALL_UNIQUIFY], VALUE_TRUE) ? ARG_UNIQUIFY : 0) |
           (value_same(given[ALL_OMIT_IF_EMPTY], VALUE_FALSE) ? ARG_KEEP_IF_EMPTY : 0) |
           (value_same(given[ALL_EXPAND_DIRECTORIES], VALUE_FALSE) ? 0 : ARG_EXPAND_TREES) |
           (value_is_set(name) ? ARG_HAS_NAME : 0) |
           (value_is_given(given[ALL_BEFORE]) ? ARG_HAS_BEFORE : 0) |
           (value_is_given(given[ALL_AFTER]) ? ARG_HAS_AFTER : 0);
}

/* One vector for each item, so that each folder is a set of files on its own. */
static void append_item_by_item(Heap *heap, Args *args, const Vector *whole)
{
    if (whole->flags & ARG_HAS_NAME)
        list_append(heap, args->parts, whole->slots[VECTOR_NAME]);
    ValueSpan items = sequence_items(whole->slots[VECTOR_VALUES]);
    for (size_t i = 0; i < items.count; i++) {
        Vector *one = heap_new(heap, &vector_type, sizeof *one);
        one->op = ARG_EACH;
        one->flags = whole->flags & (ARG_EXPAND_TREES | ARG_HAS_BEFORE);
        one->slots[VECTOR_VALUES] = tuple_new(heap, &items.items[i], 1);
        one->slots[VECTOR_FORMAT] = whole->slots[VECTOR_FORMAT];
        one->slots[VECTOR_BEFORE] = whole->slots[VECTOR_BEFORE];
        list_append(heap, args->parts, value_object(one));
    }
    if (whole->flags & ARG_HAS_AFTER)
        list_append(heap, args->parts, whole->slots[VECTOR_AFTER]);
}

static bool add_vector(Eval *ev, Value self, ArgOp op, const Value *given, Value *result)
{
    Args *args = mutable_args(ev, self);
    Value name, values;
    if (!args || !split_name(ev, given, &name, &values) ||
        !args_check_format(ev, given[ALL_FORMAT_EACH], "format_each") ||
        !args_check_map_each(ev, given[ALL_MAP_EACH], given[ALL_ALLOW_CLOSURE]))
        return false;
    if (!value_has_type(values, T_SEQUENCE | T_DEPSET | T_RANGE))
        return eval_fail(ev, "the values must be a list or a depset, not %s; for one, use add",
                         value_type_name(values));

    Heap *heap = eval_heap(ev);
    if (!value_is_depset(values)) {
        ValueSpan items;
        if (!eval_items(ev, values, &items))
            return false;
        values = tuple_new(heap, items.items, items.count); /* the list may change later */
    }
    Vector *vector = heap_new(heap, &vector_type, sizeof *vector);
    vector->op = op;
    vector->flags = vector_flags(given, name);
    vector->slots[VECTOR_VALUES] = values;
    vector->slots[VECTOR_MAP_EACH] = unless_none(given[ALL_MAP_EACH]);
    vector->slots[VECTOR_FORMAT] = unless_none(given[ALL_FORMAT_EACH]);
    vector->slots[VECTOR_NAME] = name;
    vector->slots[VECTOR_BEFORE] = unless_none(given[ALL_BEFORE]);
    vector->slots[VECTOR_AFTER] = unless_none(given[ALL_AFTER]);

    *result = self;
    if (!mixes_trees_and_words(vector))
        list_append(heap, args->parts, value_object(vector));
    else if (op == ARG_EACH && !(vector->flags & ARG_UNIQUIFY))
        append_item_by_item(heap, args, vector);
    else
        return eval_fail(ev, "joining or uniquifying a list that has both folders and other "
                             "values than files is not supported; add the folders on their own");
    return true;
}

/* The old `add`, whose `map_fn` takes and gives the whole list. */
static bool add_many(Eval *ev, Value self, const Value *given, Value values, Value *result)
{
    if (!starlark_era_has(ERA_OLD_ARGS_ADD)) {
        eval_fail(ev, "Args.add takes one value, not a %s; use add_all or add_joined",
                  value_type_name(values));
        return starlark_era_explain(ERA_OLD_ARGS_ADD, eval_diag(ev));
    }
    if (value_is_given(given[ADD_MAP_FN])) {
        ValueSpan items;
        if (!eval_items(ev, values, &items))
            return false;
        Value list = list_new(eval_heap(ev), items.items, items.count);
        if (!eval_call_with(ev, given[ADD_MAP_FN], &list, 1, &values))
            return false;
    }
    bool joins = value_is_given(given[ADD_JOIN_WITH]), has_name = value_is_set(given[ADD_SECOND]);
    Value all[ALL_ALLOW_CLOSURE + 1] = {
        [ALL_FIRST] = has_name ? given[ADD_FIRST] : values,
        [ALL_SECOND] = has_name ? values : VALUE_UNSET,
        [ALL_FORMAT_EACH] = given[ADD_FORMAT],
        [ALL_BEFORE] = given[joins ? ADD_JOIN_WITH : ADD_BEFORE_EACH],
        [ALL_OMIT_IF_EMPTY] = VALUE_FALSE,
        [ALL_EXPAND_DIRECTORIES] = VALUE_FALSE,
    };
    return add_vector(ev, self, joins ? ARG_JOINED : ARG_EACH, all, result);
}

static bool call_add_all(Eval *ev, Value self, const Value *given, Value *result)
{
    return add_vector(ev, self, ARG_EACH, given, result);
}

static bool call_add_joined(Eval *ev, Value self, const Value *given, Value *result)
{
    return args_check_format(ev, given[ALL_AFTER], "format_joined") &&
           add_vector(ev, self, ARG_JOINED, given, result);
}

static bool call_use_param_file(Eval *ev, Value self, const Value *given, Value *result)
{
    Args *args = mutable_args(ev, self);
    if (!args || !args_check_format(ev, given[0], "param_file_arg"))
        return false;
    args->param_format = given[0];
    args->use_always = value_same(given[1], VALUE_TRUE);
    *result = self;
    return true;
}

static bool call_set_param_file_format(Eval *ev, Value self, const Value *given, Value *result)
{
    static const char *const names[] = {
        [PARAMS_SHELL] = "shell",
        [PARAMS_LINES] = "multiline",
        [PARAMS_FLAG_PER_LINE] = "flag_per_line",
    };
    Args *args = mutable_args(ev, self);
    if (!args)
        return false;
    if (args->has_style)
        return eval_fail(ev, "set_param_file_format can be called only once");
    for (size_t style = 0; style < ARRAY_LEN(names); style++) {
        if (str_is(string_str(given[0]), names[style])) {
            args->style = (ParamStyle)style;
            args->has_style = true;
            *result = self;
            return true;
        }
    }
    return eval_fail(ev,
                     "the format must be \"shell\", \"multiline\" or \"flag_per_line\", not "
                     "\"" STR_FMT "\"",
                     STR_ARG(string_str(given[0])));
}

static const Builtin args_methods[] = {
    {"add", call_add,
     (const Param[]){{"arg_name_or_value", 0, P_REQUIRED | P_POSITIONAL},
                     {"value", 0, P_POSITIONAL},
                     {"format", T_STRING | T_NONE, P_NAMED},
                     {"before_each", T_STRING | T_NONE, P_NAMED, .era = ERA_OLD_ARGS_ADD},
                     {"join_with", T_STRING | T_NONE, P_NAMED, .era = ERA_OLD_ARGS_ADD},
                     {"map_fn", T_CALLABLE | T_NONE, P_NAMED, .era = ERA_OLD_ARGS_ADD},
                     {0}}},
    {"add_all", call_add_all, VECTOR_PARAMS("before_each", T_STRING | T_NONE, 0, "terminate_with")},
    {"add_joined", call_add_joined,
     VECTOR_PARAMS("join_with", T_STRING, P_REQUIRED, "format_joined")},
    {"set_param_file_format", call_set_param_file_format,
     (const Param[]){{"format", T_STRING, P_REQUIRED}, {0}}},
    {"use_param_file", call_use_param_file,
     (const Param[]){
         {"param_file_arg", T_STRING, P_REQUIRED}, {"use_always", T_BOOL, P_NAMED}, {0}}},
    {0},
};

static void args_visit(void *self, Visitor *visitor)
{
    Args *args = self;
    visitor->visit(visitor, &args->parts);
    visitor->visit(visitor, &args->param_format);
}

const Type args_type = {.name = "Args", .methods = args_methods, .visit = args_visit};

/* ---- Commands ---- */

static Str text_or_empty(Value v)
{
    return value_is_set(v) ? string_str(v) : (Str){0};
}

static void append_parts(Command *command, const Args *args)
{
    ValueSpan parts = sequence_items(args->parts);
    for (size_t i = 0; i < parts.count; i++) {
        const Vector *vector = value_as(parts.items[i], &vector_type);
        if (!vector) {
            command_add(command, string_str(parts.items[i]));
            continue;
        }
        Value values = vector->slots[VECTOR_VALUES];
        bool is_pair = vector->op == ARG_STRING;
        command_add_arg(command, (Arg){.op = vector->op,
                                       .flags = vector->flags,
                                       .text = is_pair ? string_str(values) : (Str){0},
                                       .operand = is_pair ? VALUE_UNSET : values,
                                       .map_each = vector->slots[VECTOR_MAP_EACH],
                                       .format = text_or_empty(vector->slots[VECTOR_FORMAT]),
                                       .name = text_or_empty(vector->slots[VECTOR_NAME]),
                                       .before = text_or_empty(vector->slots[VECTOR_BEFORE]),
                                       .after = text_or_empty(vector->slots[VECTOR_AFTER])});
    }
}

static Arg param_file_arg(const Args *args, bool always)
{
    return (Arg){.op = ARG_PARAM_FILE,
                 .flags = always ? ARG_ALWAYS : 0,
                 .style = args->style,
                 .count = (uint32_t)sequence_items(args->parts).count};
}

bool args_have_param_file(Value args)
{
    return value_is_set(as_args(args)->param_format);
}

void args_append(Command *command, Value args, Str param_file)
{
    const Args *self = as_args(args);
    if (args_have_param_file(args)) {
        Arg arg = param_file_arg(self, self->use_always);
        arg.name = param_file;
        arg.format = string_str(self->param_format);
        command_add_arg(command, arg);
    }
    append_parts(command, self);
}

void args_append_content(Command *command, Value args)
{
    command_add_arg(command, param_file_arg(as_args(args), true));
    append_parts(command, as_args(args));
}

Value args_trees(Heap *heap, Value args)
{
    DepsetBuilder trees = {.arena = heap_arena(heap)};
    ValueSpan parts = sequence_items(as_args(args)->parts);
    for (size_t i = 0; i < parts.count; i++) {
        const Vector *vector = value_as(parts.items[i], &vector_type);
        if (!vector || !(vector->flags & ARG_EXPAND_TREES))
            continue;
        ArenaMark scratch = scratch_begin(trees.arena);
        Value values = vector->slots[VECTOR_VALUES];
        ValueSpan items = {0};
        if (!value_is_depset(values)) {
            items = sequence_items(values);
        } else if (depset_item_type(values) == &file_type) {
            ValueList flat = depset_flatten(scratch.arena, values);
            items = (ValueSpan){flat.items, flat.count};
        }
        for (size_t j = 0; j < items.count; j++) {
            if (is_tree(items.items[j]))
                depset_add(&trees, items.items[j]);
        }
        arena_release(scratch);
    }
    return depset_build(&trees, heap, ORDER_DEFAULT);
}
