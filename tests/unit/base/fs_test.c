#include "base/fs.h"
#include "support/fixture.h"

static void a_digest_is_sha256(void **state)
{
    Fixture *fx = *state;
    enum { SIZE = 1000000 }; /* the long example of FIPS 180-2 */
    Str text = {memset(arena_alloc(fx->arena, SIZE), 'a', SIZE), SIZE};
    Digest digest;
    assert_ok(fs_digest(fixture_write(fx, "a/b", text), &digest, &fx->err), &fx->err);
    assert_int_equal(digest.size, SIZE);
    assert_str_is(hex_encode(fx->arena, digest.bytes, sizeof digest.bytes),
                  "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
    assert_true(str_equal(fixture_read(fx, "a/b"), text));
}

static void removing_a_tree_follows_no_link(void **state)
{
    Fixture *fx = *state;
    fixture_write(fx, "kept/file", STR("kept"));
    fixture_write(fx, "tree/locked/file", STR(""));
    assert_ok(fs_link(fixture_path(fx, "kept"), fixture_path(fx, "tree/link"), true, &fx->err),
              &fx->err);
    assert_int_equal(os_set_mode(OS_CWD, fixture_path(fx, "tree/locked").ptr, 0555), OS_OK);

    assert_ok(fs_remove(fixture_path(fx, "tree"), &fx->err), &fx->err);
    assert_int_equal(fs_kind(fixture_path(fx, "tree")), OS_KIND_ABSENT);
    assert_str_is(fixture_read(fx, "kept/file"), "kept");
}

static void a_failed_write_names_the_file_and_leaves_nothing(void **state)
{
    Fixture *fx = *state;
    fixture_write(fx, "folder/file", STR(""));
    assert_false(fs_write(fixture_path(fx, "folder"), STR("x"), 0644, &fx->err));
    assert_str_has(fx->err.message, "/folder': it is a directory");
    assert_int_equal(fx->err.exit_code, EXIT_ENVIRONMENT);

    Listing listing;
    assert_ok(fs_list(fx->arena, fx->dir, &listing, &fx->err), &fx->err);
    assert_int_equal(listing.count, 1);
}

static void a_path_with_a_nul_reaches_no_file(void **state)
{
    Fixture *fx = *state;
    Str path = str_concat(fx->arena, fixture_write(fx, "file", STR("")), STR("\0.txt"));
    assert_int_equal(fs_kind(path), OS_KIND_ABSENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_digest_is_sha256),
        FIXTURE_TEST(removing_a_tree_follows_no_link),
        FIXTURE_TEST(a_failed_write_names_the_file_and_leaves_nothing),
        FIXTURE_TEST(a_path_with_a_nul_reaches_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
