#include "cli/command.h"
#include "cli/console.h"
#include "tools/logs/profile_summary.h"

ExitCode command_analyze_profile(Invocation *inv)
{
    Diag err;
    if (!inv->arguments.count) {
        diag_usage(&err, "missing-argument", NO_LOC, "analyze-profile needs a profile");
        diag_fix(&err, "write one with: thyme build --profile=FILE ...");
        return console_fail(&err);
    }
    for (size_t i = 0; i < inv->arguments.count; i++) {
        Buf text = {.arena = arena_forever()};
        buf_add(&text, i ? STR("\n") : STR(""));
        if (!profile_summarize(invocation_path(inv, inv->arguments.items[i]), &text, &err))
            return console_fail(&err);
        console_print(TEXT_ANSWER, buf_str(&text));
    }
    return EXIT_OK;
}
