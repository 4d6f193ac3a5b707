#include "cli/command.h"
#include "cli/completion.h"
#include "cli/console.h"
#include "cli/tables.h"

#include <stdlib.h>

enum { WIDTH = 80, INDENT = 6 };

/* Appends the words of `text` as indented lines that fit the width. */
static void add_paragraph(Buf *out, Str text)
{
    size_t column = 0;
    for (Str rest = text, word; str_next(&rest, ' ', &word);) {
        if (column && column + 1 + word.len > WIDTH) {
            buf_add_char(out, '\n');
            column = 0;
        }
        int gap = column ? 1 : INDENT;
        buf_format(out, "%*s" STR_FMT, gap, "", STR_ARG(word));
        column += (size_t)gap + word.len;
    }
    buf_add_char(out, '\n');
}

static void add_flag(Buf *out, FlagId id, bool names_only)
{
    const Flag *flag = flag_info(id);
    const char *form = flag_value_form(id);
    buf_format(out, "  --%s%s%s%s", flag_is_switch(id) ? "[no]" : "", flag->name, *form ? "=" : "",
               form);
    if (flag->short_name)
        buf_format(out, ", -%c", flag->short_name);
    if (flag->default_text && *flag->default_text)
        buf_format(out, " (default: %s)", flag->default_text);
    buf_add(out, flag_accumulates(id) ? STR(" (may be repeated)\n") : STR("\n"));
    if (!names_only)
        add_paragraph(out, str_from(flag->help));
}

static int compare_flags(const void *a, const void *b)
{
    return strcmp(flag_info(*(const FlagId *)a)->name, flag_info(*(const FlagId *)b)->name);
}

static void add_flags(Buf *out, const Options *options, const CommandScope *scope)
{
    FlagId ids[FLAG_COUNT];
    for (FlagId id = 0; id < FLAG_COUNT; id++)
        ids[id] = id;
    qsort(ids, FLAG_COUNT, sizeof *ids, compare_flags);
    for (size_t i = 0; i < FLAG_COUNT; i++) {
        if (flag_info(ids[i])->commands & scope->flags)
            add_flag(out, ids[i], str_is(options_string(options, FLAG_HELP_VERBOSITY), "short"));
    }
}

static void add_foreign_flags(Buf *out)
{
    const char *reason = "";
    ForeignFlag flag;
    for (ForeignCursor at = {0}; foreign_next(&at, &flag);) {
        if (strcmp(reason, flag.group->reason) != 0)
            buf_format(out, "%s%s, as %s:\n", *reason ? "\n" : "",
                       flag.group->is_fixed ? "Refused with any other value" : "No effect",
                       flag.group->reason);
        reason = flag.group->reason;
        buf_format(out, "  --" STR_FMT, STR_ARG(flag.name));
        if (flag.group->is_fixed)
            buf_format(out, "=" STR_FMT, STR_ARG(flag.values));
        buf_add_char(out, '\n');
    }
}

static void add_overview(Buf *out, Str program)
{
    size_t count;
    const Command *commands = command_table(&count);
    buf_format(out, "Usage: " STR_FMT " [startup flags] COMMAND [flags] [arguments]\n\nCommands:\n",
               STR_ARG(program));
    for (size_t i = 0; i < count; i++)
        buf_format(out, "  %-10s%s\n", commands[i].name, commands[i].summary);
    buf_add(out, STR("\nMore:\n"
                     "  help COMMAND          a command's arguments and flags\n"
                     "  help startup_options  the flags that go before the command\n"
                     "  help ignored_flags    Bazel's flags that have no effect, or are refused\n"
                     "  help --json           all commands, flags and built-in rules, as data\n"));
}

static bool add_topic(Buf *out, const Invocation *inv, Str topic, Diag *err)
{
    if (str_is(topic, "ignored_flags")) {
        add_foreign_flags(out);
        return true;
    }
    if (str_is(topic, "startup_options")) {
        buf_add(out, STR("Flags that go before the command, or on an rc file's startup lines:\n"));
        add_flags(out, inv->options, scope_startup());
        return true;
    }
    const Command *command = command_find(topic, err);
    if (!command)
        return false;
    buf_format(out, "Usage: " STR_FMT " %s [flags]%s%s\n\n%s\n\nFlags:\n", STR_ARG(inv->program),
               command->name, *command->arguments ? " " : "", command->arguments, command->summary);
    add_flags(out, inv->options, scope_find(topic));
    return true;
}

static bool add_answer(Buf *out, const Invocation *inv, Diag *err)
{
    StrList words = inv->arguments;
    if (words.count && str_is(words.items[0], "complete")) {
        completion_add(out, &inv->layout, (StrList){words.items + 1, words.count - 1});
        return true;
    }
    if (str_is(str_from(options_command(inv->options)), "help") &&
        options_bool(inv->options, FLAG_JSON)) {
        if (!words.count)
            return json_append(out, tables_as_json(inv), JSON_INDENT(1), err);
        diag_usage(err, "bad-arguments", NO_LOC, "'help --json' prints all, and takes no topic");
        return diag_fix(err, "leave out '" STR_FMT "'", STR_ARG(words.items[0]));
    }
    if (!words.count)
        add_overview(out, inv->program);
    for (size_t i = 0; i < words.count; i++) {
        if (!add_topic(out, inv, words.items[i], err))
            return false;
    }
    return true;
}

ExitCode command_help(Invocation *inv)
{
    Diag err;
    Buf text = {.arena = arena_forever()};
    if (!add_answer(&text, inv, &err))
        return console_fail(&err);
    console_print(TEXT_ANSWER, buf_str(&text));
    return EXIT_OK;
}
