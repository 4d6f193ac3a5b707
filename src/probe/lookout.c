#include "probe/lookout.h"

#include "base/path.h"
#include "probe/run.h"

#include <stdlib.h>

enum { ANSWER_TIMEOUT_S = 30 };

static void announce(const Lookout *lookout, Look how, Str path)
{
    if (lookout->will_look)
        lookout->will_look(lookout->context, how, path);
}

Str lookout_variable(const Lookout *lookout, const char *name)
{
    return str_trim(lookout->variable(lookout->context, str_from(name)));
}

Str lookout_clean_path(const Lookout *lookout, Str path)
{
    path = str_trim(path);
    if (str_drop_prefix(&path, STR("\"")))
        str_drop_suffix(&path, STR("\""));
    return path_normalize(lookout->arena, str_replace(lookout->arena, path, STR("\\"), STR("/")));
}

Str lookout_path(const Lookout *lookout, const char *variable, const char *below)
{
    Str dir = lookout_clean_path(lookout, lookout_variable(lookout, variable));
    if (!dir.len || !below[0])
        return dir;
    return lookout_clean_path(lookout,
                              str_format(lookout->arena, STR_FMT "/%s", STR_ARG(dir), below));
}

bool lookout_is(const Lookout *lookout, Str path, OsKind kind)
{
    if (!path_is_absolute(path))
        return false;
    announce(lookout, LOOK_KIND, path);
    return fs_kind(path) == kind;
}

/* Part by part, as numbers. A part that is none is lower than all that are. */
static int newest_first(const void *left, const void *right)
{
    Str a = *(const Str *)left, b = *(const Str *)right;
    for (Str x, y; str_next(&a, '.', &x) && str_next(&b, '.', &y);) {
        int64_t m, n;
        m = str_to_int(x, &m) ? m : -1;
        n = str_to_int(y, &n) ? n : -1;
        if (m != n)
            return m < n ? 1 : -1;
    }
    return str_compare(*(const Str *)right, *(const Str *)left);
}

StrList lookout_versions(const Lookout *lookout, Str dir)
{
    StrList names = {0};
    Listing listing = {0};
    Diag ignored = {0};
    if (!lookout_is(lookout, dir, OS_KIND_DIR))
        return names;
    announce(lookout, LOOK_LISTING, dir);
    if (!fs_list(lookout->arena, dir, &listing, &ignored))
        return names;
    for (size_t i = 0; i < listing.count; i++)
        vec_push(lookout->arena, &names, listing.items[i].name);
    if (names.count)
        qsort(names.items, names.count, sizeof *names.items, newest_first);
    return names;
}

Str lookout_ask(const Lookout *lookout, Str program, const char *const *arguments)
{
    if (!lookout_is(lookout, program, OS_KIND_FILE))
        return STR("");
    announce(lookout, LOOK_PROGRAM, program);
    StrList argv = {0};
    vec_push(lookout->arena, &argv, program);
    for (; *arguments; arguments++)
        vec_push(lookout->arena, &argv, str_from(*arguments));
    ProbeOutput output;
    Diag ignored = {0};
    bool ok = probe_run(lookout->arena, argv, ANSWER_TIMEOUT_S, &output, &ignored) && !output.code;
    return ok ? str_skip_bom(output.out) : STR("");
}
