#include "tools/audit/audit.h"

#include "base/fs.h"
#include "base/path.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/findings_io.h"

ExitCode command_audit(Invocation *inv)
{
    Diag err;
    Findings findings;
    if (!findings_begin(&findings, inv->options, &err))
        return console_fail(&err);
    StrList files = inv->arguments;
    if (files.count == 0) {
        diag_usage(&err, "missing-argument", NO_LOC, "audit needs a wheel or a library");
        diag_fix(&err, "thyme audit dist/*.whl");
        return console_fail(&err);
    }
    for (size_t i = 0; i < files.count; i++) {
        Str path = invocation_path(inv, files.items[i]);
        if (fs_kind(path) == OS_KIND_ABSENT) {
            diag_usage(&err, "not-a-file", NO_LOC, "there is no file '" STR_FMT "'", STR_ARG(path));
            return console_fail(&err);
        }
        if (!audit_file(path, &findings, &err))
            return console_fail(&err);
    }
    ExitCode code = findings_print(&findings, inv->options, NULL);
    findings_summarize(&findings, inv->options,
                       files.count == 1 ? path_basename(files.items[0])
                                        : str_format(arena_forever(), "%zu files", files.count));
    return code;
}
