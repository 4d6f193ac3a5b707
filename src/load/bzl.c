/* Loading .bzl files, and the load statements of any file. */
#include "load/bzl.h"

#include "base/path.h"
#include "load/loader.h"
#include "load/tree.h"
#include "load/visibility.h"

typedef struct {
    HostBase base;
    BzlFile *file;
    VEC(Value *) kept;
} BzlHost;

static const Dialect bzl_dialect = {.file_kind = ".bzl files", .forbid_top_level_flow = true};

static const void *compute_bzl(Task *task, NodeKey key, Diag *err);

static void describe_bzl(NodeKey key, Buf *out)
{
    buf_add(out, label_str(key.label));
}

static const NodeKind bzl_kind = {compute_bzl, describe_bzl};

const BzlFile *load_bzl(Task *task, Label label, Diag *err)
{
    return graph_get(task, (NodeKey){&bzl_kind, label}, err);
}

const BzlFile *bzl_loading_file(Eval *ev, const char *function)
{
    BzlHost *host = eval_host(ev, &bzl_kind);
    if (host)
        return host->file;
    eval_fail(ev, "%s() can be called only while a .bzl file is being loaded", function);
    diag_fix(eval_diag(ev), "call it at the top level of a .bzl file, and load the result");
    return NULL;
}

void bzl_keep(Eval *ev, Value *slot, Value value)
{
    BzlHost *host = eval_host(ev, &bzl_kind);
    *slot = value;
    if (value_is_frozen(value))
        return;
    if (host)
        vec_push(task_arena(host->base.task), &host->kept, slot);
    else
        *slot = heap_snapshot(value);
}

static bool read_load_label(Task *task, const LabelReader *reader, LoadRef ref, Label *label,
                            Diag *err)
{
    if (!label_read(task, reader, ref.module, label, err))
        return diag_locate(err, ref.loc);
    Str extension = path_extension(sym_str(label_name(*label)));
    if (str_is(extension, "bzl") || str_is(extension, "scl"))
        return true;
    diag_set(err, "bad-load", ref.loc, "cannot load '" STR_FMT "': it is not a .bzl file",
             STR_ARG(ref.module));
    return diag_fix(err, "name the file as \"//package:file.bzl\" or \":file.bzl\"");
}

static bool check_load_visibility(Task *task, const BzlFile *loaded, PackageId from, Loc loc,
                                  Diag *err)
{
    if (!loaded->visibility || package_id_equal(from, label_package(loaded->label)) ||
        package_group_lists(loaded->visibility, from))
        return true;

    const char *package = package_id_cstr(task_arena(task), from);
    Diag fault = {0};
    diag_set(&fault, "load-not-visible", loc, "%s may not be loaded from the package %s",
             label_cstr(loaded->label), package);
    diag_fix(&fault, "add \"%s\" to that file's visibility()", package);
    if (!options_bool(task_options(task), FLAG_CHECK_BZL_VISIBILITY)) {
        report_diag(SEVERITY_WARNING, &fault);
        return true;
    }
    *err = fault;
    return false;
}

static const BzlFile *load_for(Task *task, Label label, PackageId from, Loc loc, Diag *err)
{
    const BzlFile *loaded = load_bzl(task, label, err);
    if (loaded)
        return check_load_visibility(task, loaded, from, loc, err) ? loaded : NULL;
    if (!err->loc.file.id)
        diag_locate(err, loc);
    else if (strcmp(err->name, DIAG_CYCLE) != 0)
        diag_note(err, loc, "loaded here");
    return NULL;
}

bool load_run_program(Eval *ev, const Program *program, const LabelReader *reader, BzlFile *file,
                      const Module **out)
{
    Task *task = eval_task(ev);
    Diag *err = eval_diag(ev);
    size_t count = program_load_count(program);
    Label *labels = ARENA_ARRAY(task_arena(task), Label, count);
    const Module **modules = ARENA_ARRAY(task_arena(task), const Module *, count);
    for (size_t i = 0; i < count; i++) {
        if (!read_load_label(task, reader, program_load(program, i), &labels[i], err))
            return false;
    }

    /* This thread takes the first, and others may start on the rest. */
    for (size_t i = 1; i < count; i++)
        graph_request(task, (NodeKey){&bzl_kind, labels[i]});
    vec_reserve(arena_forever(), &file->loads, count);
    for (size_t i = 0; i < count; i++) {
        const BzlFile *loaded =
            load_for(task, labels[i], reader->base, program_load(program, i).loc, err);
        if (!loaded) {
            /* The rest still finish, so that one run finds all repositories that are missing. */
            while (++i < count)
                load_bzl(task, labels[i], &(Diag){0});
            return false;
        }
        modules[i] = loaded->module;
        vec_push(arena_forever(), &file->loads, loaded);
        file->fingerprint =
            fingerprint_add(file->fingerprint, &loaded->fingerprint, sizeof loaded->fingerprint);
    }
    return eval_program(ev, program, modules, file, out);
}

static bool fail_no_file(Task *task, Label label, Str path, Diag *err)
{
    diag_set(err, "no-such-file", NO_LOC, "cannot load %s: no such file", label_cstr(label));
    Str nearest = tree_nearest_entry(task, path_dirname(path), path_basename(path));
    if (nearest.len == 0)
        return diag_note(err, NO_LOC, "Looked for " STR_FMT, STR_ARG(path));
    Str name = path_join(task_arena(task), path_dirname(sym_str(label_name(label))), nearest);
    return diag_fix(err, "did you mean '%s'?",
                    label_cstr(label_make(label_package(label), sym_intern(name))));
}

static bool find_file(Task *task, Label label, Str *path, Diag *err)
{
    Arena *arena = task_arena(task);
    PackageId package = label_package(label);
    Str in_repo = path_join(arena, sym_str(package.path), sym_str(label_name(label)));
    const Tree *tree = tree_for(task, package.repo, in_repo, err);
    if (!tree)
        return false;

    /* A built-in file may shadow one of another repository, and lie apart from its package. */
    Str build_file;
    if (!package.repo.id && !tree_need_package(task, tree, package.path, &build_file, err))
        return false;
    if (!package.repo.id && !starlark_era_has(ERA_LOAD_ACROSS_PACKAGES) &&
        !tree_check_boundary(task, tree, label, err))
        return starlark_era_explain(ERA_LOAD_ACROSS_PACKAGES, err);
    *path = path_join(arena, tree->root, in_repo);
    return task_file_kind(task, *path) == OS_KIND_FILE || fail_no_file(task, label, *path, err);
}

static const void *compute_bzl(Task *task, NodeKey key, Diag *err)
{
    Str path;
    Source source = {
        .dialect = &bzl_dialect,
        .scope = task_loader(task)->bzl_scope,
        .realize = deferred_realize,
        .context = task,
        .arena = arena_forever(),
    };
    if (!find_file(task, key.label, &path, err) ||
        !task_read_file(task, task_arena(task), path, &source.text, err))
        return NULL;
    source.file = sym_intern(path);
    const Program *program = program_compile(&source, err);
    if (!program)
        return NULL;

    BzlFile *file = ARENA_NEW(arena_forever(), BzlFile);
    file->label = key.label;
    file->fingerprint = fingerprint_of(source.text);
    BzlHost host = {.base = {task}, .file = file};
    Eval *ev = eval_begin((EvalHost){&bzl_kind, &host});
    LabelReader reader = {.base = label_package(key.label)};
    bool ok = load_run_program(ev, program, &reader, file, &file->module);
    for (size_t i = 0; ok && i < host.kept.count; i++)
        *host.kept.items[i] = heap_freeze(*host.kept.items[i]);
    if (!ok)
        *err = *eval_diag(ev);
    eval_end(ev);
    return ok ? file : NULL;
}

static bool set_visibility(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    BzlHost *host = eval_host(ev, &bzl_kind);
    if (!host || eval_depth(ev) > 1)
        return eval_fail(ev, "visibility() can be called only at the top level of a .bzl file");
    if (host->file->visibility)
        return eval_fail(ev, "visibility() can be called only once in a file");

    Value specs = value_is_string(args[0]) ? list_new(eval_heap(ev), args, 1) : args[0];
    PackageGroup *group = package_group_read(ev, specs, label_package(host->file->label).repo);
    if (!group)
        return false;
    for (size_t i = 0; i < group->specs.count; i++) {
        if (group->specs.items[i].is_negative)
            return eval_fail(ev, "visibility() takes no package that starts with '-'");
    }
    host->file->visibility = group;
    *result = VALUE_NONE;
    return true;
}

static const Builtin builtins[] = {
    {"visibility", set_visibility,
     (const Param[]){{"value", T_STRING | T_SEQUENCE, P_REQUIRED | P_POSITIONAL}, {0}}},
    {0},
};

void bzl_install(Loader *loader)
{
    scope_define_builtins(loader->bzl_scope, builtins);
}
