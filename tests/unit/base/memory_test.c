/* Arenas, tables and interning. */
#include "base/map.h"
#include "base/parallel.h"
#include "support/fixture.h"

enum { MANY = 50000 };

static void releasing_keeps_what_came_before_the_mark(void **state)
{
    Fixture *fx = *state;
    Str kept = str_copy(fx->arena, STR("kept"));
    size_t reserved = fx->arena->reserved;
    ArenaMark mark = arena_mark(fx->arena);
    for (size_t size = 1; size < 1 << 21; size *= 3)
        memset(arena_alloc_raw(fx->arena, size), 'x', size);
    arena_release(mark);
    assert_int_equal(fx->arena->reserved, reserved);
    assert_str_is(kept, "kept");
}

static void scratch_is_never_the_arena_to_keep(UNUSED void **state)
{
    ArenaMark outer = scratch_begin(NULL), inner = scratch_begin(outer.arena);
    assert_ptr_not_equal(outer.arena, inner.arena);
    arena_release(inner);
    arena_release(outer);
}

static void tables_keep_every_entry_as_they_grow(void **state)
{
    Fixture *fx = *state;
    StrMap by_text = {0};
    IntMap by_number = {0};
    for (uint32_t i = 0; i < MANY; i++) {
        str_map_put(fx->arena, &by_text, str_format(fx->arena, "%u", i), NULL)->number = i;
        int_map_put(NULL, &by_number, pair_key(i, 0), NULL)->number = i;
    }
    for (uint32_t i = 0; i < MANY; i++) {
        assert_int_equal(str_map_find(&by_text, str_format(fx->arena, "%u", i))->number, i);
        assert_int_equal(int_map_find(&by_number, pair_key(i, 0))->number, i);
    }
    assert_null(int_map_find(&by_number, 1));
    assert_true(str_map_add(fx->arena, &by_text, (Str){0}));
    assert_false(str_map_add(fx->arena, &by_text, STR("")));
    int_map_free(&by_number);
}

static void intern_pairs(void *context, size_t first, size_t end)
{
    Sym *syms = context;
    for (size_t i = first; i < end; i++) {
        ArenaMark scratch = scratch_begin(NULL);
        syms[i] = sym_intern(str_format(scratch.arena, "name %zu", i / 2));
        arena_release(scratch);
    }
}

static void threads_that_intern_one_string_get_one_sym(void **state)
{
    Fixture *fx = *state;
    Sym *syms = ARENA_ARRAY(fx->arena, Sym, MANY);
    parallel_for(MANY, 1, intern_pairs, syms);
    for (size_t i = 0; i < MANY; i += 2) {
        assert_true(sym_equal(syms[i], syms[i + 1]));
        assert_str_is(sym_str(syms[i]), str_format(fx->arena, "name %zu", i / 2).ptr);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(releasing_keeps_what_came_before_the_mark),
        FIXTURE_TEST(scratch_is_never_the_arena_to_keep),
        FIXTURE_TEST(tables_keep_every_entry_as_they_grow),
        FIXTURE_TEST(threads_that_intern_one_string_get_one_sym),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
