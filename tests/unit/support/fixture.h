/* What unit tests share: cmocka, an arena and a scratch folder that is removed afterwards. */
#ifndef THYME_TESTS_FIXTURE_H
#define THYME_TESTS_FIXTURE_H

#include "base/diag.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct {
    Arena *arena;
    Str dir; /* absolute, with no link in it */
    Diag err;
} Fixture;

int fixture_set_up(void **state);
int fixture_tear_down(void **state);

/* A row of a CMUnitTest table whose `*state` is a Fixture. */
#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, fixture_tear_down)

/* Likewise for a test that is about POSIX, and says why. cmocka passes over a row with no name. */
#ifdef _WIN32
#define POSIX_TEST(test, why) \
    {                         \
        NULL, test            \
    }
#else
#define POSIX_TEST(test, why) FIXTURE_TEST(test)
#endif

/* `name` is relative to the folder. fixture_write makes parent folders, and returns the path. */
Str fixture_path(Fixture *fx, const char *name);
Str fixture_write(Fixture *fx, const char *name, Str text);
Str fixture_read(Fixture *fx, const char *name);

#define assert_str_is(s, text) assert_string_equal(str_cstr(arena_forever(), s), text)

#define assert_str_has(s, text)                                          \
    do {                                                                 \
        Str whole_ = (s);                                                \
        if (str_find(whole_, str_from(text)) == STR_NPOS)                \
            fail_msg("'" STR_FMT "' lacks '%s'", STR_ARG(whole_), text); \
    } while (0)

/* For calls that fill `err`: shows its message if the call fails. */
#define assert_ok(call, err)                                          \
    do {                                                              \
        if (!(call))                                                  \
            fail_msg("%s: " STR_FMT, #call, STR_ARG((err)->message)); \
    } while (0)

#endif
