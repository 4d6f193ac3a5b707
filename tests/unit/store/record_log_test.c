#include "store/record_log.h"
#include "support/fixture.h"

static const char *const payloads[] = {"compile", "", "link the program"};
static const size_t ends[] = {24, 32, 56}; /* 8 of header; 8 frame each payload, padded to 8 */

static bool collect(void *context, Str payload)
{
    Str copy = str_copy(arena_forever(), payload);
    vec_push(arena_forever(), (StrList *)context, copy);
    return true;
}

/* Returns what the log held, and adds `count` of the payloads. */
static StrList open_and_add(Fixture *fx, uint32_t version, size_t count)
{
    StrList found = {0};
    RecordLog *log = record_log_open(fixture_path(fx, "log"), version, collect, &found, &fx->err);
    assert_non_null(log);
    for (size_t i = 0; i < count; i++)
        record_log_add(log, str_from(payloads[i]), (Str){0});
    assert_ok(record_log_close(log, &fx->err), &fx->err);
    return found;
}

static size_t records_before(size_t offset)
{
    size_t count = 0;
    while (count < ARRAY_LEN(ends) && ends[count] <= offset)
        count++;
    return count;
}

static void a_log_cut_at_any_byte_keeps_its_whole_records_and_takes_more(void **state)
{
    Fixture *fx = *state;
    open_and_add(fx, 1, 3);
    Str whole = fixture_read(fx, "log");
    assert_int_equal(whole.len, ends[2]);
    for (size_t cut = 0; cut <= whole.len; cut++) {
        fixture_write(fx, "log", str_prefix(whole, cut));
        size_t kept = records_before(cut);
        assert_int_equal(open_and_add(fx, 1, 1).count, kept);
        StrList found = open_and_add(fx, 1, 0);
        assert_int_equal(found.count, kept + 1);
        for (size_t i = 0; i <= kept; i++)
            assert_str_is(found.items[i], payloads[i < kept ? i : 0]);
    }
}

static void damage_to_any_byte_never_yields_a_wrong_record(void **state)
{
    Fixture *fx = *state;
    open_and_add(fx, 1, 3);
    Str whole = fixture_read(fx, "log");
    for (size_t at = 0; at < whole.len; at++) {
        char *damaged = arena_copy(fx->arena, whole.ptr, whole.len);
        damaged[at] ^= 0x40;
        fixture_write(fx, "log", (Str){damaged, whole.len});
        StrList found = open_and_add(fx, 1, 0);
        bool padding = at == 23;
        assert_int_equal(found.count, padding ? 3 : records_before(at));
        for (size_t i = 0; i < found.count; i++)
            assert_str_is(found.items[i], payloads[i]);
    }
}

static void a_log_of_another_version_opens_empty(void **state)
{
    open_and_add(*state, 1, 3);
    assert_int_equal(open_and_add(*state, 2, 1).count, 0);
    assert_int_equal(open_and_add(*state, 2, 0).count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_log_cut_at_any_byte_keeps_its_whole_records_and_takes_more),
        FIXTURE_TEST(damage_to_any_byte_never_yields_a_wrong_record),
        FIXTURE_TEST(a_log_of_another_version_opens_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
