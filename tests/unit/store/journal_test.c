/* The file table, and the journal and receipts that keep it. */
#include "base/fs.h"
#include "store/journal.h"
#include "store/receipt.h"
#include "support/fixture.h"

typedef struct {
    Fixture *fx;
    FileTable table;
    Journal *journal;
} Store;

static void open_store(Fixture *fx, Store *store)
{
    *store = (Store){fx, {.arena = fx->arena}};
    assert_int_equal(os_dir_open(str_cstr(fx->arena, fx->dir), &store->table.root), OS_OK);
    store->journal = journal_open(fixture_path(fx, "state/journal"), 1, &store->table, &fx->err);
    assert_non_null(store->journal);
}

static void close_store(Store *store)
{
    assert_ok(journal_close(store->journal, &store->fx->err), &store->fx->err);
    os_dir_close(store->table.root);
    file_table_free(&store->table);
}

static FileEntry *observe(Store *store, const char *path)
{
    FileEntry *entry = file_table_entry(&store->table, str_from(path));
    file_table_observe(&store->table, entry);
    return entry;
}

/* As a build of its own would see it. */
static Fingerprint content_now(Fixture *fx, const char *path, size_t expected_hashes)
{
    Store store;
    open_store(fx, &store);
    Fingerprint content = observe(&store, path)->content;
    assert_int_equal(store.table.files_hashed, expected_hashes);
    close_store(&store);
    return content;
}

static void write_in_place(Fixture *fx, const char *name, const char *text)
{
    OsFile file;
    assert_int_equal(os_open(OS_CWD, fixture_path(fx, name).ptr, OS_OPEN_WRITE, &file), OS_OK);
    assert_int_equal(os_write(file, text, strlen(text)), OS_OK);
    os_close(file);
}

static void each_edit_is_seen_however_soon_it_follows_and_is_hashed_once(void **state)
{
    Fixture *fx = *state;
    Fingerprint seen[2];
    for (int i = 0; i < 20; i++) {
        write_in_place(fx, "a", i % 2 ? "one" : "two");
        Fingerprint content = content_now(fx, "a", 1);
        if (i < 2)
            seen[i] = content;
        assert_true(fingerprint_equal(content, seen[i % 2]));
        assert_true(fingerprint_equal(content, content_now(fx, "a", 0)));
    }
    assert_false(fingerprint_equal(seen[0], seen[1]));
}

static void a_folder_stands_for_the_names_modes_and_bytes_below_it(void **state)
{
    Fixture *fx = *state;
    Str file = fixture_write(fx, "dir/sub/a", STR("a"));
    assert_ok(fs_link(STR(".."), fixture_path(fx, "dir/sub/up"), true, &fx->err), &fx->err);
    assert_ok(fs_link(STR("."), fixture_path(fx, "dir/here"), true, &fx->err), &fx->err);
    Fingerprint seen[4] = {content_now(fx, "dir", 1)};
    fixture_write(fx, "dir/sub/a", STR("a"));
    assert_true(fingerprint_equal(seen[0], content_now(fx, "dir", 1)));

    fixture_write(fx, "dir/sub/a", STR("b"));
    seen[1] = content_now(fx, "dir", 1);
    OsStat stat;
    size_t count = 2;
    if (fs_stat(file, &stat) == OS_OK && !(stat.mode & 0100)) { /* on Windows every file has it */
        os_set_mode(OS_CWD, file.ptr, 0755);
        seen[count++] = content_now(fx, "dir", 1);
    }
    os_rename(file.ptr, fixture_path(fx, "dir/sub/b").ptr);
    seen[count++] = content_now(fx, "dir", 1);
    for (size_t i = 1; i < count; i++)
        assert_false(fingerprint_equal(seen[i - 1], seen[i]));
}

static void an_edit_that_is_undone_still_counts_as_a_disturbance(void **state)
{
    Store store;
    fixture_write(*state, "dir/a", STR("old"));
    open_store(*state, &store);
    const FileEntry *dir = observe(&store, "dir");
    assert_true(file_table_undisturbed(&store.table, dir));
    write_in_place(*state, "dir/a", "new");
    write_in_place(*state, "dir/a", "old");
    assert_false(file_table_undisturbed(&store.table, dir));
    close_store(&store);
}

static void the_last_record_wins_and_the_dead_ones_are_dropped(void **state)
{
    Fixture *fx = *state;
    for (uint32_t build = 0; build < 5; build++) {
        Store store;
        open_store(fx, &store);
        FileEntry *files[] = {observe(&store, "out"), observe(&store, "header")};
        if (build > 0) {
            assert_int_equal(files[0]->record->duration_ms, build * 1000);
            assert_int_equal(files[0]->record->file_count, 2);
            assert_str_is(store.table.entries.items[files[0]->record->files[1]]->path, "header");
        }
        for (uint32_t i = 1; i <= 1000; i++)
            journal_put(store.journal, files[0], &(ActionRecord){.duration_ms = build * 1000 + i},
                        (FileEntries){files, 2});
        close_store(&store);
    }
    assert_in_range(fixture_read(fx, "state/journal").len, 1, 100000);
}

static void write_receipt(Fixture *fx, const char *const *paths, size_t count)
{
    Store store;
    open_store(fx, &store);
    for (size_t i = 0; i < count; i++)
        observe(&store, paths[i]);
    assert_ok(receipt_write(fixture_path(fx, "built"), (Fingerprint){0}, &store.table, (StrList){0},
                            STR("note"), &fx->err),
              &fx->err);
    close_store(&store);
}

static bool receipt_is_current(Fixture *fx)
{
    Receipt *receipt = receipt_open(fx->arena, fixture_path(fx, "built"), (Fingerprint){0});
    if (!receipt)
        return false;
    assert_str_is(receipt_note(receipt), "note");
    bool holds = receipt_holds(receipt, str_copy(fx->arena, fx->dir));
    receipt_close(receipt);
    return holds;
}

static void a_receipt_holds_until_any_of_its_files_is_written(void **state)
{
    Fixture *fx = *state;
    const char *paths[] = {"top", "d/1", "e/1", "d/2", "d/3", "d/4", fixture_path(fx, "host").ptr};
    for (size_t i = 0; i < 2 * ARRAY_LEN(paths); i++) {
        write_receipt(fx, paths, ARRAY_LEN(paths));
        fixture_write(fx, "d/other", STR("x"));
        assert_true(receipt_is_current(fx));
        fixture_write(fx, paths[i % ARRAY_LEN(paths)], STR("x"));
        assert_false(receipt_is_current(fx));
    }
}

static void a_damaged_receipt_never_holds(void **state)
{
    Fixture *fx = *state;
    const char *name = "built/00000000000000000000000000000000";
    write_receipt(fx, (const char *[]){"a"}, 1);
    Str whole = fixture_read(fx, name);
    for (size_t at = 0; at < whole.len; at++) {
        char *damaged = arena_copy(fx->arena, whole.ptr, whole.len);
        damaged[at] ^= 1;
        fixture_write(fx, name, (Str){damaged, whole.len});
        assert_false(receipt_is_current(fx));
        fixture_write(fx, name, str_prefix(whole, at));
        assert_false(receipt_is_current(fx));
    }
    fixture_write(fx, name, whole);
    assert_true(receipt_is_current(fx));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(each_edit_is_seen_however_soon_it_follows_and_is_hashed_once),
        FIXTURE_TEST(a_folder_stands_for_the_names_modes_and_bytes_below_it),
        FIXTURE_TEST(an_edit_that_is_undone_still_counts_as_a_disturbance),
        FIXTURE_TEST(the_last_record_wins_and_the_dead_ones_are_dropped),
        FIXTURE_TEST(a_receipt_holds_until_any_of_its_files_is_written),
        FIXTURE_TEST(a_damaged_receipt_never_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
