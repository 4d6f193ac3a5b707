#include "cli/plan_store.h"

#include "base/path.h"
#include "graph/seal.h"
#include "os/machine.h"

enum { KEPT_PLANS = 12 };

Str plan_store_dir(const Layout *layout)
{
    return path_join(arena_forever(), layout->state, STR("plans"));
}

static Str entry_path(const Layout *layout, Str name, const char *extension)
{
    Str dir = plan_store_dir(layout);
    return str_format(arena_forever(), STR_FMT "/" STR_FMT "%s", STR_ARG(dir), STR_ARG(name),
                      extension);
}

static Str key_name(Fingerprint key)
{
    return hex_encode(arena_forever(), &key, sizeof key);
}

Str plan_store_seal_path(const Layout *layout, Fingerprint key)
{
    return entry_path(layout, key_name(key), ".seal");
}

bool plan_store_key(const Invocation *inv, const AnalysisRequest *request, Fingerprint *key,
                    Diag *err)
{
    /* Stat data stands for the program, as hashing it would cost more than a small null build. */
    char path[OS_PATH_MAX];
    OsStat program;
    OsError error = os_program_path(path);
    if (error || (error = os_stat(OS_CWD, path, &program)))
        return fs_fail(err, "find the file of", inv->program, error);

    const Layout *layout = &inv->layout;
    const Str places[] = {layout->workspace, layout->working_dir, layout->output_user_root,
                          layout->output_base};
    *key = fingerprint_add(options_plan_fingerprint(inv->options), &program, sizeof program);
    *key = fingerprint_add(*key, &request->goal, sizeof request->goal);
    for (size_t i = 0; i < ARRAY_LEN(places); i++)
        *key = fingerprint_add_str(*key, places[i]);
    for (size_t i = 0; i < request->patterns.count; i++)
        *key = fingerprint_add_str(*key, request->patterns.items[i]);
    return true;
}

Plan *plan_store_find(const Layout *layout, Fingerprint key)
{
    Str name = key_name(key);
    Fingerprint sealed;
    if (!seal_holds(entry_path(layout, name, ".seal"), &sealed))
        return NULL;
    Plan *plan = plan_open(entry_path(layout, name, ".plan"));
    if (plan && !(fingerprint_equal(plan_id(plan), sealed) && plan_verify(plan))) {
        plan_close(plan);
        return NULL;
    }
    return plan;
}

static Plan *save_and_open(PlanWriter *writer, Str path, Diag *err)
{
    bool is_saved = plan_writer_save(writer, path, err);
    plan_writer_free(writer); /* first, or the plan would be in memory twice */
    if (!is_saved)
        return NULL;
    Plan *plan = plan_open(path);
    if (!plan)
        fs_fail(err, "read back", path, OS_IO);
    return plan;
}

/* Drops the oldest plan if there are too many. Each new plan calls this, so one is enough. */
static bool drop_oldest(const Layout *layout, Diag *err)
{
    Listing listing = {0};
    if (!fs_list(arena_forever(), plan_store_dir(layout), &listing, err))
        return false;
    size_t count = 0;
    Str oldest = {0};
    int64_t oldest_ns = INT64_MAX;
    for (size_t i = 0; i < listing.count; i++) {
        Str name = listing.items[i].name;
        OsStat stat;
        if (!str_drop_suffix(&name, STR(".plan")) ||
            fs_stat(entry_path(layout, name, ".plan"), &stat))
            continue;
        count++;
        if (stat.mtime_ns < oldest_ns) {
            oldest = name;
            oldest_ns = stat.mtime_ns;
        }
    }
    return count <= KEPT_PLANS || (fs_remove(entry_path(layout, oldest, ".seal"), err) &&
                                   fs_remove(entry_path(layout, oldest, ".plan"), err));
}

Plan *plan_store_add(const Layout *layout, Fingerprint key, PlanWriter *writer, Graph *finished,
                     Diag *err)
{
    Str name = key_name(key);
    Plan *plan = save_and_open(writer, entry_path(layout, name, ".plan"), err);
    if (plan && !(seal_write(finished, entry_path(layout, name, ".seal"), plan_id(plan), err) &&
                  drop_oldest(layout, err))) {
        plan_close(plan);
        return NULL;
    }
    return plan;
}

Plan *plan_store_add_unsealed(const Layout *layout, const char *name, PlanWriter *writer, Diag *err)
{
    return save_and_open(writer, entry_path(layout, str_from(name), ".partial"), err);
}

void plan_store_drop_unsealed(const Layout *layout, const char *name)
{
    os_remove_file(OS_CWD, entry_path(layout, str_from(name), ".partial").ptr);
}
