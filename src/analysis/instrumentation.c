#include "analysis/instrumentation.h"

#include "analysis/state.h"
#include "base/path.h"
#include "base/regex.h"

#define DEFAULT_FILTER "-/javatests[/:],-/test/java[/:]"

static const RegexFilter *compile_once(Str text, Diag *err)
{
    static OsMutex lock;
    static StrMap compiled;
    os_mutex_lock(&lock);
    const MapValue *found = str_map_find(&compiled, text);
    const RegexFilter *filter = found ? found->constant : regex_filter_compile(text, err);
    if (filter && !found)
        str_map_put(arena_forever(), &compiled, str_copy(arena_forever(), text), NULL)->constant =
            filter;
    os_mutex_unlock(&lock);
    return filter;
}

bool instrumentation_check_filter(Str filter, Diag *err)
{
    if (compile_once(filter, err))
        return true;
    err->exit_code = EXIT_USAGE;
    return diag_note(err, NO_LOC, "in --instrumentation_filter");
}

bool instrumentation_covers(const Task *task, const Config *config, const Target *target)
{
    if (!config || !config_bool(config, FLAG_COLLECT_CODE_COVERAGE) ||
        (target->kind == TARGET_RULE && target->rule_class->flags & RULE_TEST &&
         !config_bool(config, FLAG_INSTRUMENT_TEST_TARGETS)))
        return false;
    Str text = task_analysis(task)->instrumented_packages;
    if (config_list(config, FLAG_INSTRUMENTATION_FILTER).count)
        text = config_string(config, FLAG_INSTRUMENTATION_FILTER);
    else if (!text.len)
        text = STR(DEFAULT_FILTER);
    Diag unused;
    return regex_filter_passes(compile_once(text, &unused), label_str(target->label));
}

/* ---- The filter that follows the tests ---- */

static Str replace_folders(Arena *arena, Str package, const char *from, const char *to)
{
    Str rooted = str_concat(arena, STR("/"), package);
    size_t at = str_find(rooted, str_from(from));
    if (at == STR_NPOS)
        return package;
    return str_skip(
        str_format(arena, "%.*s%s%s", (int)at, rooted.ptr, to, rooted.ptr + at + strlen(from)), 1);
}

/* Where the code lies that the tests of a package are likely to be about. */
static Str tested_package(Arena *arena, Str package)
{
    (void)(str_drop_suffix(&package, STR("/internal")) ||
           str_drop_suffix(&package, STR("/public")) || str_drop_suffix(&package, STR("/tests")));
    package = replace_folders(arena, package, "/javatests/", "/java/");
    return replace_folders(arena, package, "/test/java/", "/main/java/");
}

static bool has_one_above(const StrMap *packages, Str package)
{
    while (package.len) {
        package = path_dirname(package);
        if (str_map_find(packages, package))
            return true;
    }
    return false;
}

static void add_pattern(Buf *filter, Str package)
{
    buf_add(filter, filter->len ? STR(",^//") : STR("^//"));
    for (size_t i = 0; i < package.len; i++) {
        if (strchr("$()*+,.?[]^{|}", package.ptr[i]))
            buf_add_char(filter, '\\');
        buf_add_char(filter, package.ptr[i]);
    }
    if (package.len)
        buf_add(filter, STR("[/:]"));
}

void instrumentation_follow_tests(Task *task, Arena *arena, const Config *top,
                                  const Selection *selection)
{
    if (!config_bool(top, FLAG_COLLECT_CODE_COVERAGE) ||
        config_list(top, FLAG_INSTRUMENTATION_FILTER).count)
        return;
    StrMap seen = {0};
    StrList packages = {0};
    for (size_t i = 0; i < selection->targets.count; i++) {
        Selected selected = selection->targets.items[i];
        Str package = tested_package(arena, sym_str(label_package(selected.target->label).path));
        if (selected.runs && str_map_add(arena, &seen, package))
            vec_push(arena, &packages, package);
    }
    if (!packages.count)
        return;
    str_list_sort(&packages);
    Buf filter = {.arena = arena_forever()};
    for (size_t i = 0; i < packages.count; i++)
        if (!has_one_above(&seen, packages.items[i]))
            add_pattern(&filter, packages.items[i]);
    task_analysis(task)->instrumented_packages = buf_str(&filter);
    report(SEVERITY_INFO, NULL, NO_LOC, "Using default value for --instrumentation_filter: \"%s\".",
           filter.ptr);
}
