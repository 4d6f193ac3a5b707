#include "net/plugin.h"

#include "base/fs.h"
#include "base/path.h"
#include "os/library.h"
#include "os/machine.h"
#include "os/thread.h"
#include "os/traits.h"

static OsOnce once;
static const NetPlugin *plugin;
static Diag fault;

static void open_plugin(void)
{
    char program[OS_PATH_MAX];
    OsError error = os_program_path(program);
    if (error != OS_OK) {
        fs_fail(&fault, "find", STR("the running program"), error);
        return;
    }
    Str name = str_format(arena_forever(), "thyme-net%s", os_traits.library_suffix);
    Str path = path_join(arena_forever(), path_dirname(str_from(program)), name);
    const char *reason = "it belongs to another version of Thyme";
    const NetPlugin *found = os_library_data(path.ptr, NET_PLUGIN_SYMBOL, &reason);
    if (found && found->version == NET_PLUGIN_VERSION) {
        plugin = found;
        return;
    }
    diag_set(&fault, "plugin-unusable", NO_LOC,
             "downloads and archives need '%s', which cannot be opened: %s", path.ptr, reason);
    diag_fix(&fault, "install %s beside the program, and libcurl and libarchive", name.ptr);
    fault.exit_code = EXIT_ENVIRONMENT;
}

const NetPlugin *net_plugin(Diag *err)
{
    os_once(&once, open_plugin);
    if (!plugin)
        *err = fault;
    return plugin;
}
