/* Dependency files and options. */
#include "exec/depfile.h"
#include "exec/settings.h"
#include "os/machine.h"
#include "support/fixture.h"

static void dependency_files_are_read_as_compilers_write_them(void **state)
{
    Fixture *fx = *state;
    static const char *const cases[][2] = {
        {"a.o: a.c b.h\n", "a.c|b.h"},
        {"a.o: a.c \\\n b.h\\\n c.h", "a.c|b.h|c.h"},
        {"a.o: \\\r\n a.c\r\n", "a.c"},
        {"a.o \\\n a.d : a.c\n", "a.c"},
        {"a.o: a.c b.h\n\nb.h:\n", "a.c|b.h"},
        {"the\\ a.o: sub\\ dir/the\\ b.h", "sub dir/the b.h"},
        {"a.o: x\\#1.h y$$2.h", "x#1.h|y$2.h"},
        {"a.o: back\\\\\\ blank.h end\\\\ next", "back\\ blank.h|end\\|next"},
        {"C:/o/a.o: C:\\src\\a.c x:y.h", "C:\\src\\a.c|x:y.h"},
        {"a.o: caf\xc3\xa9.h", "caf\xc3\xa9.h"},
        {"", ""},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        Str text = str_from(cases[i][0]);
        StrList names = {0};
        depfile_parse(fx->arena, text, &names);
        assert_str_is(str_join(fx->arena, names, STR("|")), cases[i][1]);

        /* A file that is cut short must not be read past its end. */
        for (size_t cut = 1; cut < text.len; cut++) {
            StrList some = {0};
            depfile_parse(fx->arena, (Str){arena_copy(fx->arena, text.ptr, cut), cut}, &some);
            assert_in_range(some.count, 0, names.count);
        }
    }
}

static StrList words(const char *text)
{
    StrList list = {0};
    for (Str rest = str_from(text), word; str_next(&rest, ' ', &word);)
        vec_push(arena_forever(), &list, word);
    return list;
}

static Settings parse(Fixture *fx, ExecOptions options)
{
    Settings settings;
    assert_ok(settings_parse(fx->arena, &options, &settings, &fx->err), &fx->err);
    return settings;
}

static void amounts_may_be_relative_to_the_machine(void **state)
{
    unsigned cores = os_core_count();
    assert_int_equal(parse(*state, (ExecOptions){STR("auto")}).jobs, cores);
    assert_int_equal(parse(*state, (ExecOptions){STR("HOST_CPUS*3")}).jobs, 3 * cores);
    assert_int_equal(parse(*state, (ExecOptions){STR("HOST_CPUS-1")}).jobs, MAX(cores - 1, 1));
    assert_int_equal(parse(*state, (ExecOptions){STR("HOST_CPUS-9999")}).jobs, 1);

    Settings named = parse(*state, (ExecOptions){.local_cpu_resources = STR("9"),
                                                 .local_resources = words("gpu=2 cpu=3 gpu=4")});
    assert_true(named.budget.of[RESOURCE_CPU] == 3 && named.budget.of[2] == 4);
    Settings old = parse(*state, (ExecOptions){.local_resources = words("2048,.5,1.0")});
    assert_true(old.budget.of[RESOURCE_MEMORY] == 2048 && old.budget.of[RESOURCE_CPU] == 0.5);
}

static void the_most_particular_strategy_flag_wins(void **state)
{
    Settings settings =
        parse(*state, (ExecOptions){.spawn_strategy = words("remote worker sandboxed"),
                                    .genrule_strategy = words("standalone"),
                                    .strategy = words("CppLink=local Other=local Other="),
                                    .strategy_regexp = words("special=linux-sandbox")});
    assert_int_equal(settings_places(&settings, STR("Genrule"), STR("")).items[0], PLACE_LOCAL);
    assert_int_equal(settings_places(&settings, STR("CppLink"), STR("")).items[0], PLACE_LOCAL);
    assert_int_equal(settings_places(&settings, STR("CppLink"), STR("a special")).items[0],
                     PLACE_SANDBOX);
    Places other = settings_places(&settings, STR("Other"), STR(""));
    assert_true(other.count == 1 && other.items[0] == PLACE_SANDBOX);
}

static void test_flags_follow_label_and_timeout(void **state)
{
    Settings settings =
        parse(*state, (ExecOptions){.test = {.timeout = words("5 -1 7 8"),
                                             .runs_per_test = words("2 //a:.*@5")}});
    assert_int_equal(settings_timeout_seconds(&settings, STR("short")), 5);
    assert_int_equal(settings_timeout_seconds(&settings, STR("moderate")), 300);
    assert_int_equal(count_for_label(settings.runs, STR("//a:t"), 1), 5);
    assert_int_equal(count_for_label(settings.runs, STR("//b:t"), 1), 2);
}

static void a_bad_value_is_refused_by_its_flag(void **state)
{
    Fixture *fx = *state;
    const struct {
        ExecOptions options;
        const char *said;
    } cases[] = {
        {{.jobs = STR("many")}, "--jobs"},
        {{.jobs = STR("-1")}, "--jobs"},
        {{.local_ram_resources = STR("HOST_RAM/2")}, "--local_ram_resources"},
        {{.local_resources = words("cpu")}, "NAME=AMOUNT"},
        {{.spawn_strategy = words("remote")}, "no cluster is named"},
        {{.spawn_strategy = words("docker")}, "does not have"},
        {{.strategy = words("Genrule")}, "MNEMONIC="},
        {{.run_under = STR("gdb 'x")}, "--run_under"},
        {{.test.timeout = words("1 2")}, "--test_timeout"},
        {{.test.runs_per_test = words("0")}, "--runs_per_test"},
        {{.test.sharding_strategy = STR("forced=")}, "--test_sharding_strategy"},
        {{.spawn_strategy = words("sandboxd")}, "'sandboxd'"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        Settings settings;
        assert_false(settings_parse(fx->arena, &cases[i].options, &settings, &fx->err));
        assert_int_equal(fx->err.exit_code, EXIT_USAGE);
        assert_str_has(fx->err.message, cases[i].said);
    }
    assert_str_has(fx->err.fix, "'sandboxed'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(dependency_files_are_read_as_compilers_write_them),
        FIXTURE_TEST(amounts_may_be_relative_to_the_machine),
        FIXTURE_TEST(the_most_particular_strategy_flag_wins),
        FIXTURE_TEST(test_flags_follow_label_and_timeout),
        FIXTURE_TEST(a_bad_value_is_refused_by_its_flag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
