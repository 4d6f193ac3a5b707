/* Built-in names whose values are written in Starlark, and loaded only when they are first used. */
#include "load/loader.h"

#include "load/rule_table.h"

typedef struct {
    Object header;
    Label file;
    const char *name;
} Deferred;

static Value deferred_new(const Type *type, const char *name, const char *bzl_label)
{
    Deferred *deferred = heap_new(heap_frozen(), type, sizeof *deferred);
    deferred->file = label_from_literal(bzl_label);
    deferred->name = name;
    return value_object(deferred);
}

static bool load_value(Task *task, Value self, Value *value, Diag *err)
{
    const Deferred *deferred = (const Deferred *)value_to_object(self);
    const BzlFile *file = load_bzl(task, deferred->file, err);
    if (!file)
        return false;
    *value = module_get(file->module, str_from(deferred->name));
    return value_is_set(*value) || diag_set(err, "bad-load", NO_LOC, "%s does not define %s",
                                            label_cstr(deferred->file), deferred->name);
}

static bool call_rule(Eval *ev, Value self, const CallArgs *args, Value *result)
{
    Value rule;
    return load_value(eval_task(ev), self, &rule, eval_diag(ev)) &&
           eval_call(ev, rule, args, result);
}

static const Type rule_stand_in = {.name = "rule", .call = call_rule};
static const Type global_stand_in = {.name = "deferred"};

void loader_add_starlark_rule(Loader *loader, const char *name, const char *bzl_label)
{
    loader_add_to_packages(loader, name, deferred_new(&rule_stand_in, name, bzl_label));
}

void loader_add_starlark_global(Loader *loader, const char *name, const char *bzl_label)
{
    loader_add_global(loader, name, deferred_new(&global_stand_in, name, bzl_label));
}

bool deferred_realize(void *context, Value *value, Diag *err)
{
    return !value_as(*value, &global_stand_in) || load_value(context, *value, value, err);
}

bool deferred_rule_class(Eval *ev, Value rule, const RuleClass **out)
{
    if (value_as(rule, &rule_stand_in) && !load_value(eval_task(ev), rule, &rule, eval_diag(ev)))
        return false;
    *out = value_as(rule, &rule_class_type);
    if (!*out)
        *out = builtin_rule_class(rule);
    return true;
}

const char *deferred_rule_name(Value value)
{
    const Deferred *deferred = value_as(value, &rule_stand_in);
    return deferred ? deferred->name : NULL;
}
