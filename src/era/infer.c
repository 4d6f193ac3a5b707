#include "era/infer.h"

#include "base/fs.h"
#include "base/path.h"
#include "era/bounds.h"
#include "era/source_text.h"
#include "era/version.h"

static const Era usual = {7, 7, 1};

static bool choose(Era *out, const Era *version, Str reason)
{
    out->major = version->major;
    out->minor = version->minor;
    out->patch = version->patch;
    out->reason = reason;
    return true;
}

static bool has_file(Arena *arena, Str workspace, const char *name)
{
    return workspace.len && fs_kind(path_join(arena, workspace, str_from(name))) == OS_KIND_FILE;
}

/* ---- Bounds ---- */

static Str describe(const EraBound *bound, const char *inclusive, const char *exclusive)
{
    return str_format(arena_forever(), STR_FMT ":%u asks for %s " STR_FMT,
                      STR_ARG(path_basename(sym_str(bound->loc.file))), bound->loc.line,
                      bound->is_exclusive ? exclusive : inclusive, STR_ARG(bound->text));
}

/* The bound itself, unless it is past the end of its series, as "3.99.0" is. */
static bool choose_by_upper(const EraBounds *bounds, Era *out)
{
    const EraBound *upper = &bounds->upper;
    Str reason = describe(upper, "at most", "less than");
    size_t count;
    const Era *last = era_last_releases(&count);
    for (size_t i = count; i-- > 0;) {
        if (!era_broken_bound(&(EraBounds){.upper = *upper}, &last[i]))
            return choose(out, &last[i], reason);
        if (!era_same_series(&last[i], &upper->version))
            continue;
        Era below = upper->version;
        if (upper->is_exclusive && below.patch)
            below.patch--;
        else if (upper->is_exclusive && below.major && below.minor)
            below.minor--;
        else if (upper->is_exclusive)
            continue;
        return choose(out, &below, reason);
    }
    return false;
}

/* The last release of the bound's series. One below 0.15 says nothing. */
static bool choose_by_lower(const EraBounds *bounds, bool has_modules, Era *out)
{
    const EraBound *lower = &bounds->lower;
    Str reason = describe(lower, "at least", "more than");
    size_t count;
    const Era *last = era_last_releases(&count);
    if (has_modules && !era_broken_bound(bounds, &usual))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!era_same_series(&last[i], &lower->version))
            continue;
        Era above = lower->version;
        above.patch += lower->is_exclusive;
        return choose(out, era_compare(&above, &last[i]) > 0 ? &above : &last[i], reason);
    }
    return false;
}

/* ---- What the files imply ---- */

static bool is_loaded(const SourceText *file, Str name)
{
    Str statement, after;
    for (Str rest = file->text; source_find(file, &rest, STR("load("));) {
        str_cut(rest, ')', &statement, &after);
        if (source_find(file, &statement, name))
            return true;
        rest = after;
    }
    return false;
}

/* A repository rule that only an old Bazel has without a load. Empty if there is none. */
static Str find_native_rule(Arena *arena, const SourceText *file)
{
    static const char *const rules[] = {"new_http_archive", "http_archive", "http_file",
                                        "new_git_repository", "git_repository"};
    for (size_t i = 0; i < ARRAY_LEN(rules); i++) {
        Str rule = str_from(rules[i]), call = str_format(arena, "\n%s(", rules[i]);
        bool is_called = str_find(file->text, call) != STR_NPOS ||
                         str_starts_with(str_skip_bom(file->text), str_skip(call, 1));
        bool is_assigned = str_find(file->text, str_format(arena, "\n%s =", rules[i])) != STR_NPOS;
        if (is_called && !is_assigned && !is_loaded(file, rule))
            return rule;
    }
    return (Str){0};
}

static bool imply_old(Arena *arena, Str workspace, Era *out, Diag *err)
{
    SourceText file, rc;
    if (has_file(arena, workspace, "tools/bazel.rc")) {
        if (!source_read(arena, workspace, ".bazelrc", &rc, err))
            return false;
        if (str_find(rc.text, STR("tools/bazel.rc")) == STR_NPOS)
            return choose(out, &(Era){0, 18, 1}, STR("the last version that reads tools/bazel.rc"));
    }
    if (!source_read(arena, workspace, "WORKSPACE", &file, err))
        return false;
    Str rule = find_native_rule(arena, &file);
    if (rule.len)
        choose(out, &(Era){0, 19, 2},
               str_format(arena_forever(), "the last version whose WORKSPACE has %s without a load",
                          rule.ptr));
    return true;
}

static bool imply_new(Arena *arena, Str workspace, Era *out, Diag *err)
{
    enum { LAST_FORMAT_OF_BAZEL_7 = 13 };
    SourceText lock;
    Str key, number, after;
    int64_t format;
    if (!source_read(arena, workspace, "MODULE.bazel.lock", &lock, err))
        return false;
    Str rest = lock.text;
    if (source_find(&lock, &rest, STR("lockFileVersion")) && str_cut(rest, ':', &key, &rest) &&
        str_cut(rest, ',', &number, &after) && str_to_int(str_trim(number), &format) &&
        format > LAST_FORMAT_OF_BAZEL_7)
        choose(out, &(Era){8, 7, 0}, STR("MODULE.bazel.lock has a format that Bazel 7 lacks"));
    return true;
}

bool era_infer(Str workspace, Era *out, Diag *err)
{
    EraBounds bounds;
    if (!era_read_bounds(workspace, &bounds, err))
        return false;
    ArenaMark scratch = scratch_begin(NULL);
    bool has_modules = has_file(scratch.arena, workspace, "MODULE.bazel");
    choose(out, &usual, STR("the default, as nothing names a fixed version"));
    bool ok = true;
    if (bounds.upper.text.len && choose_by_upper(&bounds, out))
        out->chosen_at = bounds.upper.loc;
    else if (bounds.lower.text.len && choose_by_lower(&bounds, has_modules, out))
        out->chosen_at = bounds.lower.loc;
    else
        ok = (has_modules ? imply_new : imply_old)(scratch.arena, workspace, out, err);
    arena_release(scratch);
    return ok;
}
