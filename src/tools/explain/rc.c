#include "tools/explain/rc.h"

#include "base/path.h"
#include "options/effective.h"
#include "tools/explain/words.h"

enum { ORIGIN_COLUMN = 44 };

typedef VEC(const OptionUse *) Uses;

typedef struct {
    const OptionUse *use;
    Uses overridden; /* oldest first */
} Setting;

typedef VEC(Setting) Settings;

static bool is_own_flag(const OptionUse *use)
{
    return use->kind == USE_FLAG && use->id == FLAG_JSON;
}

/* In the order in which they apply. */
static Settings list_settings(Arena *arena, const Options *options)
{
    const OptionUses *uses = &options_expansion(options)->uses;
    const OptionUse **deciding = options_deciding_uses(arena, options);
    Uses *overridden = ARENA_ARRAY(arena, Uses, uses->count + 1);
    Settings settings = {0};
    for (size_t i = 0; i < uses->count; i++) {
        const OptionUse *use = &uses->items[i];
        if (deciding[i] != use)
            vec_push(arena, &overridden[deciding[i] - uses->items], use);
        else if (!is_own_flag(use))
            vec_push(arena, &settings, (Setting){use, overridden[i]});
    }
    return settings;
}

/* "applies", "none" or "refused". The last two have a reason. */
static const char *effect_of(const OptionUse *use, const char **reason)
{
    Diag ignored;
    *reason = use->kind == USE_FOREIGN ? use->foreign.group->reason : NULL;
    if (use->kind == USE_FOREIGN && !use->foreign.group->is_fixed)
        return "none";
    if (use->kind == USE_FOREIGN && !foreign_check(&use->foreign, use->value, &ignored))
        return "refused";
    *reason = NULL;
    return "applies";
}

static void add_place(Buf *out, Loc loc, Str workspace)
{
    Str file = sym_str(loc.file);
    if (workspace.len)
        path_is_under(file, workspace, &file);
    if (loc.line)
        buf_format(out, STR_FMT ":%u", STR_ARG(file), loc.line);
    else
        buf_add(out, STR("command line"));
}

static void add_use(Buf *out, const char *lead, const OptionUse *use, Str workspace)
{
    size_t start = out->len;
    buf_add(out, str_from(lead));
    explain_add_word(out, option_use_word(out->arena, use));
    buf_format(out, "%*s", 2 + (int)(ORIGIN_COLUMN - MIN(out->len - start, ORIGIN_COLUMN)), "");
    add_place(out, use->loc, workspace);
    for (const ConfigChain *link = use->config; link; link = link->outer) {
        buf_format(out, ", by --config=" STR_FMT " (", STR_ARG(link->name));
        add_place(out, link->named_at, workspace);
        buf_add_char(out, ')');
    }
    buf_add_char(out, '\n');
}

static void add_setting(Buf *out, const Setting *setting, Str workspace)
{
    add_use(out, "  ", setting->use, workspace);
    for (size_t i = setting->overridden.count; i-- > 0;) {
        const OptionUse *earlier = setting->overridden.items[i];
        bool is_same = str_equal(earlier->value, setting->use->value);
        add_use(out, is_same ? "      repeats " : "      overrides ", earlier, workspace);
    }
    const char *reason, *effect = effect_of(setting->use, &reason);
    if (reason)
        buf_format(out, "      %s, as %s\n",
                   strcmp(effect, "none") ? "is refused" : "has no effect", reason);
}

void rc_report_text(const Options *options, Str workspace, Buf *out)
{
    ArenaMark scratch = scratch_begin(out->arena);
    Settings settings = list_settings(scratch.arena, options);
    const Era *era = options_era(options);
    buf_format(out, "Options of '%s', as Bazel " STR_FMT " (" STR_FMT "):\n",
               options_scope(options)->command, STR_ARG(era_version(scratch.arena, era)),
               STR_ARG(era->reason));
    for (size_t i = 0; i < settings.count; i++)
        add_setting(out, &settings.items[i], workspace);
    if (!settings.count)
        buf_add(out, STR("  none: every flag has its default\n"));
    arena_release(scratch);
}

static json_t *use_json(const OptionUse *use)
{
    json_t *configs = json_array();
    for (const ConfigChain *link = use->config; link; link = link->outer)
        json_array_insert_new(configs, 0,
                              json_pack("{soso}", "name", json_text(link->name), "place",
                                        json_place(link->named_at)));
    return json_pack("{sosososo}", "name", json_text(use->name), "value", json_text(use->value),
                     "place", json_place(use->loc), "configs", configs);
}

static json_t *setting_json(const Setting *setting)
{
    json_t *object = use_json(setting->use), *overridden = json_array();
    for (size_t i = 0; i < setting->overridden.count; i++)
        json_array_append_new(overridden, use_json(setting->overridden.items[i]));
    const char *reason, *effect = effect_of(setting->use, &reason);
    json_object_update_new(object,
                           json_pack("{sbssss?so}", "startup", setting->use->commands == IN_STARTUP,
                                     "effect", effect, "reason", reason, "overrides", overridden));
    return object;
}

json_t *rc_report_json(const Options *options)
{
    ArenaMark scratch = scratch_begin(NULL);
    Settings settings = list_settings(scratch.arena, options);
    json_t *list = json_array();
    for (size_t i = 0; i < settings.count; i++)
        json_array_append_new(list, setting_json(&settings.items[i]));
    json_t *report =
        json_pack("{sssoso}", "command", options_scope(options)->command, "era",
                  json_text(era_version(scratch.arena, options_era(options))), "options", list);
    arena_release(scratch);
    return report;
}
