#include "cli/findings_io.h"

#include "cli/console.h"
#include "cli/wording.h"

bool findings_begin(Findings *findings, const Options *options, Diag *err)
{
    *findings = (Findings){0};
    return findings_silence(findings, options_list(options, FLAG_SILENCE), err) ||
           diag_locate(err, options_loc(options, FLAG_SILENCE));
}

static int append(const char *bytes, size_t size, void *out)
{
    buf_add_bytes(out, bytes, size);
    return 0;
}

ExitCode findings_print(const Findings *findings, const Options *options, json_t *more)
{
    if (options_bool(options, FLAG_JSON)) {
        json_t *answer = findings_json(findings);
        if (more)
            json_object_update(answer, more);
        Buf text = {0};
        json_dump_callback(answer, append, &text, JSON_INDENT(2));
        buf_add_char(&text, '\n');
        console_print(TEXT_ANSWER, buf_str(&text));
        buf_free(&text);
        json_decref(answer);
    } else {
        findings_report(findings);
    }
    json_decref(more);
    return findings_exit_code(findings);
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
