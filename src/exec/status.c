#include "exec/status.h"

#include "base/map.h"
#include "base/path.h"
#include "os/host_name.h"
#include "os/machine.h"
#include "os/traits.h"
#include "plan/status_files.h"
#include "probe/run.h"

#include <time.h>

static void find_files(const Plan *plan, WorkspaceStatus *out)
{
    for (ActionId id = 1; id < plan_action_count(plan); id++) {
        const PlanAction *action = plan_action(plan, id);
        if (action->kind != ACTION_WRITE ||
            !str_is(plan_str(plan, action->mnemonic), STATUS_MNEMONIC))
            continue;
        FileId file = plan_set_items(plan, action->outputs).items[0];
        bool is_stable = str_is(path_basename(plan_file_path(plan, file)), STABLE_STATUS_NAME);
        *(is_stable ? &out->stable_file : &out->volatile_file) = file;
    }
}

/* As in Bazel, cmd.exe runs it where there is no Bourne shell. That would take what follows a slash
 * in the program's path for an option. */
static StrList shell_words(Arena *arena, Str command)
{
    StrList argv = {0};
    Str shell = os_traits.shell ? str_format(arena, "%s -c", os_traits.shell)
                                : STR("cmd.exe /S /E:ON /V:ON /D /c");
    for (Str word; str_next(&shell, ' ', &word);)
        vec_push(arena, &argv, word);
    if (!os_traits.shell) {
        size_t end = str_starts_with(command, STR("\"")) ? str_find(command, STR("\" "))
                                                         : str_find_char(command, ' ');
        Str program = str_prefix(command, MIN(end, command.len));
        command = str_concat(arena, str_replace(arena, program, STR("/"), STR("\\")),
                             str_skip(command, program.len));
    }
    vec_push(arena, &argv, command);
    return argv;
}

static bool run_command(Arena *arena, const ExecRequest *request, Buf *lines, Diag *err)
{
    Str command = request->options.workspace_status_command;
    ProbeOutput output;
    if (!probe_run_in(arena, str_cstr(arena, request->layout->workspace),
                      shell_words(arena, command), 0, &output, err))
        return false;
    buf_add(lines, output.out);
    return output.code == 0 ||
           diag_set(err, "status-command-failed", NO_LOC,
                    "--workspace_status_command=" STR_FMT " failed with exit code %d: " STR_FMT,
                    STR_ARG(command), output.code, STR_ARG(str_trim(output.err)));
}

static bool is_stable(Str key)
{
    return str_starts_with(key, STR("STABLE_")) || str_is(key, "BUILD_EMBED_LABEL") ||
           str_is(key, "BUILD_HOST") || str_is(key, "BUILD_USER");
}

/* Sorted by key, and of two lines with one key the later. A line with no space is dropped. */
static void divide(Arena *arena, Str text, WorkspaceStatus *out)
{
    StrMap values = {0};
    StrList keys = {0};
    for (Str line, key; str_next(&text, '\n', &line);) {
        Str *value = ARENA_NEW(arena, Str);
        bool is_new;
        if (!str_cut(line, ' ', &key, value) || !key.len)
            continue;
        *value = str_trim(*value);
        str_map_put(arena, &values, key, &is_new)->constant = value;
        if (is_new)
            vec_push(arena, &keys, key);
    }
    str_list_sort(&keys);
    Buf stable = {.arena = arena}, changing = {.arena = arena};
    for (size_t i = 0; i < keys.count; i++) {
        const Str *value = str_map_find(&values, keys.items[i])->constant;
        buf_format(is_stable(keys.items[i]) ? &stable : &changing, STR_FMT " " STR_FMT "\n",
                   STR_ARG(keys.items[i]), STR_ARG(*value));
    }
    out->stable_text = buf_str(&stable);
    out->volatile_text = buf_str(&changing);
}

static void add_date(Buf *lines, time_t seconds)
{
    char date[64];
    const struct tm *parts = gmtime(&seconds);
    if (parts && strftime(date, sizeof date, "%Y %b %d %H %M %S %a", parts))
        buf_format(lines, "FORMATTED_DATE %s\n", date);
}

bool status_read(Arena *arena, const ExecRequest *request, WorkspaceStatus *out, Diag *err)
{
    const ExecOptions *options = &request->options;
    *out = (WorkspaceStatus){0};
    if (str_find_char(options->embed_label, '\n') != STR_NPOS)
        return diag_usage(err, "bad-flag-value", NO_LOC, "--embed_label takes one line");
    if (options->stamp || options->workspace_status_command.len || options->embed_label.len)
        find_files(request->plan, out);
    if (!out->stable_file && !out->volatile_file)
        return true;

    char host[OS_HOST_NAME_MAX];
    os_host_name(host);
    int64_t seconds;
    if (!str_to_int(str_from(os_getenv("SOURCE_DATE_EPOCH")), &seconds))
        seconds = os_wall_ns() / 1000000000;
    Buf lines = {.arena = arena};
    buf_format(&lines,
               "BUILD_EMBED_LABEL " STR_FMT
               "\nBUILD_HOST %s\nBUILD_USER %s\nBUILD_TIMESTAMP %lld\n",
               STR_ARG(options->embed_label), host, os_user_name(), (long long)seconds);
    add_date(&lines, (time_t)seconds);
    if (options->workspace_status_command.len && !run_command(arena, request, &lines, err))
        return false;
    divide(arena, buf_str(&lines), out);
    return true;
}

Str status_text(const WorkspaceStatus *status, FileId file)
{
    return file == status->stable_file     ? status->stable_text
           : file == status->volatile_file ? status->volatile_text
                                           : STR("");
}
