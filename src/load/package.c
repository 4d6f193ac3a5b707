/* Finding packages and targets. */
#include "load/package.h"

#include "base/path.h"
#include "load/builder.h"
#include "load/host.h"
#include "load/loader.h"

static PackageId package_of_key(NodeKey key)
{
    return (PackageId){{key.config}, {key.extra}};
}

static const void *compute_package(Task *task, NodeKey key, Diag *err)
{
    PackageId id = package_of_key(key);
    if (!id.repo.id && str_is(sym_str(id.path), "external"))
        return task_repo_hooks(task)->external_package(task, err);
    if (!id.repo.id && str_is(sym_str(id.path), "tools/defaults") &&
        options_era_has(task_options(task), ERA_DEFAULTS_PACKAGE)) {
        ExternalBinding crosstool = {SYM("crosstool"), LABEL("@@bazel_tools//tools/cpp:crosstool")};
        return load_alias_package(task, id.path, &crosstool, 1, err);
    }
    const Package *package = builder_build(task, id, err);
    task_loader(task)->package_count += package != NULL;
    return package;
}

static void describe_package(NodeKey key, Buf *out)
{
    buf_format(out, "the package %s", package_id_cstr(arena_forever(), package_of_key(key)));
}

static const NodeKind package_kind = {compute_package, describe_package};

static NodeKey key_of_package(PackageId id)
{
    return (NodeKey){&package_kind, NO_LABEL, id.repo.id, id.path.id};
}

const Package *load_package(Task *task, PackageId id, Diag *err)
{
    return graph_get(task, key_of_package(id), err);
}

void load_prefetch(Task *task, PackageId id)
{
    graph_request(task, key_of_package(id));
}

const Target *package_find_target(const Package *package, Sym name)
{
    MapValue *found = int_map_find(&package->by_name, name.id);
    return found ? found->constant : NULL;
}

static Str nearest_target(Task *task, const Package *package, Str name, bool with_implicit)
{
    StrList names = {0};
    for (size_t i = 0; i < package->targets.count; i++) {
        const Target *target = package->targets.items[i];
        if (with_implicit || !target->is_implicit)
            vec_push(task_arena(task), &names, sym_str(label_name(target->label)));
    }
    return nearest_name(name, names);
}

static OsKind kind_on_disk(Task *task, const Package *package, Str name)
{
    ArenaMark scratch = scratch_begin(NULL);
    OsKind kind = task_file_kind(task, path_join(scratch.arena, package->dir, name));
    arena_release(scratch);
    return kind;
}

static void fail_no_target(Task *task, const Package *package, Label label, Str nearest, Diag *err)
{
    Str name = sym_str(label_name(label));
    const char *build_file = sym_cstr(label_name(package->build_file));
    diag_set(err, "no-such-target", NO_LOC,
             "no such target '%s': " STR_FMT "/%s does not declare it", label_cstr(label),
             STR_ARG(package->dir), build_file);

    OsKind kind = kind_on_disk(task, package, name);
    Diag crossing = {0};
    const Tree *tree = kind == OS_KIND_ABSENT
                           ? NULL
                           : tree_for(task, package->id.repo, sym_str(package->id.path), &crossing);
    if (tree && !tree_check_boundary(task, tree, label, &crossing))
        *err = crossing;
    else if (kind == OS_KIND_FILE)
        diag_fix(err, "a file of that name exists; add exports_files([\"" STR_FMT "\"]) to that %s",
                 STR_ARG(name), build_file);
    else if (nearest.len > 0)
        diag_fix(err, "did you mean '%s'?",
                 label_cstr(label_make(package->id, sym_intern(nearest))));
}

const Target *load_target(Task *task, Label label, Diag *err)
{
    const Package *package = load_package(task, label_package(label), err);
    if (!package)
        return NULL;
    const Target *target = package_find_target(package, label_name(label));
    Str name = sym_str(label_name(label));
    if (!target) {
        fail_no_target(task, package, label, nearest_target(task, package, name, true), err);
        return NULL;
    }

    /* A mistyped rule of a rule's own package reads as a source file. Names with a dot are not
     * looked for, since each look would be one more fact for every later build to check. */
    if (!target->is_implicit || str_find_char(name, '.') != STR_NPOS ||
        kind_on_disk(task, package, name) != OS_KIND_ABSENT)
        return target;
    Str nearest = nearest_target(task, package, name, false);
    if (nearest.len == 0)
        return target;
    fail_no_target(task, package, label, nearest, err);
    return NULL;
}
