#include "action/set_writer.h"
#include "plan/expand.h"
#include "support/fixture.h"

static uint32_t next_random(uint32_t *seed, uint32_t limit)
{
    *seed = *seed * 1664525U + 1013904223U;
    return (*seed >> 16) % limit;
}

static size_t map_calls;

/* Gives no word, one or two, and the same words for different items. */
static void map_by_length(const ArgMapper *self UNUSED, Value item, Arena *arena, StrList *words)
{
    map_calls++;
    Str text = string_str(item);
    for (size_t i = 0; i < text.len % 3; i++)
        vec_push(arena, words, str_prefix(text, 1));
}

static const ArgMapper by_length = {map_by_length};

enum { NODES = 200, LETTERS = 3, LENGTHS = 6 };

/* Each item is a new string, so equal items lie at different addresses. */
static void make_random_depsets(uint32_t seed, Value nodes[NODES])
{
    for (uint32_t n = 0; n < NODES; n++) {
        Value items[6], children[3];
        size_t item_count = next_random(&seed, ARRAY_LEN(items) + 1);
        size_t child_count = n ? next_random(&seed, ARRAY_LEN(children) + 1) : 0;
        for (size_t i = 0; i < item_count; i++) {
            char text[LENGTHS];
            memset(text, 'a' + (int)next_random(&seed, LETTERS), sizeof text);
            items[i] = string_new(heap_frozen(), (Str){text, next_random(&seed, LENGTHS)});
        }
        for (size_t i = 0; i < child_count; i++)
            children[i] = nodes[next_random(&seed, n)];
        DepsetOrder order = (DepsetOrder)next_random(&seed, ORDER_TOPOLOGICAL + 1);
        nodes[n] = depset_new(heap_frozen(), order, items, item_count, children, child_count);
    }
}

static Plan *finish(Fixture *fx, PlanWriter *writer, SetWriter *sets)
{
    Str path = fixture_path(fx, "plan");
    assert_ok(plan_writer_save(writer, path, &fx->err), &fx->err);
    set_writer_free(sets);
    plan_writer_free(writer);
    Plan *plan = plan_open(path);
    assert_true(plan && plan_verify(plan));
    return plan;
}

static void check_words(Fixture *fx, const Plan *plan, SetId set, Value depset, bool mapped)
{
    StrList expected = {0}, found = {0};
    ValueList flat = depset_flatten(fx->arena, depset);
    for (size_t i = 0; i < flat.count; i++) {
        if (mapped)
            map_by_length(NULL, flat.items[i], fx->arena, &expected);
        else
            vec_push(fx->arena, &expected, string_str(flat.items[i]));
    }
    plan_flatten_strings(fx->arena, plan, set, &found);
    assert_int_equal(found.count, expected.count);
    assert_str_is(str_join(fx->arena, found, STR("|")),
                  str_join(fx->arena, expected, STR("|")).ptr);
}

static void a_written_set_flattens_as_its_depset_does(void **state)
{
    Fixture *fx = *state;
    for (uint32_t seed = 1; seed <= 5; seed++) {
        Value nodes[NODES];
        make_random_depsets(seed, nodes);
        PlanWriter *writer = plan_writer_new();
        SetWriter *sets = set_writer_new(NULL, writer);
        SetId plain[NODES], mapped[NODES];
        map_calls = 0;
        for (size_t n = NODES; n-- > 0;) {
            plain[n] = set_writer_words(sets, nodes[n]);
            ArgDetail arg = {.operand = nodes[n], .mapper = &by_length};
            mapped[n] = set_writer_operand(sets, &arg).id;
        }
        assert_int_equal(map_calls, 1 + LETTERS * (LENGTHS - 1));

        Plan *plan = finish(fx, writer, sets);
        for (size_t n = 0; n < NODES; n++) {
            check_words(fx, plan, plain[n], nodes[n], false);
            check_words(fx, plan, mapped[n], nodes[n], true);
        }
        plan_close(plan);
    }
}

static void a_deep_ladder_is_written_once_for_each_node(void **state)
{
    enum { DEPTH = 100000 };
    Fixture *fx = *state;
    Value rungs[2] = {VALUE_UNSET, VALUE_UNSET};
    for (int i = 0; i < DEPTH; i++) {
        Value file = value_object(file_host(str_format(fx->arena, "/%d", i)));
        rungs[i % 2] = depset_new(heap_frozen(), ORDER_DEFAULT, &file, 1, rungs, 2);
    }
    PlanWriter *writer = plan_writer_new();
    SetWriter *sets = set_writer_new(NULL, writer);
    SetId top = set_writer_files(sets, rungs[(DEPTH - 1) % 2]);
    Plan *plan = finish(fx, writer, sets);

    assert_int_equal(plan_set_count(plan), 1 + DEPTH);
    U32List files = {0};
    plan_flatten(fx->arena, plan, top, &files);
    assert_int_equal(files.count, DEPTH);
    plan_close(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_written_set_flattens_as_its_depset_does),
        FIXTURE_TEST(a_deep_ladder_is_written_once_for_each_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
