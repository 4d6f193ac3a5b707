/* The seal's file, in this machine's byte order, used straight from a mapping:
 *
 *     Header | Record for each fact, sorted by name | strings, each ended by NUL
 *
 * While nothing has changed, a check costs one stat per record, and neither hashes a file nor
 * allocates. */
#include "graph/seal.h"

#include "base/parallel.h"
#include "base/path.h"
#include "graph/node.h"

#include <stdlib.h>

#define SEAL_VERSION UINT64_C(0x01006c616573) /* "seal", then a number */

/* Fewer stats than this take less time than starting a thread. */
enum { RECORDS_PER_RANGE = 128 };

typedef struct {
    Fingerprint checksum; /* of all that follows it */
    uint64_t version;
    Fingerprint plan;
    uint64_t record_count;
    uint32_t workspace, output_base; /* offsets among the strings */
} Header;

typedef struct {
    Observation seen;
    uint32_t name; /* a path in the workspace is relative to it, which makes its stat faster */
    uint32_t type;
} Record;

static Fingerprint checksum_of(const void *file, size_t size)
{
    return fingerprint_of(str_skip((Str){file, size}, sizeof(Fingerprint)));
}

static bool write_with_checksum(Str path, void *file, size_t size, Diag *err)
{
    ((Header *)file)->checksum = checksum_of(file, size);
    return fs_write_derived(path, &(Str){file, size}, 1, err);
}

static uint32_t add_string(Buf *strings, Str s)
{
    uint32_t offset = (uint32_t)strings->len;
    buf_add(strings, s);
    buf_add_char(strings, '\0');
    return offset;
}

static int compare_facts(const void *left, const void *right)
{
    const Fact *a = *(const Fact *const *)left, *b = *(const Fact *const *)right;
    int order = str_compare(a->name, b->name);
    return order ? order : (int)a->type - (int)b->type;
}

bool seal_write(Graph *graph, Str path, Fingerprint plan, Diag *err)
{
    Facts *facts = &graph->facts;
    if (facts->incomplete)
        return fs_remove(path, err);
    if (facts->all.count > 0)
        qsort((void *)facts->all.items, facts->all.count, sizeof(Fact *), compare_facts);

    Buf file = {0}, strings = {0};
    Header header = {.version = SEAL_VERSION, .plan = plan};
    header.workspace = add_string(&strings, graph->layout->workspace);
    header.output_base = add_string(&strings, graph->layout->output_base);
    buf_extend(&file, sizeof header);
    for (size_t i = 0; i < facts->all.count; i++) {
        const Fact *fact = facts->all.items[i];
        if (fact_is_implied(facts, fact))
            continue;
        Str name = fact->name, rest;
        if (fact->type != FACT_VARIABLE && path_is_under(name, graph->layout->workspace, &rest) &&
            rest.len > 0 && !path_is_absolute(rest))
            name = rest;
        Record record = {fact->seen, add_string(&strings, name), fact->type};
        buf_add_bytes(&file, &record, sizeof record);
        header.record_count++;
    }
    memcpy(file.ptr, &header, sizeof header);
    buf_add_bytes(&file, strings.ptr, strings.len);

    bool ok = write_with_checksum(path, file.ptr, file.len, err);
    buf_free(&file);
    buf_free(&strings);
    return ok;
}

typedef struct {
    OsMapping file;
    const Record *records;
    const char *strings;
    size_t strings_size;
    Layout layout;
    OsDir workspace;
    atomic_bool broken;

    OsMutex lock;
    char *refreshed; /* a copy of the file, once a record has newer stat data */
} Check;

static void refresh(Check *check, size_t index, const Observation *seen)
{
    os_mutex_lock(&check->lock);
    if (!check->refreshed)
        check->refreshed = memcpy(mem_alloc(check->file.size), check->file.bytes, check->file.size);
    ((Record *)(check->refreshed + sizeof(Header)))[index].seen = *seen;
    os_mutex_unlock(&check->lock);
}

/* A variable's name, or an absolute path. It ends in NUL. */
static Str name_of(Arena *arena, const Check *check, const Record *record)
{
    Str name = str_from(check->strings + record->name);
    return record->type == FACT_VARIABLE
               ? name
               : str_copy(arena, path_join(arena, check->layout.workspace, name));
}

static bool holds_when_observed(Check *check, size_t index)
{
    const Record *record = &check->records[index];
    ArenaMark scratch = scratch_begin(NULL);
    Str name = name_of(scratch.arena, check, record);

    Sight sight;
    Observation seen = fact_observe(scratch.arena, &check->layout, record->type, name, &sight);
    bool holds = observation_agrees(&seen, &record->seen);
    if (holds && seen.stat_vouches)
        refresh(check, index, &seen);
    arena_release(scratch);
    return holds;
}

static bool record_holds(Check *check, size_t index)
{
    const Record *record = &check->records[index];
    if (record->name >= check->strings_size || record->type >= FACT_TYPE_COUNT)
        return false;
    if (record->type == FACT_KIND || record->seen.stat_vouches) {
        OsStat stat;
        os_stat(check->workspace, check->strings + record->name, &stat);
        if (record->type == FACT_KIND)
            return stat.kind == record->seen.outcome;
        if (memcmp(&stat, &record->seen.stat, sizeof stat) == 0)
            return true;
    }
    return holds_when_observed(check, index);
}

static void check_range(void *context, size_t first, size_t end)
{
    Check *check = context;
    for (size_t i = first; i < end && !check->broken; i++) {
        if (!record_holds(check, i))
            check->broken = true;
    }
}

static bool find_parts(Check *check, const Header *header)
{
    size_t rest = check->file.size - sizeof *header;
    if (header->record_count > rest / sizeof(Record))
        return false;
    check->records = (const Record *)(header + 1);
    check->strings = (const char *)(check->records + header->record_count);
    check->strings_size = rest - header->record_count * sizeof(Record);
    return MAX(header->workspace, header->output_base) < check->strings_size &&
           check->strings[check->strings_size - 1] == '\0';
}

/* Gives the header, or NULL if the file is absent or unsound. Unmap `check->file` either way. */
static const Header *open_seal(Str path, Check *check)
{
    ArenaMark scratch = scratch_begin(NULL);
    OsError error = os_map(str_cstr(scratch.arena, path), &check->file);
    arena_release(scratch);
    const Header *header = check->file.bytes;
    if (error || check->file.size < sizeof *header || header->version != SEAL_VERSION ||
        !fingerprint_equal(header->checksum, checksum_of(header, check->file.size)) ||
        !find_parts(check, header))
        return NULL;

    check->layout.workspace = str_from(check->strings + header->workspace);
    check->layout.output_base = str_from(check->strings + header->output_base);
    return header;
}

static bool check_records(Check *check, const Header *header, Fingerprint *plan)
{
    if (os_dir_open(check->layout.workspace.ptr, &check->workspace) != OS_OK)
        return false;
    parallel_for(header->record_count, RECORDS_PER_RANGE, check_range, check);
    os_dir_close(check->workspace);
    *plan = header->plan;
    return !check->broken;
}

bool seal_holds(Str path, Fingerprint *plan)
{
    Check check = {0};
    const Header *header = open_seal(path, &check);
    bool holds = header && check_records(&check, header, plan);
    size_t size = check.file.size;
    os_unmap(&check.file);
    if (holds && check.refreshed) {
        Diag ignored = {0}; /* without the new stat data, the next check only hashes again */
        write_with_checksum(path, check.refreshed, size, &ignored);
    }
    mem_free(check.refreshed);
    return holds;
}

void seal_visit(Str path, FactVisitor visit, void *context)
{
    Check check = {0};
    const Header *header = open_seal(path, &check);
    ArenaMark scratch = scratch_begin(NULL);
    for (size_t i = 0; header && i < header->record_count; i++) {
        const Record *record = &check.records[i];
        visit(context, record->type, name_of(scratch.arena, &check, record), &record->seen);
    }
    arena_release(scratch);
    os_unmap(&check.file);
}

void seal_visit_graph(const Graph *graph, FactVisitor visit, void *context)
{
    for (size_t i = 0; i < graph->facts.all.count; i++) {
        const Fact *fact = graph->facts.all.items[i];
        if (!fact_is_implied(&graph->facts, fact))
            visit(context, fact->type, fact->name, &fact->seen);
    }
}
