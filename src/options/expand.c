#include "options/expand.h"

#include "base/fs.h"
#include "base/path.h"
#include "os/machine.h"

typedef struct {
    const Rc *rc;
    const CommandScope *scope;
    Expansion *out;
    StrMap aliases;
    StrMap expansion_counts;  /* by config */
    StrList config_arguments; /* as in Bazel, these come after those of the command line */
    size_t config_words;
    Str section; /* of the rc line that is being read */
    bool in_test_line;
} Expander;

static bool expand_config(Expander *ex, Str name, Loc named_at, const ConfigChain *outer,
                          Diag *err);

static bool is_flag(RcWord word)
{
    return word.text.len > 1 && word.text.ptr[0] == '-';
}

static bool refuse_misplaced(const CommandScope *scope, const OptionUse *use, Diag *err)
{
    diag_usage(err, "misplaced-flag", use->loc, "--" STR_FMT " is not a flag of '%s'",
               STR_ARG(use->name), scope->command);
    if (scope == scope_startup())
        return diag_fix(err, "put it after the command");
    if (use->commands == IN_STARTUP)
        return diag_fix(err, "put it before the command, or on a 'startup' line of an rc file");
    return false;
}

/* Checks the value, and gives a foreign switch its canonical one. */
static bool check_value(OptionUse *use, Diag *err)
{
    if (use->kind == USE_FLAG) {
        ArenaMark scratch = scratch_begin(NULL);
        bool ok = flag_parse(scratch.arena, use->id, use->value, &(StrList){0}, err);
        arena_release(scratch);
        return ok || diag_locate(err, use->loc);
    }
    if (use->kind == USE_STARLARK || !use->foreign.is_switch || str_is(use->value, "auto"))
        return true;
    bool on;
    if (flag_parse_bool(use->value, &on))
        use->value = on ? STR("true") : STR("false");
    else if (use->foreign.group->is_fixed)
        return diag_usage(err, "bad-flag-value", use->loc,
                          "--" STR_FMT " takes true or false, not '" STR_FMT "'",
                          STR_ARG(use->name), STR_ARG(use->value));
    return true;
}

static bool define_alias(Expander *ex, const OptionUse *use, Diag *err)
{
    Arena *arena = arena_forever();
    Str name, *label = ARENA_NEW(arena, Str);
    str_cut(use->value, '=', &name, label);
    if (!str_starts_with(*label, STR("//")) && !str_starts_with(*label, STR("@"))) {
        diag_usage(err, "bad-flag-value", use->loc,
                   "--flag_alias must name a build setting by its label, not '" STR_FMT "'",
                   STR_ARG(*label));
        return diag_fix(err, "write --flag_alias=" STR_FMT "=//package:setting", STR_ARG(name));
    }
    str_map_put(arena, &ex->aliases, name, NULL)->constant = label;
    return true;
}

/* A `common` line may hold flags of other commands, which are passed over. */
static bool add_flag(Expander *ex, RcWords *words, bool is_common, const ConfigChain *chain,
                     Diag *err)
{
    OptionUse use;
    if (!use_read(words, ex->scope, &ex->aliases, &use, err))
        return false;
    use.config = chain;
    use.section = ex->section;
    use.is_for_tests = ex->in_test_line;
    if (!(use.commands & ex->scope->flags))
        return (is_common && use.commands != IN_STARTUP) || refuse_misplaced(ex->scope, &use, err);
    if (!check_value(&use, err))
        return false;
    vec_push(arena_forever(), &ex->out->uses, use);
    if (use.kind == USE_FLAG && use.id == FLAG_FLAG_ALIAS)
        return define_alias(ex, &use, err);
    if (use.kind == USE_FLAG && use.id == FLAG_CONFIG)
        return expand_config(ex, use.value, use.loc, chain, err);
    return true;
}

/* False if the fault is to end the command. The limits on configs always do. */
static bool collect_fault(Expander *ex, const Diag *err)
{
    if (!ex->scope->collects_faults || !err->loc.line ||
        str_starts_with(str_from(err->name), STR("config-")))
        return false;
    vec_push(arena_forever(), &ex->out->faults, *err);
    return true;
}

static bool add_words(Expander *ex, RcWords words, bool is_common, const ConfigChain *chain,
                      Diag *err)
{
    StrList *arguments = chain ? &ex->config_arguments : &ex->out->arguments;
    bool flags_ended = false;
    while (words.count) {
        RcWord word = words.items[0];
        bool is_end = !flags_ended && str_is(word.text, "--");
        if (!flags_ended && !is_end && is_flag(word)) {
            if (!add_flag(ex, &words, is_common, chain, err) && !collect_fault(ex, err))
                return false;
            continue;
        }
        if (ex->scope == scope_startup())
            return diag_usage(err, "unknown-flag", word.loc, "'" STR_FMT "' is not a startup flag",
                              STR_ARG(word.text));
        if (!is_end)
            vec_push(arena_forever(), arguments, word.text);
        flags_ended |= is_end;
        words = (RcWords){words.items + 1, words.count - 1};
    }
    return true;
}

/* The lines of the command and of those that it inherits from, for a config or (if empty) none. */
static RcLines find_lines(const Expander *ex, Str config)
{
    Arena *arena = arena_forever();
    RcLines found = {0};
    for (Str rest = str_from(ex->scope->sections), section; str_next(&rest, ' ', &section);) {
        if (config.len)
            section = str_format(arena, STR_FMT ":" STR_FMT, STR_ARG(section), STR_ARG(config));
        RcLines lines = rc_section(ex->rc, section);
        for (size_t i = 0; i < lines.count; i++)
            vec_push(arena, &found, lines.items[i]);
    }
    return found;
}

static bool add_lines(Expander *ex, RcLines lines, const ConfigChain *chain, Diag *err)
{
    Str outer_section = ex->section;
    bool was_in_test_line = ex->in_test_line;
    for (size_t i = 0; i < lines.count; i++) {
        const RcLine *line = lines.items[i];
        ex->section = line->section.text;
        ex->in_test_line = was_in_test_line || str_starts_with(ex->section, STR("test"));
        ex->config_words += chain ? line->words.count + 1 : 0;
        if (ex->config_words > MAX_OPTION_WORDS)
            return diag_usage(err, "config-too-large", line->section.loc,
                              "the configs expand to more than %d words", MAX_OPTION_WORDS);
        vec_push(arena_forever(), &ex->out->rc_lines, line);
        bool is_common = str_starts_with(line->section.text, STR("common"));
        if (!add_words(ex, line->words, is_common, chain, err))
            return false;
    }
    ex->section = outer_section;
    ex->in_test_line = was_in_test_line;
    return true;
}

static bool refuse_undefined(const Expander *ex, Str name, Loc named_at, Diag *err)
{
    diag_usage(err, "undefined-config", named_at,
               "no rc file defines the config '" STR_FMT "' for '%s'", STR_ARG(name),
               ex->scope->command);
    StrList names = {0};
    for (size_t i = 0; i < ex->rc->lines.count; i++) {
        RcWord section = ex->rc->lines.items[i]->section;
        Str command, config;
        if (!str_cut(section.text, ':', &command, &config))
            continue;
        if (str_equal(config, name))
            return diag_note(err, section.loc, "it is defined for '" STR_FMT "'", STR_ARG(command));
        vec_push(arena_forever(), &names, config);
    }
    return diag_suggest_nearest(err, name, names);
}

static bool note_undefined(Expander *ex, Str name, Loc named_at, Diag *err)
{
    const Era *era = ex->rc->era;
    refuse_undefined(ex, name, named_at, err);
    if (era && era_has(era, ERA_UNDEFINED_CONFIGS)) {
        if (!collect_fault(ex, err))
            report_diag(SEVERITY_WARNING, err);
        return true;
    }
    Str old_file = path_join(arena_forever(), ex->rc->workspace, STR("tools/bazel.rc"));
    return era && !era_has(era, ERA_TOOLS_BAZEL_RC) && fs_kind(old_file) == OS_KIND_FILE &&
           era_explain(era, ERA_TOOLS_BAZEL_RC, err);
}

static bool check_chain(const ConfigChain *chain, Diag *err)
{
    for (const ConfigChain *link = chain->outer; link; link = link->outer) {
        if (str_equal(link->name, chain->name))
            return diag_usage(err, "config-cycle", chain->named_at,
                              "the config '" STR_FMT "' expands to itself", STR_ARG(chain->name));
    }
    return chain->depth <= MAX_CONFIG_DEPTH ||
           diag_usage(err, "config-too-deep", chain->named_at, "configs may nest only %d deep",
                      MAX_CONFIG_DEPTH);
}

static bool expand_config(Expander *ex, Str name, Loc named_at, const ConfigChain *outer, Diag *err)
{
    RcLines lines = name.len ? find_lines(ex, name) : (RcLines){0};
    if (!lines.count)
        return note_undefined(ex, name, named_at, err);

    ConfigChain *chain = ARENA_NEW(arena_forever(), ConfigChain);
    *chain = (ConfigChain){name, named_at, outer ? outer->depth + 1 : 1, outer};
    if (!check_chain(chain, err))
        return false;
    if (++str_map_put(arena_forever(), &ex->expansion_counts, name, NULL)->number == 2 &&
        !ex->scope->collects_faults)
        report(SEVERITY_WARNING, "config-expanded-twice", named_at,
               "the config '" STR_FMT "' is expanded again here, so its flags count twice",
               STR_ARG(name));
    return add_lines(ex, lines, chain, err) ||
           diag_note(err, named_at, "while expanding --config=" STR_FMT, STR_ARG(name));
}

/* The host's config goes where --enable_platform_specific_config stands last, if that is on. */
static bool expand_platform_config(Expander *ex, Diag *err)
{
    OptionUses all = ex->out->uses;
    size_t end = all.count;
    while (end && (all.items[end - 1].kind != USE_FLAG ||
                   all.items[end - 1].id != FLAG_ENABLE_PLATFORM_SPECIFIC_CONFIG))
        end--;
    bool on = false;
    if (!end || !flag_parse_bool(all.items[end - 1].value, &on) || !on)
        return true;
    Str name = str_from(os_name());
    if (!find_lines(ex, name).count)
        return true;

    ex->out->uses =
        (OptionUses){arena_copy(arena_forever(), all.items, end * sizeof *all.items), end, end};
    if (!expand_config(ex, name, all.items[end - 1].loc, NULL, err))
        return false;
    for (size_t i = end; i < all.count; i++)
        vec_push(arena_forever(), &ex->out->uses, all.items[i]);
    return true;
}

bool expand_startup(const Rc *rc, RcWords *words, Expansion *out, Diag *err)
{
    Expander ex = {rc, scope_startup(), out};
    if (rc && !add_lines(&ex, find_lines(&ex, STR("")), NULL, err))
        return false;
    while (words->count && is_flag(words->items[0])) {
        if (!add_flag(&ex, words, false, NULL, err))
            return false;
    }
    return true;
}

bool expand_command(const Rc *rc, const CommandScope *scope, RcWords words, Expansion *out,
                    Diag *err)
{
    Expander ex = {rc, scope, out};
    if (!add_lines(&ex, find_lines(&ex, STR("")), NULL, err) ||
        !add_words(&ex, words, false, NULL, err) || !expand_platform_config(&ex, err))
        return false;
    for (size_t i = 0; i < ex.config_arguments.count; i++)
        vec_push(arena_forever(), &out->arguments, ex.config_arguments.items[i]);
    return true;
}
