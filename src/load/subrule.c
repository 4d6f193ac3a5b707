#include "load/subrule.h"

#include "load/attr_value.h"
#include "load/bzl.h"
#include "load/definition.h"
#include "load/loader.h"

static SubruleRunner run;
static const Type subrule_type;

void subrule_set_runner(SubruleRunner runner)
{
    run = runner;
}

static bool check_named(Eval *ev, const Subrule *subrule)
{
    if (subrule->name.id)
        return true;
    eval_fail(ev, "this subrule has no name, so it cannot be used");
    return diag_fix(eval_diag(ev), "assign the result of subrule() to a global of %s",
                    label_cstr(subrule->file));
}

static bool call(Eval *ev, Value self, const CallArgs *args, Value *result)
{
    const Subrule *subrule = value_as(self, &subrule_type);
    return check_named(ev, subrule) && run(ev, subrule, args, result);
}

static bool bind_global(UNUSED Eval *ev, Value self, Sym name)
{
    Subrule *subrule = value_as(self, &subrule_type);
    if (!subrule->name.id)
        subrule->name = name;
    return true;
}

static void write_repr(Value self, Buf *out)
{
    const Subrule *subrule = value_as(self, &subrule_type);
    buf_format(out, "<subrule %s>", sym_cstr(subrule->name));
}

static const Type subrule_type = {
    .name = "Subrule",
    .repr = write_repr,
    .call = call,
    .bind_global = bind_global,
};

Sym subrule_attr_name(const Subrule *subrule, const Attr *attr)
{
    ArenaMark scratch = scratch_begin(NULL);
    Sym name = sym_intern(str_format(scratch.arena, "_%s%%%s%%%s", label_cstr(subrule->file),
                                     sym_cstr(subrule->name), sym_cstr(attr->name)));
    arena_release(scratch);
    return name;
}

bool attr_is_of_subrule(const Attr *attr)
{
    return attr_is_private(attr) && str_find_char(sym_str(attr->name), '%') != STR_NPOS;
}

static bool read_subrules(Eval *ev, Value sequence, SubruleList *out)
{
    ValueSpan items = sequence_items(sequence);
    for (size_t i = 0; i < items.count; i++) {
        const Subrule *subrule = value_as(items.items[i], &subrule_type);
        if (!subrule)
            return eval_fail(ev, "'subrules' takes subrules, but holds a value of type %s",
                             value_type_name(items.items[i]));
        if (!check_named(ev, subrule))
            return false;
        vec_push(arena_forever(), out, subrule);
    }
    return true;
}

static void add_needs(const Subrule *subrule, AttrList *attrs, ExecGroup *group)
{
    for (size_t i = 0; i < subrule->attrs.count; i++) {
        Attr attr = subrule->attrs.items[i];
        attr.name = subrule_attr_name(subrule, &attr);
        if (attr_list_find(*attrs, attr.name) == NO_ATTR)
            vec_push(arena_forever(), attrs, attr);
    }
    exec_group_merge(group, &subrule->needs);
}

bool subrules_attach(Eval *ev, Value sequence, SubruleList *out, AttrList *attrs, ExecGroup *group)
{
    if (!read_subrules(ev, sequence, out))
        return false;
    Arena *arena = heap_arena(eval_heap(ev));
    SubruleList pending = {0};
    IntMap seen = {0};
    for (size_t i = 0; i < out->count; i++)
        vec_push(arena, &pending, out->items[i]);
    for (size_t at = 0; at < pending.count; at++) {
        const Subrule *subrule = pending.items[at];
        if (!int_map_add(arena, &seen, pointer_key(subrule)))
            continue;
        add_needs(subrule, attrs, group);
        for (size_t i = 0; i < subrule->subrules.count; i++)
            vec_push(arena, &pending, subrule->subrules.items[i]);
    }
    return true;
}

static bool check_attr(Eval *ev, const Attr *attr)
{
    const char *fault = NULL;
    if (!attr_is_private(attr))
        fault = "its name must start with '_'";
    else if (attr->type != ATTR_LABEL && attr->type != ATTR_LABEL_LIST)
        fault = "it must be a label or a list of labels";
    else if (value_is_none(attr->default_value))
        fault = "it must have a default";
    else if (attr->transition)
        fault = "its cfg must be \"exec\" or \"target\"";
    return !fault ||
           eval_fail(ev, "'%s' is an attribute of a subrule, so %s", sym_cstr(attr->name), fault);
}

enum { IMPLEMENTATION, ATTRS, TOOLCHAINS, SUBRULES };

static const Param params[] = {
    [IMPLEMENTATION] = {"implementation", T_CALLABLE, P_REQUIRED | P_NAMED},
    [ATTRS] = {"attrs", T_DICT, P_NAMED},
    [TOOLCHAINS] = {"toolchains", T_SEQUENCE, P_NAMED},
    [SUBRULES] = {"subrules", T_SEQUENCE, P_NAMED},
    {"fragments", T_SEQUENCE, P_NAMED}, /* every fragment may be read */
    {0},
};

static bool make_subrule(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    const BzlFile *file = bzl_loading_file(ev, "subrule");
    if (!file || !check_rule_extension(ev, "subrule()"))
        return false;
    Subrule *subrule = heap_new(heap_frozen(), &subrule_type, sizeof *subrule);
    subrule->file = file->label;
    bzl_keep(ev, &subrule->implementation, args[IMPLEMENTATION]);
    ExecGroupList groups = {0};
    if (!attrs_from_dict(ev, args[ATTRS], &subrule->attrs) ||
        !read_exec_groups(ev, args[TOOLCHAINS], VALUE_UNSET, VALUE_UNSET, &groups) ||
        !read_subrules(ev, args[SUBRULES], &subrule->subrules))
        return false;
    subrule->needs = groups.items[0];
    for (size_t i = 0; i < subrule->attrs.count; i++) {
        if (!check_attr(ev, &subrule->attrs.items[i]))
            return false;
    }
    *result = value_object(subrule);
    return true;
}

static const Builtin builtins[] = {{"subrule", make_subrule, params}, {0}};

void subrule_install(Loader *loader)
{
    scope_define_builtins(loader->bzl_scope, builtins);
}
