#include "cc/toolchain/selection.h"

#include "support/fixture.h"

enum { FEATURES = 6, ROUNDS = 2000 };

static const char *const names[FEATURES] = {"a", "b", "c", "d", "e", "f"};

static uint32_t next_random(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 16;
}

/* A set of features is a bit mask. */
static uint32_t random_set(uint32_t *seed, int sparseness)
{
    uint32_t set = (1 << FEATURES) - 1;
    while (sparseness--)
        set &= next_random(seed);
    return set;
}

static StrList names_of(Arena *arena, uint32_t set)
{
    StrList list = {0};
    for (int i = 0; i < FEATURES; i++) {
        if (set >> i & 1)
            vec_push(arena, &list, str_from(names[i]));
    }
    return list;
}

typedef struct {
    uint32_t requested, implies[FEATURES], requires[FEATURES];
} Puzzle;

/* Each member has what it implies and requires, and is reached from a requested member. */
static bool is_sound(const Puzzle *puzzle, uint32_t set)
{
    uint32_t reached = set & puzzle->requested, needed = 0;
    for (int step = 0; step < FEATURES * FEATURES; step++) {
        int i = step % FEATURES;
        reached |= reached >> i & 1 ? puzzle->implies[i] : 0;
        needed |= set >> i & 1 ? puzzle->implies[i] | puzzle->requires[i] : 0;
    }
    return reached == set && !(needed & ~set);
}

static uint32_t selected(Fixture *fx, const Puzzle *puzzle)
{
    CcConfig config = {0};
    for (int i = 0; i < FEATURES; i++) {
        Selectable feature = {.name = str_from(names[i]),
                              .implies = names_of(fx->arena, puzzle->implies[i])};
        FeatureTest test = {names_of(fx->arena, puzzle->requires[i])};
        vec_push(fx->arena, &feature.requires, test);
        vec_push(fx->arena, &config.selectables, feature);
    }
    assert_ok(cc_config_finish(&config, &fx->err), &fx->err);
    const bool *on = cc_selection_make(fx->arena, &config, names_of(fx->arena, puzzle->requested),
                                       (StrList){0}, &fx->err);
    assert_non_null(on);
    uint32_t set = 0;
    for (int i = 0; i < FEATURES; i++)
        set |= (uint32_t)on[i] << i;
    return set;
}

static void the_largest_sound_set_of_features_is_chosen(void **state)
{
    uint32_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        Puzzle puzzle = {.requested = random_set(&seed, 1)};
        for (int i = 0; i < FEATURES; i++) {
            puzzle.implies[i] = random_set(&seed, 3);
            puzzle.requires[i] = random_set(&seed, 3);
        }
        uint32_t largest = 0; /* the union of sound sets is sound */
        for (uint32_t set = 0; set < 1 << FEATURES; set++)
            largest |= is_sound(&puzzle, set) ? set : 0;
        assert_int_equal(selected(*state, &puzzle), largest);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_largest_sound_set_of_features_is_chosen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
