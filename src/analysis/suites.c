#include "analysis/suites.h"

#include "analysis/failure.h"
#include "load/label_value.h"

bool target_is_test(const Target *target)
{
    return target->kind == TARGET_RULE && (target->rule_class->flags & RULE_TEST);
}

bool target_is_suite(const Target *target)
{
    return target->kind == TARGET_RULE && target->rule_class->native &&
           str_is(sym_str(target->rule_class->name), "test_suite");
}

bool tag_take_sign(Str *word)
{
    return !str_drop_prefix(word, STR("+")) && str_drop_prefix(word, STR("-"));
}

/* A suite demands all of its tags, and a test's size counts as one. */
static bool suite_takes(const Target *suite, const Target *test)
{
    ValueSpan tags = sequence_items(rule_common_attr(suite, COMMON_TAGS));
    for (size_t i = 0; i < tags.count; i++) {
        Str tag = string_str(tags.items[i]);
        if (str_is(tag, "manual"))
            continue;
        bool is_unwanted = tag_take_sign(&tag);
        if (is_unwanted == (target_has_tag(test, tag) ||
                            str_equal(string_str(rule_common_attr(test, COMMON_SIZE)), tag)))
            return false;
    }
    return true;
}

bool suite_members(Task *task, Arena *arena, const Target *suite, TargetList *out, Diag *err)
{
    size_t attr = rule_class_find_attr(suite->rule_class, SYM("tests"));
    ValueSpan labels = sequence_items(rule_attr(suite, attr));
    for (size_t i = 0; !labels.count && i < suite->package->targets.count; i++) {
        const Target *target = suite->package->targets.items[i];
        if (target_is_test(target) && !target_has_tag(target, STR("manual")) &&
            suite_takes(suite, target))
            vec_push(arena, out, target);
    }
    for (size_t i = 0; i < labels.count; i++) {
        Label label;
        value_as_label(labels.items[i], &label);
        const Target *target = load_target(task, label, err);
        if (target && !target_is_test(target) && !target_is_suite(target)) {
            diag_set(
                err, "misplaced-rule", NO_LOC,
                "in tests attribute of test_suite rule %s: %s is neither a test nor a test_suite",
                label_cstr(suite->label), label_cstr(label));
            target = NULL;
        }
        if (!target)
            return diag_locate(err, rule_attr_loc(task, suite, attr, label));
        if (target_is_suite(target) || suite_takes(suite, target))
            vec_push(arena, out, target);
    }
    return true;
}

typedef struct {
    const Target *suite;
    TargetList members;
    size_t next;
} OpenSuite;

static bool fail_suite_cycle(Arena *arena, const OpenSuite *open, size_t count, const Target *again,
                             Diag *err)
{
    size_t first = 0;
    while (open[first].suite != again)
        first++;
    LabelChain chain = {0};
    for (size_t i = first; i < count; i++)
        vec_push(arena, &chain, open[i].suite->label);
    vec_push(arena, &chain, again->label);
    return diag_set(err, DIAG_CYCLE, again->loc, "test suites form a cycle: %s",
                    chain_text(arena, chain).ptr);
}

bool suite_expand(Task *task, Arena *arena, const Target *suite, TargetList *tests, Diag *err)
{
    enum { UNSEEN, OPEN, DONE };
    IntMap states = {0};
    VEC(OpenSuite) stack = {0};
    vec_push(arena, &stack, (OpenSuite){NULL, {&suite, 1, 1}, 0});
    while (stack.count) {
        OpenSuite *top = &vec_last(&stack);
        if (top->next == top->members.count) {
            int_map_put(arena, &states, pointer_key(top->suite), NULL)->number = DONE;
            stack.count--;
            continue;
        }
        const Target *member = top->members.items[top->next++];
        MapValue *state = int_map_put(arena, &states, pointer_key(member), NULL);
        if (state->number == OPEN)
            return fail_suite_cycle(arena, stack.items, stack.count, member, err);
        if (state->number == DONE)
            continue;
        state->number = target_is_suite(member) ? OPEN : DONE;
        if (!target_is_suite(member)) {
            vec_push(arena, tests, member);
            continue;
        }
        OpenSuite open = {member};
        if (!suite_members(task, arena, member, &open.members, err))
            return false;
        vec_push(arena, &stack, open);
    }
    return true;
}
