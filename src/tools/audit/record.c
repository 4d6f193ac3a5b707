/* RECORD against the files: each has a row, with its hash and its size. */
#include "base/path.h"
#include "tools/audit/artifact.h"

enum { MOST_SHOWN = 10 };

typedef struct {
    Artifact *artifact;
    StrMap listed;
    size_t fault_count;
    Finding *last;
} RecordCheck;

/* Takes one field of CSV off `rest`, with the comma or line end after it. True if a comma. */
static bool take_field(Arena *arena, Str *rest, Str *field)
{
    Buf text = {.arena = arena};
    bool is_quoted = false;
    char c = '\n';
    for (char previous = 0; rest->len > 0; previous = c) {
        c = rest->ptr[0];
        *rest = str_skip(*rest, 1);
        if (!is_quoted && (c == ',' || c == '\n'))
            break;
        if (c == '"')
            is_quoted = !is_quoted;
        if (c == '"' ? is_quoted && previous == '"' : is_quoted || c != '\r')
            buf_add_char(&text, c);
    }
    *field = buf_str(&text);
    return c == ',';
}

/* NULL once enough have been shown. */
static Finding *fault(RecordCheck *check, Str name, const char *what)
{
    if (++check->fault_count > MOST_SHOWN)
        return NULL;
    check->last = finding_add(check->artifact->findings, FINDING_RECORD_MISMATCH,
                              check->artifact->loc, name, "'" STR_FMT "' %s", STR_ARG(name), what);
    diag_fix(&check->last->diag, "build the wheel again. To change one, use `python -m wheel "
                                 "unpack` and `pack`, which writes a new RECORD");
    return check->last;
}

/* "sha256=" and base64 for URLs, with no padding. */
static Str record_hash(Arena *arena, const Checksum *checksum)
{
    Str name, text;
    str_cut(checksum_integrity(arena, checksum), '-', &name, &text);
    while (str_drop_suffix(&text, STR("=")))
        continue;
    text = str_replace(arena, str_replace(arena, text, STR("+"), STR("-")), STR("/"), STR("_"));
    return str_format(arena, STR_FMT "=" STR_FMT, STR_ARG(name), STR_ARG(text));
}

static bool needs_no_hash(const Artifact *artifact, Str name)
{
    Str file;
    return path_is_under(name, artifact->dist_info, &file) &&
           (str_is(file, "RECORD") || str_is(file, "RECORD.jws") || str_is(file, "RECORD.p7s"));
}

static void check_row(RecordCheck *check, Str name, Str hash, Str size)
{
    Artifact *artifact = check->artifact;
    str_map_add(artifact->arena, &check->listed, name);
    const MapValue *found = str_map_find(&artifact->by_name, name);
    if (needs_no_hash(artifact, name) || str_ends_with(name, STR("/")))
        return;
    if (!found) {
        fault(check, name, "is in RECORD, but not in the wheel");
        return;
    }
    const Member *member = found->pointer;
    Str algorithm, unused;
    str_cut(hash, '=', &algorithm, &unused);
    HashKind kind = HASH_SHA256;
    while (kind <= HASH_SHA512 && !str_is(algorithm, hash_name(kind)))
        kind++;
    if (kind > HASH_SHA512) {
        fault(check, name, "has no hash of SHA-256, SHA-384 or SHA-512 in RECORD");
        return;
    }
    if (member->checksums[kind].kind != kind)
        artifact_rehash(artifact, kind);
    Str actual = record_hash(artifact->arena, &member->checksums[kind]);
    while (str_drop_suffix(&hash, STR("=")))
        continue;
    int64_t stated;
    if (str_equal(hash, actual) &&
        (size.len == 0 || (str_to_int(size, &stated) && (uint64_t)stated == member->size)))
        return;
    Finding *f = fault(check, name, "differs from its row in RECORD");
    if (f) {
        diag_note(&f->diag, NO_LOC, "RECORD has   " STR_FMT "," STR_FMT, STR_ARG(hash),
                  STR_ARG(size));
        diag_note(&f->diag, NO_LOC, "The file has %s,%llu", actual.ptr,
                  (unsigned long long)member->size);
    }
}

void audit_record(Artifact *artifact)
{
    if (!artifact->record.ptr)
        return;
    RecordCheck check = {artifact};
    for (Str rest = artifact->record; rest.len > 0;) {
        Str fields[4] = {0};
        for (size_t i = 0; take_field(artifact->arena, &rest, &fields[MIN(i, 3)]);)
            i++;
        if (fields[0].len > 0)
            check_row(&check, fields[0], fields[1], fields[2]);
    }
    for (size_t i = 0; i < artifact->members.count; i++) {
        Str name = artifact->members.items[i]->name;
        if (!str_map_find(&check.listed, name) && !needs_no_hash(artifact, name))
            fault(&check, name, "is in the wheel, but not in RECORD");
    }
    if (check.fault_count > MOST_SHOWN)
        diag_note(&check.last->diag, NO_LOC, "%zu more files disagree with RECORD",
                  check.fault_count - MOST_SHOWN);
}
