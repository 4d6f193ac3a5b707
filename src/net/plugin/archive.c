#include "net/plugin/parts.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>

enum { BLOCK_SIZE = 1 << 16 };

struct ArchiveReader {
    struct archive *archive;
    const char *fault;
};

static bool fail(ArchiveReader *reader)
{
    const char *reason = archive_error_string(reader->archive);
    reader->fault = reason ? reason : "the archive is damaged";
    return false;
}

ArchiveReader *plugin_archive_open(const char *path)
{
    ArchiveReader *reader = calloc(1, sizeof *reader);
    struct archive *archive = reader ? archive_read_new() : NULL;
    if (!archive) {
        free(reader);
        return NULL;
    }
    reader->archive = archive;
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_7zip(archive);
    archive_read_support_format_ar(archive);
    archive_read_support_format_tar(archive);
    /* Only the central directory has modes, and only its absence shows that a zip is cut off. */
    archive_read_support_format_zip_seekable(archive);
    if (archive_read_open_filename(archive, path, BLOCK_SIZE) != ARCHIVE_OK)
        fail(reader);
    return reader;
}

static EntryKind kind_of(struct archive_entry *entry)
{
    if (archive_entry_hardlink(entry))
        return ENTRY_HARD_LINK;
    switch (archive_entry_filetype(entry)) {
    case AE_IFREG:
        return ENTRY_FILE;
    case AE_IFDIR:
        return ENTRY_DIR;
    case AE_IFLNK:
        return ENTRY_SYMLINK;
    default:
        return ENTRY_OTHER;
    }
}

/* An `ar` file lists its symbols and its long names as members. */
static bool is_ar_table(struct archive *archive, const char *path)
{
    return (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_AR &&
           path[0] == '/';
}

bool plugin_archive_next(ArchiveReader *reader, ArchiveEntry *entry)
{
    while (!reader->fault) {
        struct archive_entry *header;
        int status = archive_read_next_header(reader->archive, &header);
        if (status == ARCHIVE_EOF)
            return false;
        if ((status != ARCHIVE_OK && status != ARCHIVE_WARN) || !archive_entry_pathname(header))
            return fail(reader);
        entry->kind = kind_of(header);
        entry->path = archive_entry_pathname(header);
        entry->target = entry->kind == ENTRY_HARD_LINK ? archive_entry_hardlink(header)
                                                       : archive_entry_symlink(header);
        entry->mode = archive_entry_perm(header);
        entry->size = (uint64_t)archive_entry_size(header);
        entry->modified = archive_entry_mtime(header);
        if (!is_ar_table(reader->archive, entry->path))
            return true;
    }
    return false;
}

size_t plugin_archive_read(ArchiveReader *reader, void *into, size_t size)
{
    la_ssize_t got = archive_read_data(reader->archive, into, size);
    if (got >= 0)
        return (size_t)got;
    fail(reader);
    return 0;
}

const char *plugin_archive_fault(const ArchiveReader *reader)
{
    return reader->fault;
}

void plugin_archive_close(ArchiveReader *reader)
{
    archive_read_free(reader->archive);
    free(reader);
}
