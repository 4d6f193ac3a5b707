/* The plugins that hold the large libraries, which lie beside the program. */
#ifndef THYME_NET_PLUGIN_H
#define THYME_NET_PLUGIN_H

#include "base/diag.h"
#include "net/plugin/api.h"
#include "net/plugin/rpc/api.h"

/* Each is opened on the first call. Any thread may call these. */
const NetPlugin *net_plugin(Diag *err);
const RpcPlugin *rpc_plugin(Diag *err);

#endif
