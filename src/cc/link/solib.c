#include "cc/link/solib.h"

#include "base/digest.h"
#include "base/path.h"
#include "cc/file_types.h"
#include "cc/toolchain/spawn.h"
#include "load/load.h"

enum { MAX_NAME_LENGTH = 255 };

static void add_escaped(Buf *out, Str text)
{
    static const char plain[] = "_/\\:@", coded[] = "USBCA";
    size_t count = sizeof plain - (starlark_era_has(ERA_OLD_LINK_SPELLING) ? 2 : 1);
    for (size_t i = 0; i < text.len; i++) {
        const char *special = memchr(plain, text.ptr[i], count);
        if (special)
            buf_add_char(out, '_');
        buf_add_char(out, special ? coded[special - plain] : text.ptr[i]);
    }
}

/* A name too long for a file system gives way to its hash. */
static Str fit_name(Arena *arena, Str name, Str prefix, Str extension)
{
    if (name.len <= MAX_NAME_LENGTH)
        return name;
    Digest digest = digest_of(name);
    return str_format(arena, STR_FMT "%s%s" STR_FMT, STR_ARG(prefix),
                      hex_encode(arena, digest.bytes, sizeof digest.bytes).ptr,
                      extension.len ? "." : "", STR_ARG(extension));
}

static Str mangled_name(RuleContext *ctx, Str path)
{
    Buf name = {.arena = ctx->arena};
    buf_add(&name, STR("lib"));

    /* One program may load the same library from two configurations. */
    Str config = config_name(ctx->in.config);
    size_t transition = str_find(config, STR("ST-"));
    if (transition != STR_NPOS)
        buf_format(&name, STR_FMT "_", STR_ARG(str_skip(config, transition)));
    add_escaped(&name, path);
    return fit_name(ctx->arena, buf_str(&name), STR("lib"), path_extension(path));
}

static Str subfolder_name(RuleContext *ctx, Str path, SolibNaming naming)
{
    Buf name = {.arena = ctx->arena};
    if (naming == SOLIB_BY_USER) {
        Str user = label_str(ctx->label);
        if (starlark_era_has(ERA_OLD_LINK_SPELLING) && str_starts_with(user, STR("@@")))
            user = str_skip(user, 1);
        add_escaped(&name, str_concat(ctx->arena, STR("_"), user));
        buf_add(&name, STR("__"));
    }
    add_escaped(&name, str_concat(ctx->arena, STR("_"), path_dirname(path)));
    return fit_name(ctx->arena, buf_str(&name), STR(""), STR(""));
}

const File *solib_link_at(RuleContext *ctx, const CcToolchain *toolchain, const File *library,
                          Str path, Diag *err)
{
    Str dir = string_str(toolchain->dynamic_runtime_solib_dir);
    const File *link = ctx_declare_in_bin(ctx, path_join(ctx->arena, dir, path), FILE_OUTPUT);
    return cc_symlink(ctx, "SolibSymlink", link, library, err) ? link : NULL;
}

const File *solib_link(RuleContext *ctx, const CcToolchain *toolchain, const File *library,
                       SolibNaming naming, Diag *err)
{
    /* Bazel names a source's link after its path within its repository. */
    Str path = library->kind == FILE_SOURCE && !starlark_era_has(ERA_SOLIB_NAMES_REPOSITORY)
                   ? cc_path_in_repository(library)
                   : file_root_relative_path(library);
    Str name = naming == SOLIB_MANGLED
                   ? mangled_name(ctx, path)
                   : path_join(ctx->arena, subfolder_name(ctx, path, naming), path_basename(path));
    return solib_link_at(ctx, toolchain, library, name, err);
}

typedef struct {
    Arena *arena;
    StrList list;
    StrMap seen;
} UniqueList;

static void add_unique(UniqueList *unique, Str text)
{
    if (str_map_add(unique->arena, &unique->seen, text))
        vec_push(unique->arena, &unique->list, text);
}

/* "../" for each folder in the path. */
static Str way_up(Arena *arena, Str path)
{
    Buf up = {.arena = arena};
    for (size_t i = 0; i < path.len; i++) {
        if (path.ptr[i] == '/')
            buf_add(&up, STR("../"));
    }
    return buf_str(&up);
}

/* The ways from a file to the _solib folder: in the output tree, into its own runfiles, and from
 * another repository's folder in the runfiles of some other program. */
static void add_roots(UniqueList *roots, const File *file, Str workspace, Str solib)
{
    Arena *arena = roots->arena;
    Str path = file_root_relative_path(file);
    add_unique(roots, str_format(arena, "%s" STR_FMT "/", way_up(arena, path).ptr, STR_ARG(solib)));
    if (starlark_era_has(ERA_RPATH_TO_OWN_RUNFILES))
        add_unique(roots,
                   str_format(arena, STR_FMT ".runfiles/" STR_FMT "/" STR_FMT "/",
                              STR_ARG(path_basename(path)), STR_ARG(workspace), STR_ARG(solib)));
    if (starlark_era_has(ERA_RPATH_ACROSS_REPOSITORIES) && str_drop_prefix(&path, STR("external/")))
        add_unique(roots, str_format(arena, "%s" STR_FMT "/" STR_FMT "/", way_up(arena, path).ptr,
                                     STR_ARG(workspace), STR_ARG(solib)));
}

static void add_below_roots(UniqueList *paths, StrList roots, Str subfolder)
{
    for (size_t i = 0; i < roots.count; i++)
        add_unique(paths, str_concat(paths->arena, roots.items[i], subfolder));
}

bool solib_search_paths(RuleContext *ctx, const CcToolchain *toolchain, Value libraries,
                        const File *output, const File *output_link, SearchPaths *out, Diag *err)
{
    *out = (SearchPaths){0};
    if (depset_is_empty(libraries))
        return true;
    Str workspace;
    if (!task_repo_hooks(ctx->in.task)->workspace_name(ctx->in.task, &workspace, err))
        return false;

    Arena *arena = ctx->arena;
    Str solib = string_str(toolchain->dynamic_runtime_solib_dir);
    Str own_dir = path_join(arena, config_bin_dir(ctx->in.config), solib);
    UniqueList roots = {arena}, dirs = {arena}, paths = {arena};
    add_roots(&roots, output, workspace, solib);
    if (output_link)
        add_roots(&roots, output_link, workspace, solib);

    FileList examples = {0}; /* a library in each of `dirs` */
    ValueList all = depset_flatten(arena, libraries);
    for (size_t i = 0; i < all.count; i++) {
        const File *library = value_as_file(all.items[i]);
        add_unique(&dirs, path_dirname(file_path(library)));
        if (dirs.list.count > examples.count)
            vec_push(arena, &examples, library);
    }

    if (str_map_find(&dirs.seen, own_dir))
        add_below_roots(&paths, roots.list, STR(""));
    for (size_t i = 0; i < dirs.list.count; i++) {
        if (str_equal(dirs.list.items[i], own_dir))
            continue;
        add_below_roots(&paths, roots.list, path_relative(arena, own_dir, dirs.list.items[i]));

        /* Runfiles have no configuration folders, so there it lies in the program's own _solib. */
        Str top, below;
        if (str_cut(file_root_relative_path(examples.items[i]), '/', &top, &below) &&
            str_starts_with(top, STR("_solib_")))
            add_below_roots(&paths, roots.list, path_dirname(below));
    }
    *out = (SearchPaths){.link_time = dirs.list, .run_time = paths.list};
    return true;
}
