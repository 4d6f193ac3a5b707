#include "store/journal.h"

#include "os/machine.h"
#include "store/record_log.h"

enum { JOURNAL_VERSION = 2, TAG_FILE = 1, TAG_ACTION = 2, MIN_DEAD_BYTES = 64 << 10 };

/* The first record of a file is followed by its path, and has the next free id. */
typedef struct {
    uint32_t tag, id;
    FileState state;
    Sighting last;
} FileRecord;

struct Journal {
    FileTable *table;
    RecordLog *log;
    size_t saved_paths;
    size_t bytes, dead_bytes;
};

static size_t action_size(const ActionRecord *record)
{
    return sizeof *record + (size_t)record->file_count * sizeof *record->files;
}

static void set_record(Journal *journal, FileEntry *output, const ActionRecord *record)
{
    if (output->record)
        journal->dead_bytes += action_size(output->record);
    output->record = record;
}

/* Each build moves it on by one, so a time near the end of the range can only be damage. */
static bool move_clock_past(FileTable *table, int64_t ns)
{
    if (ns > INT64_MAX - UINT32_MAX)
        return false;
    table->now_ns = MAX(table->now_ns, ns + 1);
    return true;
}

static bool read_file(Journal *journal, Str payload)
{
    const FileRecord *record = (const FileRecord *)payload.ptr;
    FileTable *table = journal->table;
    if (payload.len > sizeof *record) {
        if (record->id != table->entries.count)
            return false;
        file_table_entry(table, str_skip(payload, sizeof *record));
    } else {
        journal->dead_bytes += sizeof *record;
    }
    if (payload.len < sizeof *record || record->id >= table->entries.count)
        return false;
    table->entries.items[record->id]->known = record->state;
    table->entries.items[record->id]->last = record->last;
    return move_clock_past(table, record->last.since_ns);
}

static bool read_action(Journal *journal, Str payload)
{
    const ActionRecord *record = (const ActionRecord *)payload.ptr;
    FileEntries entries = journal->table->entries;
    if (payload.len < sizeof *record || payload.len != action_size(record) ||
        record->output >= entries.count || record->output_count > record->file_count)
        return false;
    for (size_t i = 0; i < record->file_count; i++)
        if (record->files[i] >= entries.count)
            return false;
    for (size_t i = 0; i < MOST_CAUSES; i++)
        if (record->cause.files[i] >= entries.count)
            return false;
    if (!move_clock_past(journal->table, record->ran_ns))
        return false;
    set_record(journal, entries.items[record->output], record);
    return true;
}

static bool read_record(void *context, Str payload)
{
    Journal *journal = context;
    journal->bytes += payload.len;
    uint32_t tag = payload.len >= sizeof tag ? *(const uint32_t *)payload.ptr : 0;
    return tag == TAG_FILE ? read_file(journal, payload)
                           : tag == TAG_ACTION && read_action(journal, payload);
}

Journal *journal_open(Str path, uint16_t version, FileTable *table, Diag *err)
{
    assert(table->entries.count == 0);
    Journal *journal = ARENA_NEW(table->arena, Journal);
    journal->table = table;
    table->now_ns = os_wall_ns();
    journal->log =
        record_log_open(path, JOURNAL_VERSION << 16 | version, read_record, journal, err);
    journal->saved_paths = table->entries.count;
    return journal->log ? journal : NULL;
}

static void add_file(Journal *journal, FileEntry *entry, Str path)
{
    FileRecord record = {TAG_FILE, entry->id, entry->known, entry->last};
    record_log_add(journal->log, (Str){(const char *)&record, sizeof record}, path);
    journal->bytes += sizeof record + path.len;
    entry->unsaved = false;
}

static void add_action(Journal *journal, const ActionRecord *record)
{
    record_log_add(journal->log, (Str){(const char *)record, action_size(record)}, (Str){0});
    journal->bytes += action_size(record);
}

static void add_table_changes(Journal *journal)
{
    FileTable *table = journal->table;
    while (journal->saved_paths < table->entries.count) {
        FileEntry *entry = table->entries.items[journal->saved_paths++];
        add_file(journal, entry, entry->path);
    }
    while (table->unsaved.count) {
        FileEntry *entry = vec_pop(&table->unsaved);
        if (entry->unsaved) {
            add_file(journal, entry, (Str){0});
            journal->dead_bytes += sizeof(FileRecord);
        }
    }
}

void journal_put(Journal *journal, FileEntry *output, const ActionRecord *head, FileEntries files)
{
    ActionRecord *record =
        arena_alloc(journal->table->arena, sizeof *record + files.count * sizeof *record->files);
    *record = *head;
    record->tag = TAG_ACTION;
    record->output = output->id;
    record->ran_ns = journal->table->now_ns;
    record->file_count = (uint32_t)files.count;
    for (size_t i = 0; i < files.count; i++)
        record->files[i] = files.items[i]->id;
    set_record(journal, output, record);
    add_table_changes(journal);
    add_action(journal, record);
}

bool journal_flush(Journal *journal, Diag *err)
{
    add_table_changes(journal);
    return record_log_flush(journal->log, err);
}

static void compact(Journal *journal)
{
    record_log_restart(journal->log);
    journal->saved_paths = 0;
    add_table_changes(journal);
    FileEntries entries = journal->table->entries;
    for (size_t i = 0; i < entries.count; i++)
        if (entries.items[i]->record)
            add_action(journal, entries.items[i]->record);
}

bool journal_close(Journal *journal, Diag *err)
{
    add_table_changes(journal);
    if (journal->dead_bytes > MIN_DEAD_BYTES && journal->dead_bytes > journal->bytes / 3)
        compact(journal);
    return record_log_close(journal->log, err);
}
