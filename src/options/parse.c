#include "options/internal.h"

#include "base/fs.h"
#include "base/path.h"
#include "era/detect.h"

/* These choose the rc files, so an rc file is too late for them. */
static const FlagId rc_choosing_flags[] = {FLAG_BAZELRC,        FLAG_SYSTEM_RC,
                                           FLAG_WORKSPACE_RC,   FLAG_HOME_RC,
                                           FLAG_MASTER_BAZELRC, FLAG_IGNORE_ALL_RC_FILES};

static bool read_optional(Rc *rc, bool wanted, Str path, Diag *err)
{
    return !wanted || !path.len || rc_read(rc, path, true, err);
}

static Str in_workspace(const OptionsInput *input, const char *name)
{
    return input->workspace.len ? path_join(arena_forever(), input->workspace, str_from(name))
                                : STR("");
}

static bool read_rc_files(const OptionsInput *input, RcWords words, Rc *rc, Diag *err)
{
    Options *startup = ARENA_NEW(arena_forever(), Options);
    if (!expand_startup(NULL, &words, &startup->expansion, err) || !options_resolve(startup, err))
        return false;
    if (options_bool(startup, FLAG_IGNORE_ALL_RC_FILES))
        return true;

    rc->imports_may_be_absent = words.count && str_is(words.items[0].text, "configure");
    bool master = options_bool(startup, FLAG_MASTER_BAZELRC);
    bool own = options_bool(startup, FLAG_WORKSPACE_RC), home = options_bool(startup, FLAG_HOME_RC);
    Str own_rc = in_workspace(input, ".bazelrc");
    StrList named = options_list(startup, FLAG_BAZELRC);
    if (!read_optional(rc, master && own && era_has(rc->era, ERA_TOOLS_BAZEL_RC),
                       in_workspace(input, "tools/bazel.rc"), err))
        return false;
    if (era_has(rc->era, ERA_ONE_USER_RC)) {
        own = own && !named.count && own_rc.len && fs_kind(own_rc) == OS_KIND_FILE;
        home = home && !named.count && !own;
    }
    if (!read_optional(rc, master && options_bool(startup, FLAG_SYSTEM_RC), input->system_rc,
                       err) ||
        !read_optional(rc, own, own_rc, err) || !read_optional(rc, home, input->home_rc, err))
        return false;

    /* Bazel gives /dev/null this meaning on every system: no more files. */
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

/* The last --era on the command line. Which rc files there are depends on it, so it is looked for
 * before anything is parsed. */
static Str find_era_flag(StrList words)
{
    Str found = {0};
    for (size_t i = 0; i < words.count && !str_is(words.items[i], "--"); i++) {
        Str word = words.items[i];
        if (str_is(word, "--era") && i + 1 < words.count)
            found = words.items[++i];
        else if (str_drop_prefix(&word, STR("--era=")))
            found = word;
    }
    return found;
}

static bool read_rc_alike(const Era *a, const Era *b)
{
    static const EraFeature rows[] = {ERA_TOOLS_BAZEL_RC, ERA_ONE_USER_RC, ERA_UNDEFINED_CONFIGS};
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        if (era_has(a, rows[i]) != era_has(b, rows[i]))
            return false;
    }
    return true;
}

static Options *parse_in_era(const OptionsInput *input, const Era *era, Diag *err)
{
    Arena *arena = arena_forever();
    RcWords words = {0};
    vec_reserve(arena, &words, input->words.count);
    for (size_t i = 0; i < input->words.count; i++)
        vec_push(arena, &words, (RcWord){input->words.items[i]});

    Options *options = ARENA_NEW(arena, Options);
    Rc *rc = &options->rc;
    options->era = *era;
    *rc = (Rc){input->workspace, input->working_dir, &options->era};
    if (!read_rc_files(input, words, rc, err) ||
        !expand_startup(rc, &words, &options->expansion, err) ||
        !check_startup_lines(&options->expansion.uses, err))
        return NULL;
    if (!choose_scope(options, &words, err) ||
        !expand_command(rc, options->scope, after_defaults(input->defaults, words),
                        &options->expansion, err) ||
        !options_resolve(options, err))
        return NULL;
    return options;
}

const Options *options_parse(const OptionsInput *input, Diag *err)
{
    EraHints hints = {find_era_flag(input->words), NO_LOC, input->use_bazel_version,
                      input->workspace};
    Era era;
    Diag fault;
    /* An --era in an rc file may yet overrule a faulty pin. */
    bool is_known = era_detect(&hints, &era, &fault);
    Options *options = parse_in_era(input, is_known ? &era : &(Era){7, 7, 1}, err);
    if (!options)
        return NULL;
    if (!is_known || !str_equal(hints.flag, options_string(options, FLAG_ERA))) {
        hints.flag = options_string(options, FLAG_ERA);
        hints.flag_loc = options_loc(options, FLAG_ERA);
        if (!era_detect(&hints, &era, err) ||
            (!read_rc_alike(&era, &options->era) && !(options = parse_in_era(input, &era, err))))
            return NULL;
        options->era = era;
    }
    Str module_file = in_workspace(input, "MODULE.bazel");
    options->lacks_module_file = module_file.len && fs_kind(module_file) != OS_KIND_FILE;
    options_settle_era(options);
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
