#include "options/parse.h"
#include "support/fixture.h"

/* `line` is split at spaces. */
static const Options *try_parse(Fixture *fx, const char *rc, const char *line)
{
    fixture_write(fx, ".bazelrc", str_from(rc));
    OptionsInput input = {.workspace = fx->dir, .working_dir = fx->dir};
    for (Str rest = str_from(line), word; str_next(&rest, ' ', &word);)
        vec_push(arena_forever(), &input.words, str_copy(arena_forever(), word));
    const Options *options = options_parse(&input, &fx->err);
    return options && options_check_supported(options, &fx->err) ? options : NULL;
}

static const Options *parse(Fixture *fx, const char *rc, const char *line)
{
    const Options *options = try_parse(fx, rc, line);
    assert_ok(options, &fx->err);
    return options;
}

static const char *joined(Fixture *fx, StrList items)
{
    return str_join(fx->arena, items, STR(" ")).ptr;
}

static void every_spelling_gives_the_canonical_value(void **state)
{
    Fixture *fx = *state;
    const struct {
        const char *line;
        FlagId id;
        const char *value;
    } samples[] = {
        {"build", FLAG_KEEP_GOING, "false"},
        {"build -k", FLAG_KEEP_GOING, "true"},
        {"build -k -k-", FLAG_KEEP_GOING, "false"},
        {"build --keep_going=YES", FLAG_KEEP_GOING, "true"},
        {"build -k --nokeep_going", FLAG_KEEP_GOING, "false"},
        {"build -c opt", FLAG_COMPILATION_MODE, "opt"},
        {"build --compilation_mode DBG", FLAG_COMPILATION_MODE, "dbg"},
        {"build --nocache_test_results", FLAG_CACHE_TEST_RESULTS, "no"},
        {"build -s", FLAG_SUBCOMMANDS, "true"},
        {"build --subcommands=pretty_print", FLAG_SUBCOMMANDS, "pretty_print"},
        {"build --copt -O1 --copt=--copt=a,b", FLAG_COPT, "-O1 --copt=a,b"},
        {"build --test_tag_filters=a --test_tag_filters=b,-c", FLAG_TEST_TAG_FILTERS, "b -c"},
        {"build --test_tag_filters=a --test_tag_filters=", FLAG_TEST_TAG_FILTERS, ""},
        {"build --deleted_packages=a,b --deleted_packages=c", FLAG_DELETED_PACKAGES, "a b c"},
        {"build --host_platform=p:linux", FLAG_HOST_PLATFORM, "//p:linux"},
        {"build --experimental_distdir=d", FLAG_DISTDIR, "d"},
        {"clean --expunge_async", FLAG_EXPUNGE, "true"},
        {"--output_base /x build", FLAG_OUTPUT_BASE, "/x"},
    };
    for (size_t i = 0; i < ARRAY_LEN(samples); i++)
        assert_string_equal(joined(fx, options_list(parse(fx, "", samples[i].line), samples[i].id)),
                            samples[i].value);
}

static void lines_apply_from_the_general_to_the_particular(void **state)
{
    Fixture *fx = *state;
    const char *rc = "test --copt=test\n"
                     "build --copt=build --config=a --copt=after\n"
                     "common --copt=common --script_path=unused\n"
                     "always --copt=always\n"
                     "run --copt=run\n"
                     "test:a --copt=test-a\n"
                     "build:a --copt=a --config=b\n"
                     "common:b --copt=b\n";
    assert_string_equal(joined(fx, options_list(parse(fx, rc, "test --copt=line"), FLAG_COPT)),
                        "always common build a b test-a after test line");
    assert_string_equal(joined(fx, options_list(parse(fx, rc, "build"), FLAG_COPT)),
                        "always common build a b after");
    assert_null(try_parse(fx, rc, "version"));
    assert_int_equal(fx->err.loc.line, 4);
}

static void the_platform_config_goes_where_it_is_last_enabled(void **state)
{
    Fixture *fx = *state;
    const char *rc = "build --copt=1 --enable_platform_specific_config --copt=2\n"
                     "build:linux --copt=host\nbuild:windows --copt=host\n";
    const char *samples[][2] = {
        {"build", "1 host 2"},
        {"build --enable_platform_specific_config --copt=3", "1 2 host 3"},
        {"build --noenable_platform_specific_config", "1 2"},
    };
    for (size_t i = 0; i < ARRAY_LEN(samples); i++)
        assert_string_equal(joined(fx, options_list(parse(fx, rc, samples[i][0]), FLAG_COPT)),
                            samples[i][1]);
}

static void a_use_remembers_its_place_and_its_configs(void **state)
{
    const Options *options =
        parse(*state, "build:outer --config=inner\nbuild:inner -c opt", "build --config=outer");
    const OptionUse *use = &vec_last(&options_expansion(options)->uses);
    assert_int_equal(use->id, FLAG_COMPILATION_MODE);
    assert_int_equal(options_loc(options, FLAG_COMPILATION_MODE).line, 2);
    assert_int_equal(use->loc.column, 13);
    assert_str_is(use->config->name, "inner");
    assert_int_equal(use->config->named_at.line, 1);
    assert_str_is(use->config->outer->name, "outer");
    assert_null(use->config->outer->outer);
}

static void arguments_come_from_rc_lines_too(void **state)
{
    Fixture *fx = *state;
    const Options *options = parse(fx, "build //rc\nbuild:some -k -- //a/... -//a/b",
                                   "build --config=some //line -- --copt");
    assert_string_equal(joined(fx, options_expansion(options)->arguments),
                        "//rc //line --copt //a/... -//a/b");
}

static void build_settings_are_kept_in_order(void **state)
{
    Fixture *fx = *state;
    const Options *options = parse(fx, "build --flag_alias=cuda=@gpu//:on",
                                   "build --//a:b=1=2 --no//a:c --@r//:d --nocuda --cuda=x");
    size_t count;
    const StarlarkFlag *flags = options_starlark_flags(options, &count);
    StrList seen = {0};
    for (size_t i = 0; i < count; i++)
        vec_push(fx->arena, &seen,
                 str_format(fx->arena, "%s[%s]", flags[i].label.ptr,
                            flags[i].has_value ? flags[i].value.ptr : ""));
    assert_string_equal(joined(fx, seen),
                        "//a:b[1=2] //a:c[false] @r//:d[] @gpu//:on[false] @gpu//:on[x]");
}

static void mistakes_get_a_name_a_line_and_a_fix(void **state)
{
    Fixture *fx = *state;
    const struct {
        const char *rc, *line, *name;
        uint32_t at;
        const char *fix;
    } samples[] = {
        {"\nbuild --keep_gonig", "build", "unknown-flag", 2, "--keep_going"},
        {"", "build --nokeepgoing", "unknown-flag", 0, "--nokeep_going"},
        {"common --remote_timeuot=1", "build", "unknown-flag", 1, "--remote_timeout"},
        {"", "build //... -//a", "unknown-flag", 0, "after --"},
        {"startup build", "build", "unknown-flag", 1, ""},
        {"", "biuld", "unknown-command", 0, "build"},
        {"build -c optt", "build", "bad-flag-value", 1, "opt"},
        {"build --define=NAME", "build", "bad-flag-value", 1, ""},
        {"build --show_result=all", "build", "bad-flag-value", 1, ""},
        {"", "build --nocopt", "bad-flag-value", 0, "--copt=VALUE"},
        {"", "build --nokeep_going=1", "bad-flag-value", 0, "--keep_going=VALUE"},
        {"build --flag_alias=a=b", "build", "bad-flag-value", 1, "//package:setting"},
        {"build --copt", "build", "missing-flag-value", 1, "--copt=VALUE"},
        {"", "build --output_base=/x", "misplaced-flag", 0, "before the command"},
        {"", "-k build", "misplaced-flag", 0, "after the command"},
        {"startup --nohome_rc", "build", "misplaced-flag", 1, "command line"},
        {"build:cuda -k\nbuild --config=cdua", "build", "undefined-config", 2, "cuda"},
        {"test:only -k", "build --config=only", "undefined-config", 0, ""},
        {"build:a --config=b\nbuild:b --config=a", "build --config=a", "config-cycle", 2, ""},
        {"build:r --bes_backend=x", "build --config=r", "unsupported-flag", 1, "--bes_backend="},
        {"", "build --noenforce_constraints", "unsupported-flag", 0, "_constraints=true"},
    };
    for (size_t i = 0; i < ARRAY_LEN(samples); i++) {
        assert_null(try_parse(fx, samples[i].rc, samples[i].line));
        assert_string_equal(fx->err.name, samples[i].name);
        assert_int_equal(fx->err.exit_code, EXIT_USAGE);
        assert_int_equal(fx->err.loc.line, samples[i].at);
        if (*samples[i].fix)
            assert_str_has(fx->err.fix, samples[i].fix);
    }
}

static void only_the_final_value_of_a_fixed_flag_counts(void **state)
{
    const char *rc = "startup --host_jvm_args -Xmx1g --batch\n"
                     "build --bes_backend=/x --javacopt -g --incompatible_new_actions_api=1\n"
                     "build:unused --remote_executor=grpc://x --no_such_flag";
    assert_null(try_parse(*state, rc, "build"));
    assert_int_equal(options_expansion(parse(*state, rc, "build --bes_backend="))->arguments.count,
                     0);
}

static void configs_cannot_grow_without_bound(void **state)
{
    Fixture *fx = *state;
    Buf deep = {.arena = fx->arena}, wide = {.arena = fx->arena};
    for (int i = 0; i <= MAX_CONFIG_DEPTH; i++)
        buf_format(&deep, "build:c%d --config=c%d\n", i, i + 1);
    for (int i = 0; i < 40; i++)
        buf_format(&wide, "build:c%d --config=c%d --config=c%d\n", i, i + 1, i + 1);
    buf_add(&wide, STR("build:c40\n"));
    assert_null(try_parse(fx, buf_str(&deep).ptr, "build --config=c0"));
    assert_string_equal(fx->err.name, "config-too-deep");
    assert_null(try_parse(fx, buf_str(&wide).ptr, "build --config=c0"));
    assert_string_equal(fx->err.name, "config-too-large");
}

static void only_what_shapes_the_plan_changes_its_fingerprint(void **state)
{
    Fixture *fx = *state;
    const char *distinct[] = {"build",
                              "build --copt=a --copt=b",
                              "build --copt=b --copt=a",
                              "build --copt=ab",
                              "build --cxxopt=ab",
                              "build --//a:b",
                              "build --//a:b=true",
                              "build --era=7.1"};
    Fingerprint seen[ARRAY_LEN(distinct)];
    for (size_t i = 0; i < ARRAY_LEN(distinct); i++) {
        seen[i] = options_plan_fingerprint(parse(fx, "", distinct[i]));
        for (size_t j = 0; j < i; j++)
            assert_false(fingerprint_equal(seen[i], seen[j]));
    }
    const Options *same = parse(fx, "build:x --copt=ab", "build -k -j 3 --config=x --color=no");
    assert_true(fingerprint_equal(options_plan_fingerprint(same), seen[3]));
}

static void a_flag_overrides_its_era(void **state)
{
    Fixture *fx = *state;
    assert_false(options_era_has(parse(fx, "", "build"), ERA_EMPTY_GLOB_FAILS));
    assert_true(options_era_has(parse(fx, "", "--era=8 build"), ERA_EMPTY_GLOB_FAILS));
    const char *words[] = {"build", "--era=8", "--noincompatible_disallow_empty_glob", NULL};
    assert_false(options_era_has(options_from_words(words, &fx->err), ERA_EMPTY_GLOB_FAILS));
}

static void modules_are_off_in_a_workspace_without_a_module_file(void **state)
{
    Fixture *fx = *state;
    const Options *without = parse(fx, "", "build");
    assert_false(options_era_has(without, ERA_MODULES));
    assert_true(options_era_has(parse(fx, "", "build --enable_bzlmod"), ERA_MODULES));
    fixture_write(fx, "MODULE.bazel", STR(""));
    const Options *with = parse(fx, "", "build");
    assert_true(options_era_has(with, ERA_MODULES));
    assert_false(
        fingerprint_equal(options_plan_fingerprint(with), options_plan_fingerprint(without)));
}

static void each_row_is_unique_and_its_default_canonical(void **state)
{
    Fixture *fx = *state;
    for (FlagId id = 0, found; id < FLAG_COUNT; id++) {
        const Flag *flag = flag_info(id);
        assert_true(flag_find(str_from(flag->name), &found));
        assert_int_equal(found, id);
        assert_true(!flag_find_short(flag->short_name, &found) || found == id);
        StrList items = {0};
        if (!flag->default_text || flag_is_list(id))
            continue;
        assert_ok(flag_parse(fx->arena, id, str_from(flag->default_text), &items, &fx->err),
                  &fx->err);
        assert_str_is(items.items[0], flag->default_text);
    }
    StrMap names = {0};
    ForeignFlag foreign;
    for (ForeignCursor at = {0}; foreign_next(&at, &foreign);)
        assert_true(foreign.name.len && str_map_add(fx->arena, &names, foreign.name));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_spelling_gives_the_canonical_value),
        FIXTURE_TEST(lines_apply_from_the_general_to_the_particular),
        FIXTURE_TEST(the_platform_config_goes_where_it_is_last_enabled),
        FIXTURE_TEST(a_use_remembers_its_place_and_its_configs),
        FIXTURE_TEST(arguments_come_from_rc_lines_too),
        FIXTURE_TEST(build_settings_are_kept_in_order),
        FIXTURE_TEST(mistakes_get_a_name_a_line_and_a_fix),
        FIXTURE_TEST(only_the_final_value_of_a_fixed_flag_counts),
        FIXTURE_TEST(configs_cannot_grow_without_bound),
        FIXTURE_TEST(only_what_shapes_the_plan_changes_its_fingerprint),
        FIXTURE_TEST(a_flag_overrides_its_era),
        FIXTURE_TEST(modules_are_off_in_a_workspace_without_a_module_file),
        FIXTURE_TEST(each_row_is_unique_and_its_default_canonical),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
