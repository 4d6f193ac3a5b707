/* Runs the files in tests/starlark. All that they expect, but for limits.star, differences.star
 * and the wording of errors, is what Bazel 7.7.1 does.
 *
 * A file is a series of chunks, parted by `---`. A chunk is a .bzl file, or a BUILD file if it has
 * the comment "# dialect: BUILD". It must run to its end, unless it has lines that end in
 *     # error at `SOURCE`: TEXT
 * Then it runs once for each of those, with the others left out. It must fail on that line, at a
 * column where SOURCE starts, with TEXT in the message, a note or the fix. */
#include "base/fs.h"
#include "starlark/harness.h"

#include <stdio.h>

#define MARK "  # error at `"

typedef struct {
    Fixture *fx;
    Str name;
    const Module *lib;
    StrList lines;     /* of the file */
    size_t first, end; /* of the chunk */
    int failures;
} Run;

static bool is_marked(Str line)
{
    return str_find(line, STR(MARK)) != STR_NPOS;
}

/* Runs the chunk with no marked line but `kept`, and without the mark, which may be in a string. */
static bool run_chunk(Run *run, size_t kept, Diag *err)
{
    Buf text = {.arena = run->fx->arena};
    for (size_t i = 0; i < run->end; i++) {
        Str line = run->lines.items[i];
        if (i >= run->first && !is_marked(line))
            buf_add(&text, line);
        else if (i == kept)
            buf_add(&text, str_prefix(line, str_find(line, STR(MARK))));
        else if (i > run->first && str_starts_with(line, STR("        ")))
            buf_add(&text, STR("        pass"));
        buf_add_char(&text, '\n');
    }
    bool is_build = str_find(buf_str(&text), STR("# dialect: BUILD")) != STR_NPOS;
    Source source = harness_source(buf_str(&text));
    source.dialect = is_build ? &harness_build_dialect : source.dialect;
    return harness_run(&source, run->lib, err);
}

static void complain(Run *run, size_t line, const char *expected, const Diag *err)
{
    fprintf(stderr, STR_FMT ":%zu: expected %s, but got %s\n", STR_ARG(run->name), line + 1,
            expected, err->name ? harness_describe(err).ptr : "no error");
    run->failures++;
}

static void check_error(Run *run, size_t at)
{
    Str line = run->lines.items[at];
    Str mark = str_skip(line, str_find(line, STR(MARK)) + strlen(MARK));
    Str source = str_prefix(mark, str_find(mark, STR("`: ")));
    Str text = str_skip(mark, source.len + strlen("`: "));
    Diag err = {0};
    if (run_chunk(run, at, &err) || err.loc.line != at + 1 || err.loc.column > line.len ||
        !str_starts_with(str_skip(line, err.loc.column - 1), source) ||
        str_find(harness_describe(&err), text) == STR_NPOS)
        complain(run, at, str_cstr(run->fx->arena, mark), &err);
}

static void check_chunk(Run *run)
{
    bool has_marks = false;
    for (size_t i = run->first; i < run->end; i++) {
        if (is_marked(run->lines.items[i])) {
            check_error(run, i);
            has_marks = true;
        }
    }
    Diag err = {0};
    if (!has_marks && !run_chunk(run, SIZE_MAX, &err))
        complain(run, run->first, "this chunk to pass", &err);
}

static Str read_test_file(Fixture *fx, Str name)
{
    Str text, path = str_concat(fx->arena, STR(TESTS_DIR "/starlark/"), name);
    assert_ok(fs_read(fx->arena, path, &text, &fx->err), &fx->err);
    return text;
}

static int check_file(Fixture *fx, Str name, const Module *lib)
{
    Run run = {fx, name, lib};
    for (Str rest = read_test_file(fx, name), line; str_next(&rest, '\n', &line);)
        vec_push(fx->arena, &run.lines, line);
    for (; run.end <= run.lines.count; run.end++) {
        if (run.end == run.lines.count || str_is(run.lines.items[run.end], "---")) {
            check_chunk(&run);
            run.first = run.end + 1;
        }
    }
    return run.failures;
}

static void each_file_does_what_it_says(void **state)
{
    Fixture *fx = *state;
    const Module *lib = harness_module(read_test_file(fx, STR("lib.star")).ptr);
    Listing files;
    assert_ok(fs_list(fx->arena, STR(TESTS_DIR "/starlark"), &files, &fx->err), &fx->err);
    assert_true(files.count > 1);
    int failures = 0;
    for (size_t i = 0; i < files.count; i++)
        failures += check_file(fx, files.items[i].name, lib);
    assert_int_equal(failures, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {FIXTURE_TEST(each_file_does_what_it_says)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
