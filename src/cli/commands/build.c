#include "cli/build.h"
#include "cli/command.h"
#include "cli/console.h"

ExitCode command_build(Invocation *inv)
{
    Diag err;
    StrList patterns;
    if (!build_patterns(inv, &patterns, &err))
        return console_fail(&err);
    if (!patterns.count)
        report(SEVERITY_WARNING, "no-targets", NO_LOC,
               "no target is named, so nothing is built; //... names all of them");

    Build build = {inv};
    if (build_analyse(&build, patterns, GOAL_BUILD))
        build_execute(&build);
    ExitCode code = build_summarize(&build);
    build_free(&build);
    return code;
}
