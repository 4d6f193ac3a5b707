#include "tools/compdb.h"

#include "base/path.h"
#include "cli/build.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/wording.h"

static bool write_database(const Build *build, Diag *err)
{
    const Layout *layout = &build->inv->layout;
    Buf text = {.arena = arena_forever()};
    size_t count;
    if (!compdb_write(build->plan, layout, &text, &count, err))
        return false;
    if (options_bool(build->inv->options, FLAG_JSON)) {
        console_print(TEXT_ANSWER, buf_str(&text));
        return true;
    }
    Str path = path_join(text.arena, layout->workspace, STR("compile_commands.json"));
    if (!fs_write(path, buf_str(&text), 0644, err))
        return false;
    report(SEVERITY_INFO, NULL, NO_LOC, "Wrote %zu command%s to %s", count, plural(count),
           path.ptr);
    return true;
}

ExitCode command_compdb(Invocation *inv)
{
    Diag err;
    StrList patterns;
    if (!build_patterns(inv, &patterns, &err))
        return console_fail(&err);
    if (!patterns.count)
        vec_push(arena_forever(), &patterns, STR("//..."));

    Build build = {inv};
    if (build_analyse(&build, patterns, GOAL_SOURCES)) {
        build_execute(&build);
        if (build.code != EXIT_INTERRUPTED && !write_database(&build, &err))
            build_add_error(&build, &err);
    }
    ExitCode code = build_summarize(&build);
    build_free(&build);
    return code;
}
