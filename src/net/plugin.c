#include "net/plugin.h"

#include "base/fs.h"
#include "base/path.h"
#include "os/library.h"
#include "os/machine.h"
#include "os/thread.h"
#include "os/traits.h"

typedef struct {
    const char *name, *symbol, *users, *libraries;
    uint32_t version;
    OsOnce once;
    const void *functions; /* starts with its version */
    Diag fault;
} Plugin;

static Plugin net = {"thyme-net", NET_PLUGIN_SYMBOL, "downloads and archives",
                     "libcurl and libarchive", NET_PLUGIN_VERSION};
static Plugin rpc = {"thyme-rpc", RPC_PLUGIN_SYMBOL, "remote caches and remote execution",
                     "libcurl, nghttp2 and OpenSSL", RPC_PLUGIN_VERSION};

static void open_plugin(Plugin *plugin)
{
    char program[OS_PATH_MAX];
    OsError error = os_program_path(program);
    if (error != OS_OK) {
        fs_fail(&plugin->fault, "find", STR("the running program"), error);
        return;
    }
    Str name = str_format(arena_forever(), "%s%s", plugin->name, os_traits.library_suffix);
    Str path = path_join(arena_forever(), path_dirname(str_from(program)), name);
    const char *reason = "it belongs to another version of Thyme";
    const uint32_t *found = os_library_data(path.ptr, plugin->symbol, &reason);
    if (found && *found == plugin->version) {
        plugin->functions = found;
        return;
    }
    diag_set(&plugin->fault, "plugin-unusable", NO_LOC, "%s need '%s', which cannot be opened: %s",
             plugin->users, path.ptr, reason);
    diag_fix(&plugin->fault, "install %s beside the program, and %s", name.ptr, plugin->libraries);
    plugin->fault.exit_code = EXIT_ENVIRONMENT;
}

static const void *functions_of(Plugin *plugin, void (*open)(void), Diag *err)
{
    os_once(&plugin->once, open);
    if (!plugin->functions)
        *err = plugin->fault;
    return plugin->functions;
}

static void open_net(void)
{
    open_plugin(&net);
}

static void open_rpc(void)
{
    open_plugin(&rpc);
}

const NetPlugin *net_plugin(Diag *err)
{
    return functions_of(&net, open_net, err);
}

const RpcPlugin *rpc_plugin(Diag *err)
{
    return functions_of(&rpc, open_rpc, err);
}
