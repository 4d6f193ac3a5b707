#include "base/path.h"
#include "base/shell.h"
#include "cli/build.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/links.h"
#include "cli/wording.h"
#include "os/machine.h"
#include "os/process.h"
#include "os/traits.h"

#include <ctype.h>

enum { SHOWN_TARGETS = 5, SHOWN_WORDS = 50 };

/* Left by an enclosing program, these would lead this one to the wrong runfiles. */
static const char *const dropped_variables[] = {"JAVA_RUNFILES", "RUNFILES_DIR",
                                                "RUNFILES_MANIFEST_FILE", "RUNFILES_MANIFEST_ONLY",
                                                "TEST_SRCDIR"};

static bool choose_target(const Build *build, TargetId *out, Diag *err)
{
    const Plan *plan = build->plan;
    IdSpan requested = plan_requested(plan);
    StrList labels = {0};
    for (size_t i = 0; i < requested.count; i++) {
        const PlanTarget *target = plan_target(plan, requested.items[i]);
        if (target->aspect)
            continue;
        *out = requested.items[i];
        vec_push(arena_forever(), &labels, plan_str(plan, target->label));
    }
    if (labels.count != 1) {
        diag_usage(err, "not-one-target", NO_LOC, "run takes one target, but '%s' matches %zu",
                   build->inv->arguments.items[0].ptr, labels.count);
        for (size_t i = 0; i < MIN(labels.count, SHOWN_TARGETS); i++)
            diag_note(err, NO_LOC, "%s", labels.items[i].ptr);
        return false;
    }
    const PlanTarget *target = plan_target(plan, *out);
    Loc loc = {sym_intern(plan_str(plan, target->build_file)), target->line, target->column};
    return target->executable ||
           diag_usage(err, "not-executable", loc, "%s is not executable, so it cannot be run",
                      labels.items[0].ptr);
}

/* In the result, `env` holds only what is laid over the user's environment. */
static bool make_command(const Build *build, TargetId target, ExecCommand *out, Diag *err)
{
    Arena *arena = arena_forever();
    const Invocation *inv = build->inv;
    if (!exec_run_command(arena, &build->request, target, out, err))
        return false;
    for (size_t i = 1; i < inv->arguments.count; i++)
        vec_push(arena, &out->argv, inv->arguments.items[i]);
    vec_push(arena, &out->env,
             str_concat(arena, STR("BUILD_WORKING_DIRECTORY="), inv->layout.working_dir));
    vec_push(arena, &out->env,
             str_concat(arena, STR("BUILD_WORKSPACE_DIRECTORY="), inv->layout.workspace));
    return true;
}

static bool has_shell_name(Str variable)
{
    size_t end = 0;
    while (end < variable.len && (isalnum((uint8_t)variable.ptr[end]) || variable.ptr[end] == '_'))
        end++;
    return end == str_find_char(variable, '=') && !isdigit((uint8_t)variable.ptr[0]);
}

/* A variable that `export` refuses goes through `env`, which must not see the program's path, as
 * that may hold a `=`. */
static bool write_script(Str path, const ExecCommand *command, Diag *err)
{
    StrList exported = {0}, others = {0};
    for (size_t i = 0; i < command->env.count; i++) {
        StrList *list = has_shell_name(command->env.items[i]) ? &exported : &others;
        vec_push(arena_forever(), list, command->env.items[i]);
    }
    Buf text = {.arena = arena_forever()};
    buf_add(&text, STR("#!/bin/bash\ncd "));
    shell_quote(&text, command->dir);
    buf_add(&text, STR(" || exit\nunset"));
    for (size_t i = 0; i < ARRAY_LEN(dropped_variables); i++)
        buf_format(&text, " %s", dropped_variables[i]);
    buf_add(&text, STR("\nexport \\\n  "));
    wording_shell_words(&text, exported, " \\\n  ");
    buf_add(&text, STR("\nexec "));
    if (others.count) {
        buf_add(&text, STR("/usr/bin/env -- "));
        wording_shell_words(&text, others, " ");
        buf_add(&text, STR(" /bin/bash -c 'exec \"$@\"' bash \\\n  "));
    }
    wording_shell_words(&text, command->argv, " ");
    buf_add(&text, STR(" \"$@\"\n"));
    return fs_write(path, buf_str(&text), 0755, err);
}

/* A path holds no quote, so between quotes only its % needs care. */
static void add_batch_path(Buf *text, Str path)
{
    path = str_replace(text->arena, path, STR("/"), STR("\\"));
    buf_format(text, "\"%s\"",
               str_cstr(text->arena, str_replace(text->arena, path, STR("%"), STR("%%"))));
}

static bool write_batch_file(Str path, const ExecCommand *command, Diag *err)
{
    Arena *arena = arena_forever();
    Str all = str_concat(arena, str_join(arena, command->argv, STR("")),
                         str_join(arena, command->env, STR("")));
    if (strpbrk(all.ptr, "\r\n"))
        return diag_usage(
            err, "unquotable-argument", NO_LOC,
            "a batch file cannot pass on an argument or variable that has a line end");
    Buf text = {.arena = arena};
    buf_add(&text,
            STR("@echo off\r\nchcp 65001 >nul\r\nsetlocal DisableDelayedExpansion\r\ncd /d "));
    add_batch_path(&text, command->dir);
    buf_add(&text, STR("\r\n"));
    for (size_t i = 0; i < ARRAY_LEN(dropped_variables); i++)
        buf_format(&text, "set %s=\r\n", dropped_variables[i]);
    for (size_t i = 0; i < command->env.count; i++) {
        buf_add(&text, STR("set "));
        shell_escape_for_batch(&text, command->env.items[i]);
        buf_add(&text, STR("\r\n"));
    }
    add_batch_path(&text, command->argv.items[0]);
    for (size_t i = 1; i < command->argv.count; i++) {
        buf_add_char(&text, ' ');
        shell_quote_for_batch(&text, command->argv.items[i]);
    }
    buf_add(&text, STR(" %*\r\n"));
    return fs_write(path, buf_str(&text), 0755, err);
}

static Str variable_name(Str entry)
{
    Str name, value;
    str_cut(entry, '=', &name, &value);
    return path_key(arena_forever(), name); /* variables ignore case where files do */
}

static const char *const *merge_environment(Arena *arena, StrList extra)
{
    VEC(const char *) merged = {0};
    StrMap taken = {0};
    for (size_t i = extra.count; i-- > 0;) {
        if (str_map_add(arena, &taken, variable_name(extra.items[i])))
            vec_push(arena, &merged, str_cstr(arena, extra.items[i]));
    }
    for (size_t i = 0; i < ARRAY_LEN(dropped_variables); i++)
        str_map_add(arena, &taken, path_key(arena, str_from(dropped_variables[i])));
    for (const char *const *entry = os_environment(); *entry; entry++) {
        if (str_map_add(arena, &taken, variable_name(str_from(*entry))))
            vec_push(arena, &merged, *entry);
    }
    vec_push(arena, &merged, NULL);
    return merged.items;
}

static void announce(const Build *build, const ExecCommand *command)
{
    Arena *arena = arena_forever();
    Str root = layout_exec_root(arena, &build->inv->layout,
                                plan_str(build->plan, plan_info(build->plan)->workspace_name));
    StrList shown = {0};
    for (size_t i = 0; i < MIN(command->argv.count, SHOWN_WORDS); i++) {
        Str word = command->argv.items[i], rest;
        if (path_is_under(word, root, &rest))
            word = links_shorten(build->inv, build->plan, rest);
        vec_push(arena, &shown, word);
    }
    Buf text = {.arena = arena};
    wording_shell_words(&text, shown, " ");
    if (shown.count < command->argv.count)
        buf_format(&text, " (and %zu more)", command->argv.count - shown.count);
    report(SEVERITY_INFO, NULL, NO_LOC, "Running command line: %s", buf_str(&text).ptr);
}

/* Returns only if the program cannot start. No shell is in between, so the limit on arguments is
 * the system's own. The lock goes first, as the program may well call Thyme. */
static bool become(Build *build, const ExecCommand *command, Diag *err)
{
    Arena *arena = arena_forever();
    const char **argv = ARENA_ARRAY(arena, const char *, command->argv.count + 1);
    for (size_t i = 0; i < command->argv.count; i++)
        argv[i] = str_cstr(arena, command->argv.items[i]);
    announce(build, command);
    invocation_unlock(build->inv);
    if (os_interrupted())
        return diag_interrupted(err);

    OsError error = os_exec(
        &(OsCommand){argv, merge_environment(arena, command->env), str_cstr(arena, command->dir)});
    fs_fail(err, "run", command->argv.items[0], error);
    err->exit_code = EXIT_RUN_FAILED;
    if (os_traits.shell && (error == OS_BAD_PROGRAM || error == OS_DENIED))
        diag_fix(err, "a script needs a #! line and the mode to execute");
    return false;
}

static bool launch(Build *build, TargetId target, Diag *err)
{
    const Options *options = build->inv->options;
    if (!build->has_executed)
        return diag_usage(err, "run-without-build", options_loc(options, FLAG_BUILD),
                          "nothing can be run under --nobuild");
    ExecCommand command;
    if (!make_command(build, target, &command, err))
        return false;
    Str script = options_string(options, FLAG_SCRIPT_PATH);
    if (script.len)
        return (os_traits.shell ? write_script : write_batch_file)(
            invocation_path(build->inv, script), &command, err);
    return !options_bool(options, FLAG_RUN) || become(build, &command, err);
}

ExitCode command_run(Invocation *inv)
{
    Diag err;
    if (!inv->arguments.count) {
        diag_usage(&err, "no-targets", NO_LOC, "run needs a target");
        diag_fix(&err, "write: thyme run //package:program -- ARGUMENTS");
        return console_fail(&err);
    }
    Build build = {inv};
    TargetId target = 0;
    if (build_analyse(&build, (StrList){inv->arguments.items, 1}, GOAL_RUN) && !build.code) {
        if (choose_target(&build, &target, &err))
            build_execute(&build);
        else
            build_add_error(&build, &err);
    }
    ExitCode code = build_summarize(&build);
    if (!code && !launch(&build, target, &err))
        code = console_fail(&err);
    build_free(&build);
    return code;
}
