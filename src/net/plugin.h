/* The plugin with libcurl and libarchive, which lies beside the program. */
#ifndef THYME_NET_PLUGIN_H
#define THYME_NET_PLUGIN_H

#include "base/diag.h"
#include "net/plugin/api.h"

/* Opens it on the first call. Any thread may call this. */
const NetPlugin *net_plugin(Diag *err);

#endif
