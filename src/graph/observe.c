/* Looking at the outside, for one fact. */
#include "base/path.h"
#include "graph/facts.h"
#include "os/machine.h"

#define SECOND_NS INT64_C(1000000000)

static bool is_settled(const OsStat *stat, int64_t now_ns)
{
    /* Whole seconds mean a coarse file system, which may round by up to two. */
    int64_t changed = MAX(stat->mtime_ns, stat->ctime_ns);
    return changed + (stat->ctime_ns % SECOND_NS == 0 ? 2 * SECOND_NS : 0) < now_ns;
}

/* A link that a build made: by any name into this output base, or as bazel-* into any. */
static bool is_convenience_link(Arena *arena, const Layout *layout, Str dir, Str name)
{
    char bytes[OS_PATH_MAX];
    if (!path_is_under(dir, layout->workspace, NULL) ||
        os_read_link(OS_CWD, str_cstr(arena, path_join(arena, dir, name)), bytes) != OS_OK)
        return false;

    Str target = str_from(bytes), rest;
    if (path_is_under(target, layout->output_base, &rest))
        return path_is_under(rest, STR("execroot"), NULL);
    return str_equal(dir, layout->workspace) && str_starts_with(name, STR("bazel-")) &&
           str_find(target, STR("/execroot/")) != STR_NPOS;
}

static bool list(Arena *arena, const Layout *layout, Str dir, Sight *sight, Fingerprint *answer)
{
    Listing *listing = &sight->listing;
    if (!fs_list(arena, dir, listing, &sight->err))
        return false;

    size_t kept = 0;
    for (size_t i = 0; i < listing->count; i++) {
        DirEntry entry = listing->items[i];
        if (entry.kind == OS_KIND_LINK && is_convenience_link(arena, layout, dir, entry.name))
            continue;
        listing->items[kept++] = entry;
        uint8_t kind = entry.kind;
        *answer = fingerprint_add(fingerprint_add_str(*answer, entry.name), &kind, 1);
    }
    listing->count = kept;
    return true;
}

static Observation observe_content(Arena *arena, const Layout *layout, FactType type, Str path,
                                   Sight *sight)
{
    /* In this order, a change during the read makes the stat data differ next time. */
    Observation seen = {0};
    int64_t now_ns = os_file_clock_ns();
    OsError error = os_stat(OS_CWD, path.ptr, &seen.stat);

    bool ok;
    if (type == FACT_LISTING) {
        ok = list(arena, layout, path, sight, &seen.answer);
    } else if (seen.stat.kind == OS_KIND_OTHER) { /* a pipe would never end */
        ok = fs_fail(&sight->err, "read", path, OS_INVALID);
    } else {
        ok = fs_read(arena, path, &sight->text, &sight->err);
        seen.answer = fingerprint_of(sight->text);
    }
    seen.outcome = ok ? OS_OK : OS_IO;
    seen.stat_vouches = ok && error == OS_OK && is_settled(&seen.stat, now_ns);
    return seen;
}

static Observation observe_text(Arena *arena, OsError error, const char *text, Sight *sight)
{
    if (error != OS_OK)
        return (Observation){.outcome = error};
    sight->text = str_copy(arena, str_from(text));
    return (Observation){.answer = fingerprint_of(sight->text)};
}

Observation fact_observe(Arena *arena, const Layout *layout, FactType type, Str name, Sight *sight)
{
    char bytes[OS_PATH_MAX];
    OsStat stat;
    *sight = (Sight){0};
    switch (type) {
    case FACT_FILE:
    case FACT_LISTING:
        return observe_content(arena, layout, type, name, sight);
    case FACT_KIND:
        os_stat(OS_CWD, name.ptr, &stat);
        return (Observation){.outcome = stat.kind};
    case FACT_LINK:
        return observe_text(arena, os_read_link(OS_CWD, name.ptr, bytes), bytes, sight);
    case FACT_REAL_PATH:
        return observe_text(arena, os_real_path(name.ptr, bytes), bytes, sight);
    case FACT_STAT:
        os_stat(OS_CWD, name.ptr, &stat);
        return (Observation){.answer = fingerprint_of((Str){(const char *)&stat, sizeof stat})};
    default: {
        const char *value = os_getenv(name.ptr);
        return observe_text(arena, value ? OS_OK : OS_NOT_FOUND, value, sight);
    }
    }
}

bool observation_agrees(const Observation *a, const Observation *b)
{
    return a->outcome == b->outcome && fingerprint_equal(a->answer, b->answer);
}
