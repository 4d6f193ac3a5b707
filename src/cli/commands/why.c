#include "tools/explain/why.h"

#include "cli/command.h"
#include "cli/console.h"

static bool print_report(const Invocation *inv, Past *past, Diag *err)
{
    const WhyReport *report = why_explain(past, inv->arguments.items[0], err);
    if (!report)
        return false;
    Buf text = {.arena = arena_forever()};
    if (!options_bool(inv->options, FLAG_JSON))
        why_report_text(report, &text);
    else if (!json_append(&text, why_report_json(report), JSON_INDENT(1), err))
        return false;
    console_print(TEXT_ANSWER, buf_str(&text));
    return true;
}

ExitCode command_why(Invocation *inv)
{
    Diag err;
    if (inv->arguments.count != 1) {
        diag_usage(&err, "bad-arguments", NO_LOC, "'why' takes one target or one output file");
        diag_fix(&err, "write it like: thyme why //app:tool");
        return console_fail(&err);
    }
    if (!invocation_lock(inv, &err))
        return console_fail(&err);
    Past past;
    bool ok = past_open(&past, &inv->layout, &err) && print_report(inv, &past, &err);
    past_close(&past);
    return ok ? EXIT_OK : console_fail(&err);
}
