#include "analysis/setting.h"

#include "analysis/alias.h"
#include "load/label_value.h"
#include "load/load.h"
#include "options/foreign.h"

bool setting_of_target(const Target *target, Setting *out)
{
    if (target->kind != TARGET_RULE)
        return false;
    const RuleClass *rule_class = target->rule_class;
    if (rule_class->native == &label_flag_rule || rule_class->native == &label_setting_rule) {
        BuildSetting kind = {.type = ATTR_LABEL, .is_flag = rule_class->native == &label_flag_rule};
        *out = (Setting){target->label, kind, rule_attr(target, ALIAS_ACTUAL)};
        return true;
    }
    if (!rule_class->build_setting)
        return false;
    Value initial = rule_common_attr(target, COMMON_BUILD_SETTING_DEFAULT);
    if (rule_class->build_setting->allow_multiple && value_is_string(initial))
        initial = list_new(heap_frozen(), &initial, 1);
    *out = (Setting){target->label, *rule_class->build_setting, initial};
    return true;
}

static bool follow_aliases(Task *task, Arena *arena, Label label, Setting *out, Diag *err)
{
    for (IntMap seen = {0}; int_map_add(arena, &seen, label.id);) {
        const Target *target = load_target(task, label, err);
        if (!target)
            return false;
        if (setting_of_target(target, out))
            return true;
        if (target->kind != TARGET_RULE || target->rule_class->native != &alias_rule)
            return diag_set(err, "not-a-build-setting", NO_LOC, "%s is not a build setting",
                            label_cstr(label));
        if (!value_as_label(rule_attr(target, ALIAS_ACTUAL), &label))
            return diag_set(err, "not-a-build-setting", NO_LOC,
                            "the alias %s uses select(), so it cannot stand for a build setting",
                            label_cstr(target->label));
    }
    return diag_set(err, DIAG_CYCLE, NO_LOC, "the aliases from %s form a cycle", label_cstr(label));
}

bool setting_load(Task *task, Label label, Setting *out, Diag *err)
{
    Arena arena = {0};
    bool ok = follow_aliases(task, &arena, label, out, err);
    arena_free(&arena);
    return ok;
}

Value setting_value(const Setting *setting, const Config *config)
{
    Value value = config_build_setting(config, setting->label);
    return value_is_set(value) ? value : setting->default_value;
}

static bool bad_text(const Setting *setting, Str text, const char *wanted, Diag *err)
{
    return diag_set(err, "bad-flag-value", NO_LOC, "%s takes %s, not '" STR_FMT "'",
                    label_cstr(setting->label), wanted, STR_ARG(text));
}

bool parse_truth(Str text, bool *out)
{
    ArenaMark scratch = scratch_begin(NULL);
    StrList items = {0};
    Diag ignored = {0};
    bool ok = flag_parse(scratch.arena, FLAG_STAMP, text, &items, &ignored);
    *out = ok && str_is(items.items[0], "true");
    arena_release(scratch);
    return ok;
}

static Value split_commas(Str text)
{
    Heap *heap = heap_frozen();
    Value list = list_new(heap, NULL, 0);
    for (Str rest = text, item; str_next(&rest, ',', &item);)
        list_append(heap, list, string_new(heap, item));
    if (str_ends_with(text, STR(",")))
        list_append(heap, list, string_new(heap, STR("")));
    return list;
}

bool setting_parse(Task *task, const Setting *setting, Str text, PackageId base, Value *out,
                   Diag *err)
{
    Heap *heap = heap_frozen();
    bool truth;
    Label label;
    switch (setting->kind.type) {
    case ATTR_BOOL:
        if (!parse_truth(text, &truth))
            return bad_text(setting, text, "true or false", err);
        *out = value_bool(truth);
        return true;
    case ATTR_INT:
        if (!int_of_text(heap, text, out))
            return bad_text(setting, text, "an integer", err);
        return true;
    case ATTR_LABEL:
        if (!load_parse_label(task, text, base, &label, err))
            return false;
        *out = label_value(label);
        return true;
    default:
        break;
    }
    if (setting->kind.type == ATTR_STRING_LIST && !setting->kind.repeatable) {
        *out = split_commas(text);
        return true;
    }
    Value string = string_new(heap, text);
    bool gathers = setting->kind.allow_multiple || setting->kind.repeatable;
    *out = gathers ? list_new(heap, &string, 1) : string;
    return true;
}

bool config_flag_find(Str name, FlagId *out, Diag *err)
{
    bool exists = flag_find(name, out);
    if (exists && flag_info(*out)->effect == AFFECTS_CONFIG)
        return true;
    ForeignFlag foreign;
    if (!exists && foreign_find(name, &foreign))
        return diag_set(err, "unsupported-flag", NO_LOC,
                        "the option '" STR_FMT "' is not part of Thyme's configurations: %s",
                        STR_ARG(name), foreign.group->reason);
    diag_set(err, "unknown-option", NO_LOC,
             exists ? "the option '" STR_FMT "' is not part of a configuration"
                    : "unknown option '" STR_FMT "'",
             STR_ARG(name));

    ArenaMark scratch = scratch_begin(NULL);
    StrList names = {0};
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        if (flag_info(id)->effect == AFFECTS_CONFIG)
            vec_push(scratch.arena, &names, str_from(flag_info(id)->name));
    }
    diag_suggest_nearest(err, name, names);
    arena_release(scratch);
    return false;
}

bool config_flag_parse(Task *task, Arena *arena, FlagId id, Str text, PackageId base,
                       StrList *items, Diag *err)
{
    size_t first = items->count;
    if (!flag_parse(arena, id, text, items, err)) {
        err->exit_code = EXIT_BUILD_FAILED;
        return false;
    }
    for (size_t i = first; flag_holds_labels(id) && i < items->count; i++) {
        Label label;
        if (!items->items[i].len)
            continue;
        if (!load_parse_label(task, items->items[i], base, &label, err))
            return false;
        items->items[i] = label_str(label);
    }
    return true;
}
