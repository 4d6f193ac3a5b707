#include "cli/command.h"

#include "cli/console.h"
#include "cli/findings_io.h"
#include "cli/watch.h"

static const Command commands[] = {
#define NAMED_COMMAND(text, name, ...) {text, command_##name, __VA_ARGS__},
#include "cli/commands.def"
#undef NAMED_COMMAND
};

const Command *command_table(size_t *count)
{
    *count = ARRAY_LEN(commands);
    return commands;
}

const Command *command_find(Str name, Diag *err)
{
    StrList names = {0};
    for (size_t i = 0; i < ARRAY_LEN(commands); i++) {
        if (str_is(name, commands[i].name))
            return &commands[i];
        vec_push(arena_forever(), &names, str_from(commands[i].name));
    }
    diag_usage(err, "unsupported-command", NO_LOC, "Thyme has no command '" STR_FMT "'",
               STR_ARG(name));
    diag_fix(err, "run 'thyme help' for the list");
    if (!scope_find(name))
        diag_suggest_nearest(err, name, names);
    return NULL;
}

static void announce_rc(const Options *options)
{
    RcLines lines = options_expansion(options)->rc_lines;
    for (size_t i = 0; i < lines.count; i++) {
        const RcLine *line = lines.items[i];
        StrList words = {0};
        vec_push(arena_forever(), &words, line->section.text);
        for (size_t j = 0; j < line->words.count; j++)
            vec_push(arena_forever(), &words, line->words.items[j].text);
        report(SEVERITY_INFO, NULL, (Loc){line->section.loc.file, line->section.loc.line}, STR_FMT,
               STR_ARG(str_join(arena_forever(), words, STR(" "))));
    }
}

static ExitCode dispatch(Invocation *inv)
{
    Diag err;
    Str name = str_from(options_command(inv->options));
    if (options_bool(inv->options, FLAG_VERSION))
        return command_version(inv);
    if (options_bool(inv->options, FLAG_HELP) && !str_is(name, "help")) {
        inv->arguments = (StrList){arena_copy(arena_forever(), &name, sizeof name), 1, 1};
        return command_help(inv);
    }

    const Command *command = command_find(name, &err);
    if (!command)
        return console_fail(&err);
    if (options_bool(inv->options, FLAG_ANNOUNCE_RC))
        announce_rc(inv->options);
    bool watches = false;
    if (command->where == IN_WORKSPACE &&
        !(invocation_lay_out(inv, &err) && watch_is_wanted(inv, &watches, &err)))
        return console_fail(&err);
    return watches ? watch_run(inv) : command->run(inv);
}

/* For `doctor`, an rc file or a pin that cannot be read is a finding like any other. */
static ExitCode fail_unread(StrList words, const Diag *err)
{
    size_t at = 0;
    while (at < words.count && !scope_find(words.items[at]))
        at++;
    if (at == words.count || !str_is(words.items[at], "doctor") || !err->loc.file.id)
        return console_fail(err);
    Findings findings = {0};
    finding_adopt(&findings, SEVERITY_ERROR, err);
    Diag unused;
    const char *plain[] = {"doctor", str_list_has(words, STR("--json")) ? "--json" : NULL, NULL};
    return findings_print(&findings, options_from_words(plain, &unused),
                          json_pack("{sb}", "analysed", false));
}

ExitCode command_main(Str program, StrList words)
{
    Diag err;
    Invocation inv;
    console_open();
    WatchList *watched = watch_begin();
    bool has_options = invocation_begin(&inv, program, words, &err);
    inv.watched = watched;
    watch_add_option_files(&inv, has_options ? NULL : &err);
    if (!has_options)
        return watch_end(&inv, fail_unread(words, &err));
    if (!console_configure(inv.options, &err))
        return watch_end(&inv, console_fail(&err));
    ExitCode code = watch_end(&inv, dispatch(&inv));
    invocation_unlock(&inv);
    return console_close(&err) || code != EXIT_OK ? code : console_fail(&err);
}
