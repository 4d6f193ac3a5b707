#include "analysis/analysis.h"
#include "base/path.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/front.h"
#include "exec/exec.h"
#include "os/machine.h"
#include "repo/network.h"

/* The front half is opened only by a key that needs it, so the others wait for no lock. */
typedef struct {
    Invocation *inv;
    Front front;
    Diag err;
    Value make_variables; /* unset without --show_make_env */
} Info;

typedef bool (*InfoGetter)(Info *info, Str *value);

static bool get_execution_root(Info *info, Str *value)
{
    Str name;
    if (!front_open(&info->front, info->inv, &info->err) ||
        !task_repo_hooks(info->front.root)->workspace_name(info->front.root, &name, &info->err))
        return false;
    *value = layout_exec_root(arena_forever(), &info->inv->layout, name);
    return true;
}

static bool get_output_path(Info *info, Str *value)
{
    if (!get_execution_root(info, value))
        return false;
    *value = path_join(arena_forever(), *value, STR("bazel-out"));
    return true;
}

static const Config *top_config(Info *info)
{
    return front_start(&info->front, info->inv, &info->err)
               ? analysis_top_config(info->front.root, &info->err)
               : NULL;
}

static bool get_config_dir(Info *info, Str (*dir_of)(const Config *), Str *value)
{
    const Config *config = top_config(info);
    if (!config || !get_execution_root(info, value))
        return false;
    *value = path_join(arena_forever(), *value, dir_of(config));
    return true;
}

static bool get_bin(Info *info, Str *value)
{
    return get_config_dir(info, config_bin_dir, value);
}

static bool get_genfiles(Info *info, Str *value)
{
    return get_config_dir(info, config_genfiles_dir, value);
}

static bool get_testlogs(Info *info, Str *value)
{
    return get_config_dir(info, config_testlogs_dir, value);
}

static bool get_era(Info *info, Str *value)
{
    const Era *era = options_era(info->inv->options);
    *value = str_format(arena_forever(), "%s (" STR_FMT ")", era_version(arena_forever(), era).ptr,
                        STR_ARG(era->reason));
    return true;
}

static bool get_release(Info *info, Str *value)
{
    Str version = era_version(arena_forever(), options_era(info->inv->options));
    *value = str_concat(arena_forever(), STR("release "), version);
    return true;
}

static bool get_local_resources(Info *info UNUSED, Str *value)
{
    *value = str_format(arena_forever(), "RAM=%lluMB, CPU=%u.0",
                        (unsigned long long)(os_memory_bytes() >> 20), os_core_count());
    return true;
}

static bool get_output_base(Info *info, Str *value)
{
    *value = info->inv->layout.output_base;
    return true;
}

static bool get_package_path(Info *info UNUSED, Str *value)
{
    *value = STR("%workspace%");
    return true;
}

static bool get_workspace(Info *info, Str *value)
{
    *value = info->inv->layout.workspace;
    return true;
}

static bool get_repository_cache(Info *info, Str *value)
{
    if (!front_open(&info->front, info->inv, &info->err))
        return false;
    *value = repo_cache_dir(info->front.root);
    return true;
}

static bool get_sandbox(UNUSED Info *info, Str *value)
{
    *value = str_from(exec_sandbox_name());
    return true;
}

static const struct {
    const char *name;
    InfoGetter get;
} keys[] = {
    {"bazel-bin", get_bin},
    {"bazel-genfiles", get_genfiles},
    {"bazel-testlogs", get_testlogs},
    {"era", get_era},
    {"execution_root", get_execution_root},
    {"local_resources", get_local_resources},
    {"output_base", get_output_base},
    {"output_path", get_output_path},
    {"package_path", get_package_path},
    {"release", get_release},
    {"repository_cache", get_repository_cache},
    {"sandbox", get_sandbox},
    {"workspace", get_workspace},
};

static bool read_make_variables(Info *info)
{
    const Config *config = top_config(info);
    if (config)
        info->make_variables = config_make_variables(config);
    return config != NULL;
}

static StrList key_names(const Info *info)
{
    StrList names = {0};
    Value name, value;
    for (size_t at = 0; dict_next(info->make_variables, &at, &name, &value);)
        vec_push(arena_forever(), &names, str_copy(arena_forever(), string_str(name)));
    str_list_sort(&names);
    for (size_t i = 0; i < ARRAY_LEN(keys); i++)
        vec_push(arena_forever(), &names, str_from(keys[i].name));
    return names;
}

static bool get_value(Info *info, Str name, Str *value)
{
    for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
        if (str_is(name, keys[i].name))
            return keys[i].get(info, value);
    }
    Value variable = dict_get_str(info->make_variables, name);
    if (value_is_set(variable)) {
        *value = string_str(variable);
        return true;
    }
    diag_usage(&info->err, "unknown-info-key", NO_LOC, "info has no key '%s'", name.ptr);
    diag_fix(&info->err, "choose from %s",
             str_join(arena_forever(), key_names(info), STR(", ")).ptr);
    return diag_suggest_nearest(&info->err, name, key_names(info));
}

ExitCode command_info(Invocation *inv)
{
    Info info = {inv};
    bool ok = !options_bool(inv->options, FLAG_SHOW_MAKE_ENV) || read_make_variables(&info);
    StrList names = inv->arguments.count ? inv->arguments : key_names(&info);
    Buf text = {.arena = arena_forever()};
    for (size_t i = 0; ok && i < names.count; i++) {
        Str value;
        if (!(ok = get_value(&info, names.items[i], &value)))
            break;
        if (names.count > 1)
            buf_format(&text, "%s: ", names.items[i].ptr);
        buf_format(&text, STR_FMT "\n", STR_ARG(value));
    }
    ExitCode code = ok ? EXIT_OK : console_fail(&info.err);
    front_close(&info.front);
    console_print(TEXT_ANSWER, buf_str(&text));
    return code;
}
