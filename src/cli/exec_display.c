#include "cli/exec_display.h"

#include "cli/console.h"
#include "cli/holder.h"
#include "cli/test_report.h"
#include "cli/wording.h"
#include "tools/doctor/doctor.h"

static void add_running(Buf *out, const struct RunningAction *action)
{
    buf_format(out, STR_FMT "; %us %s", STR_ARG(action->message), action->elapsed_ms / 1000,
               action->strategy ? action->strategy : "");
}

/* The first line is complete by itself, since a log gets no other. */
static void show_progress(void *context, const ExecProgress *progress)
{
    const ExecDisplay *display = context;
    ArenaMark scratch = scratch_begin(NULL);
    Buf text = {.arena = scratch.arena};
    console_paint(&text, COLOR_GREEN,
                  str_format(scratch.arena, "[%zu / %zu]", progress->done, progress->total));
    if (progress->tests_total)
        buf_format(&text, " %zu / %zu tests", progress->tests_done, progress->tests_total);
    if (progress->tests_failed)
        console_paint(&text, COLOR_RED,
                      str_format(scratch.arena, ", %zu failed", progress->tests_failed));
    if (progress->running_count) {
        buf_add(&text, progress->tests_total ? STR("; ") : STR(" "));
        add_running(&text, &progress->running[0]);
    }
    if (progress->running_count > 1)
        buf_format(&text, " (%zu running)", progress->running_count);
    buf_add_char(&text, '\n');

    int64_t limit = options_int(display->options, FLAG_UI_ACTIONS_SHOWN);
    for (size_t i = 1; i < progress->running_count && (int64_t)i < limit; i++) {
        buf_add(&text, STR("    "));
        add_running(&text, &progress->running[i]);
        buf_add_char(&text, '\n');
    }
    console_set_status(buf_str(&text));
    arena_release(scratch);
}

static Str owner_label(const ExecDisplay *display, const ExecCommand *command)
{
    return plan_str(display->plan, plan_target(display->plan, command->owner)->label);
}

static void show_subcommand(void *context, const ExecCommand *command)
{
    const ExecDisplay *display = context;
    ArenaMark scratch = scratch_begin(NULL);
    Buf text = {.arena = scratch.arena};
    buf_format(&text, "SUBCOMMAND: # %s [action '" STR_FMT "']\n",
               owner_label(display, command).ptr, STR_ARG(command->message));
    wording_command(&text, command,
                    str_is(options_string(display->options, FLAG_SUBCOMMANDS), "pretty_print"));
    console_print(TEXT_SUBCOMMAND, buf_str(&text));
    arena_release(scratch);
}

static void explain_failure(ExecDisplay *display, ActionId action, Str output)
{
    Findings *found = &display->explanations;
    size_t shown = found->list.count;
    DoctorRequest request = {display->layout, display->options, display->options, display->plan};
    doctor_explain_link(&request, action, output, found);
    for (; shown < found->list.count; shown++) {
        Diag diag = finding_as_diag(found->list.items[shown]);
        report_diag(SEVERITY_ERROR, &diag);
    }
}

enum { MOST_HOLDERS_SOUGHT = 10 }; /* each loads the workspace anew */

static void show_finished(void *context, const ExecCommand *command, Str output, const Diag *err)
{
    ExecDisplay *display = context;
    ArenaMark scratch = scratch_begin(NULL);
    if (err) {
        Buf text = {.arena = scratch.arena};
        if (command->argv.count && options_bool(display->options, FLAG_VERBOSE_FAILURES))
            wording_command(&text, command, false);
        buf_add(&text, output);
        Diag whole = *err;
        if (command->undeclared_source.len && display->holders_sought++ < MOST_HOLDERS_SOUGHT)
            holder_suggest(display->inv, command->undeclared_source, &whole);
        console_report_with(SEVERITY_ERROR, &whole, buf_str(&text));
        explain_failure(display, command->action, output);
    } else if (!display->output_filter ||
               regex_matches(display->output_filter, owner_label(display, command))) {
        Diag heading = {
            .message = str_format(scratch.arena, "From " STR_FMT ":", STR_ARG(command->message))};
        console_report_with(SEVERITY_INFO, &heading, output);
    }
    arena_release(scratch);
}

static void show_test(void *context, const TestResult *result)
{
    const ExecDisplay *display = context;
    test_report_result(display->options, display->plan, result);
}

static void show_test_output(void *context UNUSED, Str output)
{
    console_print(TEXT_STDOUT, output);
}

bool exec_display_init(ExecDisplay *display, const Options *options, const Layout *layout,
                       const Plan *plan, Diag *err)
{
    *display = (ExecDisplay){options, layout, plan};
    Str filter = options_string(options, FLAG_OUTPUT_FILTER);
    if (!filter.len || (display->output_filter = regex_compile(filter, false, err)))
        return true;
    err->exit_code = EXIT_USAGE;
    return diag_note(err, options_loc(options, FLAG_OUTPUT_FILTER), "in --output_filter");
}

static void log_run(void *context, const ExecRun *run)
{
    build_log_add(((ExecDisplay *)context)->log, run);
}

ExecListener exec_display_listener(ExecDisplay *display)
{
    bool wants_commands = !str_is(options_string(display->options, FLAG_SUBCOMMANDS), "false");
    return (ExecListener){
        .context = display,
        .progress = show_progress,
        .started = wants_commands ? show_subcommand : NULL,
        .finished = show_finished,
        .ran = log_run,
        .test_finished = show_test,
        .test_output = show_test_output,
    };
}
