/* There is no server to stop. What remains is the effect that Bazel's restart has. */
#include "cli/command.h"
#include "cli/console.h"
#include "repo/repo.h"

ExitCode command_shutdown(Invocation *inv)
{
    Diag err;
    if (!inv->layout.workspace.len)
        return EXIT_OK;
    if (!invocation_lay_out(inv, &err) || !invocation_lock(inv, &err) ||
        !repo_void_local(&inv->layout, &err))
        return console_fail(&err);
    return EXIT_OK;
}
