/* The globals for rules, and the providers behind `testing`. */
#include "analysis/rule/api.h"

#include "analysis/rule/coverage.h"
#include "analysis/rule/ctx_value.h"
#include "analysis/rule/providers.h"
#include "load/subrule.h"

static Value instance_of_two(Eval *ev, const Provider *provider, const char *first_name,
                             Value first, const char *second_name, Value second)
{
    Sym names[] = {sym_intern(str_from(first_name)), sym_intern(str_from(second_name))};
    Value values[] = {first, second};
    return struct_new(eval_heap(ev), value_object(provider), names, values, ARRAY_LEN(names));
}

/* Copies, so that a later change to the caller's own cannot undo the check. */
static bool read_string_dict(Eval *ev, Value given, const char *what, Value *copy)
{
    if (!check_string_dict(ev, given, what))
        return false;
    *copy = value_is_set(given) ? heap_snapshot(given) : dict_empty();
    return true;
}

/* ---- Running and testing ---- */

static bool construct_run_environment(Eval *ev, Value self UNUSED, const Value *args, Value *result)
{
    Value environment;
    StrList inherited = {0};
    if (!read_string_dict(ev, args[0], "environment", &environment) ||
        !eval_strings(ev, args[1], "inherited_environment", &inherited))
        return false;
    *result = instance_of_two(ev, &run_environment_info_provider, "environment", environment,
                              "inherited_environment", list_of_strings(heap_frozen(), inherited));
    return true;
}

static const Param run_environment_params[] = {
    {"environment", T_DICT},
    {"inherited_environment", T_SEQUENCE},
    {0},
};

static const Builtin run_environment_constructor = {"RunEnvironmentInfo", construct_run_environment,
                                                    run_environment_params};

const Provider run_environment_info_provider =
    BUILTIN_PROVIDER("RunEnvironmentInfo", &run_environment_constructor);

static bool construct_execution_info(Eval *ev, Value self UNUSED, const Value *args, Value *result)
{
    Value requirements;
    if (!read_string_dict(ev, args[0], "requirements", &requirements))
        return false;
    *result =
        instance_of_two(ev, &execution_info_provider, "requirements", requirements, "exec_group",
                        value_is_set(args[1]) ? args[1] : string_of_sym(SYM("test")));
    return true;
}

static const Builtin execution_info_constructor = {
    "ExecutionInfo", construct_execution_info,
    (const Param[]){{"requirements", T_DICT}, {"exec_group", T_STRING}, {0}}};

const Provider execution_info_provider =
    BUILTIN_PROVIDER("ExecutionInfo", &execution_info_constructor);

static bool get_execution_info(Eval *ev UNUSED, Value self UNUSED, Value *result)
{
    *result = value_object(&execution_info_provider);
    return true;
}

static const Type testing_type = {
    .name = "testing",
    .fields = (const Field[]){{"ExecutionInfo", get_execution_info}, {0}},
    .methods =
        (const Builtin[]){{"TestEnvironment", construct_run_environment, run_environment_params},
                          {0}},
};

void rule_api_install(Loader *loader)
{
    static const Provider *const providers[] = {
        &default_info_provider,
        &output_group_info_provider,
        &run_environment_info_provider,
        &instrumented_files_info_provider,
    };
    for (size_t i = 0; i < ARRAY_LEN(providers); i++)
        loader_add_global(loader, providers[i]->name, value_object(providers[i]));
    subrule_set_runner(ctx_run_subrule);
    loader_add_global(loader, "testing", namespace_new(&testing_type));
    loader_add_global(loader, "coverage_common", namespace_new(&coverage_common_type));
}
