#include "tools/explain/rc.h"

#include "cli/command.h"
#include "cli/console.h"

ExitCode command_rc(Invocation *inv)
{
    Diag err;
    Buf text = {.arena = arena_forever()};
    if (!options_bool(inv->options, FLAG_JSON))
        rc_report_text(inv->options, inv->layout.workspace, &text);
    else if (!json_append(&text, rc_report_json(inv->options), JSON_INDENT(1), &err))
        return console_fail(&err);
    console_print(TEXT_ANSWER, buf_str(&text));
    return EXIT_OK;
}
