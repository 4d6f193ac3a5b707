/* aspect(). */
#include "load/bzl.h"
#include "load/definition.h"
#include "load/loader.h"
#include "load/subrule.h"

static bool bind_global(UNUSED Eval *ev, Value self, Sym name)
{
    Aspect *aspect = value_as(self, &aspect_type);
    if (!aspect->name.id)
        aspect->name = name;
    return true;
}

static void write_repr(UNUSED Value self, Buf *out)
{
    buf_add(out, STR("<aspect>"));
}

const Type aspect_type = {.name = "Aspect", .repr = write_repr, .bind_global = bind_global};

Aspect *aspect_new(void)
{
    static atomic_uint count;
    Aspect *aspect = heap_new(heap_frozen(), &aspect_type, sizeof *aspect);
    aspect->id = ++count;
    return aspect;
}

enum {
    IMPLEMENTATION,
    ATTR_ASPECTS,
    ATTRS,
    REQUIRED_PROVIDERS,
    REQUIRED_ASPECT_PROVIDERS,
    PROVIDES,
    REQUIRES,
    TOOLCHAINS,
    APPLY_TO_GENERATING_RULES,
    EXEC_COMPATIBLE_WITH,
    EXEC_GROUPS,
    SUBRULES,
    TOOLCHAINS_ASPECTS,
};

static const Param params[] = {
    [IMPLEMENTATION] = {"implementation", T_CALLABLE, P_REQUIRED},
    [ATTR_ASPECTS] = {"attr_aspects", T_SEQUENCE},
    [ATTRS] = {"attrs", T_DICT | T_NONE},
    [REQUIRED_PROVIDERS] = {"required_providers", T_SEQUENCE},
    [REQUIRED_ASPECT_PROVIDERS] = {"required_aspect_providers", T_SEQUENCE},
    [PROVIDES] = {"provides", T_SEQUENCE},
    [REQUIRES] = {"requires", T_SEQUENCE},
    [TOOLCHAINS] = {"toolchains", T_SEQUENCE, P_NAMED},
    [APPLY_TO_GENERATING_RULES] = {"apply_to_generating_rules", T_BOOL, P_NAMED},
    [EXEC_COMPATIBLE_WITH] = {"exec_compatible_with", T_SEQUENCE, P_NAMED},
    [EXEC_GROUPS] = {"exec_groups", T_DICT | T_NONE, P_NAMED},
    [SUBRULES] = {"subrules", T_SEQUENCE, P_NAMED},
    [TOOLCHAINS_ASPECTS] = {"toolchains_aspects", T_SEQUENCE, P_NAMED},

    /* Every fragment may be read, so these change nothing. */
    {"fragments", T_SEQUENCE, P_NAMED},
    {"host_fragments", T_SEQUENCE, P_NAMED},
    {"incompatible_use_toolchain_transition", T_BOOL, P_NAMED},
    {"doc", T_STRING | T_NONE, P_NAMED},
    {0},
};

static bool make_aspect(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    const BzlFile *file = bzl_loading_file(ev, "aspect");
    AttrList attrs = {0};
    if (!file || !refuse_argument(ev, args[TOOLCHAINS_ASPECTS], "toolchains_aspects") ||
        !attrs_from_dict(ev, args[ATTRS], &attrs))
        return false;

    Aspect *aspect = aspect_new();
    aspect->file = file->label;
    if (!read_exec_groups(ev, args[TOOLCHAINS], args[EXEC_COMPATIBLE_WITH], args[EXEC_GROUPS],
                          &aspect->exec_groups) ||
        !subrules_attach(ev, args[SUBRULES], &aspect->subrules, &attrs,
                         &aspect->exec_groups.items[0]))
        return false;
    aspect->attrs = attrs.items;
    aspect->attr_count = attrs.count;
    aspect->apply_to_generating_rules = value_same(args[APPLY_TO_GENERATING_RULES], VALUE_TRUE);
    bzl_keep(ev, &aspect->implementation, args[IMPLEMENTATION]);
    *result = value_object(aspect);
    return read_strings(ev, args[ATTR_ASPECTS], "attr_aspects", &aspect->attr_aspects) &&
           read_provider_choice(ev, args[REQUIRED_PROVIDERS], "required_providers",
                                &aspect->required_providers) &&
           read_provider_choice(ev, args[REQUIRED_ASPECT_PROVIDERS], "required_aspect_providers",
                                &aspect->required_aspect_providers) &&
           read_providers(ev, args[PROVIDES], "provides", &aspect->provides) &&
           read_aspects(ev, args[REQUIRES], "requires", &aspect->required_aspects);
}

static const Builtin builtins[] = {{"aspect", make_aspect, params}, {0}};

void aspect_install(Loader *loader)
{
    scope_define_builtins(loader->bzl_scope, builtins);
}
