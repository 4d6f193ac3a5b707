/* exec_run_command. */
#include "exec/exec.h"

#include "base/fs.h"
#include "base/path.h"
#include "exec/runfiles.h"
#include "exec/test_spawn.h"
#include "os/traits.h"
#include "plan/expand.h"

/* Under --nobuild_runfile_links the build has made only the manifest. */
static bool link_runfiles(Arena *arena, const Site *site, FileId tree, Diag *err)
{
    if (!tree || !runfiles_have_tree(site, tree))
        return true;
    Str top = site_real_path(arena, site, tree);
    Forest forest = {.arena = arena};
    runfiles_lay_out(site, tree, (Str){0}, &forest);
    forest_add(&forest, STR("MANIFEST"), FOREST_LINK, runfiles_manifest_path(arena, site, tree));
    return forest_sync_or_remake(&forest, top, err);
}

static bool make_test_folders(Arena *arena, const Site *site, const Spawn *spawn, Diag *err)
{
    for (size_t i = 0; i < spawn->outputs.count; i++) {
        SpawnOutput output = spawn->outputs.items[i];
        Str path = site_path(arena, site, output.path);
        if (!fs_remove(path, err) ||
            !fs_make_dirs(output.kind == OUTPUT_FILE ? path_dirname(path) : path, err))
            return false;
    }
    return true;
}

/* For `run`, --run_under is a piece of shell, unless it starts with a label or there is no shell.
 */
static void fill_program(Arena *arena, const Site *site, const ExecOptions *options,
                         const Settings *settings, const PlanTarget *target, Spawn *spawn)
{
    const Plan *plan = site->plan;
    if (plan_info(plan)->run_under || !os_traits.shell) {
        run_under_words(arena, plan, settings, &spawn->argv);
    } else if (settings->run_under.count) {
        const Str words[] = {str_from(os_traits.shell), STR("-c"),
                             str_concat(arena, options->run_under, STR(" \"$@\"")), STR("bash")};
        for (size_t i = 0; i < ARRAY_LEN(words); i++)
            vec_push(arena, &spawn->argv, (SpawnWord){words[i]});
    }
    vec_push(arena, &spawn->argv, (SpawnWord){.path = plan_file_path(plan, target->executable)});

    StrList args = {0}, env = {0};
    plan_flatten_strings(arena, plan, target->args, &args);
    for (size_t i = 0; i < args.count; i++)
        vec_push(arena, &spawn->argv, (SpawnWord){args.items[i]});
    plan_flatten_strings(arena, plan, target->env, &env);
    spawn_env_add(arena, &spawn->env, env);
    spawn->dir = target->runfiles ? path_join(arena, plan_file_path(plan, target->runfiles),
                                              site->workspace_name)
                                  : site->layout->working_dir;
}

bool exec_run_command(Arena *arena, const ExecRequest *request, TargetId id, ExecCommand *out,
                      Diag *err)
{
    const Plan *plan = request->plan;
    const ExecOptions *options = &request->options;
    const PlanTarget *target = plan_target(plan, id);
    assert(target->executable);
    Site site = site_of(arena, request);
    Settings settings;
    if (!settings_parse(arena, options, &settings, err))
        return false;
    if (!options->build_runfile_links &&
        !(link_runfiles(arena, &site, target->runfiles, err) &&
          link_runfiles(arena, &site, plan_target(plan, plan_info(plan)->run_under)->runfiles,
                        err)))
        return false;

    Spawn spawn = {0};
    if (target->flags & TARGET_TEST) {
        TestRun run = {.target = id, .dir = plan_str(plan, target->log_dir)};
        StrList variables = {0};
        test_spawn_fill(arena, &(TestSpec){&site, options, &settings, &run, 1, 1}, &spawn,
                        &variables);
        if (!make_test_folders(arena, &site, &spawn, err))
            return false;
    } else {
        fill_program(arena, &site, options, &settings, target, &spawn);
    }
    *out = (ExecCommand){.owner = id,
                         .argv = spawn_words_at(arena, spawn.argv, site.root),
                         .env = spawn_words_at(arena, spawn.env, site.root),
                         .dir = site_path(arena, &site, spawn.dir)};
    return true;
}
