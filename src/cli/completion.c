#include "cli/completion.h"

#include "base/fs.h"
#include "base/path.h"
#include "cli/command.h"

#include <ctype.h>

typedef struct {
    Arena *arena;
    Buf *out;
    Str typed;
} Offers;

static void offer(Offers *offers, Str start, Str end, const char *help)
{
    Str word = str_concat(offers->arena, start, end);
    for (size_t i = 0; i < word.len; i++) {
        if (iscntrl((unsigned char)word.ptr[i]))
            return;
    }
    if (str_starts_with(word, offers->typed))
        buf_format(offers->out, STR_FMT "%s%s\n", STR_ARG(word), help ? "\t" : "",
                   help ? help : "");
}

static void offer_commands(Offers *offers)
{
    size_t count;
    const Command *commands = command_table(&count);
    for (size_t i = 0; i < count; i++)
        offer(offers, STR(""), str_from(commands[i].name), commands[i].summary);
}

static void offer_values(Offers *offers, Str start, FlagId id)
{
    if (flag_info(id)->type != F_CHOICE && flag_info(id)->type != F_TRISTATE)
        return;
    for (Str rest = str_from(flag_value_form(id)), value; str_next(&rest, '|', &value);)
        offer(offers, start, value, NULL);
}

static void offer_flags(Offers *offers, const CommandScope *scope)
{
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        const Flag *flag = flag_info(id);
        if (!(flag->commands & scope->flags))
            continue;
        Str with_value = str_format(offers->arena, "--%s=", flag->name);
        if (str_starts_with(offers->typed, with_value))
            offer_values(offers, with_value, id);
        else if (flag_is_switch(id))
            offer(offers, STR("--"), str_from(flag->name), flag->help);
        else
            offer(offers, with_value, STR(""), flag->help);
        if (flag_is_switch(id) && str_starts_with(offers->typed, STR("--no")))
            offer(offers, STR("--no"), str_from(flag->name), flag->help);
    }
}

/* Empty if the folder is no package. */
static Str build_file(Arena *arena, Str folder)
{
    static const char *const names[] = {"BUILD.bazel", "BUILD"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        Str path = path_join(arena, folder, str_from(names[i]));
        if (fs_kind(path) == OS_KIND_FILE)
            return path;
    }
    return STR("");
}

/* Moves past the next `name = "TEXT"`. */
static bool next_name(Str *text, Str *name)
{
    for (size_t at; (at = str_find(*text, STR("name"))) != STR_NPOS;) {
        char before = at ? text->ptr[at - 1] : 'x';
        *text = str_trim(str_skip(*text, at + strlen("name")));
        if (isalnum((unsigned char)before) || before == '_' || !str_drop_prefix(text, STR("=")))
            continue;
        *text = str_trim(*text);
        if (text->len && (text->ptr[0] == '"' || text->ptr[0] == '\''))
            return str_cut(str_skip(*text, 1), text->ptr[0], name, text);
    }
    return false;
}

static void offer_targets(Offers *offers, Str start, Str folder)
{
    Str path = build_file(offers->arena, folder), text;
    Diag unused;
    if (!path.len || !fs_read(offers->arena, path, &text, &unused))
        return;
    offer(offers, start, STR("all"), NULL);
    for (Str name; next_name(&text, &name);)
        offer(offers, start, name, NULL);
}

static void offer_packages(Offers *offers, Str start, Str folder)
{
    Listing entries = {0};
    Diag unused;
    if (!fs_list(offers->arena, folder, &entries, &unused))
        return;
    offer(offers, start, STR("..."), NULL);
    if (str_is(start, "//") && build_file(offers->arena, folder).len)
        offer(offers, start, STR(":"), NULL);
    for (size_t i = 0; i < entries.count; i++) {
        Str name = entries.items[i].name;
        if (entries.items[i].kind != OS_KIND_DIR || name.ptr[0] == '.')
            continue;
        Str package = str_concat(offers->arena, start, name);
        offer(offers, package, STR("/"), NULL);
        if (build_file(offers->arena, path_join(offers->arena, folder, name)).len)
            offer(offers, package, STR(":"), NULL);
    }
}

static void offer_labels(Offers *offers, const Layout *layout)
{
    Str typed = offers->typed, rest = typed;
    Str base = str_drop_prefix(&rest, STR("//")) ? layout->workspace : layout->working_dir;
    size_t colon = str_find_char(rest, ':'), slash = str_rfind_char(rest, '/');
    size_t end = colon != STR_NPOS ? colon : slash;
    size_t kept = typed.len - rest.len + (end == STR_NPOS ? 0 : end + 1);
    Str folder = path_join(offers->arena, base, str_prefix(rest, end == STR_NPOS ? 0 : end));
    if (colon != STR_NPOS)
        offer_targets(offers, str_prefix(typed, kept), folder);
    else
        offer_packages(offers, str_prefix(typed, kept), folder);
}

static bool takes_labels(const Command *command)
{
    return strstr(command->arguments, "PATTERN") || strstr(command->arguments, "TARGET") ||
           strstr(command->arguments, "EXPRESSION");
}

/* Whether the next word is the value of this one, as after `-c` or `--copt`. */
static bool wants_value(Str word, FlagId *id)
{
    bool is_flag = str_drop_prefix(&word, STR("--"))
                       ? flag_find(word, id)
                       : word.len == 2 && word.ptr[0] == '-' && flag_find_short(word.ptr[1], id);
    return is_flag && !flag_is_switch(*id);
}

void completion_add(Buf *out, const Layout *layout, StrList words)
{
    Offers offers = {arena_forever(), out, words.count ? vec_pop(&words) : STR("")};
    const Command *command = NULL;
    bool flags_ended = false;
    for (size_t i = 0; i < words.count; i++) {
        FlagId id;
        Diag unused;
        if (!flags_ended && wants_value(words.items[i], &id)) {
            if (++i == words.count) {
                offer_values(&offers, STR(""), id);
                return;
            }
        } else if (str_is(words.items[i], "--")) {
            flags_ended = true;
        } else if (!command && !str_starts_with(words.items[i], STR("-"))) {
            if (!(command = command_find(words.items[i], &unused)))
                return;
        }
    }

    Str name = str_from(command ? command->name : "");
    bool is_for_program = flags_ended && str_is(name, "run");
    if (!flags_ended && str_starts_with(offers.typed, STR("-")))
        offer_flags(&offers, command ? scope_find(name) : scope_startup());
    else if (!command || strstr(command->arguments, "COMMAND"))
        offer_commands(&offers);
    else if (takes_labels(command) && layout->workspace.len && !is_for_program)
        offer_labels(&offers, layout);
}
