/* The seal, the journal with its file table, and the receipt. Each harness has the real writer make
 * a sound file, edits that as fuzz_edit says, and then puts its checksums right. */
#include "base/path.h"
#include "fuzz.h"
#include "graph/seal.h"
#include "store/journal.h"
#include "store/receipt.h"

#define MUST(call)         \
    do {                   \
        bool ok_ = (call); \
        assert(ok_);       \
    } while (0)

typedef struct {
    Str (*make)(Arena *arena); /* returns the file's path */
    void (*sign)(Buf *file);
    Str path, sound;
} StateFile;

static Diag err;

/* A harness that no longer knew the checksums would test nothing, so that is a fault. */
static Str write_edited(Arena *arena, StateFile *state, Str input)
{
    if (!state->path.len) {
        fuzz_write(arena, "ws/d/f", STR("text"));
        state->path = state->make(arena_forever());
        MUST(fs_read(arena_forever(), state->path, &state->sound, &err));
        Buf unedited = fuzz_edit(arena, state->sound, STR(""));
        state->sign(&unedited);
        assert(str_equal(buf_str(&unedited), state->sound));
    }
    Buf file = fuzz_edit(arena, state->sound, input);
    state->sign(&file);
    MUST(fs_write(state->path, buf_str(&file), 0644, &err));
    return state->path;
}

/* ---- The seal ---- */

static Str make_seal(Arena *arena)
{
    static const Layout layout = {STR_INIT("ws"), .output_base = STR_INIT("base")};
    static Graph *graph;
    Task *task = graph_root_task(graph = graph_new(&layout, 1));
    Str text;
    Listing listing;
    MUST(task_read_file(task, arena, STR("ws/d/f"), &text, &err));
    MUST(task_list_dir(task, STR("ws/d"), &listing, &err));
    task_file_kind(task, STR("ws/absent"));
    task_read_link(task, arena, STR("ws/d"), &text);
    task_watch_stat(task, STR("ws/d/f"));
    task_getenv(task, STR("ABSENT"), &text);
    graph_finish(graph);
    MUST(seal_write(graph, STR("seal"), (Fingerprint){1, 2}, &err));
    return STR("seal");
}

static void sign_seal(Buf *file)
{
    if (file->len >= sizeof(Fingerprint))
        *(Fingerprint *)file->ptr = fingerprint_of(str_skip(buf_str(file), sizeof(Fingerprint)));
}

void fuzz_seal(Arena *arena, Str input)
{
    static StateFile state = {make_seal, sign_seal};
    Fingerprint plan;
    bool holds = seal_holds(write_edited(arena, &state, input), &plan);
    assert(holds || input.len);
}

/* ---- The journal ---- */

static const Str observed[] = {STR_INIT("d/f"), STR_INIT("d/a"), STR_INIT("d/b"), STR_INIT("top")};

static FileEntries observe(FileTable *table)
{
    FileEntries entries = {0};
    MUST(os_dir_open("ws", &table->root) == OS_OK);
    for (size_t i = 0; i < ARRAY_LEN(observed); i++) {
        vec_push(table->arena, &entries, file_table_entry(table, observed[i]));
        file_table_observe(table, vec_last(&entries));
    }
    os_dir_close(table->root);
    return entries;
}

/* Returns how many records it held before. */
static size_t add_to_journal(Arena *arena, Str path)
{
    FileTable table = {.arena = arena};
    Journal *journal = journal_open(path, 1, &table, &err);
    assert(journal);
    size_t records = 0;
    for (size_t i = 0; i < table.entries.count; i++) {
        const ActionRecord *record = table.entries.items[i]->record;
        assert(table.entries.items[i]->id == i);
        assert(!record || record->output_count <= record->file_count);
        for (size_t j = 0; record && j < record->file_count; j++)
            fuzz_touch(table.entries.items[record->files[j]]->path);
        records += record != NULL;
    }
    FileEntries files = observe(&table);
    journal_put(journal, files.items[0], &(ActionRecord){.output_count = 1}, files);
    MUST(journal_close(journal, &err));
    file_table_free(&table);
    return records;
}

static Str make_journal(Arena *arena)
{
    Str path = path_join(arena, fuzz_dir(), STR("journal"));
    add_to_journal(arena, path);
    fuzz_write(arena, "ws/top", STR("new"));
    add_to_journal(arena, path);
    return path;
}

static void sign_journal(Buf *file)
{
    enum { HEADER = 8, FRAME = 8 };
    for (size_t at = HEADER; at + FRAME <= file->len;) {
        uint32_t *frame = (uint32_t *)(file->ptr + at);
        at += FRAME;
        if (frame[0] <= file->len - at)
            frame[1] = (uint32_t)str_hash((Str){file->ptr + at, frame[0]});
        at += ((size_t)frame[0] + 7) / 8 * 8;
    }
}

/* Whatever the damage, a record that is added afterwards is found. */
void fuzz_journal(Arena *arena, Str input)
{
    static StateFile state = {make_journal, sign_journal};
    Str path = write_edited(arena, &state, input);
    size_t before = add_to_journal(arena, path), after = add_to_journal(arena, path);
    assert((before || input.len) && after);
}

/* ---- The receipt ---- */

static const Fingerprint build = {3, 4};

static Str make_receipt(Arena *arena)
{
    FileTable table = {.arena = arena};
    observe(&table);
    Str variables[] = {STR_INIT("ONE"), STR_INIT("TWO")};
    MUST(receipt_write(STR("receipts"), build, &table, (StrList){variables, 2}, STR("note"), &err));
    file_table_free(&table);
    return path_join(arena, STR("receipts"), hex_encode(arena, &build, sizeof build));
}

static void sign_receipt(Buf *file)
{
    if (file->len >= sizeof(uint64_t))
        *(uint64_t *)file->ptr = str_hash(str_skip(buf_str(file), sizeof(uint64_t)));
}

void fuzz_receipt(Arena *arena, Str input)
{
    static StateFile state = {make_receipt, sign_receipt};
    write_edited(arena, &state, input);
    Receipt *receipt = receipt_open(arena, STR("receipts"), build);
    assert(receipt || input.len);
    if (!receipt)
        return;
    FileTable table = {.arena = arena};
    for (size_t i = 0; i < ARRAY_LEN(observed); i++)
        file_table_entry(&table, observed[i]);
    receipt_holds(receipt, STR("ws"));
    receipt_vouch(receipt, &table);
    fuzz_touch(receipt_note(receipt));
    receipt_close(receipt);
    file_table_free(&table);
}
