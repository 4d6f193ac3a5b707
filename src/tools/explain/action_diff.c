#include "tools/explain/action_diff.h"

#include "plan/expand.h"

static const char *const part_names[PART_COUNT] = {"command", "environment", "inputs", "outputs",
                                                   "requirements"};

/* A script, or the text of a file to write, is one argument. It is compared word by word. */
static StrList split_texts(Arena *arena, StrList argv)
{
    StrList words = {0};
    for (size_t i = 0; i < argv.count; i++) {
        if (str_starts_with(argv.items[i], STR("-"))) {
            vec_push(arena, &words, argv.items[i]);
            continue;
        }
        for (Str lines = argv.items[i], line; str_next(&lines, '\n', &line);)
            for (Str word; str_next(&line, ' ', &word);)
                if (word.len)
                    vec_push(arena, &words, word);
    }
    return words;
}

static void add_links(Arena *arena, const Plan *plan, SetId set, StrList *words)
{
    U32List links = {0};
    plan_flatten(arena, plan, set, &links);
    for (size_t i = 0; i < links.count; i++)
        vec_push(arena, words, plan_str(plan, plan_link(plan, links.items[i])->path));
}

static void list_parts(Arena *arena, ActionOfPlan of, StrList parts[PART_COUNT])
{
    const PlanAction *action = plan_action(of.plan, of.id);
    PlanCommand command;
    Diag ignored;
    if (plan_expand(arena, of.plan, of.id, &(ExpandOptions){.inline_params = true}, &command,
                    &ignored))
        parts[PART_COMMAND] = split_texts(arena, command.argv);
    plan_flatten_strings(arena, of.plan, action->env, &parts[PART_ENVIRONMENT]);
    plan_flatten_strings(arena, of.plan, action->inputs, &parts[PART_INPUTS]);
    plan_flatten_strings(arena, of.plan, action->prunable, &parts[PART_INPUTS]);
    add_links(arena, of.plan, action->links, &parts[PART_INPUTS]);
    add_links(arena, of.plan, action->root_links, &parts[PART_INPUTS]);
    plan_flatten_strings(arena, of.plan, action->outputs, &parts[PART_OUTPUTS]);
    plan_flatten_strings(arena, of.plan, action->exec_info, &parts[PART_REQUIREMENTS]);
}

ActionDiff action_diff(Arena *arena, ActionOfPlan before, ActionOfPlan after)
{
    StrList earlier[PART_COUNT] = {0}, later[PART_COUNT] = {0};
    list_parts(arena, before, earlier);
    list_parts(arena, after, later);
    ActionDiff diff;
    for (size_t i = 0; i < PART_COUNT; i++)
        diff.of[i] = word_changes(arena, earlier[i], later[i]);
    return diff;
}

Str action_diff_text(Arena *arena, const ActionDiff *diff)
{
    Buf text = {.arena = arena};
    for (size_t i = 0; i < PART_COUNT; i++) {
        if (!word_changes_any(&diff->of[i]))
            continue;
        buf_format(&text, "%sthe %s ", text.len ? "; " : "", part_names[i]);
        word_changes_describe(&diff->of[i], &text);
    }
    return buf_str(&text);
}

json_t *action_diff_json(const ActionDiff *diff)
{
    json_t *object = json_object();
    for (size_t i = 0; i < PART_COUNT; i++) {
        const WordChanges *changes = &diff->of[i];
        if (word_changes_any(changes))
            json_object_set_new(object, part_names[i],
                                json_pack("{soso}", "gained", json_texts(changes->gained), "lost",
                                          json_texts(changes->lost)));
    }
    return object;
}
