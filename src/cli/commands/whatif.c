#include "tools/explain/whatif.h"

#include "cli/build.h"
#include "cli/command.h"
#include "cli/console.h"
#include "options/effective.h"

typedef struct {
    bool has_marker, is_past_marker; /* --then */
    StrList added;
} Question;

static bool is_flag(const OptionUse *use, FlagId id)
{
    return use->kind == USE_FLAG && use->id == id;
}

/* Flags that say where the repositories are, or how to print, would be needed either way. */
static bool chooses_the_build(const OptionUse *use)
{
    return use->commands == IN_BUILD || use->kind == USE_STARLARK || is_flag(use, FLAG_CONFIG) ||
           is_flag(use, FLAG_REPO_ENV);
}

static bool applies_either_way(void *context, const OptionUse *use)
{
    Question *question = context;
    if (is_flag(use, FLAG_THEN) || is_flag(use, FLAG_JSON)) {
        question->is_past_marker |= is_flag(use, FLAG_THEN);
        return true;
    }
    bool is_added = question->has_marker ? question->is_past_marker : chooses_the_build(use);
    if (is_added)
        vec_push(arena_forever(), &question->added, option_use_word(arena_forever(), use));
    return !is_added;
}

static const Options *options_without_question(const Options *options, StrList *added, Diag *err)
{
    Question question = {options_given(options, FLAG_THEN)};
    const Options *plain = options_filter(options, applies_either_way, &question, err);
    *added = question.added;
    if (!plain || added->count)
        return plain;
    diag_usage(err, "bad-arguments", NO_LOC, "'whatif' was given no flag to ask about");
    diag_fix(err, "write it like: thyme whatif [FLAGS --then] --config=monolithic //app:tool");
    return NULL;
}

static bool print_report(const Build *before, const Build *after, StrList added, Diag *err)
{
    Arena arena = {0};
    Buf text = {.arena = &arena};
    const WhatifReport *report = whatif_compare(&arena, before->plan, after->plan, added);
    bool ok = true;
    if (options_bool(after->inv->options, FLAG_JSON))
        ok = json_append(&text, whatif_report_json(report), JSON_INDENT(1), err);
    else
        whatif_report_text(report, &text);
    if (ok)
        console_print(TEXT_ANSWER, buf_str(&text));
    arena_free(&arena);
    return ok;
}

static bool analyse(Build *build, StrList patterns, const char *side)
{
    bool ok = build_analyse(build, patterns, GOAL_BUILD);
    if (!ok && build->code != EXIT_INTERRUPTED)
        report(SEVERITY_ERROR, NULL, NO_LOC, "Analysis fails %s the flags in question.", side);
    return ok;
}

ExitCode command_whatif(Invocation *inv)
{
    Diag err;
    StrList patterns, added;
    const Options *plain = options_without_question(inv->options, &added, &err);
    if (!plain || !build_patterns(inv, &patterns, &err) || !invocation_lock(inv, &err))
        return console_fail(&err);
    if (!patterns.count)
        vec_push(arena_forever(), &patterns, STR("//..."));

    /* The plain one comes last, so that repositories that read the flags end as they began. */
    Invocation plain_inv = *inv;
    plain_inv.options = plain;
    Build after = {inv, .trial_name = "with"}, before = {&plain_inv, .trial_name = "without"};
    if (analyse(&after, patterns, "with") && analyse(&before, patterns, "without") &&
        !print_report(&before, &after, added, &err))
        build_add_error(&after, &err);
    build_free(&before);
    build_free(&after);
    return after.code ? after.code : before.code;
}
