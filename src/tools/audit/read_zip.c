/* One pass over a zip. Each member is hashed as it streams by; only binaries, metadata and Python
 * files are held, one at a time. */
#include "base/path.h"
#include "net/plugin.h"
#include "os/library.h"
#include "tools/audit/artifact.h"

enum { CHUNK_SIZE = 1 << 16, LARGEST_TEXT = 64 << 20 };
#define LARGEST_BINARY ((uint64_t)4 << 30)

typedef struct {
    Artifact *artifact;
    const NetPlugin *plugin;
    ArchiveReader *archive;
    Buf content; /* of the current member, if it is held */
} ZipReader;

static bool has(Str text, const char *part)
{
    return str_find(text, str_from(part)) != STR_NPOS;
}

static Str installed_path(Str name)
{
    Str top, rest, scheme;
    if (!str_cut(name, '/', &top, &rest) || !str_ends_with(top, STR(".data")))
        return name;
    str_cut(rest, '/', &scheme, &rest);
    return str_is(scheme, "purelib") || str_is(scheme, "platlib") ? rest : STR("");
}

/* Where the text of a file of the wheel's own .dist-info goes, or NULL. */
static Str *metadata_slot(Artifact *artifact, Str name)
{
    Str top, file;
    if (!str_cut(name, '/', &top, &file) || !str_ends_with(top, STR(".dist-info")))
        return NULL;
    if (artifact->dist_info.len == 0)
        artifact->dist_info = top;
    if (!str_equal(top, artifact->dist_info))
        return NULL;
    return str_is(file, "RECORD")     ? &artifact->record
           : str_is(file, "METADATA") ? &artifact->metadata
           : str_is(file, "WHEEL")    ? &artifact->wheel
                                      : NULL;
}

static void look_at_python(Artifact *artifact, Member *member, Str text)
{
    if (str_ends_with(member->name, STR("_pb2.py")))
        member->code = generated_code_of_text(artifact->arena, text);
    artifact->loads_libraries = artifact->loads_libraries || has(text, "add_dll_directory") ||
                                has(text, "CDLL(") || has(text, "WinDLL(") ||
                                has(text, "LoadLibrary");
}

static void report_empty(Artifact *artifact, Member *member)
{
    Str extension = path_extension(member->name);
    bool is_library = str_is(extension, "so") || str_is(extension, "pyd") ||
                      str_is(extension, "dll") || has(path_basename(member->name), ".so.");
    if (!is_library && !str_is(extension, "zip") && !str_is(extension, "whl"))
        return;
    member->is_damaged = true;
    Finding *f = finding_add(artifact->findings,
                             is_library ? FINDING_BINARY_DAMAGED : FINDING_ARCHIVE_DAMAGED,
                             artifact->loc, member->name, "'%s' is empty", member->name.ptr);
    diag_fix(&f->diag, "make it again, and look for an error or a full disk in that step");
    if (!is_library) /* it may be a test's data */
        f->severity = SEVERITY_WARNING;
}

static void read_member(ZipReader *reader, Member *member)
{
    Artifact *artifact = reader->artifact;
    Str *slot = metadata_slot(artifact, member->name);
    bool is_python = str_ends_with(member->name, STR(".py")), is_binary = false;
    uint64_t limit = slot || is_python ? LARGEST_TEXT : 0;
    Hasher hasher;
    hasher_init(&hasher, HASH_SHA256);
    reader->content.len = 0;
    char chunk[CHUNK_SIZE];
    for (size_t got; (got = reader->plugin->archive_read(reader->archive, chunk, sizeof chunk));) {
        if (member->size == 0 && !limit && binary_is_likely((Str){chunk, got})) {
            is_binary = true;
            limit = LARGEST_BINARY;
        }
        member->size += got;
        hasher_add(&hasher, chunk, got);
        if (member->size <= limit)
            buf_add_bytes(&reader->content, chunk, got);
    }
    member->checksums[HASH_SHA256] = hasher_end(&hasher);
    if (reader->plugin->archive_fault(reader->archive))
        return;

    Str content = buf_str(&reader->content);
    if (limit && member->size > limit) {
        member->is_damaged = true;
        finding_add(artifact->findings, FINDING_NOT_AUDITED, artifact->loc, member->name,
                    "'%s' is not looked into, since it has more than %llu MiB", member->name.ptr,
                    (unsigned long long)(limit >> 20));
    } else if (slot) {
        *slot = str_copy(artifact->arena, content);
    } else if (is_python) {
        look_at_python(artifact, member, content);
    } else if (is_binary) {
        artifact_add_binary(artifact, member, content);
    } else if (member->size == 0) {
        report_empty(artifact, member);
    }
}

static Member *add_member(Artifact *artifact, const char *path)
{
    Member *member = ARENA_NEW(artifact->arena, Member);
    member->name = str_copy(artifact->arena, str_from(path));
    member->installed = installed_path(member->name);
    vec_push(artifact->arena, &artifact->members, member);
    /* Of two with one name, the later is the one that stays on the disk. */
    str_map_put(artifact->arena, &artifact->by_name, member->name, NULL)->pointer = member;
    return member;
}

bool artifact_read_zip(Artifact *artifact, bool *is_whole, Diag *err)
{
    ZipReader reader = {artifact, net_plugin(err)};
    if (!reader.plugin)
        return false;
    reader.archive = reader.plugin->archive_open(str_cstr(artifact->arena, artifact->path));
    if (!reader.archive)
        return diag_set(err, "out-of-memory", NO_LOC, "there is no memory to open the archive");

    const Member *last = NULL;
    void *locale = os_utf8_begin();
    for (ArchiveEntry entry; reader.plugin->archive_next(reader.archive, &entry);) {
        if (entry.kind == ENTRY_DIR)
            continue;
        Member *member = add_member(artifact, entry.path);
        read_member(&reader, member);
        last = member;
    }
    os_utf8_end(locale);
    const char *fault = reader.plugin->archive_fault(reader.archive);
    *is_whole = !fault && last;
    if (!*is_whole) {
        Finding *f = finding_add(artifact->findings, FINDING_ARCHIVE_DAMAGED, artifact->loc,
                                 path_basename(artifact->path), "the archive %s",
                                 fault ? "is cut off or damaged" : "holds no file");
        if (fault)
            diag_note(&f->diag, NO_LOC, "Reading stopped %s%s: " STR_FMT,
                      last ? "at " : "before the first file", last ? last->name.ptr : "",
                      STR_ARG(str_trim(str_from(fault))));
        diag_fix(&f->diag, "make or download it again, and look for an error in that step");
    }
    reader.plugin->archive_close(reader.archive);
    buf_free(&reader.content);
    return true;
}

void artifact_rehash(Artifact *artifact, HashKind kind)
{
    Diag unused;
    const NetPlugin *plugin = net_plugin(&unused);
    ArchiveReader *archive = plugin->archive_open(str_cstr(artifact->arena, artifact->path));
    if (!archive)
        return;
    char chunk[CHUNK_SIZE];
    void *locale = os_utf8_begin();
    for (ArchiveEntry entry; plugin->archive_next(archive, &entry);) {
        Hasher hasher;
        hasher_init(&hasher, kind);
        for (size_t got; (got = plugin->archive_read(archive, chunk, sizeof chunk));)
            hasher_add(&hasher, chunk, got);
        const MapValue *found = str_map_find(&artifact->by_name, str_from(entry.path));
        if (found)
            ((Member *)found->pointer)->checksums[kind] = hasher_end(&hasher);
    }
    os_utf8_end(locale);
    plugin->archive_close(archive);
}
