/* The configuration that the command line asks for. */
#include "analysis/analysis.h"

#include "analysis/config_edit.h"
#include "analysis/cpu.h"
#include "analysis/setting.h"
#include "analysis/state.h"
#include "base/path.h"

static const PackageId main_root = {{0}, {0}};

static bool blame_flag(Diag *err, Loc loc, Str name)
{
    err->exit_code = EXIT_USAGE;
    diag_locate(err, loc);
    return diag_note(err, NO_LOC, "in the flag --" STR_FMT, STR_ARG(name));
}

static bool copy_flag(Task *task, ConfigDraft *draft, FlagId id, Diag *err)
{
    const Options *options = task_options(task);
    StrList items = options_list(options, id);
    if (!flag_holds_labels(id)) {
        draft->flags[id] = items;
        return true;
    }
    for (size_t i = 0; i < items.count; i++) {
        if (!config_flag_parse(task, draft->arena, id, items.items[i], main_root, &draft->flags[id],
                               err))
            return blame_flag(err, options_loc(options, id), str_from(flag_info(id)->name));
    }
    return true;
}

static Value join_lists(Value first, Value second)
{
    ValueSpan items = sequence_items(first);
    Value list = list_new(heap_frozen(), items.items, items.count);
    items = sequence_items(second);
    for (size_t i = 0; i < items.count; i++)
        list_append(heap_frozen(), list, items.items[i]);
    return list;
}

/* `so_far` maps each setting to the Value of its earlier uses. */
static bool apply_starlark_flag(Task *task, ConfigDraft *draft, const StarlarkFlag *flag,
                                IntMap *so_far, Diag *err)
{
    Label label;
    Setting setting;
    if (!load_parse_label(task, flag->label, main_root, &label, err) ||
        !setting_load(task, label, &setting, err))
        return false;
    if (!setting.kind.is_flag) {
        diag_set(err, "not-a-flag", NO_LOC, "%s cannot be set on the command line",
                 label_cstr(label));
        return diag_fix(err, "declare it with flag = True, or as a label_flag");
    }
    if (!flag->has_value && setting.kind.type != ATTR_BOOL) {
        diag_set(err, "missing-flag-value", NO_LOC, "%s needs a value", label_cstr(label));
        return diag_fix(err, "write --" STR_FMT "=VALUE", STR_ARG(flag->label));
    }
    Value value;
    if (!setting_parse(task, &setting, flag->has_value ? flag->value : STR("true"), main_root,
                       &value, err))
        return false;

    MapValue *earlier = int_map_put(draft->arena, so_far, setting.label.id, NULL);
    if (setting.kind.allow_multiple || setting.kind.repeatable)
        value = join_lists((Value){earlier->number}, value);
    earlier->number = value.bits;
    draft_set_setting(draft, setting.label,
                      value_equal(value, setting.default_value) ? VALUE_UNSET : value);
    return true;
}

/* Bazel reads this file, if it is there, to set flags from platforms and the other way round. */
static bool refuse_platform_mappings(Task *task, Arena *arena, Diag *err)
{
    Str name = options_string(task_options(task), FLAG_PLATFORM_MAPPINGS);
    Str path = path_join(arena, task_layout(task)->workspace, name);
    if (!name.len || task_file_kind(task, path) != OS_KIND_FILE)
        return true;
    diag_usage(err, "unsupported-flag", (Loc){sym_intern(path), 0, 0},
               "platform mappings are not supported");
    return diag_fix(err, "pass --platform_mappings= and give both --platforms and the flags that "
                         "it maps to");
}

static const Config *make_top_config(Task *task, Arena *arena, Diag *err)
{
    ConfigDraft *draft = ARENA_NEW(arena, ConfigDraft);
    draft->arena = arena;
    if (!refuse_platform_mappings(task, arena, err))
        return NULL;
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        if (flag_info(id)->effect == AFFECTS_CONFIG && !copy_flag(task, draft, id, err))
            return NULL;
    }

    size_t count;
    const StarlarkFlag *flags = options_starlark_flags(task_options(task), &count);
    IntMap so_far = {0};
    for (size_t i = 0; i < count; i++) {
        if (!apply_starlark_flag(task, draft, &flags[i], &so_far, err)) {
            blame_flag(err, flags[i].loc, flags[i].label);
            return NULL;
        }
    }
    if (!options_given(task_options(task), FLAG_CPU) && !cpu_follow_platform(task, draft, err))
        return NULL;
    return config_intern(task, draft, err);
}

const Config *analysis_top_config(Task *task, Diag *err)
{
    Analysis *analysis = task_analysis(task);
    if (!analysis->top) {
        Arena arena = {0};
        analysis->top = make_top_config(task, &arena, err);
        arena_free(&arena);
    }
    return analysis->top;
}
