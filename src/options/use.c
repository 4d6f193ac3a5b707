#include "options/use.h"

/* Bazel's other names for flags that it has renamed. */
static const struct {
    const char *other_name, *name;
} renamed_flags[] = {
    {"auth_credentials", "google_credentials"},
    {"auth_enabled", "google_default_credentials"},
    {"auth_scope", "google_auth_scopes"},
    {"downloader_config", "experimental_downloader_config"},
    {"experimental_allow_tags_propagation", "incompatible_allow_tags_propagation"},
    {"experimental_allow_unresolved_symlinks", "allow_unresolved_symlinks"},
    {"experimental_distdir", "distdir"},
    {"experimental_enable_bzlmod", "enable_bzlmod"},
    {"experimental_enable_runfiles", "enable_runfiles"},
    {"experimental_generate_json_trace_profile", "generate_json_trace_profile"},
    {"experimental_ignore_unsupported_sandboxing", "ignore_unsupported_sandboxing"},
    {"experimental_platforms", "platforms"},
    {"experimental_remote_build_event_upload", "remote_build_event_upload"},
    {"experimental_remote_cache_compression", "remote_cache_compression"},
    {"experimental_repository_cache", "repository_cache"},
    {"experimental_reuse_sandbox_directories", "reuse_sandbox_directories"},
    {"experimental_run_validations", "run_validations"},
    {"experimental_sandbox_base", "sandbox_base"},
    {"experimental_strict_action_env", "incompatible_strict_action_env"},
    {"experimental_ui_actions_shown", "ui_actions_shown"},
    {"experimental_worker_multiplex", "worker_multiplex"},
    {"host_deps", "tool_deps"},
    {"project_id", "bes_instance_name"},
    {"remote_http_cache", "remote_cache"},
    {"repository_disable_download", "experimental_repository_disable_download"},
};

/* Switches that stand for a value of another flag. */
static const struct {
    const char *name, *flag, *value;
} expansion_flags[] = {
    {"expunge_async", "expunge", "true"},
    {"l", "help_verbosity", "long"},
    {"long", "help_verbosity", "long"},
    {"remote_download_all", "remote_download_outputs", "all"},
    {"remote_download_minimal", "remote_download_outputs", "minimal"},
    {"remote_download_toplevel", "remote_download_outputs", "toplevel"},
    {"short", "help_verbosity", "short"},
};

static bool is_label(Str name)
{
    return str_starts_with(name, STR("//")) || str_starts_with(name, STR("@"));
}

static void set_flag(OptionUse *use, FlagId id)
{
    use->kind = USE_FLAG;
    use->id = id;
    use->name = str_from(flag_info(id)->name);
    use->commands = flag_info(id)->commands;
}

static bool find_flag(Str name, const StrMap *aliases, OptionUse *use)
{
    const MapValue *alias = str_map_find(aliases, name);
    if (alias || is_label(name)) {
        use->kind = USE_STARLARK;
        use->name = alias ? *(const Str *)alias->constant : str_copy(arena_forever(), name);
        use->commands = IN_BUILD;
        return true;
    }
    for (size_t i = 0; i < ARRAY_LEN(renamed_flags); i++) {
        if (str_is(name, renamed_flags[i].other_name))
            name = str_from(renamed_flags[i].name);
    }
    FlagId id;
    if (flag_find(name, &id)) {
        set_flag(use, id);
        return true;
    }
    if (!foreign_find(name, &use->foreign))
        return false;
    use->kind = USE_FOREIGN;
    use->name = use->foreign.name;
    use->commands = use->foreign.group->commands;
    return true;
}

static bool is_switch(const OptionUse *use)
{
    return use->kind == USE_FLAG ? flag_is_switch(use->id)
                                 : use->kind == USE_STARLARK || use->foreign.is_switch;
}

static void add_spellings(StrList *spellings, Str name, bool negatable)
{
    Arena *arena = arena_forever();
    vec_push(arena, spellings, str_concat(arena, STR("--"), name));
    if (negatable)
        vec_push(arena, spellings, str_concat(arena, STR("--no"), name));
}

static bool refuse_unknown(RcWord word, const CommandScope *scope, Diag *err)
{
    Str typed, value;
    str_cut(word.text, '=', &typed, &value);
    diag_usage(err, "unknown-flag", word.loc, "there is no flag " STR_FMT, STR_ARG(typed));
    if (typed.len > 2 && str_find_char(STR("/@:"), typed.ptr[1]) != STR_NPOS)
        return diag_fix(err,
                        "a negative target pattern must come after --, as in: -- //... " STR_FMT,
                        STR_ARG(typed));

    StrList spellings = {0};
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        if (flag_info(id)->commands & scope->flags)
            add_spellings(&spellings, str_from(flag_info(id)->name), flag_is_switch(id));
    }
    ForeignFlag flag;
    for (ForeignCursor at = {0}; foreign_next(&at, &flag);) {
        if (flag.group->commands & scope->flags)
            add_spellings(&spellings, flag.name, flag.is_switch);
    }
    return diag_suggest_nearest(err, typed, spellings);
}

static bool expand_flag(Str name, const StrMap *aliases, OptionUse *use)
{
    for (size_t i = 0; i < ARRAY_LEN(expansion_flags); i++) {
        if (str_is(name, expansion_flags[i].name)) {
            use->has_value = true;
            use->value = str_from(expansion_flags[i].value);
            return find_flag(str_from(expansion_flags[i].flag), aliases, use);
        }
    }
    return false;
}

/* -k, -k- to turn it off, and -c or -j before a value. */
static bool read_short(Str letters, OptionUse *use)
{
    FlagId id;
    bool negated = letters.len == 2 && str_drop_suffix(&letters, STR("-"));
    if (letters.len != 1 || !flag_find_short(letters.ptr[0], &id))
        return false;
    set_flag(use, id);
    use->has_value = negated;
    use->value = STR("false");
    return !negated || flag_is_switch(id);
}

static bool read_name(RcWord word, const CommandScope *scope, const StrMap *aliases, OptionUse *use,
                      Diag *err)
{
    Str name = str_skip(word.text, 1);
    if (!str_drop_prefix(&name, STR("-")))
        return read_short(name, use) || (name.len == 1 && expand_flag(name, aliases, use)) ||
               refuse_unknown(word, scope, err);
    if (expand_flag(name, aliases, use))
        return true;

    use->has_value = str_cut(name, '=', &name, &use->value);
    if (find_flag(name, aliases, use))
        return true;
    if (!str_drop_prefix(&name, STR("no")) || !find_flag(name, aliases, use))
        return refuse_unknown(word, scope, err);
    if (!is_switch(use) || use->has_value) {
        diag_usage(err, "bad-flag-value", word.loc,
                   "'no' goes only before a switch that has no value, and not in " STR_FMT,
                   STR_ARG(word.text));
        return diag_fix(err, "write --" STR_FMT "=VALUE", STR_ARG(name));
    }
    use->has_value = true;
    use->value = STR("false");
    return true;
}

static RcWord take_word(RcWords *words)
{
    words->count--;
    return *words->items++;
}

bool use_read(RcWords *words, const CommandScope *scope, const StrMap *aliases, OptionUse *out,
              Diag *err)
{
    RcWord word = take_word(words);
    *out = (OptionUse){.loc = word.loc};
    if (!read_name(word, scope, aliases, out, err))
        return false;
    if (out->has_value)
        return true;
    if (is_switch(out)) {
        out->value = STR("true");
        return true;
    }
    if (!words->count) {
        diag_usage(err, "missing-flag-value", word.loc, STR_FMT " needs a value",
                   STR_ARG(word.text));
        return diag_fix(err, "write --" STR_FMT "=VALUE", STR_ARG(out->name));
    }
    out->has_value = true;
    out->value = take_word(words).text;
    return true;
}

bool config_chain_note(const ConfigChain *chain, Diag *err)
{
    for (; chain; chain = chain->outer)
        diag_note(err, chain->named_at, "while expanding --config=" STR_FMT, STR_ARG(chain->name));
    return false;
}
