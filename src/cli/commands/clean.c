#include "base/path.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/links.h"

#include "base/fs.h"

/* Only these are removed, so that a folder of the user's that serves as the output base loses
 * nothing else. The lock stays, as another command may be waiting for it. */
static const struct {
    const char *name;
    bool needs_expunge;
} contents[] = {
    {"state", false}, /* first, so that an interrupted clean leaves no record of what is gone */
    {"execroot", false},
    {"sandbox", false},
    {"external", true},
};

static bool clean(Invocation *inv, Diag *err)
{
    if (inv->arguments.count) {
        diag_usage(err, "unexpected-argument", NO_LOC,
                   "clean removes all outputs, and takes no argument such as '%s'",
                   inv->arguments.items[0].ptr);
        return false;
    }
    if (!invocation_lock(inv, err))
        return false;
    links_remove(inv);
    for (size_t i = 0; i < ARRAY_LEN(contents); i++) {
        Str path = path_join(arena_forever(), inv->layout.output_base, str_from(contents[i].name));
        bool wanted = !contents[i].needs_expunge || options_bool(inv->options, FLAG_EXPUNGE);
        if (wanted && !fs_remove(path, err))
            return false;
    }
    return true;
}

ExitCode command_clean(Invocation *inv)
{
    Diag err;
    return clean(inv, &err) ? EXIT_OK : console_fail(&err);
}
