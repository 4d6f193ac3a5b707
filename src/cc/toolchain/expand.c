#include "cc/toolchain/expand.h"

#include "cc/support/strings.h"
#include "os/thread.h"

typedef struct {
    Arena *arena;
    Command *command; /* NULL to keep all in `words` */
    StrList words;    /* not yet in the command */
    WordFilter filter;
    Diag *err;
} Expansion;

static void flush_words(Expansion *ex)
{
    if (ex->words.count == 1)
        command_add(ex->command, ex->words.items[0]);
    else if (ex->words.count)
        command_add_arg(ex->command, (Arg){.op = ARG_EACH, .operand = shared_list(ex->words)});
    ex->words.count = 0;
}

static void add_arg(Expansion *ex, Arg arg)
{
    flush_words(ex);
    command_add_arg(ex->command, arg);
}

/* A path is interned already, so by itself it is smallest as a plain word. */
static void add_file(Expansion *ex, const File *file, Str format)
{
    add_arg(ex, format.len ? (Arg){.op = ARG_FILE, .operand = value_object(file), .format = format}
                           : (Arg){.op = ARG_STRING, .text = file_path(file)});
}

static bool fail_variable(Expansion *ex, Str name, const Var *found, const char *wanted)
{
    if (found)
        return diag_set(ex->err, "bad-toolchain-variable", NO_LOC,
                        "the toolchain uses the variable '" STR_FMT "' as %s, which it is not",
                        STR_ARG(name), wanted);
    diag_set(ex->err, "bad-toolchain-variable", NO_LOC,
             "the toolchain uses the variable '" STR_FMT "', which this action does not have",
             STR_ARG(name));
    return diag_fix(ex->err, "give its flag_group expand_if_available = \"" STR_FMT "\"",
                    STR_ARG(name));
}

static bool text_of(Expansion *ex, const Variables *scope, Str name, Str *text)
{
    const Var *var = variables_find(scope, name);
    if (!var || var->kind == VAR_SEQUENCE || var->kind == VAR_STRUCT)
        return fail_variable(ex, name, var, "a string");
    if (var->kind == VAR_BOOL)
        *text = var->truth ? STR("1") : STR("0");
    else
        *text = var->kind == VAR_FILE ? file_path(var->file) : var->string;
    return true;
}

static bool fill_template(Expansion *ex, const Template *template, const Variables *scope, Str *out)
{
    *out = STR("");
    for (size_t i = 0; i < template->pieces.count; i++) {
        TemplatePiece piece = template->pieces.items[i];
        Str text = piece.text;
        if (piece.is_variable && !text_of(ex, scope, piece.text, &text))
            return false;
        *out = i ? str_concat(ex->arena, *out, text) : text;
    }
    return true;
}

static bool expand_flag(Expansion *ex, const Template *flag, const Variables *scope)
{
    if (ex->command && flag->sole_variable.len && !ex->filter.part && !ex->filter.dropped) {
        const Var *var = variables_find(scope, flag->sole_variable);
        if (var && var->kind == VAR_FILE) {
            add_file(ex, var->file, flag->format);
            return true;
        }
    }
    Str word;
    if (!fill_template(ex, flag, scope, &word))
        return false;
    if (word_filter_passes(&ex->filter, &word))
        vec_push(ex->arena, &ex->words, word);
    return true;
}

static bool is_true(Arena *arena, const Var *var)
{
    switch (var->kind) {
    case VAR_STRING:
        return var->string.len > 0;
    case VAR_BOOL:
        return var->truth;
    case VAR_SEQUENCE:
        return sequence_flatten(arena, var->sequence).count > 0;
    default:
        return true;
    }
}

static bool has_truth(Expansion *ex, const Variables *scope, Str name, bool wanted)
{
    if (!name.len)
        return true;
    const Var *var = variables_find(scope, name);
    return var && is_true(ex->arena, var) == wanted;
}

static bool group_applies(Expansion *ex, const FlagGroup *group, const Variables *scope, bool *out)
{
    *out = (!group->if_available.len || variables_find(scope, group->if_available)) &&
           (!group->if_not_available.len || !variables_find(scope, group->if_not_available)) &&
           has_truth(ex, scope, group->if_true, true) &&
           has_truth(ex, scope, group->if_false, false) &&
           (!group->if_equal.len || variables_find(scope, group->if_equal));
    if (!*out || !group->if_equal.len)
        return true;
    Str text = {0};
    if (!text_of(ex, scope, group->if_equal, &text))
        return false;
    *out = str_equal(text, group->if_equal_value);
    return true;
}

/* Recursion is bounded by MAX_GROUP_DEPTH. */
static bool expand_group(Expansion *ex, const FlagGroup *group, const Variables *scope);

static bool expand_body(Expansion *ex, const FlagGroup *group, const Variables *scope)
{
    for (size_t i = 0; i < group->flags.count; i++) {
        if (!expand_flag(ex, &group->flags.items[i], scope))
            return false;
    }
    for (size_t i = 0; i < group->groups.count; i++) {
        if (!expand_group(ex, &group->groups.items[i], scope))
            return false;
    }
    return true;
}

static bool expand_items(Expansion *ex, const FlagGroup *group, const Variables *scope,
                         VarList items)
{
    for (size_t i = 0; i < items.count; i++) {
        Binding item = {group->iterate_over, items.items[i]};
        Variables inner = {.parent = scope, .bindings = {&item, 1, 1}};
        if (!expand_body(ex, group, &inner))
            return false;
    }
    return true;
}

/* ---- Flag groups as mappers ---- */

typedef struct GroupMapper {
    ArgMapper base;
    const FlagGroup *group;
    const Projection *projection;
    uint32_t mode;
    WordPart part;
    bool usable;
    const struct GroupMapper *next; /* of the same group */
} GroupMapper;

static void map_item(const ArgMapper *self, Value item, Arena *arena, StrList *words)
{
    const GroupMapper *mapper = (const GroupMapper *)self;
    VarList items = {0};
    mapper->projection->project(item, mapper->mode, arena, &items);

    Diag err = {0};
    Expansion ex = {.arena = arena, .words = *words, .filter = {mapper->part}, .err = &err};
    bool expanded = expand_items(&ex, mapper->group, NULL, items);
    assert(expanded);
    (void)expanded;
    *words = ex.words;
}

/* A mapper cannot fail, so a group becomes one only if no shape of item makes it fail. */
static bool can_map(Arena *arena, const FlagGroup *group, const Projection *projection)
{
    VarList samples = {0};
    projection->samples(arena, &samples);
    Diag ignored = {0};
    Expansion trial = {.arena = arena, .err = &ignored};
    return flag_group_is_self_contained(group) && expand_items(&trial, group, NULL, samples);
}

/* NULL if the group must be expanded item by item. */
static const ArgMapper *mapper_for(Arena *arena, const FlagGroup *group, const Sequence *sequence,
                                   WordPart part)
{
    static OsMutex lock;
    static IntMap by_group;

    os_mutex_lock(&lock);
    MapValue *first = int_map_put(NULL, &by_group, pointer_key(group), NULL);
    const GroupMapper *mapper = first->constant;
    while (mapper && (mapper->projection != sequence->projection ||
                      mapper->mode != sequence->mode || mapper->part != part))
        mapper = mapper->next;
    if (!mapper) {
        GroupMapper made = {.base = {map_item},
                            .group = group,
                            .projection = sequence->projection,
                            .mode = sequence->mode,
                            .part = part,
                            .usable = can_map(arena, group, sequence->projection),
                            .next = first->constant};
        mapper = first->constant = arena_copy(arena_forever(), &made, sizeof made);
    }
    os_mutex_unlock(&lock);
    return mapper->usable ? &mapper->base : NULL;
}

static bool expand_sequence(Expansion *ex, const FlagGroup *group, const Variables *scope,
                            const Sequence *sequence)
{
    bool is_cheap = depset_is_empty(sequence->set) ||
                    (sequence->projection == &plain_projection && set_is_small(sequence->set));
    const ArgMapper *mapper = ex->command && !is_cheap && !ex->filter.dropped
                                  ? mapper_for(ex->arena, group, sequence, ex->filter.part)
                                  : NULL;
    if (!mapper)
        return expand_items(ex, group, scope, sequence_flatten(ex->arena, sequence));

    if (!expand_items(ex, group, scope, sequence->head))
        return false;
    add_arg(ex, (Arg){.op = ARG_EACH, .operand = sequence->set, .mapper = mapper});
    return expand_items(ex, group, scope, sequence->tail);
}

static bool expand_group(Expansion *ex, const FlagGroup *group, const Variables *scope)
{
    bool applies;
    if (!group_applies(ex, group, scope, &applies))
        return false;
    if (!applies)
        return true;
    if (!group->iterate_over.len)
        return expand_body(ex, group, scope);

    const Var *var = variables_find(scope, group->iterate_over);
    if (!var || var->kind != VAR_SEQUENCE)
        return fail_variable(ex, group->iterate_over, var, "a sequence");
    return expand_sequence(ex, group, scope, var->sequence);
}

static bool expand_groups(Expansion *ex, GroupList groups, const Variables *variables)
{
    const Regex *dropped = ex->filter.dropped;
    for (size_t i = 0; i < groups.count; i++) {
        ex->filter.dropped = groups.items[i]->is_unfiltered ? NULL : dropped;
        if (!expand_group(ex, groups.items[i], variables))
            return false;
    }
    return true;
}

bool expand_to_command(GroupList groups, const Variables *variables, WordFilter filter,
                       Command *command, Diag *err)
{
    Expansion ex = {.arena = command->arena, .command = command, .filter = filter, .err = err};
    if (!expand_groups(&ex, groups, variables))
        return false;
    flush_words(&ex);
    return true;
}

bool expand_to_words(Arena *arena, GroupList groups, const Variables *variables, StrList *words,
                     Diag *err)
{
    Expansion ex = {.arena = arena, .words = *words, .err = err};
    bool ok = expand_groups(&ex, groups, variables);
    *words = ex.words;
    return ok;
}

bool expand_env(Arena *arena, EnvList entries, const Variables *variables, StrList *env, Diag *err)
{
    Expansion ex = {.arena = arena, .err = err};
    for (size_t i = 0; i < entries.count; i++) {
        const EnvEntry *entry = entries.items[i];
        if (entry->if_available.len && !variables_find(variables, entry->if_available))
            continue;
        Str value;
        if (!fill_template(&ex, &entry->value, variables, &value))
            return false;
        vec_push(arena, env,
                 str_format(arena, STR_FMT "=" STR_FMT, STR_ARG(entry->key), STR_ARG(value)));
    }
    return true;
}
