#include "base/fs.h"
#include "base/path.h"
#include "os/link.h"
#include "os/thread.h"
#include "os/win32/path.h"
#include "support/fixture.h"

static void paths_take_drives_shares_and_either_slash(void **state)
{
    Fixture *fx = *state;
    static const struct {
        const char *typed, *normal;
        const wchar_t *wide;
    } rows[] = {
        {"c:\\a/./b\\..\\é", "C:/a/é", L"\\\\?\\c:\\a\\é"},
        {"C:/a/../..", "C:/", L"\\\\?\\C:\\"},
        {"\\\\host\\share\\a\\\\b\\", "//host/share/a/b", L"\\\\?\\UNC\\host\\share\\a\\b"},
        {"C:/aux.c", "C:/aux.c", L"\\\\?\\C:\\aux.c"},
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        WinPath path;
        char back[OS_PATH_MAX];
        assert_true(path_is_absolute(str_from(rows[i].typed)));
        assert_str_is(path_normalize(fx->arena, str_from(rows[i].typed)), rows[i].normal);
        assert_int_equal(win_path(OS_CWD, rows[i].typed, &path), OS_OK);
        assert_int_equal(wcscmp(path.text, rows[i].wide), 0);
        assert_int_equal(win_path_to_utf8(path.text, back), OS_OK);
        assert_string_equal(back, rows[i].normal);
    }
    Str rest;
    assert_true(path_is_under(STR("c:\\SDK\\Include\\Io.h"), STR("C:/sdk/include"), &rest));
    assert_str_is(rest, "Io.h");
    assert_false(path_is_under(STR("C:/sdk2"), STR("C:/sdk"), NULL));
    assert_str_is(path_basename(STR("C:\\bin\\bazel.exe")), "bazel.exe");
}

static void a_path_may_be_far_longer_than_260_characters(void **state)
{
    Fixture *fx = *state;
    Buf name = {.arena = fx->arena};
    while (name.len < 1000)
        buf_add(&name, STR("földer with a long name/"));
    buf_add(&name, STR("file"));
    Str path = fixture_write(fx, buf_str(&name).ptr, STR("text"));
    char real[OS_PATH_MAX];
    assert_int_equal(os_real_path(path.ptr, real), OS_OK);
    assert_str_is(path, real);
    assert_str_is(fixture_read(fx, buf_str(&name).ptr), "text");
}

static void a_name_with_a_colon_is_refused_and_makes_no_stream(void **state)
{
    Fixture *fx = *state;
    assert_false(fs_write(fixture_path(fx, "a:b"), STR("x"), 0644, &fx->err));
    assert_str_has(fx->err.message, "allows no such name");
    assert_int_equal(fs_kind(fixture_path(fx, "a")), OS_KIND_ABSENT);
}

static HANDLE hold(Fixture *fx, const char *name, DWORD sharing)
{
    WinPath path;
    assert_int_equal(win_path(OS_CWD, fixture_write(fx, name, STR("old")).ptr, &path), OS_OK);
    HANDLE file = CreateFileW(path.text, GENERIC_READ, sharing, NULL, OPEN_EXISTING, 0, NULL);
    assert_true(file != INVALID_HANDLE_VALUE);
    return file;
}

static void let_go_soon(void *file)
{
    os_sleep_ms(100);
    CloseHandle(file);
}

static void a_file_that_is_held_for_a_moment_is_waited_for(void **state)
{
    Fixture *fx = *state;
    OsThread thread;
    assert_int_equal(os_thread_start(let_go_soon, hold(fx, "file", 0), &thread), OS_OK);
    fixture_write(fx, "file", STR("new"));
    os_thread_join(thread);
    assert_str_is(fixture_read(fx, "file"), "new");
}

static void a_file_that_stays_held_is_named_and_kept(void **state)
{
    Fixture *fx = *state;
    HANDLE file = hold(fx, "file", FILE_SHARE_READ);
    assert_false(fs_write(fixture_path(fx, "file"), STR("new"), 0644, &fx->err));
    CloseHandle(file);
    assert_str_has(fx->err.message, "/file': it is in use");
    assert_str_has(fx->err.fix, "close the program");
    assert_str_is(fixture_read(fx, "file"), "old");
}

static void open_mapped_and_read_only_files_can_be_replaced_and_removed(void **state)
{
    Fixture *fx = *state;
    HANDLE file = hold(fx, "dir/open", SHARE_ALL);
    OsMapping mapping;
    assert_int_equal(os_map(fixture_write(fx, "dir/mapped", STR("old")).ptr, &mapping), OS_OK);
    assert_ok(fs_write(fixture_path(fx, "dir/read-only"), STR("old"), 0555, &fx->err), &fx->err);

    fixture_write(fx, "dir/mapped", STR("new"));
    assert_ok(fs_write(fixture_path(fx, "dir/read-only"), STR("new"), 0555, &fx->err), &fx->err);
    assert_str_is(fixture_read(fx, "dir/mapped"), "new");
    assert_str_is(fixture_read(fx, "dir/read-only"), "new");
    assert_memory_equal(mapping.bytes, "old", 3);
    assert_ok(fs_remove(fixture_path(fx, "dir"), &fx->err), &fx->err);
    assert_int_equal(fs_kind(fixture_path(fx, "dir")), OS_KIND_ABSENT);
    os_unmap(&mapping);
    CloseHandle(file);
}

static void a_copy_is_current_until_either_file_changes(void **state)
{
    Fixture *fx = *state;
    Str original = fixture_write(fx, "original", STR("one")), copy = fixture_path(fx, "copy");
    const char *const edited[] = {"original", "copy"};
    for (size_t i = 0; i < ARRAY_LEN(edited); i++) {
        os_sleep_ms(40);
        assert_ok(fs_link(original, copy, false, &fx->err), &fx->err);
        assert_true(str_equal(fixture_read(fx, "copy"), fixture_read(fx, "original")));
        assert_true(os_link_is_current(original.ptr, OS_CWD, copy.ptr));

        OsFile file;
        Str path = fixture_path(fx, edited[i]);
        assert_int_equal(os_open(OS_CWD, path.ptr, OS_OPEN_UPDATE, &file), OS_OK);
        assert_int_equal(os_write(file, "two", 3), OS_OK);
        os_close(file);
        assert_false(os_link_is_current(original.ptr, OS_CWD, copy.ptr));
    }
}

static void a_link_to_a_folder_is_followed_by_every_call(void **state)
{
    Fixture *fx = *state;
    fixture_write(fx, "real/sub/file", STR("text"));
    assert_ok(fs_link(fixture_path(fx, "real"), fixture_path(fx, "first"), true, &fx->err),
              &fx->err);
    assert_ok(fs_link(STR("../first/sub"), fixture_path(fx, "in/second"), true, &fx->err),
              &fx->err);
    char real[OS_PATH_MAX];
    assert_int_equal(os_real_path(fixture_path(fx, "in/second/file").ptr, real), OS_OK);
    assert_str_is(fixture_path(fx, "real/sub/file"), real);

    fixture_write(fx, "in/second/new/deep", STR("more"));
    assert_str_is(fixture_read(fx, "real/sub/new/deep"), "more");
    Listing listing;
    assert_ok(fs_list(fx->arena, fixture_path(fx, "in"), &listing, &fx->err), &fx->err);
    assert_int_equal(listing.items[0].kind, OS_KIND_LINK);
    assert_ok(fs_list(fx->arena, fixture_path(fx, "in/second"), &listing, &fx->err), &fx->err);
    assert_int_equal(listing.count, 2);

    OsStat stat;
    assert_int_equal(fs_stat(fixture_path(fx, "in/second/file/x"), &stat), OS_NOT_DIR);
    assert_ok(fs_link(fixture_path(fx, "loop"), fixture_path(fx, "loop"), true, &fx->err),
              &fx->err);
    assert_int_equal(fs_stat(fixture_path(fx, "loop/x"), &stat), OS_LINK_LOOP);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(paths_take_drives_shares_and_either_slash),
        FIXTURE_TEST(a_path_may_be_far_longer_than_260_characters),
        FIXTURE_TEST(a_name_with_a_colon_is_refused_and_makes_no_stream),
        FIXTURE_TEST(a_file_that_is_held_for_a_moment_is_waited_for),
        FIXTURE_TEST(a_file_that_stays_held_is_named_and_kept),
        FIXTURE_TEST(open_mapped_and_read_only_files_can_be_replaced_and_removed),
        FIXTURE_TEST(a_copy_is_current_until_either_file_changes),
        FIXTURE_TEST(a_link_to_a_folder_is_followed_by_every_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
