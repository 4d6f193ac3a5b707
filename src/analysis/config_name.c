#include "analysis/config_name.h"

#include "load/label_value.h"

enum { HASH_BYTES = 6 };

/* Values are spelled as Java prints them, which gives Bazel's own hash in the common cases. That
 * spelling cannot tell ["a, b"] from ["a", "b"], so an item that could be misread is quoted. */
static void add_item(Buf *out, size_t index, Str item)
{
    if (index)
        buf_add(out, STR(", "));
    if (!item.len || item.ptr[0] == '"' || str_find(item, STR(", ")) != STR_NPOS)
        buf_format(out, "\"%zu\"", item.len);
    buf_add(out, item);
}

/* Bazel's label for the platform that Thyme calls DEFAULT_HOST_PLATFORM. */
static Str bazel_host_platform(const Options *options)
{
    return options_era_has(options, ERA_MODULES)
               ? STR("@@platforms//host:host")
               : STR("@@internal_platforms_do_not_use//host:host");
}

static Str spell_flag(Arena *arena, const Options *options, FlagId id, StrList items)
{
    Buf out = {.arena = arena};
    buf_format(&out, "//command_line_option:%s", flag_info(id)->name);
    if (flag_is_list(id)) {
        buf_add(&out, STR("=["));
        for (size_t i = 0; i < items.count; i++) {
            bool is_host = id == FLAG_PLATFORMS && str_is(items.items[i], DEFAULT_HOST_PLATFORM);
            add_item(&out, i, is_host ? bazel_host_platform(options) : items.items[i]);
        }
        buf_add_char(&out, ']');
    } else if (items.count) {
        buf_format(&out, "=" STR_FMT, STR_ARG(items.items[0]));
    } else {
        buf_add(&out, STR("@null"));
    }
    return buf_str(&out);
}

static Str spell_setting(Arena *arena, Label setting, Value value)
{
    Buf out = {.arena = arena};
    buf_add(&out, label_str(setting));
    buf_add(&out, value_is_given(value) ? STR("=") : STR("@null"));
    Label label;
    if (value_same(value, VALUE_TRUE) || value_same(value, VALUE_FALSE)) {
        buf_add(&out, value_truth(value) ? STR("true") : STR("false"));
    } else if (value_as_label(value, &label)) {
        buf_add(&out, label_str(label));
    } else if (value_is_given(value)) {
        value_str(value, &out);
    }
    return buf_str(&out);
}

static bool same_items(StrList a, StrList b)
{
    for (size_t i = 0; a.count == b.count && i < a.count; i++) {
        if (!str_equal(a.items[i], b.items[i]))
            return false;
    }
    return a.count == b.count;
}

static StrList differences(Arena *arena, const Options *options, const ConfigDraft *config,
                           const ConfigDraft *baseline)
{
    StrList found = {0};
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        bool is_in_name =
            id == FLAG_CPU || id == FLAG_COMPILATION_MODE || id == FLAG_PLATFORM_SUFFIX;
        if (!is_in_name && !same_items(config->flags[id], baseline->flags[id]))
            vec_push(arena, &found, spell_flag(arena, options, id, config->flags[id]));
    }
    for (size_t i = 0; i < config->settings.count; i++) {
        SettingValue setting = config->settings.items[i];
        Value before = draft_setting(baseline, setting.label);
        if (!value_is_set(before) || !value_equal(before, setting.value))
            vec_push(arena, &found, spell_setting(arena, setting.label, setting.value));
    }
    for (size_t i = 0; i < baseline->settings.count; i++) {
        Label label = baseline->settings.items[i].label;
        if (!value_is_set(draft_setting(config, label)))
            vec_push(arena, &found, spell_setting(arena, label, VALUE_UNSET));
    }
    str_list_sort(&found);
    return found;
}

/* SHA-256 over the entries, each behind its length as a protobuf varint. */
static Digest hash_entries(StrList entries)
{
    Digester digester;
    digester_init(&digester);
    for (size_t i = 0; i < entries.count; i++) {
        size_t rest = entries.items[i].len;
        do {
            uint8_t byte = (uint8_t)((rest & 0x7f) | (rest > 0x7f ? 0x80 : 0));
            digester_add(&digester, &byte, 1);
            rest >>= 7;
        } while (rest);
        digester_add(&digester, entries.items[i].ptr, entries.items[i].len);
    }
    return digester_end(&digester);
}

/* Whether these are the tools' settings for the host platform, which no transition has changed. */
static bool is_host(const Options *options, const ConfigDraft *config, const ConfigDraft *tools)
{
    static const FlagId in_name[] = {FLAG_CPU, FLAG_COMPILATION_MODE, FLAG_PLATFORM_SUFFIX};
    for (size_t i = 0; i < ARRAY_LEN(in_name); i++) {
        if (!same_items(config->flags[in_name[i]], tools->flags[in_name[i]]))
            return false;
    }
    return !differences(config->arena, options, config, tools).count;
}

Str config_folder_name(Arena *arena, const Options *options, const ConfigDraft *config,
                       const ConfigDraft *top)
{
    Buf name = {.arena = config->arena};
    buf_format(&name, STR_FMT "-" STR_FMT, STR_ARG(config->flags[FLAG_CPU].items[0]),
               STR_ARG(config->flags[FLAG_COMPILATION_MODE].items[0]));
    StrList suffix = config->flags[FLAG_PLATFORM_SUFFIX];
    if (suffix.count && suffix.items[0].len)
        buf_format(&name, "-" STR_FMT, STR_ARG(suffix.items[0]));

    ConfigDraft *baseline = arena_copy(config->arena, top, sizeof *top);
    baseline->arena = config->arena;
    if (config->is_exec) {
        buf_add(&name, STR("-exec"));
        draft_make_exec(baseline);
        baseline->flags[FLAG_PLATFORMS] = top->flags[FLAG_HOST_PLATFORM];
        if (options_era_has(options, ERA_HOST_CONFIGURATION) && is_host(options, config, baseline))
            return STR("host");
        baseline->flags[FLAG_PLATFORMS] = (StrList){0};
    }
    StrList entries = differences(config->arena, options, config, baseline);
    if (entries.count) {
        Digest digest = hash_entries(entries);
        buf_add(&name, STR("-ST-"));
        buf_add(&name, hex_encode(config->arena, digest.bytes, HASH_BYTES));
    }
    return str_copy(arena, buf_str(&name));
}
