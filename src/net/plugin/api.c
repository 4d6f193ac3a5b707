#include "net/plugin/parts.h"

__attribute__((visibility("default"))) const NetPlugin thyme_net_plugin = {
    .version = NET_PLUGIN_VERSION,
    .http_get = plugin_http_get,
    .archive_open = plugin_archive_open,
    .archive_next = plugin_archive_next,
    .archive_read = plugin_archive_read,
    .archive_fault = plugin_archive_fault,
    .archive_close = plugin_archive_close,
};
