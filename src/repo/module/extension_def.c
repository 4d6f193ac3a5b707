#include "repo/module/extension_def.h"

typedef struct {
    Object header;
    AttrList attrs;
} TagClassValue;

static const Type tag_class_type = {.name = "tag_class"};

static bool call_tag_class(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    TagClassValue *tag_class = heap_new(eval_heap(ev), &tag_class_type, sizeof *tag_class);
    *result = value_object(tag_class);
    return !value_is_set(args[0]) || attrs_from_dict(ev, args[0], &tag_class->attrs);
}

enum { EXTENSION_IMPLEMENTATION, EXTENSION_TAG_CLASSES, EXTENSION_ENVIRON };

static const Param extension_params[] = {
    [EXTENSION_IMPLEMENTATION] = {"implementation", T_CALLABLE, P_REQUIRED},
    [EXTENSION_TAG_CLASSES] = {"tag_classes", T_DICT, P_NAMED},
    [EXTENSION_ENVIRON] = {"environ", T_SEQUENCE, P_NAMED},
    {"doc", T_STRING | T_NONE, P_NAMED},
    {"os_dependent", T_BOOL, P_NAMED}, /* these two only say how a lockfile keeps the result */
    {"arch_dependent", T_BOOL, P_NAMED},
    {0},
};

static bool call_module_extension(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Arena *forever = arena_forever();
    ExtensionDef *def = heap_new(eval_heap(ev), &extension_def_type, sizeof *def);
    def->implementation = args[EXTENSION_IMPLEMENTATION];
    Value name, value;
    for (size_t at = 0; dict_next(args[EXTENSION_TAG_CLASSES], &at, &name, &value);) {
        const TagClassValue *tag_class = value_as(value, &tag_class_type);
        if (!value_is_string(name) || !tag_class)
            return eval_fail(ev, "'tag_classes' must map names to tag_class(), not %s to %s",
                             value_type_name(name), value_type_name(value));
        vec_push(forever, &def->tag_classes,
                 (TagClass){sym_intern(string_str(name)), tag_class->attrs});
    }
    StrList variables;
    if (!eval_strings(ev, args[EXTENSION_ENVIRON], "environ", &variables))
        return false;
    for (size_t i = 0; i < variables.count; i++)
        vec_push(forever, &def->variables, str_copy(forever, variables.items[i]));
    *result = value_object(def);
    return true;
}

static void visit(void *self, Visitor *visitor)
{
    visitor->visit(visitor, &((ExtensionDef *)self)->implementation);
}

const Type extension_def_type = {.name = "ModuleExtension", .visit = visit};

static const Builtin functions[] = {
    {"module_extension", call_module_extension, extension_params},
    {"tag_class", call_tag_class,
     (const Param[]){{"attrs", T_DICT}, {"doc", T_STRING | T_NONE, P_NAMED}, {0}}},
};

void extension_def_install(Loader *loader)
{
    for (size_t i = 0; i < ARRAY_LEN(functions); i++)
        loader_add_global(loader, functions[i].name,
                          builtin_new(heap_frozen(), &functions[i], VALUE_UNSET));
}
