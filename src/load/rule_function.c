/* rule(). */
#include "load/builder.h"
#include "load/bzl.h"
#include "load/definition.h"
#include "load/loader.h"
#include "load/rule_table.h"
#include "load/subrule.h"

/* Bazel's own limit. */
enum { OWN_ATTR_LIMIT = 200 };

static bool call(Eval *ev, Value self, const CallArgs *args, Value *result)
{
    const RuleClass *rule_class = value_as(self, &rule_class_type);
    if (!rule_class->name.id) {
        eval_fail(ev, "this rule has no name, so it cannot be used");
        return diag_fix(eval_diag(ev), "assign the result of rule() to a global of %s",
                        label_cstr(rule_class->file));
    }
    *result = VALUE_NONE;
    return rule_instantiate(ev, rule_class, args);
}

static bool bind_global(Eval *ev, Value self, Sym name)
{
    RuleClass *rule_class = value_as(self, &rule_class_type);
    if (rule_class->name.id)
        return true;
    bool is_test = rule_class->flags & RULE_TEST;
    if (is_test != str_ends_with(sym_str(name), STR("_test")))
        return eval_fail(ev, "the rule '%s' is %s test, so its name must %send in '_test'",
                         sym_cstr(name), is_test ? "a" : "no", is_test ? "" : "not ");
    rule_class->name = name;
    return true;
}

static void write_repr(Value self, Buf *out)
{
    const RuleClass *rule_class = value_as(self, &rule_class_type);
    buf_format(out, "<rule%s%s>", rule_class->name.id ? " " : "", sym_cstr(rule_class->name));
}

const Type rule_class_type = {
    .name = "rule",
    .repr = write_repr,
    .call = call,
    .bind_global = bind_global,
};

enum {
    IMPLEMENTATION,
    TEST,
    ATTRS,
    OUTPUTS,
    EXECUTABLE,
    OUTPUT_TO_GENFILES,
    TOOLCHAINS,
    PROVIDES,
    EXEC_COMPATIBLE_WITH,
    ANALYSIS_TEST,
    BUILD_SETTING,
    CFG,
    EXEC_GROUPS,
    INITIALIZER,
    PARENT,
    SUBRULES,
    EXTENDABLE,
};

static const Param params[] = {
    [IMPLEMENTATION] = {"implementation", T_CALLABLE, P_REQUIRED},
    [TEST] = {"test", T_BOOL},
    [ATTRS] = {"attrs", T_DICT | T_NONE},
    [OUTPUTS] = {"outputs", T_DICT | T_CALLABLE | T_NONE},
    [EXECUTABLE] = {"executable", T_BOOL},
    [OUTPUT_TO_GENFILES] = {"output_to_genfiles", T_BOOL},
    [TOOLCHAINS] = {"toolchains", T_SEQUENCE, P_NAMED},
    [PROVIDES] = {"provides", T_SEQUENCE, P_NAMED},
    [EXEC_COMPATIBLE_WITH] = {"exec_compatible_with", T_SEQUENCE, P_NAMED},
    [ANALYSIS_TEST] = {"analysis_test", T_BOOL, P_NAMED},
    [BUILD_SETTING] = {"build_setting", 0, P_NAMED},
    [CFG] = {"cfg", 0, P_NAMED},
    [EXEC_GROUPS] = {"exec_groups", T_DICT | T_NONE, P_NAMED},
    [INITIALIZER] = {"initializer", T_CALLABLE | T_NONE, P_NAMED},
    [PARENT] = {"parent", 0, P_NAMED},
    [SUBRULES] = {"subrules", T_SEQUENCE, P_NAMED},
    [EXTENDABLE] = {"extendable", 0, P_NAMED},

    /* Every fragment may be read, so these change nothing. */
    {"fragments", T_SEQUENCE, P_NAMED},
    {"host_fragments", T_SEQUENCE, P_NAMED},
    {"incompatible_use_toolchain_transition", T_BOOL, P_NAMED},
    {"_skylark_testable", T_BOOL, P_NAMED},
    {"doc", T_STRING | T_NONE, P_NAMED},
    {0},
};

static uint32_t flags_of(const Value *args)
{
    static const uint32_t flags[] = {
        [TEST] = RULE_TEST | RULE_EXECUTABLE,
        [EXECUTABLE] = RULE_EXECUTABLE,
        [OUTPUT_TO_GENFILES] = RULE_OUTPUT_TO_GENFILES,
        [ANALYSIS_TEST] = RULE_ANALYSIS_TEST | RULE_TEST | RULE_EXECUTABLE,
    };
    uint32_t all = value_same(args[EXTENDABLE], VALUE_FALSE) ? RULE_FINAL : 0;
    for (size_t i = 0; i < ARRAY_LEN(flags); i++)
        all |= value_same(args[i], VALUE_TRUE) ? flags[i] : 0;
    return all;
}

static bool read_attrs(Eval *ev, const Value *args, RuleClass *rule_class)
{
    AttrList own = {0};
    if (!read_rule_attrs(ev, args[ATTRS], &own) ||
        (rule_class->parent && !inherit_rule_attrs(ev, rule_class->parent, &own)) ||
        !subrules_attach(ev, args[SUBRULES], &rule_class->subrules, &own,
                         &rule_class->exec_groups.items[0]))
        return false;
    if (own.count > OWN_ATTR_LIMIT)
        return eval_fail(ev, "a rule has at most %d attributes, but this one has %zu",
                         OWN_ATTR_LIMIT, own.count);
    for (size_t i = 0; i < own.count; i++) {
        if (rule_attr_is_reserved(own.items[i].name, rule_class->flags))
            return eval_fail(ev, "the attribute '%s' is built in; choose another name",
                             sym_cstr(own.items[i].name));
    }
    rule_class_set_attrs(rule_class, own);
    return true;
}

static bool read_configuration(Eval *ev, const Value *args, RuleClass *rule_class)
{
    if (value_is_given(args[BUILD_SETTING])) {
        rule_class->build_setting = read_build_setting(ev, args[BUILD_SETTING]);
        if (!rule_class->build_setting)
            return false;
    }
    if (!cfg_changes_nothing(args[CFG])) {
        rule_class->transition = read_transition(ev, args[CFG]);
        if (!rule_class->transition)
            return false;
    }
    return read_exec_groups(ev, args[TOOLCHAINS], args[EXEC_COMPATIBLE_WITH], args[EXEC_GROUPS],
                            &rule_class->exec_groups);
}

static bool take_parent(Eval *ev, const Value *args, RuleClass *rule_class)
{
    if (!value_is_given(args[PARENT]))
        return true;
    static const size_t inherited[] = {TEST, EXECUTABLE, OUTPUTS, BUILD_SETTING, ANALYSIS_TEST};
    for (size_t i = 0; i < ARRAY_LEN(inherited); i++) {
        if (value_is_given(args[inherited[i]]))
            return eval_fail(ev, "a rule with a parent takes no '%s'", params[inherited[i]].name);
    }
    rule_class->parent = read_parent(ev, args[PARENT]);
    if (rule_class->parent)
        rule_class->flags |= rule_class->parent->flags;
    return rule_class->parent != NULL;
}

static bool make_rule(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    const BzlFile *file = bzl_loading_file(ev, "rule");
    if (!file)
        return false;

    RuleClass *rule_class = heap_new(heap_frozen(), &rule_class_type, sizeof *rule_class);
    rule_class->file = file->label;
    rule_class->flags = flags_of(args);
    bzl_keep(ev, &rule_class->implementation, args[IMPLEMENTATION]);
    if (value_is_given(args[OUTPUTS]))
        bzl_keep(ev, &rule_class->outputs, args[OUTPUTS]);
    if (value_is_given(args[INITIALIZER]))
        bzl_keep(ev, &rule_class->initializer, args[INITIALIZER]);
    *result = value_object(rule_class);
    return take_parent(ev, args, rule_class) && read_configuration(ev, args, rule_class) &&
           read_attrs(ev, args, rule_class) &&
           read_providers(ev, args[PROVIDES], "provides", &rule_class->provides) &&
           (!rule_class->parent || inherit_rule_needs(ev, rule_class));
}

static const Builtin builtins[] = {{"rule", make_rule, params}, {0}};

void rule_function_install(Loader *loader)
{
    scope_define_builtins(loader->bzl_scope, builtins);
}
