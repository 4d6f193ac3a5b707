#include "cli/links.h"

#include "base/fs.h"
#include "base/path.h"
#include "os/link.h"

/* From the most particular to the most general. */
typedef enum {
    LINK_BIN,
    LINK_GENFILES,
    LINK_TESTLOGS,
    LINK_OUT,
    LINK_EXEC_ROOT,
    LINK_COUNT
} LinkKind;

static const char *const suffixes[] = {"bin", "genfiles", "testlogs", "out"};

typedef enum { MAKE_LINKS, REMOVE_LINKS, LEAVE_LINKS } LinkMode;

static LinkMode link_mode(const Options *options)
{
    Str mode = options_string(options, FLAG_CONVENIENCE_SYMLINKS);
    if (str_is(options_string(options, FLAG_SYMLINK_PREFIX), "/"))
        return LEAVE_LINKS;
    if (str_is(mode, "clean"))
        return REMOVE_LINKS;
    return str_is(mode, "normal") || str_is(mode, "true") ? MAKE_LINKS : LEAVE_LINKS;
}

static bool era_has_link(const Invocation *inv, LinkKind kind)
{
    return kind != LINK_GENFILES || options_era_has(inv->options, ERA_GENFILES_LINK);
}

/* From the workspace. Empty for the execution root's link if another link has its name. */
static Str link_name(const Invocation *inv, LinkKind kind)
{
    Str suffix =
        kind == LINK_EXEC_ROOT ? path_basename(inv->layout.workspace) : str_from(suffixes[kind]);
    for (size_t i = 0; kind == LINK_EXEC_ROOT && i < ARRAY_LEN(suffixes); i++) {
        if (str_is(suffix, suffixes[i]) && era_has_link(inv, (LinkKind)i))
            return STR("");
    }
    return str_concat(arena_forever(), options_string(inv->options, FLAG_SYMLINK_PREFIX), suffix);
}

/* From the execution root. */
static Str link_target(const Invocation *inv, const Plan *plan, LinkKind kind)
{
    if (kind == LINK_GENFILES && !options_era_has(inv->options, ERA_GENFILES_FOLDER))
        kind = LINK_BIN;
    if (kind == LINK_EXEC_ROOT)
        return STR("");
    if (kind == LINK_OUT)
        return STR("bazel-out");
    return str_format(arena_forever(), "bazel-out/%s/%s",
                      plan_str(plan, plan_info(plan)->config).ptr, suffixes[kind]);
}

static Str exec_root(const Invocation *inv, const Plan *plan)
{
    return layout_exec_root(arena_forever(), &inv->layout,
                            plan_str(plan, plan_info(plan)->workspace_name));
}

static bool update_link(Str link, Str target, Diag *err)
{
    char current[OS_PATH_MAX];
    OsError error = os_read_link(OS_CWD, link.ptr, current);
    if (!error && str_is(target, current))
        return true;
    if (error && fs_kind(link) != OS_KIND_ABSENT) {
        fs_fail(err, "make the link", link, OS_EXISTS);
        return diag_fix(err, "move that out of the way, or choose another --symlink_prefix");
    }

    /* Not by way of a temporary, which a kill would leave among the sources. */
    if (!fs_make_dirs(target, err) || !fs_make_dirs(path_dirname(link), err) ||
        !fs_remove(link, err))
        return false;
    error = os_link_dir(target.ptr, OS_CWD, link.ptr);
    return !error || fs_fail(err, "make the link", link, error);
}

void links_update(const Invocation *inv, const Plan *plan)
{
    LinkMode mode = link_mode(inv->options);
    if (mode == REMOVE_LINKS)
        links_remove(inv);
    if (mode != MAKE_LINKS || !plan_info(plan)->config)
        return;
    Arena *arena = arena_forever();
    Str root = exec_root(inv, plan);
    for (LinkKind kind = 0; kind < LINK_COUNT; kind++) {
        Diag err;
        Str name = link_name(inv, kind);
        if (name.len && era_has_link(inv, kind) &&
            !update_link(path_join(arena, inv->layout.workspace, name),
                         path_join(arena, root, link_target(inv, plan, kind)), &err))
            report_diag(SEVERITY_WARNING, &err);
    }
}

void links_remove(const Invocation *inv)
{
    if (link_mode(inv->options) == LEAVE_LINKS)
        return;
    for (LinkKind kind = 0; kind < LINK_COUNT; kind++) {
        Diag err;
        char target[OS_PATH_MAX];
        Str link = path_join(arena_forever(), inv->layout.workspace, link_name(inv, kind));
        if (os_read_link(OS_CWD, link.ptr, target) == OS_OK &&
            path_is_under(str_from(target), inv->layout.output_base, NULL) &&
            !fs_remove(link, &err))
            report_diag(SEVERITY_WARNING, &err);
    }
}

Str links_shorten(const Invocation *inv, const Plan *plan, Str path)
{
    for (LinkKind kind = 0; kind <= LINK_OUT && link_mode(inv->options) == MAKE_LINKS; kind++) {
        Str rest;
        if (!era_has_link(inv, kind) || !path_is_under(path, link_target(inv, plan, kind), &rest))
            continue;
        Str name = link_name(inv, kind);
        if (!os_link_is_private(OS_CWD,
                                path_join(arena_forever(), inv->layout.workspace, name).ptr))
            return path_join(arena_forever(), name, rest);
    }
    return path_join(arena_forever(), exec_root(inv, plan), path);
}
