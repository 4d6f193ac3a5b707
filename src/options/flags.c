#include "options/flags.h"

#include "base/label.h"

#include <ctype.h>

static const Flag flags[FLAG_COUNT] = {
#define FLAG(id, ...) {__VA_ARGS__},
#include "options/flags/all.def"
#undef FLAG
};

static const uint8_t name_lengths[FLAG_COUNT] = {
#define FLAG(id, name, ...) sizeof(name) - 1,
#include "options/flags/all.def"
#undef FLAG
};

const Flag *flag_info(FlagId id)
{
    return &flags[id];
}

bool flag_find(Str name, FlagId *out)
{
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        if (str_equal(name, (Str){flags[id].name, name_lengths[id]})) {
            *out = id;
            return true;
        }
    }
    return false;
}

bool flag_find_short(char letter, FlagId *out)
{
    for (FlagId id = 0; letter && id < FLAG_COUNT; id++) {
        if (flags[id].short_name == letter) {
            *out = id;
            return true;
        }
    }
    return false;
}

bool flag_accumulates(FlagId id)
{
    return flags[id].type >= F_REPEATED;
}

bool flag_is_list(FlagId id)
{
    return flags[id].type == F_COMMA_LIST || flag_accumulates(id);
}

bool flag_is_switch(FlagId id)
{
    const Flag *flag = &flags[id];
    return flag->type == F_BOOL || flag->type == F_TRISTATE ||
           (flag->type == F_CHOICE && str_starts_with(str_from(flag->choices), STR("true|false")));
}

const char *flag_value_form(FlagId id)
{
    static const char *const forms[] = {
        [F_BOOL] = "",
        [F_TRISTATE] = "auto|yes|no",
        [F_INT] = "NUMBER",
        [F_STRING] = "TEXT",
        [F_LABEL] = "LABEL",
        [F_COMMA_LIST] = "A,B",
        [F_REPEATED] = "TEXT",
        [F_REPEATED_COMMA] = "A,B",
        [F_REPEATED_PAIR] = "NAME=VALUE",
        [F_REPEATED_VARIABLE] = "NAME[=VALUE]",
    };
    return flags[id].type == F_CHOICE ? flags[id].choices : forms[flags[id].type];
}

static bool equal_but_for_case(Str a, Str b)
{
    if (a.len != b.len)
        return false;
    for (size_t i = 0; i < a.len; i++) {
        if (tolower((unsigned char)a.ptr[i]) != tolower((unsigned char)b.ptr[i]))
            return false;
    }
    return true;
}

/* Gives the choice as the table spells it. */
static bool find_choice(const char *choices, Str text, Str *out)
{
    for (Str rest = str_from(choices); str_next(&rest, '|', out);) {
        if (equal_but_for_case(*out, text))
            return true;
    }
    return false;
}

bool flag_parse_bool(Str text, bool *out)
{
    Str choice;
    *out = find_choice("true|yes|1|t|y", text, &choice);
    return *out || find_choice("false|no|0|f|n", text, &choice);
}

static bool refuse(const Flag *flag, Str text, const char *wanted, Diag *err)
{
    return diag_usage(err, "bad-flag-value", NO_LOC, "--%s takes %s, not '" STR_FMT "'", flag->name,
                      wanted, STR_ARG(text));
}

static bool parse_choice(Arena *arena, FlagId id, Str text, Str *out, Diag *err)
{
    const Flag *flag = &flags[id];
    bool on;
    if (flag_is_switch(id) && flag_parse_bool(text, &on))
        text = on ? STR("true") : STR("false");
    if (find_choice(flag->choices, text, out)) {
        *out = str_copy(arena, *out);
        return true;
    }
    StrList names = {0};
    for (Str rest = str_from(flag->choices), name; str_next(&rest, '|', &name);)
        vec_push(arena, &names, name);
    Str wanted = str_concat(arena, STR("one of "), str_join(arena, names, STR(", ")));
    refuse(flag, text, wanted.ptr, err);
    return diag_suggest_nearest(err, text, names);
}

/* As in Bazel, "pkg:name" starts from the workspace's root. An empty text unsets the flag. */
static bool parse_label(Arena *arena, const Flag *flag, Str text, Str *out, Diag *err)
{
    LabelParts parts;
    bool is_relative = text.len && text.ptr[0] != '/' && text.ptr[0] != '@';
    *out = is_relative ? str_concat(arena, STR("//"), text) : text;
    if (!text.len || label_split(*out, &parts, err))
        return true;
    Str reason = err->message;
    refuse(flag, text, "a label", err);
    return diag_note(err, NO_LOC, STR_FMT, STR_ARG(reason));
}

static bool parse_item(Arena *arena, FlagId id, Str text, Str *out, Diag *err)
{
    const Flag *flag = &flags[id];
    size_t equals = str_find_char(text, '=');
    int64_t number;
    bool on;
    *out = text;
    switch (flag->type) {
    case F_BOOL:
        if (!flag_parse_bool(text, &on))
            return refuse(flag, text, "true or false", err);
        *out = on ? STR("true") : STR("false");
        return true;
    case F_TRISTATE:
        if (flag_parse_bool(text, &on))
            *out = on ? STR("yes") : STR("no");
        else if (!find_choice("auto", text, out))
            return refuse(flag, text, "auto, yes or no", err);
        return true;
    case F_INT:
        if (!str_to_int(text, &number))
            return refuse(flag, text, "a whole number", err);
        *out = str_format(arena, "%lld", (long long)number);
        return true;
    case F_CHOICE:
        return parse_choice(arena, id, text, out, err);
    case F_LABEL:
        return parse_label(arena, flag, text, out, err);
    case F_REPEATED_PAIR:
        return (equals != 0 && equals != STR_NPOS) || refuse(flag, text, "NAME=VALUE", err);
    case F_REPEATED_VARIABLE:
        return (text.len && equals != 0) || refuse(flag, text, "NAME or NAME=VALUE", err);
    default:
        return true;
    }
}

bool flag_parse(Arena *arena, FlagId id, Str text, StrList *items, Diag *err)
{
    Str item;
    if (flags[id].type == F_COMMA_LIST || flags[id].type == F_REPEATED_COMMA) {
        for (Str rest = text; str_next(&rest, ',', &item);) {
            if (item.len)
                vec_push(arena, items, str_copy(arena, item));
        }
        return true;
    }
    if (!parse_item(arena, id, text, &item, err))
        return false;
    vec_push(arena, items, item);
    return true;
}
