/* macro(): symbolic macros, which have typed attributes and a place of their own for visibility. */
#include "load/macro.h"

#include "load/attr_value.h"
#include "load/bzl.h"
#include "load/definition.h"
#include "load/label_value.h"
#include "load/loader.h"
#include "load/rule_table.h"
#include "load/select.h"
#include "load/visibility.h"

typedef struct {
    Object header;
    Sym name;
    Label file;
    Value implementation;
    AttrList attrs; /* `name` and `visibility` first */
    bool is_finalizer;
} Macro;

enum { NAME, VISIBILITY, FIRST_OWN };

typedef struct MacroCall {
    const Macro *macro;
    const MacroScope *scope;
    Value *values; /* for each attribute */
} MacroCall;

static const Type macro_type;

/* ---- Calling one ---- */

static Value as_select(Value value)
{
    Value branches = dict_new(heap_frozen());
    dict_set(heap_frozen(), branches, label_value(LABEL("//conditions:default")), value);
    Select *select = select_new(heap_frozen(), 1);
    select->parts[0] = (SelectPart){.branches = branches, .no_match_error = string_of_sym(SYM(""))};
    return value_object(select);
}

static bool bind_arguments(Eval *ev, Builder *builder, const Macro *macro, const CallArgs *args,
                           Value *values)
{
    Str callee = sym_str(macro->name);
    if (args->positional_count) {
        eval_fail(ev, "%s takes only keyword arguments", callee.ptr);
        return diag_fix(eval_diag(ev), "write %s(name = ...)", callee.ptr);
    }
    for (size_t i = 0; i < args->named_count; i++) {
        size_t index =
            attr_for_argument(ev, callee, macro->attrs.items, macro->attrs.count, args->names[i]);
        if (index == NO_ATTR)
            return false;
        Conversion conversion = {ev, &builder->reader, &macro->attrs.items[index],
                                 &builder->selects};
        if (!value_is_none(args->named[i]) &&
            !attr_convert_argument(&conversion, args->named[i], &values[index]))
            return false;
    }
    for (size_t i = 0; i < macro->attrs.count; i++) {
        if (macro->attrs.items[i].flags & ATTR_MANDATORY && !value_is_set(values[i]))
            return attr_fail_missing(ev, callee, &macro->attrs.items[i]);
    }
    return visibility_check(ev, values[VISIBILITY]);
}

static MacroScope *scope_new_for(Eval *ev, const Builder *builder, const Macro *macro,
                                 const Value *values)
{
    MacroScope *scope = ARENA_NEW(arena_forever(), MacroScope);
    scope->parent = builder->macro;
    scope->name = sym_intern(string_str(values[NAME]));
    scope->kind = macro->name;
    scope->home = label_package(macro->file);
    scope->loc = builder_loc(ev);
    scope->is_finalizer = macro->is_finalizer;
    scope->arguments = list_new(heap_frozen(), NULL, 0);
    for (size_t i = FIRST_OWN; i < macro->attrs.count; i++) {
        if (value_is_set(values[i]) && attr_has_labels(&macro->attrs.items[i]))
            list_append(heap_frozen(), scope->arguments, values[i]);
    }
    return scope;
}

/* What the caller gave, or its package's default, and the caller's own place. */
static Value effective_visibility(const Builder *builder, const MacroScope *caller, Value given)
{
    if (!value_is_set(given) && !caller)
        given = builder->package->defaults[COMMON_VISIBILITY];
    return visibility_with(given, caller ? caller->home : builder->package->id);
}

static bool expand(Eval *ev, Builder *builder, const MacroCall *call)
{
    const Macro *macro = call->macro;
    Sym *names = ARENA_ARRAY(heap_arena(eval_heap(ev)), Sym, macro->attrs.count);
    Value *values = call->values;
    values[VISIBILITY] = effective_visibility(builder, call->scope->parent, values[VISIBILITY]);
    for (size_t i = 0; i < macro->attrs.count; i++) {
        const Attr *attr = &macro->attrs.items[i];
        names[i] = attr->name;
        if (!value_is_set(values[i]))
            values[i] = attr->default_value;
        if (!(attr->flags & ATTR_FIXED) && !attr_is_output(attr) && !value_is_none(values[i]) &&
            !value_as(values[i], &select_type))
            values[i] = as_select(values[i]);
    }

    CallArgs args = {.names = names, .named = values, .named_count = macro->attrs.count};
    const MacroScope *outer = builder->macro;
    Value result;
    builder->macro = call->scope;
    bool ok = eval_call(ev, macro->implementation, &args, &result);
    builder->macro = outer;
    return ok && (value_is_none(result) ||
                  eval_fail(ev, "the implementation of the macro %s must return None, not %s",
                            sym_cstr(macro->name), value_type_name(result)));
}

static bool call_macro(Eval *ev, Value self, const CallArgs *args, Value *result)
{
    const Macro *macro = value_as(self, &macro_type);
    if (!macro->name.id) {
        eval_fail(ev, "this macro has no name, so it cannot be used");
        return diag_fix(eval_diag(ev), "assign the result of macro() to a global of %s",
                        label_cstr(macro->file));
    }
    Builder *builder = builder_for(ev, sym_cstr(macro->name));
    if (!builder)
        return false;
    if (macro->is_finalizer && builder->macro && !builder->macro->is_finalizer)
        return eval_fail(ev, "the finalizer %s is called from a macro that is no finalizer",
                         sym_cstr(macro->name));

    Arena *arena = task_arena(builder->base.task);
    MacroCall call = {macro, NULL, ARENA_ARRAY(arena, Value, macro->attrs.count)};
    if (!bind_arguments(ev, builder, macro, args, call.values) ||
        !label_check_name(string_str(call.values[NAME]), eval_diag(ev)))
        return false;
    call.scope = scope_new_for(ev, builder, macro, call.values);
    *result = VALUE_NONE;
    if (!macro->is_finalizer || builder->macro)
        return expand(ev, builder, &call);
    vec_push(arena, &builder->finalizers, arena_copy(arena, &call, sizeof call));
    return true;
}

bool macro_run_finalizers(Eval *ev, Builder *builder)
{
    builder->finalized_count = builder->targets.count;
    for (size_t i = 0; i < builder->finalizers.count; i++) {
        const MacroCall *call = builder->finalizers.items[i];
        if (!expand(ev, builder, call)) {
            diag_locate(eval_diag(ev), call->scope->loc);
            return diag_note(eval_diag(ev), call->scope->loc, "in the finalizer %s",
                             sym_cstr(call->macro->name));
        }
    }
    return true;
}

bool macro_check_outside(Eval *ev, const Builder *builder, const char *function)
{
    if (!builder->macro)
        return true;
    eval_fail(ev, "%s() cannot be called from the symbolic macro %s", function,
              sym_cstr(builder->macro->kind));
    return diag_fix(eval_diag(ev), "call it in the BUILD file, and pass the macro what it needs");
}

/* ---- What its targets may be named, and may see ---- */

bool macro_check_name(const Target *target, Diag *err)
{
    const MacroScope *scope = target->macro;
    Str rest = sym_str(label_name(target->label));
    if (!scope || (str_drop_prefix(&rest, sym_str(scope->name)) &&
                   (!rest.len || (rest.len > 1 && strchr("_-.", rest.ptr[0])))))
        return true;
    diag_set(err, "macro-target-name", target->loc,
             "%s cannot be built: its name does not start with that of its macro, '%s'",
             label_cstr(target->label), sym_cstr(scope->name));
    return diag_fix(err, "in the macro %s, name it `name`, or `name` and then _, - or . and more",
                    sym_cstr(scope->kind));
}

typedef struct {
    Label wanted;
    bool found;
} LabelSearch;

static void match_label(void *context, Label label)
{
    LabelSearch *search = context;
    search->found |= label_equal(label, search->wanted);
}

static bool was_passed(const MacroScope *scope, Label label)
{
    LabelSearch search = {label};
    ValueSpan arguments = sequence_items(scope->arguments);
    for (size_t i = 0; i < arguments.count; i++)
        attr_visit_labels(arguments.items[i], match_label, &search);
    return search.found;
}

bool macro_is_visible(Task *task, const Target *target, const Target *user, bool *visible,
                      Diag *err)
{
    const MacroScope *scope = user->macro;
    for (; scope; scope = scope->parent) {
        if (!load_is_visible(task, target, scope->home, visible, err))
            return false;
        if (*visible || !(scope->is_finalizer || was_passed(scope, target->label)))
            return true;
    }
    return load_is_visible(task, target, user->package->id, visible, err);
}

/* ---- Defining one ---- */

static bool bind_global(UNUSED Eval *ev, Value self, Sym name)
{
    Macro *macro = value_as(self, &macro_type);
    if (!macro->name.id)
        macro->name = name;
    return true;
}

static void write_repr(Value self, Buf *out)
{
    const Macro *macro = value_as(self, &macro_type);
    buf_format(out, "<macro%s%s>", macro->name.id ? " " : "", sym_cstr(macro->name));
}

static const Type macro_type = {
    .name = "macro",
    .repr = write_repr,
    .call = call_macro,
    .bind_global = bind_global,
};

static bool find_inherited(Eval *ev, Value source, const Attr **attrs, size_t *count)
{
    const Macro *macro = value_as(source, &macro_type);
    if (macro) {
        *attrs = macro->attrs.items;
        *count = macro->attrs.count;
        return true;
    }
    RuleClass common = {0};
    const RuleClass *rule_class = &common;
    if (value_is_string(source) && str_is(string_str(source), "common"))
        rule_class_set_attrs(&common, (AttrList){0});
    else if (!deferred_rule_class(ev, source, &rule_class))
        return false;
    if (!rule_class)
        return eval_fail(ev, "'inherit_attrs' takes a rule, a macro or \"common\", but got %s",
                         value_type_name(source));
    *attrs = rule_class->attrs;
    *count = rule_class->attr_count;
    return true;
}

static bool is_inherited(const Attr *attr, Value own)
{
    static const char *const never[] = {
        "name",           "visibility",         "expect_failure",
        "generator_name", "generator_function", "generator_location"};
    for (size_t i = 0; i < ARRAY_LEN(never); i++) {
        if (str_is(sym_str(attr->name), never[i]))
            return false;
    }
    return !attr_is_private(attr) &&
           !(value_is_given(own) && value_is_set(dict_get_str(own, sym_str(attr->name))));
}

static bool inherit_attrs(Eval *ev, Value source, Value own, Macro *macro)
{
    const Attr *attrs = NULL;
    size_t count = 0;
    if (!find_inherited(ev, source, &attrs, &count))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!is_inherited(&attrs[i], own))
            continue;
        vec_push(arena_forever(), &macro->attrs, attrs[i]);
        vec_last(&macro->attrs).default_value = VALUE_NONE;
    }
    return true;
}

/* None in place of an attribute only keeps it from being inherited. */
static bool read_own_attrs(Eval *ev, Value dict, Macro *macro)
{
    Value described = dict_new(eval_heap(ev)), key, value;
    for (size_t at = 0; dict_next(dict, &at, &key, &value);) {
        if (!value_is_none(value))
            dict_set(eval_heap(ev), described, key, value);
    }
    if (!attrs_from_dict(ev, described, &macro->attrs))
        return false;
    for (size_t i = 0; i < macro->attrs.count; i++) {
        if (value_as(macro->attrs.items[i].default_value, &late_bound_type))
            return eval_fail(ev,
                             "the default of '%s' is a configuration_field, which only rules take",
                             sym_cstr(macro->attrs.items[i].name));
    }
    return true;
}

enum { IMPLEMENTATION, ATTRS, INHERIT_ATTRS, FINALIZER };

static const Param params[] = {
    [IMPLEMENTATION] = {"implementation", T_CALLABLE, P_REQUIRED | P_NAMED},
    [ATTRS] = {"attrs", T_DICT, P_NAMED},
    [INHERIT_ATTRS] = {"inherit_attrs", 0, P_NAMED},
    [FINALIZER] = {"finalizer", T_BOOL, P_NAMED},
    {"doc", T_STRING | T_NONE, P_NAMED},
    {0},
};

static bool make_macro(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    const BzlFile *file = bzl_loading_file(ev, "macro");
    if (!file)
        return false;
    Macro *macro = heap_new(heap_frozen(), &macro_type, sizeof *macro);
    macro->file = file->label;
    macro->is_finalizer = value_same(args[FINALIZER], VALUE_TRUE);
    bzl_keep(ev, &macro->implementation, args[IMPLEMENTATION]);
    vec_push(arena_forever(), &macro->attrs,
             attr_make(SYM("name"), ATTR_STRING, ATTR_FIXED | ATTR_MANDATORY));
    vec_push(arena_forever(), &macro->attrs,
             attr_make(SYM("visibility"), ATTR_LABEL_LIST, ATTR_FIXED | ATTR_NO_DEP));
    *result = value_object(macro);
    if (!read_own_attrs(ev, args[ATTRS], macro))
        return false;
    if (!value_is_given(args[INHERIT_ATTRS]))
        return true;

    FunctionInfo info;
    if (function_info(args[IMPLEMENTATION], &info) && !info.has_keywords) {
        eval_fail(ev, "with inherit_attrs, the implementation must take **kwargs");
        return diag_note(eval_diag(ev), info.loc, "%s() is defined here", sym_cstr(info.name));
    }
    return inherit_attrs(ev, args[INHERIT_ATTRS], args[ATTRS], macro);
}

static const Builtin builtins[] = {{"macro", make_macro, params, ERA_SYMBOLIC_MACROS}, {0}};

void macro_install(Loader *loader)
{
    scope_define_builtins(loader->bzl_scope, builtins);
}
