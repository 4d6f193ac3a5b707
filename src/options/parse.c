#include "options/internal.h"

#include "base/fs.h"
#include "base/path.h"
#include "era/detect.h"

/* These choose the rc files, so an rc file is too late for them. */
static const FlagId rc_choosing_flags[] = {FLAG_BAZELRC, FLAG_SYSTEM_RC, FLAG_WORKSPACE_RC,
                                           FLAG_HOME_RC, FLAG_IGNORE_ALL_RC_FILES};

static bool read_optional(Rc *rc, bool wanted, Str path, Diag *err)
{
    return !wanted || !path.len || rc_read(rc, path, true, err);
}

static bool read_rc_files(const OptionsInput *input, RcWords words, Rc *rc, Diag *err)
{
    Options *startup = ARENA_NEW(arena_forever(), Options);
    if (!expand_startup(NULL, &words, &startup->expansion, err) || !options_resolve(startup, err))
        return false;
    if (options_bool(startup, FLAG_IGNORE_ALL_RC_FILES))
        return true;

    rc->imports_may_be_absent = words.count && str_is(words.items[0].text, "configure");
    Str workspace_rc = input->workspace;
    if (workspace_rc.len)
        workspace_rc = path_join(arena_forever(), input->workspace, STR(".bazelrc"));
    if (!read_optional(rc, options_bool(startup, FLAG_SYSTEM_RC), input->system_rc, err) ||
        !read_optional(rc, options_bool(startup, FLAG_WORKSPACE_RC), workspace_rc, err) ||
        !read_optional(rc, options_bool(startup, FLAG_HOME_RC), input->home_rc, err))
        return false;

    /* Bazel gives /dev/null this meaning on every system: no more files. */
    StrList named = options_list(startup, FLAG_BAZELRC);
    for (size_t i = 0; i < named.count && !str_is(named.items[i], "/dev/null"); i++) {
        if (!rc_read(rc, named.items[i], false, err))
            return false;
    }
    return true;
}

static bool check_startup_lines(const OptionUses *uses, Diag *err)
{
    for (const OptionUse *use = uses->items; use && use < uses->items + uses->count; use++) {
        for (size_t i = 0; use->loc.line && i < ARRAY_LEN(rc_choosing_flags); i++) {
            if (use->kind != USE_FLAG || use->id != rc_choosing_flags[i])
                continue;
            diag_usage(err, "misplaced-flag", use->loc,
                       "--" STR_FMT " chooses rc files, so it cannot stand in one",
                       STR_ARG(use->name));
            return diag_fix(err, "put it on the command line, or use 'import'");
        }
    }
    return true;
}

static const CommandScope *take_command(RcWords *words, Diag *err)
{
    if (!words->count)
        return scope_find(STR("help"));
    Str name = words->items[0].text;
    *words = (RcWords){words->items + 1, words->count - 1};
    const CommandScope *scope = scope_find(name);
    if (!scope) {
        diag_usage(err, "unknown-command", NO_LOC, "there is no command '" STR_FMT "'",
                   STR_ARG(name));
        diag_fix(err, "run 'thyme help' for the list");
        diag_suggest_nearest(err, name, scope_commands(arena_forever()));
    }
    return scope;
}

/* `rc [--json] COMMAND` reads what COMMAND would, and `rc` alone what `build` would. */
static const CommandScope *take_subject(RcWords *words, Diag *err)
{
    if (words->count > 1 && str_is(words->items[0].text, "--json") &&
        scope_find(words->items[1].text)) {
        RcWord flag = words->items[0];
        words->items[0] = words->items[1];
        words->items[1] = flag;
    }
    bool is_named = words->count && !str_starts_with(words->items[0].text, STR("-"));
    const CommandScope *subject = is_named ? take_command(words, err) : scope_find(STR("build"));
    if (!subject)
        return NULL;
    CommandScope *scope = arena_copy(arena_forever(), subject, sizeof *subject);
    scope->flags |= IN_TOOLS;
    return scope;
}

static bool choose_scope(Options *options, RcWords *words, Diag *err)
{
    if (!(options->scope = take_command(words, err)))
        return false;
    options->command = options->scope->command;
    return strcmp(options->command, "rc") != 0 || (options->scope = take_subject(words, err));
}

static RcWords after_defaults(StrList defaults, RcWords words)
{
    if (!defaults.count)
        return words;
    RcWords all = {0};
    for (size_t i = 0; i < defaults.count; i++)
        vec_push(arena_forever(), &all, (RcWord){defaults.items[i]});
    for (size_t i = 0; i < words.count; i++)
        vec_push(arena_forever(), &all, words.items[i]);
    return all;
}

static bool detect_era(Options *options, const OptionsInput *input, Diag *err)
{
    EraHints hints = {options_string(options, FLAG_ERA), options_loc(options, FLAG_ERA),
                      input->use_bazel_version, input->workspace};
    Str module_file = path_join(arena_forever(), input->workspace, STR("MODULE.bazel"));
    options->lacks_module_file = input->workspace.len && fs_kind(module_file) != OS_KIND_FILE;
    if (!era_detect(&hints, &options->era, err))
        return false;
    options_settle_era(options);
    return true;
}

const Options *options_parse(const OptionsInput *input, Diag *err)
{
    Arena *arena = arena_forever();
    RcWords words = {0};
    vec_reserve(arena, &words, input->words.count);
    for (size_t i = 0; i < input->words.count; i++)
        vec_push(arena, &words, (RcWord){input->words.items[i]});

    Options *options = ARENA_NEW(arena, Options);
    Rc *rc = &options->rc;
    *rc = (Rc){input->workspace, input->working_dir};
    if (!read_rc_files(input, words, rc, err) ||
        !expand_startup(rc, &words, &options->expansion, err) ||
        !check_startup_lines(&options->expansion.uses, err))
        return NULL;
    if (!choose_scope(options, &words, err) ||
        !expand_command(rc, options->scope, after_defaults(input->defaults, words),
                        &options->expansion, err) ||
        !options_resolve(options, err) || !detect_era(options, input, err))
        return NULL;
    return options;
}

const Options *options_from_words(const char *const *words, Diag *err)
{
    Arena *arena = arena_forever();
    OptionsInput input = {0};
    for (; *words; words++)
        vec_push(arena, &input.words, str_copy(arena, str_from(*words)));
    return options_parse(&input, err);
}

const Rc *options_rc(const Options *options)
{
    return &options->rc;
}
