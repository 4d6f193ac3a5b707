/* What the plugin offers the program. It is a thin face on libcurl and libarchive: it calls nothing
 * of Thyme's, touches no file but the archive that it reads, and makes no decisions. Any thread may
 * call it. */
#ifndef THYME_NET_PLUGIN_API_H
#define THYME_NET_PLUGIN_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One GET, whose redirect is not followed. A NULL string is not used. */
typedef struct {
    const char *url;
    const char *const *headers; /* "Name: value", ended by NULL */
    const char *netrc, *ca_file;
    const char *proxy, *no_proxy; /* the environment is not read */
    long connect_timeout_s, stall_timeout_s;

    /* `write` sees only the body of a success. Either stops the transfer by returning false. */
    bool (*write)(void *context, const void *bytes, size_t size);
    bool (*progress)(void *context, uint64_t done, uint64_t total);
    void *context;
} HttpRequest;

typedef enum {
    HTTP_ANSWERED,    /* in full, with any status */
    HTTP_BROKEN,      /* cut off or stalled */
    HTTP_UNREACHABLE, /* and any other fault that a second try would meet again */
    HTTP_STOPPED,     /* by a callback */
} HttpOutcome;

typedef struct {
    HttpOutcome outcome;
    long status;
    char location[16384]; /* absolute; empty unless this is a redirect */
    char reason[256];     /* unless HTTP_ANSWERED */
} HttpResponse;

typedef struct ArchiveReader ArchiveReader;

typedef enum { ENTRY_FILE, ENTRY_DIR, ENTRY_SYMLINK, ENTRY_HARD_LINK, ENTRY_OTHER } EntryKind;

/* Its strings are valid until the next entry. */
typedef struct {
    EntryKind kind;
    const char *path, *target;
    uint32_t mode;
    uint64_t size;    /* as its header claims; 0 if that does not say */
    int64_t modified; /* seconds since 1970 */
} ArchiveEntry;

typedef struct {
    uint32_t version;
    void (*http_get)(const HttpRequest *request, HttpResponse *response);

    /* NULL only if memory ran out: a fault in the file shows at the first entry. */
    ArchiveReader *(*archive_open)(const char *path);

    /* These return false or 0 at the end, and on a fault. */
    bool (*archive_next)(ArchiveReader *reader, ArchiveEntry *entry);
    size_t (*archive_read)(ArchiveReader *reader, void *into, size_t size);

    const char *(*archive_fault)(const ArchiveReader *reader); /* NULL if there has been none */
    void (*archive_close)(ArchiveReader *reader);
} NetPlugin;

enum { NET_PLUGIN_VERSION = 2 };
#define NET_PLUGIN_SYMBOL "thyme_net_plugin"

#endif
