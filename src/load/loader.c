/* The names that BUILD and .bzl files see, and the `native` namespace. */
#include "load/loader.h"

#include "load/builder.h"
#include "load/rule_table.h"

Task *eval_task(const Eval *ev)
{
    return ((const HostBase *)eval_host_data(ev))->task;
}

const Options *task_options(const Task *task)
{
    return task_loader(task)->options;
}

const RepoHooks *task_repo_hooks(const Task *task)
{
    return task_loader(task)->hooks;
}

size_t loader_package_count(const Loader *loader)
{
    return loader->package_count;
}

void loader_set_repo_hooks(Loader *loader, const RepoHooks *hooks)
{
    loader->hooks = hooks;
}

void loader_add_global(Loader *loader, const char *name, Value value)
{
    scope_define(loader->bzl_scope, str_from(name), value);
}

Value load_bzl_global(const Task *task, Str name)
{
    return scope_get(task_loader(task)->bzl_scope, name);
}

Value loader_native(const Loader *loader, Str name)
{
    MapValue *found = str_map_find(&loader->native, name);
    return found ? (Value){found->number} : VALUE_UNSET;
}

static void set_native(Loader *loader, const char *name, Value value)
{
    bool added;
    str_map_put(arena_forever(), &loader->native, str_from(name), &added)->number = value.bits;
    if (added && name[0] != '_')
        vec_push(arena_forever(), &loader->native_names, str_from(name));
}

void loader_add_to_packages(Loader *loader, const char *name, Value value)
{
    set_native(loader, name, value);
    scope_define(loader->build_scope, str_from(name), value);
}

void loader_add_package_functions(Loader *loader, const Builtin *builtins)
{
    for (const Builtin *row = builtins; row->name; row++)
        loader_add_to_packages(loader, row->name, builtin_new(heap_frozen(), row, VALUE_UNSET));
}

void loader_add_rule(Loader *loader, const RuleDef *rule)
{
    loader_add_to_packages(loader, rule->name, builtin_rule_new(rule));
}

NamedRules loader_rules(const Loader *loader)
{
    NamedRules rules = {0};
    for (size_t i = 0; i < loader->native_names.count; i++) {
        Str name = loader->native_names.items[i];
        Value value = loader_native(loader, name);
        if (builtin_rule_class(value) || deferred_rule_name(value))
            vec_push(arena_forever(), &rules, (NamedRule){name, builtin_rule_class(value)});
    }
    return rules;
}

/* A function of `native` that means one thing in a package and another elsewhere. */
typedef struct {
    Object header;
    Value in_package, elsewhere;
} TwoWay;

static bool two_way_call(Eval *ev, Value self, const CallArgs *args, Value *result)
{
    const TwoWay *two_way = (const TwoWay *)value_to_object(self);
    return eval_call(ev, eval_builder(ev) ? two_way->in_package : two_way->elsewhere, args, result);
}

static const Type two_way_type = {.name = "builtin_function_or_method", .call = two_way_call};

void loader_add_native(Loader *loader, const char *name, Value value)
{
    Value in_package = scope_get(loader->build_scope, str_from(name));
    if (value_is_set(in_package)) {
        TwoWay *two_way = heap_new(heap_frozen(), &two_way_type, sizeof *two_way);
        two_way->in_package = in_package;
        two_way->elsewhere = value;
        value = value_object(two_way);
    }
    set_native(loader, name, value);
}

void loader_add_native_in_era(Loader *loader, const char *name, Value value, EraFeature era)
{
    if (starlark_era_has(era))
        loader_add_native(loader, name, value);
    else
        str_map_put(arena_forever(), &loader->native_eras, str_from(name), NULL)->number = era;
}

typedef struct {
    Object header;
    const Loader *loader;
} Native;

static bool native_get(Eval *ev, Value self, Sym name, Value *result)
{
    /* Macros test for its absence to tell that they run in a package. */
    if (str_is(sym_str(name), "bazel_version") && eval_builder(ev))
        *result = VALUE_UNSET;
    else
        *result = loader_native(((const Native *)value_to_object(self))->loader, sym_str(name));
    const BzlFile *caller = eval_caller_module(ev);
    bool is_in_main = caller && !label_package(caller->label).repo.id;
    return !is_in_main || !value_is_set(*result) || removed_realize(NULL, result, eval_diag(ev));
}

static void native_names(Value self, Arena *arena, StrList *names)
{
    const Loader *loader = ((const Native *)value_to_object(self))->loader;
    for (size_t i = 0; i < loader->native_names.count; i++)
        vec_push(arena, names, loader->native_names.items[i]);
}

static EraFeature native_era(Value self, Sym name)
{
    const Loader *loader = ((const Native *)value_to_object(self))->loader;
    const MapValue *found = str_map_find(&loader->native_eras, sym_str(name));
    return found ? (EraFeature)found->number : ERA_ALWAYS;
}

static const Type native_type = {
    .name = "native",
    .get_attr = native_get,
    .attr_names = native_names,
    .attr_era = native_era,
};

static bool call_era_has(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    EraFeature feature;
    if (!era_find_feature(string_str(args[0]), &feature))
        return eval_fail(ev, "the era table has no row '" STR_FMT "'",
                         STR_ARG(string_str(args[0])));
    *result = value_bool(starlark_era_has(feature));
    if (value_truth(*result) || !value_is_set(args[1]))
        return true;
    eval_fail(ev, STR_FMT, STR_ARG(string_str(args[1])));
    return starlark_era_explain(feature, eval_diag(ev));
}

/* For the built-in .bzl files. With `or_fail`, a row that does not hold is an error. */
static const Builtin era_has_builtin = {
    "_era_has", call_era_has,
    (const Param[]){{"row", T_STRING, P_REQUIRED}, {"or_fail", T_STRING}, {0}}};

static void native_install(Loader *loader)
{
    Native *native = heap_new(heap_frozen(), &native_type, sizeof *native);
    native->loader = loader;
    loader_add_global(loader, "native", value_object(native));
    scope_define_in_era(loader->build_scope, STR("native"), value_object(native),
                        ERA_NATIVE_IN_BUILD);
    Str version = era_version(arena_forever(), options_era(loader->options));
    set_native(loader, "bazel_version", string_new(heap_frozen(), version));
    set_native(loader, "_era_has", builtin_new(heap_frozen(), &era_has_builtin, VALUE_UNSET));
}

static void read_deleted_packages(Loader *loader)
{
    Arena *arena = arena_forever();
    StrList names = options_list(loader->options, FLAG_DELETED_PACKAGES);
    for (size_t i = 0; i < names.count; i++) {
        Str name = names.items[i];
        bool is_absolute = str_starts_with(name, STR("//")) || str_starts_with(name, STR("@"));
        Str text = str_format(arena, "%s" STR_FMT ":all", is_absolute ? "" : "//", STR_ARG(name));
        LabelParts parts;
        Diag err = {0};
        if (!label_split(text, &parts, &err)) {
            diag_usage(&loader->flag_error, "bad-flag-value",
                       options_loc(loader->options, FLAG_DELETED_PACKAGES),
                       "'" STR_FMT "' in --deleted_packages is not a package's name",
                       STR_ARG(name));
            diag_fix(&loader->flag_error, "write it as a/b, //a/b or @repo//a/b");
        } else if (name.len > 0) {
            PackageId id = {sym_intern(parts.repo), sym_intern(parts.package)};
            int_map_add(arena, &loader->deleted_packages, package_key(id));
        }
    }
}

Loader *loader_new(Task *root, const Options *options)
{
    static void (*const installers[])(Loader *) = {
        native_install,       bzl_install,           select_install, provider_install,
        attr_install,         rule_function_install, aspect_install, configuration_install,
        declarations_install, inquiries_install,     glob_install,   foreign_install,
        macro_install,        subrule_install,       legacy_install,
    };

    Loader *loader = ARENA_NEW(arena_forever(), Loader);
    loader->options = options;
    starlark_set_era(options_era(options));
    loader->bzl_scope = scope_new();
    loader->build_scope = scope_new();
    loader->repo_file_scope = scope_new();
    loader_add_global(loader, "struct", struct_builtin());
    label_install(root, loader);
    for (size_t i = 0; i < ARRAY_LEN(installers); i++)
        installers[i](loader);
    read_deleted_packages(loader);
    task_set_context(root, CONTEXT_LOAD, loader);
    return loader;
}
