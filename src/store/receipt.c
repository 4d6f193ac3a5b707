#include "store/receipt.h"

#include "base/fs.h"
#include "base/parallel.h"
#include "base/path.h"
#include "os/machine.h"

#include <stdatomic.h>

enum {
    RECEIPT_VERSION = 0x52630002,
    RECEIPTS_KEPT = 32,
    CHECK_GRAIN = 256,
    MIN_FILES_TO_OPEN_FOLDER = 3, /* opening and closing one costs about as much as two stats */
    MIN_FILES_IN_GROUP = 12,      /* a folder with fewer leaves them to its parent */
};

typedef struct {
    uint64_t checksum; /* of all after it */
    uint32_t version, file_count, folder_count, text_size;
    uint32_t variables, variable_count; /* in the text, one after the other */
    Fingerprint values;                 /* of the variables */
} Header;

typedef struct {
    StatMark mark;
    uint32_t id;     /* in the file table, unless that has been lost since */
    uint32_t path;   /* in the text */
    uint32_t folder; /* an index */
    uint16_t name;   /* where the path goes on below that folder */
    uint16_t follow_links;
} Listed;

typedef struct {
    uint32_t first, count; /* of the files */
} Folder;

struct Receipt {
    OsMapping mapping;
    const Header *header;
    const Listed *files;
    const Folder *folders;
    const char *text;
    Str root_path;
    OsDir root;
    bool *changed; /* by file */
    atomic_bool any_changed;
};

static Str receipt_path(Arena *arena, Str dir, Fingerprint build)
{
    return path_join(arena, dir, hex_encode(arena, &build, sizeof build));
}

static uint64_t checksum_of(Str file)
{
    return str_hash(str_skip(file, sizeof(uint64_t)));
}

static Fingerprint values_of(const char *names, size_t count)
{
    Fingerprint values = {0};
    for (; count--; names += strlen(names) + 1) {
        const char *value = os_getenv(names);
        values = fingerprint_add(values, value ? value : "", value ? strlen(value) + 1 : 0);
    }
    return values;
}

static uint32_t add_text(Buf *text, Str s)
{
    size_t start = text->len;
    buf_add(text, s);
    buf_add_char(text, '\0');
    return (uint32_t)start;
}

typedef struct {
    uint32_t parent, count; /* the top is its own parent */
    uint32_t group;         /* the Folder that its files go in */
    uint16_t length;        /* of its path, with the last slash */
} Branch;

typedef struct {
    VEC(Listed) files; /* in the table's order */
    VEC(Folder) folders;
    Buf text;
    VEC(Branch) branches; /* each folder that a path passes through, after its parent */
    StrMap branch_ids;
} Draft;

static Str folder_of(Str path)
{
    return str_prefix(path, path.len < OS_PATH_MAX ? str_rfind_char(path, '/') + 1 : 0);
}

/* The length of a path bounds the recursion. */
static uint32_t branch_at(Arena *arena, Draft *draft, Str folder)
{
    const MapValue *known = str_map_find(&draft->branch_ids, folder);
    if (known)
        return (uint32_t)known->number;
    uint32_t parent =
        folder.len ? branch_at(arena, draft, folder_of(str_prefix(folder, folder.len - 1))) : 0;
    str_map_put(arena, &draft->branch_ids, folder, NULL)->number = draft->branches.count;
    vec_push(arena, &draft->branches, (Branch){parent, .length = (uint16_t)folder.len});
    return (uint32_t)draft->branches.count - 1;
}

static void choose_groups(Arena *arena, Draft *draft)
{
    Branch *branches = draft->branches.items;
    for (size_t i = draft->branches.count; i-- > 1;) {
        if (branches[i].count < MIN_FILES_IN_GROUP)
            branches[branches[i].parent].count += branches[i].count;
    }
    for (size_t i = 0; i < draft->branches.count; i++) {
        Branch *branch = &branches[i];
        if (i > 0 && branch->count < MIN_FILES_IN_GROUP) {
            *branch = branches[branch->parent];
            continue;
        }
        branch->group = (uint32_t)draft->folders.count;
        vec_push(arena, &draft->folders, (Folder){.count = branch->count});
    }
}

static void draft_files(Arena *arena, const FileTable *table, Draft *draft)
{
    vec_reserve(arena, &draft->files, table->entries.count);
    for (size_t i = 0; i < table->entries.count; i++) {
        const FileEntry *entry = table->entries.items[i];
        if (!entry->observed)
            continue;
        uint32_t branch = branch_at(arena, draft, folder_of(entry->path));
        draft->branches.items[branch].count++;
        vec_push(arena, &draft->files,
                 (Listed){entry->mark, entry->id, add_text(&draft->text, entry->path), branch,
                          .follow_links = view_follows_links(entry->view)});
    }
    choose_groups(arena, draft);
    for (size_t i = 0; i < draft->files.count; i++) {
        Listed *file = &draft->files.items[i];
        const Branch *branch = &draft->branches.items[file->folder];
        file->folder = branch->group;
        file->name = branch->length;
    }
}

/* A counting sort, which also gives each folder its range. */
static void group_by_folder(Draft *draft, Listed *out)
{
    uint32_t end = 0;
    for (size_t i = 0; i < draft->folders.count; i++) {
        end += draft->folders.items[i].count;
        draft->folders.items[i].first = end;
    }
    for (size_t i = draft->files.count; i--;) {
        const Listed *file = &draft->files.items[i];
        out[--draft->folders.items[file->folder].first] = *file;
    }
}

static bool drop_oldest(Arena *arena, Str dir, Diag *err)
{
    Listing all = {0};
    if (!fs_list(arena, dir, &all, err))
        return false;
    if (all.count <= RECEIPTS_KEPT)
        return true;
    Str oldest = {0};
    int64_t oldest_ns = INT64_MAX;
    for (size_t i = 0; i < all.count; i++) {
        Str path = path_join(arena, dir, all.items[i].name);
        OsStat stat;
        fs_stat(path, &stat);
        if (stat.mtime_ns <= oldest_ns) {
            oldest = path;
            oldest_ns = stat.mtime_ns;
        }
    }
    return fs_remove(oldest, err);
}

bool receipt_write(Str dir, Fingerprint build, const FileTable *table, StrList variables, Str note,
                   Diag *err)
{
    ArenaMark scratch = scratch_begin(NULL);
    Draft draft = {0};
    draft_files(scratch.arena, table, &draft);
    Header header = {.version = RECEIPT_VERSION,
                     .file_count = (uint32_t)draft.files.count,
                     .folder_count = (uint32_t)draft.folders.count,
                     .variables = (uint32_t)draft.text.len,
                     .variable_count = (uint32_t)variables.count};
    for (size_t i = 0; i < variables.count; i++)
        add_text(&draft.text, variables.items[i]);
    header.text_size = (uint32_t)draft.text.len;
    header.values = values_of(buf_str(&draft.text).ptr + header.variables, variables.count);

    Buf file = {0};
    buf_add_bytes(&file, &header, sizeof header);
    group_by_folder(&draft, (Listed *)buf_extend(&file, draft.files.count * sizeof(Listed)));
    buf_add_bytes(&file, draft.folders.items, draft.folders.count * sizeof(Folder));
    buf_add(&file, buf_str(&draft.text));
    buf_add(&file, note);
    Str whole = buf_str(&file);
    ((Header *)file.ptr)->checksum = checksum_of(whole);

    bool ok = fs_write_derived(receipt_path(scratch.arena, dir, build), &whole, 1, err) &&
              drop_oldest(scratch.arena, dir, err);
    buf_free(&file);
    buf_free(&draft.text);
    arena_release(scratch);
    return ok;
}

static bool lies_in_bounds(const Receipt *receipt, size_t index)
{
    const Header *header = receipt->header;
    const Listed *file = &receipt->files[index];
    if (file->folder >= header->folder_count ||
        (uint64_t)file->path + file->name >= header->text_size)
        return false;
    Folder folder = receipt->folders[file->folder];
    return index >= folder.first && index - folder.first < folder.count;
}

static bool find_parts(Receipt *receipt, const Header *header)
{
    if (receipt->mapping.size - sizeof *header <
        (uint64_t)header->file_count * sizeof(Listed) +
            (uint64_t)header->folder_count * sizeof(Folder) + header->text_size)
        return false;
    receipt->header = header;
    receipt->files = (const Listed *)(header + 1);
    receipt->folders = (const Folder *)(receipt->files + header->file_count);
    receipt->text = (const char *)(receipt->folders + header->folder_count);

    bool ok = header->variables <= header->text_size &&
              (!header->text_size || receipt->text[header->text_size - 1] == '\0');
    for (size_t i = 0; ok && i < header->file_count; i++)
        ok = lies_in_bounds(receipt, i);
    size_t variable_count = 0;
    for (size_t at = header->variables; ok && at < header->text_size; at++)
        variable_count += receipt->text[at] == '\0';
    return ok && variable_count == header->variable_count;
}

Receipt *receipt_open(Arena *arena, Str dir, Fingerprint build)
{
    Receipt *receipt = ARENA_NEW(arena, Receipt);
    if (os_map(str_cstr(arena, receipt_path(arena, dir, build)), &receipt->mapping))
        return NULL;
    const Header *header = receipt->mapping.bytes;
    if (receipt->mapping.size < sizeof *header || header->version != RECEIPT_VERSION ||
        header->checksum != checksum_of((Str){receipt->mapping.bytes, receipt->mapping.size}) ||
        !find_parts(receipt, header)) {
        receipt_close(receipt);
        return NULL;
    }
    receipt->changed = ARENA_ARRAY(arena, bool, header->file_count);
    return receipt;
}

void receipt_close(Receipt *receipt)
{
    os_unmap(&receipt->mapping);
}

static bool open_folder_of(const Receipt *receipt, const Listed *file, OsDir *out)
{
    ArenaMark scratch = scratch_begin(NULL);
    Str folder = {receipt->text + file->path, file->name};
    Str path = path_join(scratch.arena, receipt->root_path, folder);
    OsError error = os_dir_open(str_cstr(scratch.arena, path), out);
    arena_release(scratch);
    return error == OS_OK;
}

/* The files all lie below one folder. */
static void check_files(Receipt *receipt, size_t first, size_t end)
{
    const Listed *files = receipt->files;
    OsDir folder;
    bool opened = end - first >= MIN_FILES_TO_OPEN_FOLDER && files[first].name > 0 &&
                  open_folder_of(receipt, &files[first], &folder);
    for (size_t i = first; i < end; i++) {
        const char *path = receipt->text + files[i].path + (opened ? files[i].name : 0);
        if (file_mark(opened ? folder : receipt->root, path, files[i].follow_links) !=
            files[i].mark) {
            receipt->changed[i] = true;
            receipt->any_changed = true;
        }
    }
    if (opened)
        os_dir_close(folder);
}

static void check_range(void *context, size_t first, size_t end)
{
    Receipt *receipt = context;
    while (first < end) {
        const Folder *folder = &receipt->folders[receipt->files[first].folder];
        size_t stop = MIN(end, (size_t)folder->first + folder->count);
        check_files(receipt, first, stop);
        first = stop;
    }
}

bool receipt_holds(Receipt *receipt, Str root)
{
    const Header *header = receipt->header;
    receipt->root_path = root;
    if (os_dir_open(root.ptr, &receipt->root)) {
        memset(receipt->changed, true, header->file_count);
        return false;
    }
    parallel_for(header->file_count, CHECK_GRAIN, check_range, receipt);
    os_dir_close(receipt->root);
    return !receipt->any_changed &&
           fingerprint_equal(header->values,
                             values_of(receipt->text + header->variables, header->variable_count));
}

void receipt_vouch(const Receipt *receipt, FileTable *table)
{
    for (size_t i = 0; i < receipt->header->file_count; i++) {
        const Listed *file = &receipt->files[i];
        if (receipt->changed[i] || file->id >= table->entries.count)
            continue;
        FileEntry *entry = table->entries.items[file->id];
        if (strcmp(entry->path.ptr, receipt->text + file->path) == 0)
            file_table_vouch(entry, file->mark);
    }
}

Str receipt_note(const Receipt *receipt)
{
    Str whole = {receipt->mapping.bytes, receipt->mapping.size};
    return str_skip(whole, (size_t)(receipt->text - whole.ptr) + receipt->header->text_size);
}
