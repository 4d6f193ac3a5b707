/* The functions behind NetPlugin. */
#ifndef THYME_NET_PLUGIN_PARTS_H
#define THYME_NET_PLUGIN_PARTS_H

#include "net/plugin/api.h"

void plugin_http_get(const HttpRequest *request, HttpResponse *response);

ArchiveReader *plugin_archive_open(const char *path);
bool plugin_archive_next(ArchiveReader *reader, ArchiveEntry *entry);
size_t plugin_archive_read(ArchiveReader *reader, void *into, size_t size);
const char *plugin_archive_fault(const ArchiveReader *reader);
void plugin_archive_close(ArchiveReader *reader);

#endif
