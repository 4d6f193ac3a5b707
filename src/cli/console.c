#include "cli/console.h"

#include "base/fs.h"
#include "os/machine.h"
#include "os/thread.h"

#include <ctype.h>
#include <time.h>

static const int64_t second_ns = 1000000000;
static const int64_t plain_status_interval_ns = 5 * second_ns;

enum { FALLBACK_COLUMNS = 80 };

/* By Severity and TextKind. Those after them are Bazel's alone, and match nothing. */
static const char *const event_names[] = {
    "error",      "warning", "info",    "debug",     "progress",   "stderr",
    "subcommand", "stdout",  "answer",  "fatal",     "start",      "finish",
    "pass",       "fail",    "timeout", "cancelled", "depchecker",
};

static struct {
    OsMutex lock;
    bool color, live, timestamps;
    uint32_t hidden; /* bits, as in event_names */

    Buf status, detail;  /* the second is the last SEVERITY_PROGRESS message */
    unsigned drawn_rows; /* of the status, above the cursor */
    bool mid_line;       /* the last text had no newline, so the status must wait for one */
    int64_t status_printed_ns;

    bool (*hold_error)(void *context, const Diag *err);
    void *hold_context;
    void (*take_error)(void *context, const Diag *err);
    void *take_context;
    ExitCode first_error;
    bool showed_interrupt;
    OsError stdout_error;
} console;

static bool is_hidden(unsigned kind)
{
    return kind != TEXT_ANSWER && console.hidden >> kind & 1;
}

/* A line that wrapped would throw off the count of rows to erase. A character outside ASCII is
 * taken to be two columns wide, which none exceeds. */
static void add_row(Buf *out, Str line, unsigned columns)
{
    unsigned used = 0;
    bool in_escape = false;
    for (size_t i = 0; i < line.len; i++) {
        unsigned char c = (unsigned char)line.ptr[i];
        bool is_escape = in_escape || c == '\033';
        in_escape = is_escape && !isalpha(c);
        if (!is_escape && (c & 0xc0) != 0x80)
            used += c < 0x80 ? 1 : 2;
        if (used < columns || is_escape)
            buf_add_char(out, c < ' ' && !is_escape ? ' ' : (char)c);
    }
    buf_add_char(out, '\n');
    console.drawn_rows++;
}

static void erase_status(Buf *out)
{
    if (console.drawn_rows)
        buf_format(out, "\r\033[%uA\033[J", console.drawn_rows);
    console.drawn_rows = 0;
}

static void draw_status(Buf *out)
{
    if (!console.live || console.mid_line || !console.status.len)
        return;
    unsigned columns = os_terminal_columns(os_stderr());
    columns = columns ? columns : FALLBACK_COLUMNS;
    for (Str rest = buf_str(&console.status), line; str_next(&rest, '\n', &line);)
        add_row(out, line, columns);
    if (console.detail.len)
        add_row(out, buf_str(&console.detail), columns);
}

static void flush_to_stderr(Buf *out)
{
    if (out->len)
        os_write(os_stderr(), out->ptr, out->len);
    out->len = 0;
}

/* The caller holds the lock. With no text this only redraws. */
static void emit(Str text, bool to_stdout)
{
    Buf out = {0};
    erase_status(&out);
    if (to_stdout) {
        flush_to_stderr(&out);
        if (!console.stdout_error)
            console.stdout_error = os_write(os_stdout(), text.ptr, text.len);
    } else {
        buf_add(&out, text);
    }
    if (text.len)
        console.mid_line = text.ptr[text.len - 1] != '\n';
    draw_status(&out);
    flush_to_stderr(&out);
    buf_free(&out);
}

/* The caller holds the lock, which localtime needs. */
static void add_timestamp(Buf *out)
{
    if (!console.timestamps)
        return;
    time_t now = (time_t)(os_wall_ns() / second_ns);
    const struct tm *local = localtime(&now);
    if (local)
        buf_format(out, "(%02d:%02d:%02d) ", local->tm_hour, local->tm_min, local->tm_sec);
}

void console_print(TextKind kind, Str text)
{
    if (!text.len || is_hidden(kind))
        return;
    os_mutex_lock(&console.lock);
    emit(text, kind >= TEXT_STDOUT);
    os_mutex_unlock(&console.lock);
}

/* Whether to show the error. The caller holds the lock. */
static bool admit_error(const Diag *err)
{
    if (!console.first_error)
        console.first_error = err->exit_code;
    /* An interrupt fails every piece of work that is under way, and once is enough to say so. */
    if (err->exit_code == EXIT_INTERRUPTED) {
        bool is_first = !console.showed_interrupt;
        console.showed_interrupt = true;
        return is_first;
    }
    if (console.hold_error && console.hold_error(console.hold_context, err))
        return false;
    if (console.take_error)
        console.take_error(console.take_context, err);
    return !console.take_error;
}

void console_divert_errors(void (*take)(void *context, const Diag *err), void *context)
{
    os_mutex_lock(&console.lock);
    console.take_error = take;
    console.take_context = context;
    os_mutex_unlock(&console.lock);
}

void console_hold_errors(bool (*hold)(void *context, const Diag *err), void *context)
{
    os_mutex_lock(&console.lock);
    console.hold_error = hold;
    console.hold_context = context;
    os_mutex_unlock(&console.lock);
}

void console_report_with(Severity severity, const Diag *diag, Str output)
{
    Buf text = {0};
    os_mutex_lock(&console.lock);
    if ((severity != SEVERITY_ERROR || admit_error(diag)) && !is_hidden(severity)) {
        add_timestamp(&text);
        diag_render(diag, severity, console.color, &text);
    }
    if (output.len && !is_hidden(TEXT_STDERR)) {
        buf_add(&text, output);
        if (!str_ends_with(output, STR("\n")))
            buf_add_char(&text, '\n');
    }
    emit((Str){text.ptr, text.len}, false);
    os_mutex_unlock(&console.lock);
    buf_free(&text);
}

static void handle_report(void *context UNUSED, Severity severity, const Diag *diag)
{
    if (severity != SEVERITY_PROGRESS) {
        console_report_with(severity, diag, STR(""));
        return;
    }
    os_mutex_lock(&console.lock);
    console.detail.len = 0;
    if (diag->message.len)
        buf_format(&console.detail, "    " STR_FMT, STR_ARG(diag->message));
    os_mutex_unlock(&console.lock);
}

ExitCode console_fail(const Diag *err)
{
    console_report_with(SEVERITY_ERROR, err, STR(""));
    return err->exit_code;
}

ExitCode console_first_error(void)
{
    os_mutex_lock(&console.lock);
    ExitCode code = console.first_error;
    os_mutex_unlock(&console.lock);
    return code;
}

static void print_plain_status(Str lines)
{
    int64_t now = os_steady_ns();
    if (!lines.len || console.mid_line ||
        now - console.status_printed_ns < plain_status_interval_ns)
        return;
    console.status_printed_ns = now;
    Buf text = {0};
    add_timestamp(&text);
    buf_add(&text, str_prefix(lines, str_find_char(lines, '\n') + 1));
    emit(buf_str(&text), false);
    buf_free(&text);
}

void console_set_status(Str lines)
{
    if (is_hidden(SEVERITY_PROGRESS))
        return;
    os_mutex_lock(&console.lock);
    if (console.live) {
        console.status.len = 0;
        buf_add(&console.status, lines);
        if (!lines.len)
            console.detail.len = 0;
        emit(STR(""), false);
    } else {
        print_plain_status(lines);
    }
    os_mutex_unlock(&console.lock);
}

void console_paint(Buf *out, Color color, Str text)
{
    static const char *const codes[] = {
        [COLOR_GREEN] = "32", [COLOR_RED] = "1;31", [COLOR_MAGENTA] = "35"};
    if (console.color)
        buf_format(out, "\033[%sm" STR_FMT "\033[0m", codes[color], STR_ARG(text));
    else
        buf_add(out, text);
}

static bool find_event(Str name, uint32_t *bit, Diag *err)
{
    Buf lower = {.arena = arena_forever()};
    for (size_t i = 0; i < name.len; i++)
        buf_add_char(&lower, (char)tolower((unsigned char)name.ptr[i]));
    StrList names = {0};
    for (size_t i = 0; i < ARRAY_LEN(event_names); i++) {
        *bit = 1U << i;
        if (str_is(buf_str(&lower), event_names[i]))
            return true;
        vec_push(arena_forever(), &names, str_from(event_names[i]));
    }
    diag_usage(err, "bad-flag-value", NO_LOC,
               "--ui_event_filters knows no kind of message '" STR_FMT "'", STR_ARG(name));
    return diag_suggest_nearest(err, buf_str(&lower), names);
}

/* "+a" shows a kind and "-a" hides it. Kinds with no sign replace all that was shown. */
static bool apply_event_filter(Str filter, Diag *err)
{
    bool replaced = !filter.len;
    if (replaced)
        console.hidden = UINT32_MAX;
    for (Str rest = filter, name; str_next(&rest, ',', &name);) {
        bool hide = str_drop_prefix(&name, STR("-"));
        bool has_sign = hide || str_drop_prefix(&name, STR("+"));
        uint32_t bit;
        if (!find_event(name, &bit, err))
            return false;
        if (!has_sign && !replaced)
            console.hidden = UINT32_MAX;
        replaced |= !has_sign;
        console.hidden = hide ? console.hidden | bit : console.hidden & ~bit;
    }
    return true;
}

static bool is_on(const Options *options, FlagId tristate, bool automatic)
{
    Str value = options_string(options, tristate);
    return str_is(value, "auto") ? automatic : str_is(value, "yes");
}

void console_open(void)
{
    console.status_printed_ns = os_steady_ns();
    report_set_handler(handle_report, NULL);
}

bool console_configure(const Options *options, Diag *err)
{
    Str term = str_from(os_getenv("TERM"));
    bool is_terminal = !str_is(term, "dumb") && os_terminal_columns(os_stderr()) > 0;
    console.color = is_on(options, FLAG_COLOR, is_terminal && !str_from(os_getenv("NO_COLOR")).len);
    console.live = is_on(options, FLAG_CURSES, is_terminal);
    console.timestamps = options_bool(options, FLAG_SHOW_TIMESTAMPS);

    StrList filters = options_list(options, FLAG_UI_EVENT_FILTERS);
    for (size_t i = 0; i < filters.count; i++) {
        if (!apply_event_filter(filters.items[i], err)) {
            console.hidden = 0;
            return diag_locate(err, options_loc(options, FLAG_UI_EVENT_FILTERS));
        }
    }
    if (!options_bool(options, FLAG_SHOW_PROGRESS))
        console.hidden |= 1U << SEVERITY_PROGRESS;
    return true;
}

bool console_close(Diag *err)
{
    console_set_status(STR(""));
    return !console.stdout_error || fs_fail(err, "write to", STR("stdout"), console.stdout_error);
}
