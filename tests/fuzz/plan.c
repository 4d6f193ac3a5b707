/* A sound plan, edited as fuzz_edit says and with its checksum put right. If it passes plan_verify,
 * every id in it must be safe to follow. */
#include "fuzz.h"
#include "plan/expand.h"
#include "plan/format.h"
#include "plan/shape.h"
#include "plan/writer.h"

#define IDS(...) ((IdSpan){(uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / 4})

static Str sound_plan(Arena *arena)
{
    PlanWriter *w = plan_writer_new();
    StrId text = plan_add_str(w, STR("-%s%{input}"));
    FileId source = plan_add_file(w, STR("external/r/a"), 0, FILE_SOURCE);
    FileId output = plan_add_file(w, STR("out/b"), strlen("out/"), FILE_OUTPUT);
    SetId leaf = plan_add_set(w, ITEMS_FILES, SET_DEFAULT, IDS(source), (IdSpan){0});
    SetId files = plan_add_set(w, ITEMS_FILES, SET_TOPOLOGICAL, (IdSpan){0}, IDS(leaf));
    SetId words = plan_add_word_list(w, (StrList){(Str[]){STR_INIT("A=b c")}, 1});
    SetId links = plan_add_set(w, ITEMS_LINKS, SET_LIST, IDS(plan_add_link(w, STR("l"), source)),
                               (IdSpan){0});
    const PlanArg args[] = {{ARG_FILE, .operand = source},
                            {ARG_PARAM_FILE, ARG_ALWAYS, .operand = 2, .name = text},
                            {ARG_EACH, ARG_UNIQUIFY, .operand = files, .format = text},
                            {ARG_JOINED, .operand = words, .before = text}};
    TargetId owner =
        plan_add_target(w, &(PlanTarget){text, .deps = plan_add_ids(w, IDS(1)), .files = files,
                                         .env = words, .package.links = links});
    plan_add_requested(w, owner);
    PlanAction action = {.message = text,
                         .owner = owner,
                         .inputs = files,
                         .outputs =
                             plan_add_set(w, ITEMS_FILES, SET_LIST, IDS(output), (IdSpan){0}),
                         .env = words,
                         .links = links,
                         .args = plan_add_args(w, args, ARRAY_LEN(args))};
    Str path = fuzz_write(arena, "plan", STR("")), bytes = {0};
    Diag err;
    bool ok = plan_add_action(w, &action, &(ActionId){0}, &err) &&
              plan_writer_save(w, path, &err) && fs_read(arena_forever(), path, &bytes, &err);
    assert(ok);
    plan_writer_free(w);
    return bytes;
}

static void follow_set(Arena *arena, const Plan *plan, SetId set, SetItems kind)
{
    U32List items = {0};
    plan_flatten(arena, plan, set, &items);
    for (size_t i = 0; i < items.count; i++) {
        if (kind == ITEMS_FILES)
            fuzz_touch(plan_file_short_path(arena, plan, items.items[i]));
        else if (kind == ITEMS_LINKS)
            fuzz_touch(plan_file_path(plan, plan_link(plan, items.items[i])->file));
        else
            plan_words(plan, items.items[i]);
    }
}

static void follow_target(Arena *arena, const Plan *plan, TargetId id)
{
    const PlanTarget *target = plan_target(plan, id);
    assert(strlen(plan_str(plan, target->label).ptr) <= plan_str(plan, target->label).len);
    follow_set(arena, plan, target->files, ITEMS_FILES);
    follow_set(arena, plan, target->env, ITEMS_WORDS);
    follow_set(arena, plan, target->package.links, ITEMS_LINKS);
    plan_action(plan, plan_file(plan, target->executable)->producer);
    IdSpan deps = plan_ids(plan, target->deps);
    for (size_t i = 0; i < deps.count; i++)
        plan_target(plan, deps.items[i]);
}

static void follow_plan(Arena *arena, const Plan *plan)
{
    ShapeCache *shapes = shape_cache_new(arena, plan);
    for (ActionId id = 1; id < plan_action_count(plan); id++) {
        PlanCommand command;
        Diag err = {0};
        bool ok = plan_expand(arena, plan, id, &(ExpandOptions){0}, &command, &err);
        fuzz_touch(ok ? str_join(arena, command.argv, STR(" ")) : err.message);
        fuzz_touch(plan_action_message(arena, plan, id));
        shape_of_action(shapes, id);
        follow_set(arena, plan, plan_action(plan, id)->inputs, ITEMS_FILES);
        follow_set(arena, plan, plan_action(plan, id)->links, ITEMS_LINKS);
    }
    for (size_t i = 0; i < plan_requested(plan).count; i++)
        follow_target(arena, plan, plan_requested(plan).items[i]);
    follow_set(arena, plan, plan_info(plan)->repositories, ITEMS_WORDS);
}

void fuzz_plan(Arena *arena, Str input)
{
    static Str sound;
    if (!sound.len)
        sound = sound_plan(arena);
    Buf file = fuzz_edit(arena, sound, input);
    Plan *plan = plan_open(fuzz_write(arena, "plan", buf_str(&file)));
    if (plan)
        plan->id = plan_checksum(plan);
    bool is_sound = plan && plan_verify(plan);
    assert(is_sound || input.len);
    if (is_sound)
        follow_plan(arena, plan);
    plan_close(plan);
}
