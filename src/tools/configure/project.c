#include "tools/configure/project.h"

#include "base/fs.h"
#include "base/path.h"

enum { MAX_DEPTH = 3, MAX_FOLDERS = 5000 };

bool project_mentions(ProjectFile file, const char *text)
{
    return str_find(file.text, str_from(text)) != STR_NPOS;
}

Loc project_place_of(ProjectFile file, const char *text)
{
    size_t at = str_find(file.text, str_from(text));
    if (at == STR_NPOS)
        return NO_LOC;
    Loc loc = {sym_intern(file.path), 1, 1};
    for (size_t i = 0; i < at; i++)
        loc.line += file.text.ptr[i] == '\n';
    return loc;
}

Loc project_use_of(const Project *project, const char *target)
{
    static const char *const packages[] = {"@rules_cuda//cuda", "@cuda//", "@local_cuda//"};
    for (size_t i = 0; project->uses_rules_cuda && i < project->cuda_packages.count; i++) {
        for (size_t j = 0; j < ARRAY_LEN(packages); j++) {
            Str label = str_format(arena_forever(), "\"%s:%s\"", packages[j], target);
            Loc loc = project_place_of(project->cuda_packages.items[i], label.ptr);
            if (loc.line)
                return loc;
        }
    }
    return NO_LOC;
}

bool project_has_config(const Project *project, const char *name)
{
    return rc_section(project->rc, str_format(arena_forever(), "build:%s", name)).count ||
           rc_section(project->rc, str_format(arena_forever(), "common:%s", name)).count;
}

bool project_imports(const Project *project, Str path)
{
    return str_list_has(project->rc->imports, path);
}

static bool line_has(const RcLine *line, const char *text)
{
    for (size_t i = 0; i < line->words.count; i++) {
        if (str_find(line->words.items[i].text, str_from(text)) != STR_NPOS)
            return true;
    }
    return false;
}

bool project_rc_mentions(const Project *project, const char *text, const char *also, Str except)
{
    for (size_t i = 0; i < project->rc->lines.count; i++) {
        const RcLine *line = project->rc->lines.items[i];
        if (line_has(line, text) && line_has(line, also) &&
            !str_equal(sym_str(line->section.loc.file), except))
            return true;
    }
    return false;
}

bool project_sets_repo_env(const Project *project, const char *variable, Str except)
{
    const char *assignment = str_format(arena_forever(), "%s=", variable).ptr;
    for (size_t i = 0; i < project->rc->lines.count; i++) {
        const RcLine *line = project->rc->lines.items[i];
        Str command, config;
        bool applies = !str_cut(line->section.text, ':', &command, &config) ||
                       str_starts_with(config, STR("cuda")) || str_is(config, "using_cuda") ||
                       str_is(config, "tensorrt");
        if (applies && line_has(line, "--repo_env") && line_has(line, assignment) &&
            !str_equal(sym_str(line->section.loc.file), except))
            return true;
    }
    return false;
}

/* Keeps the first that is found. */
static bool take(Str dir, const char *name, ProjectFile *file, Diag *err)
{
    Str path = path_join(arena_forever(), dir, str_from(name));
    if (file->path.len || fs_kind(path) != OS_KIND_FILE)
        return true;
    file->path = path;
    return fs_read(arena_forever(), path, &file->text, err);
}

static void take_package(Str dir, Str name, Project *project)
{
    ProjectFile file = {0};
    Diag ignored;
    if (take(dir, name.ptr, &file, &ignored) && project_mentions(file, "cuda//")) {
        vec_push(arena_forever(), &project->cuda_packages, file);
        project->uses_rules_cuda |= project_mentions(file, "\"@rules_cuda//");
    }
}

static bool take_rule(Str dir, Str name, Project *project, Diag *err)
{
    if (str_is(name, "BUILD") || str_is(name, "BUILD.bazel"))
        take_package(dir, name, project);
    if (str_is(name, "cuda_configure.bzl") && !project->cuda_rule.path.len)
        return take(dir, name.ptr, &project->cuda_rule, err) &&
               take(dir, "find_cuda_config.py", &project->cuda_finder, err);
    if (str_is(name, "nccl_configure.bzl"))
        return take(dir, name.ptr, &project->nccl_rule, err);
    return !str_is(name, "tf_configure.bzl") || take(dir, name.ptr, &project->framework_rule, err);
}

/* Nearest to the top first. Links, such as bazel-out, are not followed. */
static bool find_rules(Str workspace, Project *project, Diag *err)
{
    Arena *arena = arena_forever();
    StrList dirs = {0};
    vec_push(arena, &dirs, workspace);
    for (size_t at = 0, depth = 0, depth_end = 1; at < MIN(dirs.count, MAX_FOLDERS); at++) {
        if (at == depth_end) {
            depth++;
            depth_end = dirs.count;
        }
        Listing listing;
        Diag ignored;
        Str dir = dirs.items[at];
        if (!fs_list(arena, dir, &listing, &ignored))
            continue;
        for (size_t i = 0; i < listing.count; i++) {
            DirEntry entry = listing.items[i];
            if (entry.kind == OS_KIND_DIR && depth < MAX_DEPTH && entry.name.ptr[0] != '.')
                vec_push(arena, &dirs, path_join(arena, dir, entry.name));
            else if (!take_rule(dir, entry.name, project, err))
                return false;
        }
    }
    return true;
}

static Str choose_rc_file(Str workspace, const Project *project)
{
    for (size_t i = 0; i < project->rc->imports.count; i++) {
        Str path = project->rc->imports.items[i];
        if (path_is_under(path, workspace, NULL) &&
            str_ends_with(path_basename(path), STR("configure.bazelrc")))
            return path;
    }
    bool is_tensorflows = project_mentions(project->script, ".tf_configure.bazelrc");
    return path_join(arena_forever(), workspace,
                     is_tensorflows ? STR(".tf_configure.bazelrc") : STR(".configure.bazelrc"));
}

bool project_read(Str workspace, const Rc *rc, Project *out, Diag *err)
{
    *out = (Project){rc};
    ProjectFile module = {0}, externals = {0};
    if (!take(workspace, "configure.py", &out->script, err) ||
        !take(workspace, "configure.sh", &out->script, err) ||
        !take(workspace, "MODULE.bazel", &module, err) ||
        !take(workspace, "WORKSPACE.bazel", &externals, err) ||
        !take(workspace, "WORKSPACE", &externals, err) || !find_rules(workspace, out, err))
        return false;

    out->rc_file = choose_rc_file(workspace, out);
    out->uses_rules_cuda |=
        project_mentions(module, "\"rules_cuda\"") || project_mentions(externals, "\"rules_cuda\"");
    if (out->cuda_rule.path.len)
        out->search =
            project_mentions(out->cuda_rule, "find_cuda_config") ? SEARCH_ROOTS : SEARCH_ONE_ROOT;
    else if (project_mentions(externals, "org_tensorflow") &&
             project_rc_mentions(out, "@local_config_cuda", "", out->rc_file))
        out->search = SEARCH_ROOTS;
    return true;
}
