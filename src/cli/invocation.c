#include "cli/invocation.h"

#include "base/fs.h"
#include "base/path.h"
#include "os/machine.h"
#include "os/traits.h"

enum { BASE_NAME_BYTES = 16, SHORT_BASE_NAME_BYTES = 5 };

static const char *const workspace_markers[] = {"MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel",
                                                "REPO.bazel"};

static Str find_workspace(Str dir)
{
    for (;; dir = path_dirname(dir)) {
        for (size_t i = 0; i < ARRAY_LEN(workspace_markers); i++) {
            Str marker = path_join(arena_forever(), dir, str_from(workspace_markers[i]));
            if (fs_kind(marker) == OS_KIND_FILE)
                return str_copy(arena_forever(), dir);
        }
        if (!path_is_absolute(path_dirname(dir)) || str_equal(path_dirname(dir), dir))
            return STR("");
    }
}

static Str system_rc_path(void)
{
    if (!str_is(str_from(os_name()), "windows"))
        return STR("/etc/bazel.bazelrc");
    Str shared_data = str_from(os_getenv("ProgramData"));
    return shared_data.len ? path_join(arena_forever(), shared_data, STR("bazel.bazelrc"))
                           : STR("");
}

static bool read_options(Invocation *inv, Diag *err)
{
    const Options *options = options_parse(&inv->input, err);
    if (!options)
        return false;
    inv->options = options;
    inv->arguments = options_expansion(options)->arguments;
    return true;
}

bool invocation_begin(Invocation *inv, Str program, StrList words, Diag *err)
{
    Arena *arena = arena_forever();
    *inv = (Invocation){.program = path_basename(program), .started_ns = os_steady_ns()};
    str_drop_suffix(&inv->program, STR(".exe"));

    char cwd[OS_PATH_MAX];
    OsError error = os_get_cwd(cwd);
    if (error)
        return fs_fail(err, "find the working directory", STR("."), error);
    inv->layout.working_dir = str_copy(arena, str_from(cwd));
    inv->layout.workspace = find_workspace(inv->layout.working_dir);

    Str home = str_from(os_home_dir());
    inv->input = (OptionsInput){
        .words = words,
        .workspace = inv->layout.workspace,
        .working_dir = inv->layout.working_dir,
        .system_rc = system_rc_path(),
        .home_rc = home.len ? path_join(arena, home, STR(".bazelrc")) : home,
        .use_bazel_version = str_from(os_getenv("USE_BAZEL_VERSION")),
    };
    return read_options(inv, err);
}

bool invocation_add_defaults(Invocation *inv, StrList flags, Diag *err)
{
    inv->input.defaults = flags;
    return read_options(inv, err);
}

Str invocation_path(const Invocation *inv, Str typed)
{
    Arena *arena = arena_forever();
    if (os_home_dir() && path_equal(str_prefix(typed, MIN(typed.len, 2)), STR("~/")))
        typed = path_join(arena, str_from(os_home_dir()), str_skip(typed, 2));
    return str_copy(arena, path_normalize(arena, path_join(arena, inv->layout.working_dir, typed)));
}

/* Within a test, TEST_TMPDIR keeps the outputs of a nested build out of the home folder. */
static Str default_user_root(void)
{
    Arena *arena = arena_forever();
    Str cache = str_from(os_getenv("TEST_TMPDIR"));
    if (!cache.len)
        cache = str_from(os_getenv("XDG_CACHE_HOME"));
    if (!cache.len && os_traits.needs_short_paths)
        return path_join(arena, str_from(os_home_dir()), STR("_thyme"));
    if (!cache.len)
        cache = path_join(arena, str_from(os_home_dir()), STR(".cache"));
    return str_format(arena, STR_FMT "/thyme/_bazel_%s", STR_ARG(cache), os_user_name());
}

/* Actions see their folder by its real path, so all stored paths start from that. */
static bool make_real_dir(Str path, Str *real, Diag *err)
{
    char bytes[OS_PATH_MAX];
    OsError error = os_real_path(path.ptr, bytes);
    if (error && !fs_make_dirs(path, err))
        return diag_fix(err, "choose another place with --output_user_root or --output_base");
    if (error && (error = os_real_path(path.ptr, bytes)))
        return fs_fail(err, "find the output base", path, error);
    *real = str_copy(arena_forever(), str_from(bytes));
    return true;
}

/* An execution root has links to the workspace's files, and so passes for a workspace. */
static bool check_workspace(const Invocation *inv, Diag *err)
{
    if (!inv->layout.workspace.len) {
        diag_usage(err, "no-workspace", NO_LOC,
                   "'%s' works only in a workspace, and no folder from " STR_FMT
                   " up has a MODULE.bazel or WORKSPACE file",
                   options_scope(inv->options)->command, STR_ARG(inv->layout.working_dir));
        return diag_fix(err, "go to your project, or make an empty MODULE.bazel at its top");
    }
    Str parent = path_dirname(inv->layout.workspace);
    if (str_is(path_basename(parent), "execroot") &&
        fs_kind(path_join(arena_forever(), path_dirname(parent), STR(INVOCATION_LOCK_NAME))) ==
            OS_KIND_FILE) {
        diag_usage(err, "inside-output-base", NO_LOC, STR_FMT " lies among a build's outputs",
                   STR_ARG(inv->layout.working_dir));
        return diag_fix(err, "go back to the workspace");
    }
    return true;
}

bool invocation_lay_out(Invocation *inv, Diag *err)
{
    Arena *arena = arena_forever();
    Layout *layout = &inv->layout;
    if (!check_workspace(inv, err))
        return false;

    Str root = options_string(inv->options, FLAG_OUTPUT_USER_ROOT);
    layout->output_user_root = invocation_path(inv, root.len ? root : default_user_root());

    /* Bazel names the folder by another hash, so the two can share a root. */
    Digest name = digest_of(layout->workspace);
    Str base = options_string(inv->options, FLAG_OUTPUT_BASE);
    if (!base.len)
        base = path_join(
            arena, layout->output_user_root,
            hex_encode(arena, name.bytes,
                       os_traits.needs_short_paths ? SHORT_BASE_NAME_BYTES : BASE_NAME_BYTES));
    if (!make_real_dir(invocation_path(inv, base), &layout->output_base, err))
        return false;
    if (path_is_under(layout->workspace, layout->output_base, NULL)) {
        diag_usage(err, "bad-output-base", options_loc(inv->options, FLAG_OUTPUT_BASE),
                   "the output base " STR_FMT " holds the workspace", STR_ARG(layout->output_base));
        return diag_fix(err, "give --output_base a folder of its own");
    }
    layout->external = path_join(arena, layout->output_base, STR("external"));
    layout->state = path_join(arena, layout->output_base, STR("state"));
    return true;
}
