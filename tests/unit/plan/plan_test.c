#include "plan/expand.h"
#include "plan/shape.h"
#include "plan/writer.h"
#include "support/fixture.h"

#define IDS(...) ((IdSpan){(uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / 4})
#define NO_IDS ((IdSpan){0})

/* A set of the words in `items`, which has commas between them. */
static SetId add_set(PlanWriter *w, SetOrder order, const char *items, IdSpan children)
{
    U32List ids = {0};
    for (Str rest = str_from(items), word; str_next(&rest, ',', &word);)
        vec_push(arena_forever(), &ids, plan_add_word(w, word));
    return plan_add_set(w, ITEMS_WORDS, order, (IdSpan){ids.items, ids.count}, children);
}

static bool add_action(Fixture *fx, PlanWriter *w, const char *output, const PlanArg *args,
                       size_t count, ActionId *id)
{
    FileId file = plan_add_file(w, str_from(output), strlen("out/"), FILE_OUTPUT);
    PlanAction action = {
        .outputs = plan_add_set(w, ITEMS_FILES, SET_LIST, IDS(file), NO_IDS),
        .args = plan_add_args(w, args, count),
    };
    return plan_add_action(w, &action, id, &fx->err);
}

static Plan *finish(Fixture *fx, PlanWriter *w)
{
    Str path = fixture_path(fx, "plan");
    assert_ok(plan_writer_save(w, path, &fx->err), &fx->err);
    plan_writer_free(w);
    Plan *plan = plan_open(path);
    assert_true(plan && plan_verify(plan));
    return plan;
}

static Str joined(Fixture *fx, StrList words)
{
    return str_join(fx->arena, words, STR("|"));
}

/* The expected orders are those of the diamond in Bazel's manual for depsets. */
static void sets_flatten_in_bazels_orders(void **state)
{
    Fixture *fx = *state;
    const char *expected[] = {[SET_DEFAULT] = "a|b|c|d",
                              [SET_POSTORDER] = "a|b|c|d",
                              [SET_PREORDER] = "d|b|a|c",
                              [SET_TOPOLOGICAL] = "d|b|c|a"};
    for (SetOrder order = 0; order < ARRAY_LEN(expected); order++) {
        PlanWriter *w = plan_writer_new();
        SetId a = add_set(w, order, "a", NO_IDS);
        SetId b = add_set(w, order, "b", IDS(a)), c = add_set(w, order, "c", IDS(a));
        SetId d = add_set(w, order, "d", IDS(b, c));
        Plan *plan = finish(fx, w);
        StrList words = {0};
        plan_flatten_strings(fx->arena, plan, d, &words);
        assert_str_is(joined(fx, words), expected[order]);
        plan_close(plan);
    }
}

static void a_deep_ladder_flattens_and_has_a_shape(void **state)
{
    Fixture *fx = *state;
    PlanWriter *w = plan_writer_new();
    SetId left = 0, right = 0;
    for (int i = 0; i < 100000; i++) {
        IdSpan below = IDS(left, right);
        left = add_set(w, SET_DEFAULT, "l", below);
        right = add_set(w, SET_DEFAULT, "r", below);
    }
    Plan *plan = finish(fx, w);
    StrList words = {0};
    plan_flatten_strings(fx->arena, plan, left, &words);
    assert_str_is(joined(fx, words), "l|r");
    ShapeCache *shapes = shape_cache_new(fx->arena, plan);
    assert_false(fingerprint_equal(shape_of_set(shapes, left), shape_of_set(shapes, right)));
    plan_close(plan);
}

static void arguments_move_to_a_file_only_past_the_limit(void **state)
{
    Fixture *fx = *state;
    PlanWriter *w = plan_writer_new();
    SetId words = add_set(w, SET_LIST, "x,y z,x", NO_IDS);
    const PlanArg args[] = {
        {ARG_STRING, .operand = plan_add_str(w, STR("tool"))},
        {ARG_PARAM_FILE, .style = PARAMS_GCC, .operand = 2, .format = plan_add_str(w, STR("@%s")),
         .name = plan_add_str(w, STR("out/params"))},
        {ARG_EACH, ARG_UNIQUIFY | ARG_HAS_BEFORE, .operand = words,
         .before = plan_add_str(w, STR("-I"))},
        {ARG_EACH, ARG_HAS_NAME, .name = plan_add_str(w, STR("--omitted"))},
        {ARG_JOINED, .operand = words, .format = plan_add_str(w, STR("%s%%")),
         .before = plan_add_str(w, STR("+"))},
    };
    ActionId id;
    assert_ok(add_action(fx, w, "out/a", args, ARRAY_LEN(args), &id), &fx->err);
    Plan *plan = finish(fx, w);

    PlanCommand command;
    assert_true(plan_expand(fx->arena, plan, id, &(ExpandOptions){0}, &command, &fx->err));
    assert_str_is(joined(fx, command.argv), "tool|-I|x|-I|y z|x%+y z%+x%");
    assert_true(
        plan_expand(fx->arena, plan, id, &(ExpandOptions){.length_limit = 9}, &command, &fx->err));
    assert_str_is(joined(fx, command.argv), "tool|@out/params|x%+y z%+x%");
    assert_str_is(command.param_files.items[0].content, "-I\nx\n-I\ny\\ z\n");
    plan_close(plan);
}

static Fingerprint shape_with(Fixture *fx, const char *earlier_string, const char *word)
{
    PlanWriter *w = plan_writer_new();
    add_set(w, SET_LIST, earlier_string, NO_IDS);
    ActionId id;
    PlanArg arg = {ARG_EACH, .operand = add_set(w, SET_LIST, word, NO_IDS)};
    assert_ok(add_action(fx, w, "out/a", &arg, 1, &id), &fx->err);
    Plan *plan = finish(fx, w);
    Fingerprint shape = shape_of_action(shape_cache_new(fx->arena, plan), id);
    plan_close(plan);
    return shape;
}

static void a_shape_follows_content_and_not_ids(void **state)
{
    Fixture *fx = *state;
    assert_true(fingerprint_equal(shape_with(fx, "", "a"), shape_with(fx, "p,q", "a")));
    assert_false(fingerprint_equal(shape_with(fx, "", "a"), shape_with(fx, "", "b")));
}

static void two_actions_share_an_output_only_if_they_do_the_same(void **state)
{
    Fixture *fx = *state;
    PlanWriter *w = plan_writer_new();
    PlanArg plain = {ARG_STRING, .operand = plan_add_str(w, STR("x"))};
    PlanArg same = {ARG_EACH, .operand = add_set(w, SET_LIST, "x", NO_IDS)};
    ActionId first, second;
    assert_ok(add_action(fx, w, "out/a", &plain, 1, &first), &fx->err);
    assert_ok(add_action(fx, w, "out/a", &same, 1, &second), &fx->err);
    assert_int_equal(first, second);
    assert_false(add_action(fx, w, "out/a", NULL, 0, &second));
    assert_str_has(fx->err.message, "differ in their command");

    assert_ok(add_action(fx, w, "out/a/b/c", NULL, 0, &second), &fx->err);
    assert_false(plan_writer_save(w, fixture_path(fx, "plan"), &fx->err));
    assert_str_has(fx->err.message, "'out/a' is a prefix");
    plan_writer_free(w);
}

static void a_plan_cut_or_altered_anywhere_is_refused_or_intact(void **state)
{
    Fixture *fx = *state;
    PlanWriter *w = plan_writer_new();
    ActionId id;
    assert_ok(add_action(fx, w, "out/a", NULL, 0, &id), &fx->err);
    plan_close(finish(fx, w));
    Str whole = fixture_read(fx, "plan");

    size_t accepted = 0;
    for (size_t at = 0; at < whole.len; at++) {
        assert_null(plan_open(fixture_write(fx, "cut", str_prefix(whole, at))));
        char *bytes = arena_copy(fx->arena, whole.ptr, whole.len);
        bytes[at] ^= 0x10;
        Plan *plan = plan_open(fixture_write(fx, "altered", (Str){bytes, whole.len}));
        if (plan && plan_verify(plan)) {
            assert_str_is(plan_file_path(plan, 1), "out/a");
            accepted++;
        }
        plan_close(plan);
    }
    assert_in_range(accepted, 0, 4 * 7); /* only the padding of the four tables that have any */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(sets_flatten_in_bazels_orders),
        FIXTURE_TEST(a_deep_ladder_flattens_and_has_a_shape),
        FIXTURE_TEST(arguments_move_to_a_file_only_past_the_limit),
        FIXTURE_TEST(a_shape_follows_content_and_not_ids),
        FIXTURE_TEST(two_actions_share_an_output_only_if_they_do_the_same),
        FIXTURE_TEST(a_plan_cut_or_altered_anywhere_is_refused_or_intact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
