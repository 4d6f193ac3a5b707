/* The rules that Bazel 9 leaves to rule sets. Thyme's own stand behind those, so only the main
 * repository has to load them. */
#include "load/loader.h"
#include "load/rule_table.h"

/* By the start of a rule's name, the package with a file of that name. The first match counts. */
static const struct {
    const char *prefix, *package;
} homes[] = {
    {"cc_proto_library", "@protobuf//bazel"},
    {"cc_toolchain_alias", NULL},
    {"cc_toolchain", "@rules_cc//cc/toolchains"},
    {"cc_", "@rules_cc//cc"},
    {"java_", "@rules_java//java"},
    {"proto_lang_toolchain", "@protobuf//bazel/toolchains"},
    {"proto_", "@protobuf//bazel"},
    {"py_", "@rules_python//python"},
    {"sh_", "@rules_shell//shell"},
};

typedef struct {
    Object header;
    const char *name, *package;
} Removed;

static bool call(Eval *ev, Value self, UNUSED const CallArgs *args, UNUSED Value *result)
{
    const Removed *rule = (const Removed *)value_to_object(self);
    eval_fail(ev, "%s is not built in, and has to be loaded", rule->name);
    starlark_era_explain(ERA_RULES_NEED_NO_LOAD, eval_diag(ev));
    return diag_fix(eval_diag(ev), "add load(\"%s:%s.bzl\", \"%s\")", rule->package, rule->name,
                    rule->name);
}

static const Type removed_type = {.name = "rule", .call = call};

bool removed_realize(UNUSED void *context, Value *value, UNUSED Diag *err)
{
    if (starlark_era_has(ERA_RULES_NEED_NO_LOAD))
        return true;
    const RuleClass *rule_class = builtin_rule_class(*value);
    const char *name = rule_class ? rule_class->native->name : deferred_rule_name(*value);
    size_t i = 0;
    while (i < ARRAY_LEN(homes) && !str_starts_with(str_from(name), str_from(homes[i].prefix)))
        i++;
    if (i == ARRAY_LEN(homes) || !homes[i].package)
        return true;
    Removed *rule = heap_new(heap_frozen(), &removed_type, sizeof *rule);
    rule->name = name;
    rule->package = homes[i].package;
    *value = value_object(rule);
    return true;
}
