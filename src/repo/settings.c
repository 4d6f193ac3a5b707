#include "repo/settings.h"

#include "base/path.h"
#include "os/machine.h"

#include <stdlib.h>

/* By rising priority. */
static const FlagId variable_flags[] = {FLAG_ACTION_ENV, FLAG_REPO_ENV};

/* How @local_config_protoc learns of --prebuilt_protoc, and so runs again when that changes. */
#define PREBUILT_PROTOC_VARIABLE "--prebuilt_protoc"

static bool prebuilt_protoc(Task *task, Str *path)
{
    *path = options_string(task_options(task), FLAG_PREBUILT_PROTOC);
    if (path->len)
        *path = settings_path(task, task_arena(task), *path, task_layout(task)->working_dir);
    return path->len > 0;
}

/* Likewise for the repositories of local Pythons. A version or a program's name stays as it is. */
static bool chosen_python(Task *task, Str *request)
{
    *request = options_string(task_options(task), FLAG_PYTHON);
    if (str_find_char(*request, '/') != STR_NPOS || str_find_char(*request, '\\') != STR_NPOS)
        *request = settings_path(task, task_arena(task), *request, task_layout(task)->working_dir);
    return request->len > 0;
}

bool settings_getenv(Task *task, Str name, Str *value)
{
    if (str_is(name, "--python"))
        return chosen_python(task, value);
    if (str_is(name, PREBUILT_PROTOC_VARIABLE))
        return prebuilt_protoc(task, value);
    for (size_t f = ARRAY_LEN(variable_flags); f-- > 0;) {
        StrList items = options_list(task_options(task), variable_flags[f]);
        for (size_t i = items.count; i-- > 0;) {
            Str key;
            bool has_value = str_cut(items.items[i], '=', &key, value);
            if (str_equal(key, name))
                return has_value || task_getenv(task, name, value);
        }
    }
    return task_getenv(task, name, value);
}

Value settings_environment(Task *task, Heap *heap)
{
    Value dict = dict_new(heap);
    Str name, value;
    for (const char *const *entry = os_environment(); *entry; entry++)
        if (str_cut(str_from(*entry), '=', &name, &value))
            dict_set(heap, dict, string_new(heap, name), string_new(heap, value));
    for (size_t f = 0; f < ARRAY_LEN(variable_flags); f++) {
        StrList items = options_list(task_options(task), variable_flags[f]);
        for (size_t i = 0; i < items.count; i++) {
            str_cut(items.items[i], '=', &name, &value);
            if (settings_getenv(task, name, &value))
                dict_set(heap, dict, string_new(heap, name), string_new(heap, value));
        }
    }
    return dict;
}

Str settings_path(Task *task, Arena *arena, Str text, Str base)
{
    Str rest = text, home;
    if (str_drop_prefix(&rest, STR("%workspace%")))
        text = str_concat(arena, task_layout(task)->workspace, rest);
    else if (path_equal(str_prefix(text, MIN(text.len, 2)), STR("~/")) &&
             (task_getenv(task, STR("HOME"), &home) ||
              task_getenv(task, STR("USERPROFILE"), &home)))
        text = str_concat(arena, home, str_skip(text, 1));
    return path_normalize(arena, path_join(arena, base, text));
}

Str settings_repo_path(Task *task, Arena *arena, FlagId flag, Sym repo)
{
    StrList items = options_list(task_options(task), flag);
    for (size_t i = items.count; i-- > 0;) {
        Str name, path;
        str_cut(items.items[i], '=', &name, &path);
        if (str_equal(name, sym_str(repo)))
            return path.len ? settings_path(task, arena, path, task_layout(task)->working_dir)
                            : path;
    }
    return (Str){0};
}

bool settings_factor(Task *task, FlagId flag, double *factor, Diag *err)
{
    const char *text = str_cstr(task_arena(task), options_string(task_options(task), flag));
    char *end;
    *factor = strtod(text, &end);
    if (!*end && *factor > 0 && *factor <= 1000)
        return true;
    return diag_usage(err, "bad-flag-value", options_loc(task_options(task), flag),
                      "--%s needs a number above 0 and up to 1000, not '%s'", flag_info(flag)->name,
                      text);
}
