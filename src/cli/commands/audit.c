#include "tools/audit/audit.h"

#include "base/fs.h"
#include "base/path.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/findings_io.h"

/* The shells of Windows leave a `*` to the program. One in the file's own name is expanded. */
static bool add_files(Str path, StrList *files, Diag *err)
{
    Arena *arena = arena_forever();
    size_t count_before = files->count;
    Str dir = path_dirname(path), start = {0}, end = {0};
    Listing listing = {0};
    if (fs_kind(path) != OS_KIND_ABSENT)
        vec_push(arena, files, path);
    else if (str_cut(path_basename(path), '*', &start, &end) && fs_kind(dir) == OS_KIND_DIR &&
             !fs_list(arena, dir, &listing, err))
        return false;
    for (size_t i = 0; i < listing.count; i++) {
        Str rest = listing.items[i].name;
        if (str_drop_prefix(&rest, start) && str_ends_with(rest, end))
            vec_push(arena, files, path_join(arena, dir, listing.items[i].name));
    }
    return files->count > count_before ||
           diag_usage(err, "not-a-file", NO_LOC, "there is no file '" STR_FMT "'", STR_ARG(path));
}

ExitCode command_audit(Invocation *inv)
{
    Diag err;
    Findings findings;
    if (!findings_begin(&findings, inv->options, &err))
        return console_fail(&err);
    StrList files = {0};
    if (inv->arguments.count == 0) {
        diag_usage(&err, "missing-argument", NO_LOC, "audit needs a wheel or a library");
        diag_fix(&err, "thyme audit dist/*.whl");
        return console_fail(&err);
    }
    for (size_t i = 0; i < inv->arguments.count; i++) {
        if (!add_files(invocation_path(inv, inv->arguments.items[i]), &files, &err))
            return console_fail(&err);
    }
    for (size_t i = 0; i < files.count; i++) {
        if (!audit_file(files.items[i], &findings, &err))
            return console_fail(&err);
    }
    ExitCode code = findings_print(&findings, inv->options, NULL);
    findings_summarize(&findings, inv->options,
                       files.count == 1 ? path_basename(files.items[0])
                                        : str_format(arena_forever(), "%zu files", files.count));
    return code;
}
