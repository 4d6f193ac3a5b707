/* What BUILD files declare besides rules, and REPO.bazel, which declares their defaults. */
#include "base/path.h"
#include "load/attr_value.h"
#include "load/builder.h"
#include "load/glob_pattern.h"
#include "load/loader.h"
#include "load/macro.h"
#include "load/visibility.h"

static bool convert(Eval *ev, PackageId base, const char *name, AttrType type, Value value,
                    Value *out)
{
    Attr attr = attr_make(sym_intern(str_from(name)), type, ATTR_NO_DEP);
    LabelReader reader = {.base = base};
    return attr_convert_argument(&(Conversion){ev, &reader, &attr}, value, out);
}

/* The parameters of package() and repo(), and the default that each sets. */
#define DEFAULTS(ROW)                                                               \
    ROW("default_visibility", ATTR_LABEL_LIST, COMMON_VISIBILITY)                   \
    ROW("default_testonly", ATTR_BOOL, COMMON_TESTONLY)                             \
    ROW("default_deprecation", ATTR_STRING, COMMON_DEPRECATION)                     \
    ROW("default_compatible_with", ATTR_LABEL_LIST, COMMON_COMPATIBLE_WITH)         \
    ROW("default_restricted_to", ATTR_LABEL_LIST, COMMON_RESTRICTED_TO)             \
    ROW("default_applicable_licenses", ATTR_LABEL_LIST, COMMON_APPLICABLE_LICENSES) \
    ROW("default_package_metadata", ATTR_LABEL_LIST, COMMON_APPLICABLE_LICENSES)    \
    ROW("features", ATTR_STRING_LIST, COMMON_FEATURES)                              \
    ROW("licenses", ATTR_STRING_LIST, COMMON_COUNT)                                 \
    ROW("distribs", ATTR_STRING_LIST, COMMON_COUNT)

#define AS_PARAM(name, type, which) {name, 0, P_NAMED},
#define AS_DEFAULT(name, type, which) {type, which},

static const Param default_params[] = {DEFAULTS(AS_PARAM){0}};
static const struct {
    AttrType type;
    CommonAttr which;
} default_rows[] = {DEFAULTS(AS_DEFAULT)};

/* Features add to those that are there; other defaults replace them. */
static bool set_defaults(Eval *ev, PackageId base, const Value *args, Value *defaults,
                         StrList *features)
{
    for (size_t i = 0; i < ARRAY_LEN(default_rows); i++) {
        Value value;
        if (!value_is_given(args[i]))
            continue;
        if (!convert(ev, base, default_params[i].name, default_rows[i].type, args[i], &value))
            return false;
        if (default_rows[i].which == COMMON_FEATURES) {
            ValueSpan items = sequence_items(value);
            StrList all = {0}; /* a new list, since packages share their tree's */
            for (size_t j = 0; j < features->count; j++)
                vec_push(arena_forever(), &all, features->items[j]);
            for (size_t j = 0; j < items.count; j++)
                vec_push(arena_forever(), &all, string_str(items.items[j]));
            *features = all;
        } else if (default_rows[i].which != COMMON_COUNT) {
            defaults[default_rows[i].which] = value;
        }
    }
    return visibility_check(ev, defaults[COMMON_VISIBILITY]);
}

static bool package(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Builder *builder = builder_for(ev, "package");
    if (!builder || !macro_check_outside(ev, builder, "package"))
        return false;
    if (builder->has_called_package)
        return eval_fail(ev, "package() can be called only once in a package");
    builder->has_called_package = true;
    *result = VALUE_NONE;
    Package *made = builder->package;
    return set_defaults(ev, made->id, args, made->defaults, &made->features);
}

/* Licences are not checked, in Bazel either. */
static bool licenses(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    StrList names;
    *result = VALUE_NONE;
    return builder_for(ev, "licenses") && eval_strings(ev, args[0], "license_strings", &names);
}

static bool export_file(Eval *ev, Builder *builder, Sym name, Value visibility)
{
    Target *file = builder_find(builder, name);
    if (!file || file->kind != TARGET_SOURCE_FILE)
        file = builder_add(builder, TARGET_SOURCE_FILE, name, builder_loc(ev), eval_diag(ev));
    if (!file)
        return false;
    if (value_is_set(file->visibility) && !value_equal(file->visibility, visibility)) {
        eval_fail(ev, "'%s' is exported twice, with different visibility", sym_cstr(name));
        return diag_note(eval_diag(ev), file->loc, "the other is here");
    }
    file->visibility = visibility;
    return true;
}

static bool exports_files(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Builder *builder = builder_for(ev, "exports_files");
    StrList names;
    if (!builder || !eval_strings(ev, args[0], "srcs", &names))
        return false;
    Value visibility = visibility_public();
    if (value_is_given(args[1]) &&
        (!convert(ev, builder->package->id, "visibility", ATTR_LABEL_LIST, args[1], &visibility) ||
         !visibility_check(ev, visibility)))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        Str name = names.items[i];
        if (str_starts_with(name, STR(":@"))) /* as glob() writes it */
            name = str_skip(name, 1);
        if (!export_file(ev, builder, sym_intern(name), visibility))
            return false;
    }
    *result = VALUE_NONE;
    return true;
}

static bool package_group(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Builder *builder = builder_for(ev, "package_group");
    if (!builder)
        return false;
    PackageId id = builder->package->id;
    PackageGroup *group = package_group_read(ev, args[1], id.repo);
    if (!group || (value_is_set(args[2]) &&
                   !convert(ev, id, "includes", ATTR_LABEL_LIST, args[2], &group->includes)))
        return false;
    Target *target = builder_add(builder, TARGET_PACKAGE_GROUP, sym_intern(string_str(args[0])),
                                 builder_loc(ev), eval_diag(ev));
    if (!target)
        return false;
    target->package_group = group;
    target->visibility = visibility_public();
    *result = VALUE_NONE;
    return true;
}

typedef struct {
    HostBase base;
    Tree *tree;
} RepoFileHost;

static const Dialect repo_file_dialect = {
    .file_kind = "REPO.bazel",
    .forbid_def = true,
    .forbid_top_level_flow = true,
    .forbid_load = true,
};

static bool repo(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Tree *tree = ((RepoFileHost *)eval_host(ev, &repo_file_dialect))->tree;
    *result = VALUE_NONE;
    return set_defaults(ev, (PackageId){.repo = tree->repo}, args, tree->defaults, &tree->features);
}

static bool ignore_directories(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Tree *tree = ((RepoFileHost *)eval_host(ev, &repo_file_dialect))->tree;
    StrList patterns;
    if (!eval_strings(ev, args[0], "dirs", &patterns))
        return false;
    for (size_t i = 0; i < patterns.count; i++) {
        if (!glob_pattern_check(patterns.items[i], eval_diag(ev)))
            return false;
        Str kept = str_copy(arena_forever(), patterns.items[i]);
        vec_push(arena_forever(), &tree->ignored_globs, kept);
    }
    *result = VALUE_NONE;
    return true;
}

bool repo_file_read(Task *task, Tree *tree, Diag *err)
{
    Str path = path_join(task_arena(task), tree->root, STR("REPO.bazel"));
    if (task_file_kind(task, path) != OS_KIND_FILE)
        return true;
    Source source = {
        .file = sym_intern(path),
        .dialect = &repo_file_dialect,
        .scope = task_loader(task)->repo_file_scope,
        .arena = task_arena(task),
    };
    if (!task_read_file(task, task_arena(task), path, &source.text, err))
        return false;
    const Program *program = program_compile(&source, err);
    if (!program)
        return false;

    RepoFileHost host = {{task}, tree};
    Eval *ev = eval_begin((EvalHost){&repo_file_dialect, &host});
    bool ok = eval_program(ev, program, NULL, NULL, NULL);
    if (!ok)
        *err = *eval_diag(ev);
    eval_end(ev);
    return ok;
}

static const Param exports_files_params[] = {
    {"srcs", T_SEQUENCE, P_REQUIRED},
    {"visibility", T_SEQUENCE | T_NONE},
    {"licenses", T_SEQUENCE | T_NONE},
    {0},
};

static const Param package_group_params[] = {
    {"name", T_STRING, P_REQUIRED | P_NAMED},
    {"packages", T_SEQUENCE, P_NAMED},
    {"includes", T_SEQUENCE, P_NAMED},
    {0},
};

static const Builtin package_functions[] = {
    {"package", package, default_params},
    {"licenses", licenses, (const Param[]){{"license_strings", T_SEQUENCE, P_REQUIRED}, {0}}},
    {"exports_files", exports_files, exports_files_params},
    {"package_group", package_group, package_group_params},
    {0},
};

static const Builtin repo_file_functions[] = {
    {"repo", repo, default_params},
    {"ignore_directories", ignore_directories,
     (const Param[]){{"dirs", T_SEQUENCE, P_REQUIRED}, {0}}},
    {0},
};

void declarations_install(Loader *loader)
{
    loader_add_package_functions(loader, package_functions);
    scope_define_builtins(loader->repo_file_scope, repo_file_functions);
}
