/* A build first tries the receipt of the last one like it, and only then opens the journal. */
#include "exec/exec.h"

#include "base/path.h"
#include "exec/keys.h"
#include "exec/records.h"
#include "exec/scheduler.h"
#include "exec/test_runs.h"
#include "os/process.h"
#include "os/traits.h"
#include "plan/history.h"
#include "store/receipt.h"

const char *runner_name(Runner runner)
{
    static const char *const names[RUNNER_COUNT] = {
        "local", "sandboxed", "remote", "disk cache hit", "remote cache hit", "internal"};
    return names[runner];
}

const char *exec_sandbox_name(void)
{
    return os_can_isolate() ? "linux-sandbox" : "processwrapper-sandbox";
}

bool exec_check_options(const ExecOptions *options, Diag *err)
{
    ArenaMark scratch = scratch_begin(NULL);
    Settings settings;
    bool ok = settings_parse(scratch.arena, options, &settings, err);
    arena_release(scratch);
    return ok;
}

/* Strategies, jobs and resources are left out: they do not change what is built. */
static Fingerprint identity_of(const ExecRequest *request, const WorkspaceStatus *status)
{
    const ExecOptions *options = &request->options;
    const uint8_t choices[] = {EXEC_VERSION,
                               request->run_tests,
                               options->build_runfile_links,
                               options->legacy_external_runfiles,
                               (uint8_t)options->runfiles_trees,
                               (uint8_t)options->downloads};
    Fingerprint identity = fingerprint_add(plan_id(request->plan), choices, sizeof choices);
    identity = fingerprint_add_str(identity, request->layout->workspace);
    identity = fingerprint_add_str(identity, status->stable_text);
    for (size_t i = 0; i < options->download_regexes.count; i++)
        identity = fingerprint_add_str(identity, options->download_regexes.items[i]);
    if (!request->run_tests)
        return identity;
    Fingerprint tests = test_options_key(options);
    return fingerprint_add(identity, &tests, sizeof tests);
}

/* `build` is NULL if there was nothing to do. */
static bool is_built(Build *build, const Plan *plan, TargetId id)
{
    const PlanTarget *target = plan_target(plan, id);
    if (target->flags & (TARGET_FAILED | TARGET_SKIPPED))
        return false;
    if (!build)
        return true;
    if (!(build->graph.nodes[target->wanted].flags & NODE_DONE))
        return false;
    FileId missing = build->set_contents[target->wanted].missing;
    if (missing) {
        Task task = {.owner = id};
        task_fail_missing(build, &task, missing);
        arena_free(&task.job.arena);
        build->incomplete = true;
    }
    return !missing;
}

static const bool *list_built(Arena *arena, Build *build, const Plan *plan)
{
    IdSpan requested = plan_requested(plan);
    bool *built = ARENA_ARRAY(arena, bool, requested.count + 1);
    for (size_t i = 0; i < requested.count; i++)
        built[i] = is_built(build, plan, requested.items[i]);
    return built;
}

static bool run_graph(Build *build, Diag *err)
{
    const TestRuns *tests = build->tests;
    U32List test_targets = {0};
    for (size_t i = 0; i < tests->runs.count; i++)
        vec_push(build->arena, &test_targets, tests->runs.items[i].target);
    work_graph_build(build->arena, build->plan, test_targets, &build->graph);
    build->shapes = shape_cache_new(build->arena, build->plan);
    build->set_contents = ARENA_ARRAY(build->arena, Contents, plan_set_count(build->plan));
    keys_observe_files(build);
    if (!scheduler_run(build, err))
        return false;
    if (build->has_lost_input)
        return true;

    build->result->built = list_built(tests->arena, build, build->plan);
    build->result->files_hashed = build->table.files_hashed;
    test_runs_close(build->tests, &build->graph);
    return true;
}

static void show_sources(const Build *build)
{
    const Layout *layout = build->request->layout;
    SourceVisitor visitor = build->request->sources;
    for (size_t i = 0; visitor.visit && i < build->table.entries.count; i++) {
        const FileEntry *entry = build->table.entries.items[i];
        if (!entry->observed || entry->view != VIEW_SOURCE ||
            path_is_under(entry->path, STR("bazel-out"), NULL))
            continue;
        bool is_external = path_is_under(entry->path, STR("external"), NULL);
        Str root = is_external ? layout->output_base : layout->workspace;
        visitor.visit(
            visitor.context, path_join(build->arena, root, entry->path),
            &(FileState){entry->mark, entry->known.digest, entry->kind, entry->executable});
    }
}

/* `stale` is the receipt that did not hold, or NULL. It is closed before a new one is written. */
static bool bring_up_to_date(Build *build, Receipt *stale, Str receipts, Diag *err)
{
    build->table = (FileTable){.arena = build->arena, .root = build->site->root_dir};
    build->journal = exec_open_journal(build->request->layout, &build->table, err);
    plan_history_add(build->request->layout, build->plan, build->table.now_ns);
    if (stale) {
        receipt_vouch(stale, &build->table);
        receipt_close(stale);
    }
    bool ok = build->journal && run_graph(build, err);
    Diag later = {0};
    if (build->journal)
        ok = journal_close(build->journal, ok ? err : &later) && ok;
    if (ok && !build->incomplete)
        ok = receipt_write(receipts, identity_of(build->request, build->status), &build->table,
                           build->inherited, test_runs_save(build->arena, build->tests), err);
    show_sources(build);
    file_table_free(&build->table);
    return ok;
}

bool exec_run(Arena *arena, const ExecRequest *request, ExecResult *out, Diag *err)
{
    *out = (ExecResult){0};
    const Plan *plan = request->plan;
    Settings settings;
    WorkspaceStatus status;
    if (!settings_parse(arena, &request->options, &settings, err) ||
        !status_read(arena, request, &status, err))
        return false;
    Site site = site_of(arena, request);
    TestRuns tests;
    test_runs_plan(arena, request, &settings, &site, out, &tests);

    /* The receipt looks through the root, so copies there must first be brought up to date. */
    bool relinked = false, opens_first = os_traits.copies_files;
    if (opens_first && !site_open(&site, &relinked, err))
        return false;

    Str receipts = path_join(arena, request->layout->state, STR("built"));
    Receipt *receipt = receipt_open(arena, receipts, identity_of(request, &status));
    if (receipt && receipt_holds(receipt, site.root) && !request->sources.visit &&
        test_runs_restore(&tests, receipt_note(receipt))) {
        out->built = list_built(arena, NULL, plan);
        test_runs_close(&tests, NULL);
        receipt_close(receipt);
        site_close(&site);
        return true;
    }

    /* What the receipt saw through the old links of the root says nothing of new ones. */
    bool ok = opens_first || site_open(&site, &relinked, err);
    if (receipt && !opens_first && (relinked || !ok)) {
        receipt_close(receipt);
        receipt = NULL;
    }
    Arena work = {0};
    const Build fresh = {&work, request, plan, &settings, &site, out, &tests, &status};
    Build build = fresh;
    build.downloads = request->options.downloads;
    ok = ok && bring_up_to_date(&build, receipt, receipts, err);
    if (ok && build.has_lost_input) {
        report(SEVERITY_WARNING, "remote-output-lost", NO_LOC,
               "an output that was left in the remote cache is needed and cannot be had, so all "
               "such outputs are fetched or made again");
        out->tests.count = out->failed_actions = 0;
        test_runs_plan(arena, request, &settings, &site, out, &tests);
        build = fresh;
        ok = bring_up_to_date(&build, NULL, receipts, err);
    }
    site_close(&site);
    arena_free(&work);
    return ok;
}
