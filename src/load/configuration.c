/* What a definition says of configurations: transitions, execution groups, build settings and
 * late-bound defaults. Analysis gives them their effect. */
#include "load/bzl.h"
#include "load/definition.h"
#include "load/label_value.h"
#include "load/loader.h"

typedef struct {
    Object header;
    ExecGroup group;
} ExecGroupValue;

typedef struct {
    Object header;
    BuildSetting setting;
} BuildSettingValue;

/* The result of config.exec(). */
typedef struct {
    Object header;
    Sym exec_group;
} ExecTransition;

static const Type transition_type = {.name = "transition"};
static const Type exec_transition_type = {.name = "ExecTransitionFactory"};
static const Type no_transition_type = {.name = "transition"};
static const Type exec_group_type = {.name = "exec_group"};
static const Type build_setting_type = {.name = "BuildSetting"};
const Type late_bound_type = {.name = "LateBoundDefault"};

static Transition *transition_new(Eval *ev, Value implementation)
{
    Transition *transition = heap_new(heap_frozen(), &transition_type, sizeof *transition);
    const BzlFile *caller = eval_caller_module(ev);
    transition->file = caller ? caller->label : NO_LABEL;
    transition->loc = eval_frame(ev, eval_depth(ev) - 1).loc;
    bzl_keep(ev, &transition->implementation, implementation);
    return transition;
}

static bool check_settings(Eval *ev, StrList settings, const char *what)
{
    for (size_t i = 0; i < settings.count; i++) {
        LabelParts parts;
        if (!label_split(settings.items[i], &parts, eval_diag(ev)))
            return false;
        if (str_list_has((StrList){settings.items, i}, settings.items[i]))
            return eval_fail(ev, "'" STR_FMT "' is in the transition's %s twice",
                             STR_ARG(settings.items[i]), what);
    }
    return true;
}

static bool make_transition(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Transition *transition = transition_new(ev, args[0]);
    *result = value_object(transition);
    return read_strings(ev, args[1], "inputs", &transition->inputs) &&
           read_strings(ev, args[2], "outputs", &transition->outputs) &&
           check_settings(ev, transition->inputs, "inputs") &&
           check_settings(ev, transition->outputs, "outputs");
}

static bool give_self(UNUSED Eval *ev, Value self, UNUSED const Value *args, Value *result)
{
    *result = self;
    return true;
}

static const Builtin fixed_settings = {"analysis_test_transition", give_self,
                                       (const Param[]){{"settings"}, {"attr"}, {0}}};

static bool make_test_transition(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Value settings = heap_snapshot(args[0]);
    Transition *transition =
        transition_new(ev, builtin_new(heap_frozen(), &fixed_settings, settings));
    *result = value_object(transition);
    ValueSpan keys;
    return eval_items(ev, settings, &keys) &&
           read_strings(ev, list_new(eval_heap(ev), keys.items, keys.count), "settings",
                        &transition->outputs) &&
           check_settings(ev, transition->outputs, "settings");
}

const Transition *read_transition(Eval *ev, Value cfg)
{
    const Transition *transition = value_as(cfg, &transition_type);
    if (transition)
        return transition;
    if (foreign_is_function(cfg))
        return transition_new(ev, cfg);
    eval_fail(ev, "'cfg' takes a transition, but got a value of type %s", value_type_name(cfg));
    return NULL;
}

bool cfg_changes_nothing(Value cfg)
{
    return !value_is_given(cfg) || value_as(cfg, &no_transition_type);
}

bool read_attr_cfg(Eval *ev, Value cfg, Attr *attr)
{
    const ExecTransition *exec = value_as(cfg, &exec_transition_type);
    if (exec) {
        attr->flags |= ATTR_EXEC;
        attr->exec_group = exec->exec_group;
        return true;
    }
    if (cfg_changes_nothing(cfg))
        return true;
    if (!value_is_string(cfg)) {
        attr->transition = read_transition(ev, cfg);
        return attr->transition != NULL;
    }
    Str text = string_str(cfg);
    if (str_is(text, "exec") || str_is(text, "host"))
        attr->flags |= ATTR_EXEC;
    else if (!str_is(text, "target") &&
             !(str_is(text, "data") && starlark_era_has(ERA_DATA_CONFIGURATION))) {
        eval_fail(ev, "'cfg' is \"exec\", \"target\" or a transition, not \"" STR_FMT "\"",
                  STR_ARG(text));
        return str_is(text, "data") && starlark_era_explain(ERA_DATA_CONFIGURATION, eval_diag(ev));
    }
    return true;
}

/* A label, or the struct from config_common.toolchain_type(). */
static bool read_toolchain_need(Eval *ev, Value item, ToolchainNeed *need)
{
    need->mandatory = true;
    if (value_is_struct(item) && value_is_set(struct_get(item, SYM("toolchain_type")))) {
        need->mandatory = !value_same(struct_get(item, SYM("mandatory")), VALUE_FALSE);
        item = struct_get(item, SYM("toolchain_type"));
    }
    return eval_label(ev, item, &need->type);
}

static void add_need(ExecGroup *group, ToolchainNeed need)
{
    size_t at = 0;
    while (at < group->toolchains.count &&
           !label_equal(group->toolchains.items[at].type, need.type))
        at++;
    if (at < group->toolchains.count)
        group->toolchains.items[at].mandatory |= need.mandatory;
    else
        vec_push(arena_forever(), &group->toolchains, need);
}

void exec_group_merge(ExecGroup *group, const ExecGroup *more)
{
    ExecGroup merged = {group->name}; /* its lists may be those of an exec_group() */
    const ExecGroup *parts[] = {group, more};
    for (size_t p = 0; p < ARRAY_LEN(parts); p++) {
        for (size_t i = 0; i < parts[p]->toolchains.count; i++)
            add_need(&merged, parts[p]->toolchains.items[i]);
        for (size_t i = 0; i < parts[p]->exec_compatible_with.count; i++)
            vec_push(arena_forever(), &merged.exec_compatible_with,
                     parts[p]->exec_compatible_with.items[i]);
    }
    *group = merged;
}

static bool read_group(Eval *ev, Value toolchains, Value exec_compatible_with, ExecGroup *group)
{
    ValueSpan items = sequence_items(toolchains);
    for (size_t i = 0; i < items.count; i++) {
        ToolchainNeed need;
        if (!read_toolchain_need(ev, items.items[i], &need))
            return false;
        add_need(group, need);
    }

    items = sequence_items(exec_compatible_with);
    for (size_t i = 0; i < items.count; i++) {
        Label constraint;
        if (!eval_label(ev, items.items[i], &constraint))
            return false;
        vec_push(arena_forever(), &group->exec_compatible_with, constraint);
    }
    return true;
}

bool read_exec_groups(Eval *ev, Value toolchains, Value exec_compatible_with, Value named,
                      ExecGroupList *out)
{
    size_t count = 1 + (value_is_given(named) ? dict_count(named) : 0);
    *out = (ExecGroupList){ARENA_ARRAY(arena_forever(), ExecGroup, count), 1, count};
    Value name, value;
    for (size_t at = 0; dict_next(named, &at, &name, &value); out->count++) {
        const ExecGroupValue *group = value_as(value, &exec_group_type);
        if (!group || !value_is_string(name) || string_str(name).len == 0)
            return eval_fail(ev, "'exec_groups' takes a dict from names to exec_group()");
        out->items[out->count] = group->group;
        out->items[out->count].name = sym_intern(string_str(name));
    }
    return read_group(ev, toolchains, exec_compatible_with, &out->items[0]);
}

static bool make_exec_group(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    ExecGroupValue *value = heap_new(heap_frozen(), &exec_group_type, sizeof *value);
    *result = value_object(value);
    return read_group(ev, args[0], args[1], &value->group);
}

static bool make_late_bound(UNUSED Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    LateBound *late = heap_new(heap_frozen(), &late_bound_type, sizeof *late);
    late->fragment = sym_intern(string_str(args[0]));
    late->name = sym_intern(string_str(args[1]));
    *result = value_object(late);
    return true;
}

const BuildSetting *read_build_setting(Eval *ev, Value setting)
{
    const BuildSettingValue *value = value_as(setting, &build_setting_type);
    if (value)
        return &value->setting;
    eval_fail(ev, "'build_setting' takes the result of config.bool() or the like, not %s",
              value_type_name(setting));
    return NULL;
}

enum { CONFIG_BOOL, CONFIG_INT, CONFIG_STRING, CONFIG_STRING_LIST, CONFIG_EXEC };

static bool make_setting(Eval *ev, Value self, const Value *args, Value *result)
{
    static const AttrType types[] = {ATTR_BOOL, ATTR_INT, ATTR_STRING, ATTR_STRING_LIST};
    int64_t which = 0;
    value_as_int(self, &which);
    BuildSettingValue *value = heap_new(heap_frozen(), &build_setting_type, sizeof *value);
    value->setting = (BuildSetting){
        .type = types[which],
        .is_flag = value_same(args[0], VALUE_TRUE),
        .allow_multiple = which == CONFIG_STRING && value_same(args[1], VALUE_TRUE),
        .repeatable = which == CONFIG_STRING_LIST && value_same(args[1], VALUE_TRUE),
    };
    if (value->setting.repeatable && !value->setting.is_flag)
        return eval_fail(ev, "a setting with repeatable = True needs flag = True");
    *result = value_object(value);
    return true;
}

static bool make_exec(UNUSED Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    ExecTransition *exec = heap_new(heap_frozen(), &exec_transition_type, sizeof *exec);
    if (value_is_given(args[0]))
        exec->exec_group = sym_intern(string_str(args[0]));
    *result = value_object(exec);
    return true;
}

/* config.none() saves Bazel from analysing, in each configuration, a target that reads none. */
static bool make_no_transition(UNUSED Eval *ev, UNUSED Value self, UNUSED const Value *args,
                               Value *result)
{
    static const Object unchanged = OBJECT_STATIC(&no_transition_type);
    *result = value_object(&unchanged);
    return true;
}

static const Param flag_params[] = {{"flag", T_BOOL, P_NAMED}, {0}};

static const Builtin config_functions[] = {
    [CONFIG_BOOL] = {"bool", make_setting, flag_params},
    [CONFIG_INT] = {"int", make_setting, flag_params},
    [CONFIG_STRING] = {"string", make_setting,
                       (const Param[]){
                           {"flag", T_BOOL, P_NAMED}, {"allow_multiple", T_BOOL, P_NAMED}, {0}}},
    [CONFIG_STRING_LIST] = {"string_list", make_setting,
                            (const Param[]){
                                {"flag", T_BOOL, P_NAMED}, {"repeatable", T_BOOL, P_NAMED}, {0}}},
    [CONFIG_EXEC] = {"exec", make_exec, (const Param[]){{"exec_group", T_STRING | T_NONE}, {0}}},
    {"none", make_no_transition},
    {"target", make_no_transition},
};

static const Param transition_params[] = {
    {"implementation", T_CALLABLE, P_REQUIRED},
    {"inputs", T_SEQUENCE, P_REQUIRED},
    {"outputs", T_SEQUENCE, P_REQUIRED},
    {0},
};

static const Param exec_group_params[] = {
    {"toolchains", T_SEQUENCE, P_NAMED},
    {"exec_compatible_with", T_SEQUENCE, P_NAMED},
    {0},
};

static const Builtin builtins[] = {
    {"transition", make_transition, transition_params},
    {"analysis_test_transition", make_test_transition,
     (const Param[]){{"settings", T_DICT, P_REQUIRED}, {0}}},
    {"exec_group", make_exec_group, exec_group_params},
    {"configuration_field", make_late_bound,
     (const Param[]){{"fragment", T_STRING, P_REQUIRED}, {"name", T_STRING, P_REQUIRED}, {0}}},
    {0},
};

void configuration_install(Loader *loader)
{
    scope_define_builtins(loader->bzl_scope, builtins);
    loader_add_global(loader, "config",
                      namespace_of(config_functions, ARRAY_LEN(config_functions)));
}
