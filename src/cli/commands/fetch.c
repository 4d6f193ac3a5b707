#include "cli/build.h"
#include "cli/command.h"
#include "cli/console.h"
#include "repo/repo.h"

/* Analysis asks for just the repositories that a build of the targets would need. */
static ExitCode fetch_for_targets(Invocation *inv, StrList patterns)
{
    Build build = {inv};
    UNUSED bool has_plan = build_analyse(&build, patterns, GOAL_BUILD);
    build_free(&build);
    return build.code;
}

static ExitCode fetch_repositories(Invocation *inv, StrList names)
{
    Diag err;
    Front front = {0};
    bool ok = front_start(&front, inv, &err);
    if (!ok)
        console_fail(&err);
    else if (names.count)
        ok = repo_fetch_named(front.root, names);
    else
        ok = repo_fetch_declared(front.root, options_bool(inv->options, FLAG_FETCH_CONFIGURE));
    front_close(&front);
    return ok ? EXIT_OK : console_first_error();
}

static bool check_request(const Options *options, StrList patterns, Diag *err)
{
    bool wants_all =
        options_bool(options, FLAG_FETCH_ALL) || options_bool(options, FLAG_FETCH_CONFIGURE);
    if (wants_all + (patterns.count > 0) + (options_list(options, FLAG_FETCH_REPO).count > 0) > 1)
        return diag_usage(err, "conflicting-fetch", NO_LOC,
                          "fetch takes only one of target patterns, --repo, and --all or "
                          "--configure");
    if (!options_bool(options, FLAG_FETCH))
        return diag_usage(err, "conflicting-fetch", options_loc(options, FLAG_FETCH),
                          "fetch cannot work with --nofetch");
    return options_check_supported(options, err);
}

ExitCode command_fetch(Invocation *inv)
{
    Diag err;
    StrList patterns;
    if (!build_patterns(inv, &patterns, &err) || !check_request(inv->options, patterns, &err))
        return console_fail(&err);
    if (options_bool(inv->options, FLAG_FETCH_FORCE) &&
        !(invocation_lock(inv, &err) && repo_void_local(&inv->layout, &err)))
        return console_fail(&err);

    ExitCode code = patterns.count
                        ? fetch_for_targets(inv, patterns)
                        : fetch_repositories(inv, options_list(inv->options, FLAG_FETCH_REPO));
    if (code == EXIT_OK)
        report(SEVERITY_INFO, NULL, NO_LOC, "All requested repositories are fetched.");
    return code;
}
