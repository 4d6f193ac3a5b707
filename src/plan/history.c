#include "plan/history.h"

#include "base/fs.h"
#include "base/path.h"
#include "plan/format.h"

static Str history_dir(Arena *arena, const Layout *layout)
{
    return path_join(arena, layout->state, STR("history"));
}

StrList plan_history_paths(Arena *arena, const Layout *layout)
{
    Str dir = history_dir(arena, layout);
    Listing listing = {0};
    StrList paths = {0};
    Diag ignored;
    if (fs_kind(dir) == OS_KIND_DIR && fs_list(arena, dir, &listing, &ignored))
        while (listing.count)
            vec_push(arena, &paths, path_join(arena, dir, vec_pop(&listing).name));
    return paths;
}

static void add_newest(Arena *arena, const Layout *layout, const Plan *plan, int64_t time_ns)
{
    Str dir = history_dir(arena, layout);
    Str ending = str_format(arena, "-%s.plan", hex_encode(arena, &plan->id, sizeof plan->id).ptr);
    StrList paths = plan_history_paths(arena, layout);
    Diag ignored;
    if ((paths.count && str_ends_with(paths.items[0], ending)) || !fs_make_dirs(dir, &ignored))
        return;
    size_t kept = 1;
    for (size_t i = 0; i < paths.count; i++) {
        if (str_ends_with(paths.items[i], ending) || ++kept > PLAN_HISTORY_LENGTH)
            os_remove_file(OS_CWD, paths.items[i].ptr);
    }
    os_hard_link(sym_cstr(plan->path),
                 str_format(arena, "%s/%020lld%s", dir.ptr, (long long)time_ns, ending.ptr).ptr);
}

void plan_history_add(const Layout *layout, const Plan *plan, int64_t time_ns)
{
    ArenaMark scratch = scratch_begin(NULL);
    add_newest(scratch.arena, layout, plan, time_ns);
    arena_release(scratch);
}
