#include "cli/findings_io.h"

#include "base/json.h"
#include "cli/console.h"
#include "cli/wording.h"

bool findings_begin(Findings *findings, const Options *options, Diag *err)
{
    *findings = (Findings){0};
    return findings_silence(findings, options_list(options, FLAG_SILENCE), err) ||
           diag_locate(err, options_loc(options, FLAG_SILENCE));
}

ExitCode findings_print(const Findings *findings, const Options *options, json_t *more)
{
    ExitCode code = findings_exit_code(findings);
    if (options_bool(options, FLAG_JSON)) {
        json_t *answer = findings_json(findings);
        if (more)
            json_object_update(answer, more);
        Buf text = {0};
        Diag err;
        if (json_append(&text, answer, JSON_INDENT(2), &err))
            console_print(TEXT_ANSWER, buf_str(&text));
        else
            code = console_fail(&err);
        buf_free(&text);
    } else {
        findings_report(findings);
    }
    json_decref(more);
    return code;
}

void findings_summarize(const Findings *findings, const Options *options, Str subject)
{
    if (options_bool(options, FLAG_JSON))
        return;
    size_t errors = findings_count(findings, SEVERITY_ERROR);
    size_t warnings = findings_count(findings, SEVERITY_WARNING);
    Str silenced = findings->silenced_count
                       ? str_format(arena_forever(), ", %zu silenced", findings->silenced_count)
                       : STR("");
    report(SEVERITY_INFO, NULL, NO_LOC, STR_FMT ": %zu error%s, %zu warning%s%s", STR_ARG(subject),
           errors, plural(errors), warnings, plural(warnings), silenced.ptr);
}
