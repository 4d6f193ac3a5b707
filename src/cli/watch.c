#include "cli/watch.h"

#include "base/path.h"
#include "cli/console.h"
#include "os/machine.h"
#include "os/process.h"
#include "os/thread.h"

#define LIST_VARIABLE "THYME_WATCH_LIST"

enum {
    STEP_MS = 50, /* between looks at Ctrl-C, and for an editor to finish saving */
    LEAST_PAUSE_MS = 200,
    PAUSES_PER_POLL = 20, /* so that waiting takes at most a twentieth of one core */
};

/* ---- The child ---- */

static Str list_path;
static int64_t started_ns; /* by os_file_clock_ns */

WatchList *watch_begin(void)
{
    if (!os_getenv(LIST_VARIABLE))
        return NULL;
    list_path = str_copy(arena_forever(), str_from(os_getenv(LIST_VARIABLE)));
    os_setenv(LIST_VARIABLE, NULL);
    started_ns = os_file_clock_ns();
    WatchList *list = ARENA_NEW(arena_forever(), WatchList);
    list->arena = arena_forever();
    return list;
}

static void add_option_file(const Invocation *inv, Str path)
{
    if (path.len)
        watch_list_add_file(inv->watched, &inv->layout, invocation_path(inv, path), started_ns);
}

void watch_add_option_files(const Invocation *inv, const Diag *fault)
{
    static const char *const in_workspace[] = {".bazelrc", "tools/bazel.rc", ".bazelversion",
                                               ".bazeliskrc"};
    if (!inv->watched)
        return;
    for (size_t i = 0; i < ARRAY_LEN(in_workspace); i++)
        add_option_file(
            inv, path_join(arena_forever(), inv->layout.workspace, str_from(in_workspace[i])));
    add_option_file(inv, inv->input.home_rc);
    add_option_file(inv, inv->input.system_rc);
    if (fault) {
        add_option_file(inv, sym_str(fault->loc.file));
        return;
    }
    const Rc *rc = options_rc(inv->options);
    for (size_t i = 0; i < rc->roots.count; i++)
        add_option_file(inv, rc->roots.items[i]);
    for (size_t i = 0; i < rc->imports.count; i++)
        add_option_file(inv, rc->imports.items[i]);
    add_option_file(inv, options_string(inv->options, FLAG_TARGET_PATTERN_FILE));
}

ExitCode watch_end(const Invocation *inv, ExitCode code)
{
    Diag err;
    return !inv->watched || watch_list_write(inv->watched, list_path, &err) ? code
                                                                            : console_fail(&err);
}

/* ---- The parent ---- */

bool watch_is_wanted(const Invocation *inv, bool *is_wanted, Diag *err)
{
    Str command = str_from(options_command(inv->options));
    bool can_watch =
        str_is(command, "build") || str_is(command, "test") || str_is(command, "coverage");
    bool is_on = options_bool(inv->options, FLAG_WATCH) && !inv->watched;
    *is_wanted = is_on && can_watch;
    return !is_on || can_watch || options_loc(inv->options, FLAG_WATCH).line ||
           diag_usage(err, "unsupported-flag", NO_LOC,
                      "--watch works with build, test and coverage, and not with %s", command.ptr);
}

typedef struct {
    const Invocation *inv;
    Str list_path;
    OsCommand command;

    /* Of the last build. One that ends before it has read its options keeps the earlier list too,
     * as it cannot know all the rc files. */
    Arena arena;
    WatchList list;
} Watcher;

static bool prepare_command(Watcher *watcher, Diag *err)
{
    Arena *arena = arena_forever();
    char program[OS_PATH_MAX];
    OsError error = os_program_path(program);
    if (error)
        return fs_fail(err, "find the file of", watcher->inv->program, error);
    StrList words = watcher->inv->input.words;
    const char **argv = ARENA_ARRAY(arena, const char *, words.count + 2);
    argv[0] = str_cstr(arena, str_from(program));
    for (size_t i = 0; i < words.count; i++)
        argv[i + 1] = words.items[i].ptr;
    os_setenv(LIST_VARIABLE, watcher->list_path.ptr);
    watcher->command = (OsCommand){argv, os_environment(), .out = os_stdout(), .err = os_stderr()};
    return true;
}

static bool run_build(const Watcher *watcher, OsExit *end, Diag *err)
{
    OsProcess *child;
    OsError error = os_spawn(&watcher->command, &child);
    if (!error) {
        for (bool has_asked = false; (error = os_wait(child, STEP_MS, end)) == OS_TIMEOUT;) {
            if (os_interrupted() && !has_asked) {
                os_ask_to_stop(child);
                has_asked = true;
            }
        }
        os_process_free(child);
    }
    return !error || fs_fail(err, "run", str_from(watcher->command.argv[0]), error);
}

/* A build that was killed leaves no list. */
static bool take_list(Watcher *watcher, ExitCode code, Diag *err)
{
    if (fs_kind(watcher->list_path) == OS_KIND_ABSENT)
        return watcher->list.items.count || os_interrupted() ||
               diag_set(err, "nothing-to-watch", NO_LOC,
                        "the build ended with exit code %d before it could say what to watch",
                        code);
    if (code != EXIT_USAGE) {
        arena_free(&watcher->arena);
        watcher->list = (WatchList){&watcher->arena};
    }
    return watch_list_read(&watcher->list, &watcher->inv->layout, watcher->list_path, err) &&
           fs_remove(watcher->list_path, err);
}

/* Returns once something has changed and all has then been still for a moment, or on Ctrl-C. */
static Str wait_for_change(Watcher *watcher)
{
    Str first = {0};
    while (!os_interrupted()) {
        int64_t start_ns = os_steady_ns();
        Str changed = watch_list_poll(&watcher->list, &watcher->inv->layout);
        if (first.len && !changed.len)
            break;
        first = first.len ? first : changed;
        int64_t pause_ms =
            MAX(LEAST_PAUSE_MS, (os_steady_ns() - start_ns) * PAUSES_PER_POLL / 1000000);
        for (int64_t left = first.len ? 1 : pause_ms; left > 0 && !os_interrupted();
             left -= STEP_MS)
            os_sleep_ms(STEP_MS);
    }
    return first;
}

static bool build_and_wait(Watcher *watcher, Diag *err)
{
    OsExit end = {0};
    if (!run_build(watcher, &end, err) || !take_list(watcher, (ExitCode)end.code, err))
        return false;
    if (os_interrupted())
        return true;
    if (end.signal)
        report(SEVERITY_ERROR, "build-killed", NO_LOC, "signal %d ended the build", end.signal);
    report(SEVERITY_INFO, NULL, NO_LOC, "Watching for changes. Ctrl-C ends this.");
    Str changed = wait_for_change(watcher), short_name;
    if (path_is_under(changed, watcher->inv->layout.workspace, &short_name) && short_name.len)
        changed = short_name;
    if (!os_interrupted())
        report(SEVERITY_INFO, NULL, NO_LOC, STR_FMT " has changed.", STR_ARG(changed));
    return true;
}

ExitCode watch_run(const Invocation *inv)
{
    Diag err;
    Watcher watcher = {inv, str_format(arena_forever(), STR_FMT "/watch.%lu",
                                       STR_ARG(inv->layout.output_base),
                                       (unsigned long)os_process_id())};
    watcher.list.arena = &watcher.arena;
    os_catch_interrupts();
    bool ok = fs_remove(watcher.list_path, &err) && prepare_command(&watcher, &err);
    while (ok && !os_interrupted())
        ok = build_and_wait(&watcher, &err);
    arena_free(&watcher.arena);
    return ok ? EXIT_INTERRUPTED : console_fail(&err);
}
