#include "plan/expand.h"

#include "base/map.h"
#include "base/shell.h"

/* A run of arguments, which may go in a parameter file. */
typedef struct {
    const PlanArg *param_file; /* or NULL */
    StrList words;
} Segment;

typedef struct {
    Arena *arena;
    const Plan *plan;
    const ExpandOptions *options;
    Diag *err;
} Expander;

static Str apply_format(const Expander *ex, StrId format_id, Str value)
{
    if (!format_id)
        return value;
    Str format = plan_str(ex->plan, format_id);
    Buf out = {.arena = ex->arena};
    for (size_t i = 0; i < format.len; i++) {
        if (format.ptr[i] == '%' && i + 1 < format.len && format.ptr[++i] == 's')
            buf_add(&out, value);
        else
            buf_add_char(&out, format.ptr[i]);
    }
    return buf_str(&out);
}

static bool set_values(const Expander *ex, const PlanArg *arg, StrList *values)
{
    if (!(arg->flags & ARG_EXPAND_TREES) || !ex->options->list_tree ||
        plan_set(ex->plan, arg->operand)->items != ITEMS_FILES) {
        plan_flatten_strings(ex->arena, ex->plan, arg->operand, values);
        return true;
    }
    U32List files = {0};
    plan_flatten(ex->arena, ex->plan, arg->operand, &files);
    for (size_t i = 0; i < files.count; i++) {
        FileId file = files.items[i];
        if (plan_file(ex->plan, file)->kind != FILE_TREE)
            vec_push(ex->arena, values, plan_file_path(ex->plan, file));
        else if (!ex->options->list_tree(ex->options->context, file, ex->arena, values, ex->err))
            return false;
    }
    return true;
}

static bool formatted_values(const Expander *ex, const PlanArg *arg, StrList *values)
{
    if (!set_values(ex, arg, values))
        return false;
    StrMap seen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < values->count; i++) {
        if (!(arg->flags & ARG_UNIQUIFY) || str_map_add(ex->arena, &seen, values->items[i]))
            values->items[kept++] = apply_format(ex, arg->format, values->items[i]);
    }
    values->count = kept;
    return true;
}

static void add_if(const Expander *ex, bool wanted, StrId word, StrList *out)
{
    if (wanted)
        vec_push(ex->arena, out, plan_str(ex->plan, word));
}

static bool expand_set(const Expander *ex, const PlanArg *arg, StrList *out)
{
    StrList values = {0};
    if (!formatted_values(ex, arg, &values))
        return false;
    if (values.count == 0 && !(arg->flags & ARG_KEEP_IF_EMPTY))
        return true;
    add_if(ex, arg->flags & ARG_HAS_NAME, arg->name, out);
    if (arg->op == ARG_JOINED) {
        Str joined = str_join(ex->arena, values, plan_str(ex->plan, arg->before));
        vec_push(ex->arena, out, apply_format(ex, arg->after, joined));
        return true;
    }
    for (size_t i = 0; i < values.count; i++) {
        add_if(ex, arg->flags & ARG_HAS_BEFORE, arg->before, out);
        vec_push(ex->arena, out, values.items[i]);
    }
    add_if(ex, arg->flags & ARG_HAS_AFTER, arg->after, out);
    return true;
}

static bool expand_arg(const Expander *ex, const PlanArg *arg, StrList *out)
{
    if (arg->op == ARG_EACH || arg->op == ARG_JOINED)
        return expand_set(ex, arg, out);
    assert(arg->op != ARG_PARAM_FILE);
    Str value = (arg->op == ARG_FILE ? plan_file_path : plan_str)(ex->plan, arg->operand);
    if (arg->op == ARG_FAILURE)
        return diag_set(ex->err, "bad-command-line", NO_LOC, STR_FMT, STR_ARG(value));
    add_if(ex, arg->flags & ARG_HAS_NAME, arg->name, out);
    vec_push(ex->arena, out, apply_format(ex, arg->format, value));
    return true;
}

/* Turns the words from `first` on into one: "--flag=value value". */
static void merge_into_line(Arena *arena, StrList *words, size_t first)
{
    if (words->count < first + 2)
        return;
    StrList values = {words->items + first + 1, words->count - first - 1};
    Str flag = words->items[first], joined = str_join(arena, values, STR(" "));
    words->items[first] =
        flag.len ? str_format(arena, STR_FMT "=" STR_FMT, STR_ARG(flag), STR_ARG(joined)) : joined;
    words->count = first + 1;
}

/* Expands the segment that starts at `*at`, and moves past it. */
static bool expand_segment(const Expander *ex, const PlanArg *args, size_t count, size_t *at,
                           Segment *out)
{
    if (args[*at].op == ARG_PARAM_FILE) {
        out->param_file = &args[(*at)++];
        count = *at + out->param_file->operand;
    }
    for (; *at < count && args[*at].op != ARG_PARAM_FILE; ++*at) {
        size_t first = out->words.count;
        if (!expand_arg(ex, &args[*at], &out->words))
            return false;
        if (out->param_file && out->param_file->style == PARAMS_FLAG_PER_LINE)
            merge_into_line(ex->arena, &out->words, first);
    }
    return true;
}

static void gcc_quote(Buf *out, Str word)
{
    if (word.len == 0)
        buf_add(out, STR("''"));
    for (size_t i = 0; i < word.len; i++) {
        if (word.ptr[i] && strchr("'\"\\ \t\r\n\f\v", word.ptr[i]))
            buf_add_char(out, '\\');
        buf_add_char(out, word.ptr[i]);
    }
}

/* Backslashes are plain, except in front of a quote. */
static void windows_quote(Buf *out, Str word)
{
    bool is_plain = word.len > 0;
    for (size_t i = 0; i < word.len; i++)
        is_plain &= !strchr("\" \t\r\n\f\v", word.ptr[i]);
    if (is_plain) {
        buf_add(out, word);
        return;
    }
    buf_add_char(out, '"');
    size_t backslashes = 0;
    for (size_t i = 0; i <= word.len; i++) {
        char c = i < word.len ? word.ptr[i] : '"';
        for (size_t more = c == '"' ? backslashes + (i < word.len) : 0; more; more--)
            buf_add_char(out, '\\');
        backslashes = c == '\\' ? backslashes + 1 : 0;
        buf_add_char(out, c);
    }
}

static bool is_ascii(StrList words)
{
    for (size_t i = 0; i < words.count; i++) {
        for (size_t j = 0; j < words.items[i].len; j++) {
            if (words.items[i].ptr[j] & 0x80)
                return false;
        }
    }
    return true;
}

static Str param_file_content(Arena *arena, ParamStyle style, StrList words)
{
    void (*add)(Buf *, Str) = style == PARAMS_SHELL     ? shell_quote
                              : style == PARAMS_GCC     ? gcc_quote
                              : style == PARAMS_WINDOWS ? windows_quote
                                                        : buf_add;
    Buf out = {.arena = arena};
    /* Without this mark, Microsoft's tools read the file in the machine's code page. */
    if (style == PARAMS_WINDOWS && !is_ascii(words))
        buf_add(&out, STR("\xef\xbb\xbf"));
    for (size_t i = 0; i < words.count; i++) {
        add(&out, words.items[i]);
        buf_add_char(&out, '\n');
    }
    return buf_str(&out);
}

static void move_to_file(const Expander *ex, const Segment *segment, PlanCommand *out)
{
    const PlanArg *arg = segment->param_file;
    ParamFile file = {.path = plan_str(ex->plan, arg->name)};
    vec_push(ex->arena, &out->argv, apply_format(ex, arg->format, file.path));
    for (size_t i = 0; i < segment->words.count; i++) {
        Str word = segment->words.items[i];
        bool stays = arg->style == PARAMS_FLAG_PER_LINE && !str_starts_with(word, STR("--"));
        StrList *list = stays ? &out->argv : &file.args;
        vec_push(ex->arena, list, word);
    }
    file.content = param_file_content(ex->arena, arg->style, file.args);
    vec_push(ex->arena, &out->param_files, file);
}

static size_t command_length(StrList words)
{
    size_t length = words.count;
    for (size_t i = 0; i < words.count; i++)
        length += words.items[i].len;
    return length;
}

bool plan_expand(Arena *arena, const Plan *plan, ActionId id, const ExpandOptions *options,
                 PlanCommand *out, Diag *err)
{
    const Expander ex = {arena, plan, options, err};
    const PlanAction *action = plan_action(plan, id);
    VEC(Segment) segments = {0};
    size_t length = 0;
    for (size_t at = 0; at < action->args.count;) {
        Segment segment = {0};
        if (!expand_segment(&ex, plan_args(plan, action), action->args.count, &at, &segment))
            return false;
        length += command_length(segment.words);
        vec_push(arena, &segments, segment);
    }

    *out = (PlanCommand){0};
    bool too_long = options->length_limit && length > options->length_limit;
    for (const Segment *segment = segments.items; segments.count-- > 0; segment++) {
        const PlanArg *file = options->inline_params ? NULL : segment->param_file;
        if (file && action->kind == ACTION_WRITE) {
            vec_push(arena, &out->argv, param_file_content(arena, file->style, segment->words));
        } else if (file && (too_long || file->flags & ARG_ALWAYS)) {
            move_to_file(&ex, segment, out);
        } else {
            for (size_t i = 0; i < segment->words.count; i++)
                vec_push(arena, &out->argv, segment->words.items[i]);
        }
    }
    return true;
}

/* A set's own items come before those of its children, which are mostly tools. */
static Str first_path(const Plan *plan, SetId files)
{
    while (files && plan_set_items(plan, files).count == 0)
        files = plan_set_children(plan, files).items[0];
    FileId file = files ? plan_set_items(plan, files).items[0] : 0;
    return str_skip(plan_file_path(plan, file), plan_file(plan, file)->root_len);
}

Str plan_action_message(Arena *arena, const Plan *plan, ActionId id)
{
    const PlanAction *action = plan_action(plan, id);
    Str message = plan_str(plan, action->message);
    if (message.len == 0)
        message = str_concat(arena, plan_str(plan, action->mnemonic), STR(" %{output}"));
    Str label = plan_str(plan, plan_target(plan, action->owner)->label);
    message = str_replace(arena, message, STR("%{label}"), label);
    message = str_replace(arena, message, STR("%{output}"), first_path(plan, action->outputs));
    return str_replace(arena, message, STR("%{input}"), first_path(plan, action->inputs));
}
