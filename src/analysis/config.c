#include "analysis/config_edit.h"

#include "analysis/config_name.h"
#include "analysis/cpu.h"
#include "analysis/instrumentation.h"
#include "analysis/state.h"
#include "load/load.h"
#include "os/traits.h"

struct Config {
    uint32_t id;
    ConfigDraft values;
    Str name, checksum, bin_dir, genfiles_dir, testlogs_dir;
    Value make_variables, action_env;

    /* The last answer of config_for_exec. Nearly every build has one execution platform. */
    _Atomic(const Config *) exec;
};

/* A process analyses one request, so the table is the process's. An id is handed out only after
 * its slot is written, which lets config_by_id go without the lock. */
static OsMutex table_lock;
static StrMap by_content;
static const Config *by_id[CONFIG_LIMIT];

/* ---- Reading ---- */

uint32_t config_id(const Config *config)
{
    return config->id;
}

const Config *config_by_id(uint32_t id)
{
    return by_id[id];
}

bool config_is_exec(const Config *config)
{
    return config->values.is_exec;
}

StrList config_list(const Config *config, FlagId id)
{
    assert(flag_info(id)->effect == AFFECTS_CONFIG);
    return config->values.flags[id];
}

Str config_string(const Config *config, FlagId id)
{
    StrList items = config_list(config, id);
    return items.count ? items.items[0] : STR("");
}

bool config_bool(const Config *config, FlagId id)
{
    return str_is(config_string(config, id), "true");
}

bool flag_holds_labels(FlagId id)
{
    return flag_info(id)->type == F_LABEL || id == FLAG_PLATFORMS;
}

Label config_label(const Config *config, FlagId id)
{
    Str text = config_string(config, id);
    return text.len ? label_from_literal(text.ptr) : NO_LABEL;
}

/* The index of the setting, or of the first one after it. */
static size_t setting_index(const ConfigDraft *values, Label setting)
{
    size_t low = 0;
    for (size_t high = values->settings.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (label_compare(values->settings.items[middle].label, setting) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Value draft_setting(const ConfigDraft *draft, Label setting)
{
    size_t at = setting_index(draft, setting);
    bool found =
        at < draft->settings.count && label_equal(draft->settings.items[at].label, setting);
    return found ? draft->settings.items[at].value : VALUE_UNSET;
}

Value config_build_setting(const Config *config, Label setting)
{
    return draft_setting(&config->values, setting);
}

Str config_name(const Config *config)
{
    return config->name;
}

Str config_checksum(const Config *config)
{
    return config->checksum;
}

Str config_bin_dir(const Config *config)
{
    return config->bin_dir;
}

Str config_genfiles_dir(const Config *config)
{
    return config->genfiles_dir;
}

Str config_testlogs_dir(const Config *config)
{
    return config->testlogs_dir;
}

Value config_make_variables(const Config *config)
{
    return config->make_variables;
}

Value config_action_env(const Config *config)
{
    return config->action_env;
}

/* ---- Drafts ---- */

ConfigDraft *draft_from_config(Arena *arena, const Config *config)
{
    ConfigDraft *draft = arena_copy(arena, &config->values, sizeof *draft);
    draft->arena = arena;
    draft->settings.items = NULL;
    draft->settings.count = draft->settings.capacity = 0;
    for (size_t i = 0; i < config->values.settings.count; i++)
        vec_push(arena, &draft->settings, config->values.settings.items[i]);
    return draft;
}

void draft_set_flag(ConfigDraft *draft, FlagId id, Str item)
{
    draft->flags[id] = (StrList){0};
    vec_push(draft->arena, &draft->flags[id], item);
}

void draft_set_setting(ConfigDraft *draft, Label setting, Value value)
{
    size_t at = setting_index(draft, setting);
    if (value_is_set(draft_setting(draft, setting))) {
        SettingValue *place = &draft->settings.items[at];
        memmove(place, place + 1, (--draft->settings.count - at) * sizeof *place);
    }
    if (!value_is_set(value))
        return;
    vec_reserve(draft->arena, &draft->settings, 1);
    SettingValue *place = &draft->settings.items[at];
    memmove(place + 1, place, (draft->settings.count++ - at) * sizeof *place);
    *place = (SettingValue){setting, value};
}

/* ---- Interning ---- */

static Str content_key(const ConfigDraft *draft)
{
    Buf key = {.arena = draft->arena};
    buf_add_char(&key, draft->is_exec ? 'E' : 'T');
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        for (size_t i = 0; i < draft->flags[id].count; i++) {
            Str item = draft->flags[id].items[i];
            buf_format(&key, "%s,%zu:", flag_info(id)->name, item.len);
            buf_add(&key, item);
        }
    }
    for (size_t i = 0; i < draft->settings.count; i++) {
        buf_format(&key, "\n%s=", label_cstr(draft->settings.items[i].label));
        value_repr(draft->settings.items[i].value, &key);
    }
    return buf_str(&key);
}

static void set_variable(Value dict, Str name, Str value)
{
    dict_set(heap_frozen(), dict, string_new(heap_frozen(), name),
             string_new(heap_frozen(), value));
}

static Value make_variables(const Config *config)
{
    Value dict = dict_new(heap_frozen());
    StrList defines = config_list(config, FLAG_DEFINE);
    for (size_t i = 0; i < defines.count; i++) {
        Str name, value;
        str_cut(defines.items[i], '=', &name, &value);
        set_variable(dict, name, value);
    }
    const struct {
        Str name, value;
    } fixed[] = {
        {STR("TARGET_CPU"), config_string(config, FLAG_CPU)},
        {STR("COMPILATION_MODE"), config_string(config, FLAG_COMPILATION_MODE)},
        {STR("BINDIR"), config->bin_dir},
        {STR("GENDIR"), config->genfiles_dir},
    };
    for (size_t i = 0; i < ARRAY_LEN(fixed); i++) {
        if (!value_is_set(dict_get_str(dict, fixed[i].name)))
            set_variable(dict, fixed[i].name, fixed[i].value);
    }
    return dict;
}

/* Sorted, with the last word on each name. */
static Value action_env(Arena *arena, const Config *config)
{
    StrList all = {0};
    if (config_bool(config, FLAG_INCOMPATIBLE_STRICT_ACTION_ENV)) {
        vec_push(arena, &all, str_format(arena, "PATH=%s", os_traits.strict_path));
    } else {
        vec_push(arena, &all, STR("PATH"));
        vec_push(arena, &all, STR("LD_LIBRARY_PATH"));
    }
    StrList given = config_list(config, FLAG_ACTION_ENV);
    for (size_t i = 0; i < given.count; i++)
        vec_push(arena, &all, given.items[i]);

    StrList kept = {0};
    StrMap seen = {0};
    for (size_t i = all.count; i-- > 0;) {
        Str name =
            str_prefix(all.items[i], MIN(str_find_char(all.items[i], '='), all.items[i].len));
        if (str_map_add(arena, &seen, name))
            vec_push(arena, &kept, all.items[i]);
    }
    str_list_sort(&kept);
    return list_of_strings(heap_frozen(), kept);
}

static Config *config_new(Task *task, const ConfigDraft *draft, Str key, uint32_t id)
{
    Arena *forever = arena_forever();
    Config *config = ARENA_NEW(forever, Config);
    config->id = id;
    config->values.is_exec = draft->is_exec;
    for (FlagId flag = 0; flag < FLAG_COUNT; flag++) {
        for (size_t i = 0; i < draft->flags[flag].count; i++) {
            Str item = sym_str(sym_intern(draft->flags[flag].items[i]));
            vec_push(forever, &config->values.flags[flag], item);
        }
    }
    for (size_t i = 0; i < draft->settings.count; i++)
        vec_push(forever, &config->values.settings, draft->settings.items[i]);

    const Config *top = task_analysis(task)->top;
    const ConfigDraft *baseline = top ? &top->values : draft;
    config->name = config_folder_name(forever, task_options(task), draft, baseline);
    config->bin_dir = str_format(forever, "bazel-out/" STR_FMT "/bin", STR_ARG(config->name));
    config->genfiles_dir = config->bin_dir;
    if (starlark_era_has(ERA_GENFILES_FOLDER))
        config->genfiles_dir = str_format(forever, "bazel-out/%s/genfiles", config->name.ptr);
    config->testlogs_dir =
        str_format(forever, "bazel-out/" STR_FMT "/testlogs", STR_ARG(config->name));
    Digest digest = digest_of(key);
    config->checksum = hex_encode(forever, digest.bytes, sizeof digest.bytes);
    config->make_variables = make_variables(config);
    config->action_env = action_env(draft->arena, config);
    return config;
}

static bool check_values(const ConfigDraft *draft, Diag *err)
{
    static const FlagId in_folder_name[] = {FLAG_CPU, FLAG_PLATFORM_SUFFIX};
    for (size_t i = 0; i < ARRAY_LEN(in_folder_name); i++) {
        StrList items = draft->flags[in_folder_name[i]];
        if (items.count && (str_find_char(items.items[0], '/') != STR_NPOS ||
                            str_find_char(items.items[0], '\\') != STR_NPOS))
            return diag_usage(err, "bad-flag-value", NO_LOC,
                              "--%s=" STR_FMT " cannot be part of a folder's name",
                              flag_info(in_folder_name[i])->name, STR_ARG(items.items[0]));
    }
    StrList filter = draft->flags[FLAG_INSTRUMENTATION_FILTER];
    if (filter.count && !instrumentation_check_filter(filter.items[0], err))
        return false;
    if (draft->flags[FLAG_PLATFORMS].count > 1)
        return diag_usage(err, "bad-flag-value", NO_LOC,
                          "--platforms names %zu platforms, but a build has only one",
                          draft->flags[FLAG_PLATFORMS].count);
    return true;
}

static void fill_if_empty(ConfigDraft *draft, FlagId id, Str item)
{
    if (!draft->flags[id].count || !draft->flags[id].items[0].len)
        draft_set_flag(draft, id, item);
}

const Config *config_intern(Task *task, ConfigDraft *draft, Diag *err)
{
    fill_if_empty(draft, FLAG_CPU, host_cpu_name());
    fill_if_empty(draft, FLAG_HOST_CPU, host_cpu_name());
    fill_if_empty(draft, FLAG_HOST_PLATFORM, STR(DEFAULT_HOST_PLATFORM));
    fill_if_empty(draft, FLAG_PLATFORMS, draft->flags[FLAG_HOST_PLATFORM].items[0]);
    if (!check_values(draft, err))
        return NULL;

    Str key = content_key(draft);
    os_mutex_lock(&table_lock);
    MapValue *found = str_map_find(&by_content, key);
    const Config *config = found ? found->constant : NULL;
    if (!config && by_content.count + 1 < CONFIG_LIMIT) {
        uint32_t id = (uint32_t)by_content.count + 1;
        config = by_id[id] = config_new(task, draft, key, id);
        str_map_put(arena_forever(), &by_content, str_copy(arena_forever(), key), NULL)->constant =
            config;
    }
    os_mutex_unlock(&table_lock);

    if (!config) {
        diag_set(err, "too-many-configurations", NO_LOC,
                 "the build needs more than %d configurations", CONFIG_LIMIT - 1);
        diag_fix(err, "look for a transition that gives a new value each time it is applied");
    }
    return config;
}

const Config *config_for_exec(Task *task, const Config *config, Label platform, Diag *err)
{
    if (starlark_era_has(ERA_HOST_CONFIGURATION) &&
        !options_bool(task_options(task), FLAG_DISTINCT_HOST_CONFIGURATION))
        return config;
    const Config *exec = atomic_load(&config->exec);
    if (exec && str_equal(config_string(exec, FLAG_PLATFORMS), label_str(platform)))
        return exec;

    ArenaMark scratch = scratch_begin(NULL);
    ConfigDraft *draft = draft_from_config(scratch.arena, config);
    draft_make_exec(draft);
    draft_set_flag(draft, FLAG_PLATFORMS, label_str(platform));
    exec = config_intern(task, draft, err);
    arena_release(scratch);
    atomic_store(&((Config *)config)->exec, exec);
    return exec;
}

/* What a tool's build does not take over from the build that uses it. NULL is the default. */
static const struct {
    FlagId id;
    const char *value;
} exec_resets[] = {
    {FLAG_STAMP, NULL},           {FLAG_STRIP, "always"},
    {FLAG_DYNAMIC_MODE, NULL},    {FLAG_FORCE_PIC, NULL},
    {FLAG_CUSTOM_MALLOC, NULL},   {FLAG_STRIPOPT, NULL},
    {FLAG_PLATFORM_SUFFIX, NULL}, {FLAG_COLLECT_CODE_COVERAGE, NULL},
};

void draft_make_exec(ConfigDraft *draft)
{
    draft->is_exec = true;
    bool shares_crosstool = !draft->flags[FLAG_HOST_CROSSTOOL_TOP].count;
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        if (shares_crosstool && (id == FLAG_HOST_CROSSTOOL_TOP || id == FLAG_HOST_COMPILER))
            continue;
        Str name = str_from(flag_info(id)->name);
        FlagId plain;
        if (flag_info(id)->effect == AFFECTS_CONFIG && str_drop_prefix(&name, STR("host_")) &&
            flag_find(name, &plain) &&
            (id != FLAG_HOST_FEATURES || starlark_era_has(ERA_HOST_FEATURES)))
            draft->flags[plain] = draft->flags[id];
    }
    for (size_t i = 0; i < ARRAY_LEN(exec_resets); i++) {
        FlagId id = exec_resets[i].id;
        const char *value =
            exec_resets[i].value ? exec_resets[i].value : flag_info(id)->default_text;
        draft->flags[id] = (StrList){0};
        if (value)
            draft_set_flag(draft, id, str_from(value));
    }
}
