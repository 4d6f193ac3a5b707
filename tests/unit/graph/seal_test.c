#include "graph/seal.h"
#include "os/file_time.h"
#include "os/machine.h"
#include "support/fixture.h"

#include <stdlib.h>

static const Fingerprint plan_id = {7, 9};

static Task *begin(Fixture *fx, Graph **graph)
{
    Layout *layout = ARENA_NEW(fx->arena, Layout);
    layout->workspace = fixture_path(fx, "ws");
    layout->output_base = fixture_path(fx, "base");
    assert_ok(fs_make_dirs(layout->workspace, &fx->err), &fx->err);
    *graph = graph_new(layout, 1);
    return graph_root_task(*graph);
}

static bool holds(Fixture *fx)
{
    Fingerprint plan = {0};
    bool result = seal_holds(fixture_path(fx, "seal"), &plan);
    assert_true(!result || fingerprint_equal(plan, plan_id));
    return result;
}

static void seal(Fixture *fx, Graph *graph)
{
    graph_finish(graph);
    assert_ok(seal_write(graph, fixture_path(fx, "seal"), plan_id, &fx->err), &fx->err);
}

static void read_file(Fixture *fx, Task *task, const char *name)
{
    Str text;
    assert_ok(task_read_file(task, fx->arena, fixture_path(fx, name), &text, &fx->err), &fx->err);
}

static Listing list(Fixture *fx, Task *task, const char *name)
{
    Listing listing;
    assert_ok(task_list_dir(task, fixture_path(fx, name), &listing, &fx->err), &fx->err);
    return listing;
}

static void link_to(Fixture *fx, const char *target, const char *name)
{
    assert_ok(fs_link(fixture_path(fx, target), fixture_path(fx, name), true, &fx->err), &fx->err);
}

static void edit_in_place(Fixture *fx, const char *name, const char *text)
{
    OsFile file;
    const char *path = fixture_path(fx, name).ptr;
    assert_int_equal(os_open(OS_CWD, path, OS_OPEN_WRITE, &file), OS_OK);
    assert_int_equal(os_write(file, text, strlen(text)), OS_OK);
    assert_int_equal(os_set_modified(file, 1000), OS_OK);
    assert_int_equal(os_close(file), OS_OK);
}

static void wait_for_the_clock_to_pass(Fixture *fx, const char *name)
{
    OsStat stat;
    assert_int_equal(fs_stat(fixture_path(fx, name), &stat), OS_OK);
    while (os_file_clock_ns() <= stat.ctime_ns + (stat.ctime_ns % 1000000000 ? 0 : 2000000000)) {
    }
}

static void an_edit_that_keeps_size_and_time_breaks_it_however_soon_it_comes(void **state)
{
    Fixture *fx = *state;
    fixture_write(fx, "ws/BUILD", STR(""));
    for (int round = 0; round < 40; round++) {
        edit_in_place(fx, "ws/BUILD", "one");
        if (round % 10 == 0)
            wait_for_the_clock_to_pass(fx, "ws/BUILD");
        Graph *graph;
        read_file(fx, begin(fx, &graph), "ws/BUILD");
        seal(fx, graph);
        assert_true(holds(fx));
        edit_in_place(fx, "ws/BUILD", "two");
        assert_false(holds(fx));
    }
}

static void the_same_content_saved_again_holds_and_refreshes_it_once(void **state)
{
    Fixture *fx = *state;
    fixture_write(fx, "ws/p/BUILD", STR("same"));
    Graph *graph;
    Task *task = begin(fx, &graph);
    read_file(fx, task, "ws/p/BUILD");
    list(fx, task, "ws/p");
    seal(fx, graph);
    Str first = fixture_read(fx, "seal");

    assert_ok(fs_write(fixture_path(fx, "ws/p/BUILD"), STR("same"), 0644, &fx->err), &fx->err);
    wait_for_the_clock_to_pass(fx, "ws/p");
    wait_for_the_clock_to_pass(fx, "ws/p/BUILD");
    assert_true(holds(fx));
    assert_false(str_equal(fixture_read(fx, "seal"), first));

    OsStat before, after;
    fs_stat(fixture_path(fx, "seal"), &before);
    assert_true(holds(fx));
    fs_stat(fixture_path(fx, "seal"), &after);
    assert_memory_equal(&before, &after, sizeof before);
}

static void a_listing_counts_names_and_kinds_but_not_convenience_links(void **state)
{
    Fixture *fx = *state;
    fixture_write(fx, "ws/a", STR("1"));
    link_to(fx, "elsewhere", "ws/bazel-rules");
    link_to(fx, "other/execroot/w", "ws/bazel-ws");
    Graph *graph;
    assert_int_equal(list(fx, begin(fx, &graph), "ws").count, 2);
    seal(fx, graph);

    fixture_write(fx, "ws/a", STR("2"));
    link_to(fx, "base/execroot/w/bazel-out", "ws/out-bin");
    assert_true(holds(fx));
    assert_ok(fs_remove(fixture_path(fx, "ws/a"), &fx->err), &fx->err);
    assert_false(holds(fx));
    fixture_write(fx, "ws/a/b", STR(""));
    assert_false(holds(fx));
}

static void absence_links_programs_and_variables_are_facts(void **state)
{
    Fixture *fx = *state;
    fixture_write(fx, "cc", STR("1"));
    link_to(fx, "cc", "link");
    os_setenv("SEAL_TEST", NULL);
    for (int change = 0; change < 5; change++) {
        Graph *graph;
        Task *task = begin(fx, &graph);
        Str text;
        task_file_kind(task, fixture_path(fx, "ws/BUILD"));
        assert_true(task_read_link(task, fx->arena, fixture_path(fx, "link"), &text));
        task_watch_stat(task, fixture_path(fx, "cc"));
        assert_int_equal(task_getenv(task, STR("SEAL_TEST"), &text), change > 3);
        seal(fx, graph);
        assert_true(holds(fx));

        if (change == 0)
            fixture_write(fx, "ws/BUILD", STR(""));
        else if (change == 1)
            link_to(fx, "gcc", "link");
        else if (change == 2)
            fixture_write(fx, "cc", STR("22"));
        else
            os_setenv("SEAL_TEST", change == 3 ? "" : "x");
        assert_false(holds(fx));
    }
}

static void facts_that_others_imply_take_no_room(void **state)
{
    Fixture *fx = *state;
    fixture_write(fx, "ws/p/BUILD", STR(""));
    size_t sizes[2];
    for (size_t asks = 0; asks < 2; asks++) {
        Graph *graph;
        Task *task = begin(fx, &graph);
        if (asks) {
            assert_int_equal(task_file_kind(task, fixture_path(fx, "ws/p")), OS_KIND_DIR);
            assert_int_equal(task_file_kind(task, fixture_path(fx, "ws/p/BUILD")), OS_KIND_FILE);
            assert_int_equal(task_file_kind(task, fixture_path(fx, "ws/p/no")), OS_KIND_ABSENT);
        }
        list(fx, task, "ws/p");
        seal(fx, graph);
        sizes[asks] = fixture_read(fx, "seal").len;
    }
    assert_int_equal(sizes[0], sizes[1]);
}

static void a_file_that_changes_between_two_reads_leaves_no_seal(void **state)
{
    Fixture *fx = *state;
    Graph *graph;
    begin(fx, &graph);
    seal(fx, graph);
    assert_true(holds(fx));

    Task *task = begin(fx, &graph);
    fixture_write(fx, "ws/f", STR("1"));
    read_file(fx, task, "ws/f");
    fixture_write(fx, "ws/f", STR("2"));
    read_file(fx, task, "ws/f");
    fixture_write(fx, "ws/f", STR("1"));
    seal(fx, graph);
    assert_false(holds(fx));
}

static void a_seal_cut_or_changed_at_any_byte_does_not_hold(void **state)
{
    Fixture *fx = *state;
    fixture_write(fx, "ws/BUILD", STR("x"));
    Graph *graph;
    read_file(fx, begin(fx, &graph), "ws/BUILD");
    seal(fx, graph);
    Str whole = fixture_read(fx, "seal");
    for (size_t at = 0; at < whole.len; at++) {
        fixture_write(fx, "seal", str_prefix(whole, at));
        assert_false(holds(fx));
        char *damaged = arena_copy(fx->arena, whole.ptr, whole.len);
        damaged[at] ^= 1;
        fixture_write(fx, "seal", (Str){damaged, whole.len});
        assert_false(holds(fx));
    }
    fixture_write(fx, "seal", whole);
    assert_true(holds(fx));
}

static void one_change_among_thousands_of_facts_is_seen(void **state)
{
    Fixture *fx = *state;
    Graph *graph;
    Task *task = begin(fx, &graph);
    for (int i = 0; i < 3000; i++)
        task_file_kind(task, fixture_path(fx, str_format(fx->arena, "ws/%d", i).ptr));
    seal(fx, graph);
    assert_true(holds(fx));
    fixture_write(fx, "ws/999", STR(""));
    assert_false(holds(fx));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(an_edit_that_keeps_size_and_time_breaks_it_however_soon_it_comes),
        FIXTURE_TEST(the_same_content_saved_again_holds_and_refreshes_it_once),
        FIXTURE_TEST(a_listing_counts_names_and_kinds_but_not_convenience_links),
        FIXTURE_TEST(absence_links_programs_and_variables_are_facts),
        FIXTURE_TEST(facts_that_others_imply_take_no_room),
        FIXTURE_TEST(a_file_that_changes_between_two_reads_leaves_no_seal),
        FIXTURE_TEST(a_seal_cut_or_changed_at_any_byte_does_not_hold),
        FIXTURE_TEST(one_change_among_thousands_of_facts_is_seen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
