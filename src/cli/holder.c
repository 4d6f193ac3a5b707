#include "cli/holder.h"

#include "base/fs.h"
#include "base/path.h"
#include "cli/front.h"
#include "load/package.h"

typedef struct {
    Label wanted;
    bool is_found;
} Search;

static void compare_label(void *context, Label label)
{
    Search *search = context;
    search->is_found |= label_equal(label, search->wanted);
}

static bool names_file(const Target *rule, Label file)
{
    Search search = {file};
    for (size_t i = 0; i < rule->rule_class->attr_count; i++)
        attr_visit_labels(rule_attr(rule, i), compare_label, &search);
    return search.is_found;
}

static bool is_package(Str dir)
{
    Arena *arena = arena_forever();
    return fs_kind(path_join(arena, dir, STR("BUILD"))) == OS_KIND_FILE ||
           fs_kind(path_join(arena, dir, STR("BUILD.bazel"))) == OS_KIND_FILE;
}

static Label label_of(const Layout *layout, Str path)
{
    Str repo = STR(""), root = layout->workspace, name;
    if (str_drop_prefix(&path, STR("external/")) && str_cut(path, '/', &repo, &path))
        root = path_join(arena_forever(), layout->external, repo);
    Str package = path_dirname(path);
    while (package.len && !is_package(path_join(arena_forever(), root, package)))
        package = path_dirname(package);
    path_is_under(path, package, &name);
    return label_make((PackageId){sym_intern(repo), sym_intern(package)}, sym_intern(name));
}

/* One that offers the file to others comes before one that only uses it. */
static const Target *find_holder(const Package *package, Label file)
{
    const Target *holder = NULL;
    for (size_t i = 0; package && i < package->targets.count; i++) {
        const Target *rule = package->targets.items[i];
        if (rule->kind != TARGET_RULE || !names_file(rule, file))
            continue;
        Str kind = sym_str(rule->rule_class->name);
        if (str_ends_with(kind, STR("_library")) || str_is(kind, "filegroup"))
            return rule;
        holder = holder ? holder : rule;
    }
    return holder;
}

void holder_suggest(Invocation *inv, Str path, Diag *err)
{
    Label file = label_of(&inv->layout, path);
    Front front = {0};
    Diag ignored;
    const Target *holder = NULL;
    if (front_start(&front, inv, &ignored))
        holder = find_holder(load_package(front.root, label_package(file), &ignored), file);
    if (holder) {
        diag_note(err, holder->loc, "%s has it", label_cstr(holder->label));
        diag_fix(err, "add \"%s\" to this rule's deps, or \"%s\" to its srcs",
                 label_cstr(holder->label), label_cstr(file));
    } else {
        diag_fix(err, "no rule of its package names it; add \"%s\" to this rule's srcs",
                 label_cstr(file));
    }
    front_close(&front);
}
