/* Running a BUILD file, and making a Package of what it declares. */
#include "load/builder.h"

#include "base/path.h"
#include "load/attr_value.h"
#include "load/label_value.h"
#include "load/loader.h"
#include "load/macro.h"
#include "load/rule_table.h"
#include "load/rule_values.h"
#include "load/visibility.h"

static const Dialect build_dialect = {
    .file_kind = "BUILD files",
    .forbid_def = true,
    .forbid_top_level_flow = true,
    .is_build = true,
    .allow_rebinding = true,
    .allow_late_load = true,
};

Builder *eval_builder(const Eval *ev)
{
    return eval_host(ev, &build_dialect);
}

Builder *builder_for(Eval *ev, const char *function)
{
    Builder *builder = eval_builder(ev);
    if (!builder)
        eval_fail(ev, "%s() can be called only from a BUILD file, or from a macro that one calls",
                  function);
    return builder;
}

Loc builder_loc(const Eval *ev)
{
    const MacroScope *macro = eval_builder(ev)->macro;
    return macro ? macro->loc : eval_frame(ev, 0).loc;
}

Target *builder_find(const Builder *builder, Sym name)
{
    MapValue *found = int_map_find(&builder->by_name, name.id);
    return found ? builder->targets.items[found->number] : NULL;
}

static const char *kind_phrase(TargetKind kind)
{
    static const char *const phrases[] = {
        [TARGET_RULE] = "rule",
        [TARGET_SOURCE_FILE] = "source file",
        [TARGET_OUTPUT_FILE] = "output file",
        [TARGET_PACKAGE_GROUP] = "package group",
    };
    return phrases[kind];
}

static Target *add_unchecked(Builder *builder, TargetKind kind, Label label, Loc loc)
{
    Arena *arena = task_arena(builder->base.task);
    Target *target = ARENA_NEW(arena_forever(), Target);
    *target = (Target){kind, label, builder->package, loc, .macro = builder->macro};
    int_map_put(arena, &builder->by_name, label_name(label).id, NULL)->number =
        builder->targets.count;
    vec_push(arena, &builder->targets, target);
    return target;
}

Target *builder_add(Builder *builder, TargetKind kind, Sym name, Loc loc, Diag *err)
{
    if (!label_check_name(sym_str(name), err))
        return NULL;
    const Target *other = builder_find(builder, name);
    if (other) {
        diag_set(err, "duplicate-target", NO_LOC, "the %s '%s' has the name of an existing %s",
                 kind_phrase(kind), sym_cstr(name), kind_phrase(other->kind));
        diag_note(err, other->loc, "the other is declared here");
        diag_fix(err, "rename one of them");
        return NULL;
    }
    Label label = label_make(builder->package->id, name);
    if (builder->tree && !tree_check_boundary(builder->base.task, builder->tree, label, err))
        return NULL;
    return add_unchecked(builder, kind, label, loc);
}

typedef struct {
    Builder *builder;
    const Target *rule;
    size_t attr;
    Diag *err;
    bool failed;
} SourceScan;

static void declare_source(void *context, Label label)
{
    SourceScan *scan = context;
    Builder *builder = scan->builder;
    Task *task = builder->base.task;
    if (scan->failed || !package_id_equal(label_package(label), builder->package->id))
        return;
    const Target *known = builder_find(builder, label_name(label));
    if (known && known->generator == scan->rule) {
        diag_set(scan->err, "input-is-output", NO_LOC, "%s is both an input and an output of %s",
                 label_cstr(label), label_cstr(scan->rule->label));
        diag_fix(scan->err, "give the output another name");
        scan->failed = true;
    } else if (!known) {
        scan->failed = !tree_check_boundary(task, builder->tree, label, scan->err);
        add_unchecked(builder, TARGET_SOURCE_FILE, label, scan->rule->loc)->is_implicit = true;
    }
    if (scan->failed)
        diag_locate(scan->err, rule_attr_loc(task, scan->rule, scan->attr, label));
}

/* A label of this package that names nothing else names a source file. */
static bool declare_sources(Builder *builder, Diag *err)
{
    SourceScan scan = {.builder = builder, .err = err};
    for (size_t i = 0; !scan.failed && i < builder->targets.count; i++) {
        scan.rule = builder->targets.items[i];
        if (scan.rule->kind != TARGET_RULE)
            continue;
        const RuleClass *rule_class = scan.rule->rule_class;
        for (scan.attr = 0; scan.attr < rule_class->attr_count; scan.attr++) {
            const Attr *attr = &rule_class->attrs[scan.attr];
            if (attr_has_labels(attr) && !(attr->flags & ATTR_NO_DEP))
                attr_visit_labels(rule_attr(scan.rule, scan.attr), declare_source, &scan);
        }
    }
    return !scan.failed;
}

static bool is_public_setting(const Options *options, const Target *target)
{
    if (target->kind != TARGET_RULE || !target->rule_class->native ||
        strcmp(target->rule_class->native->name, "config_setting") != 0)
        return false;
    return !options_era_has(options, ERA_CONFIG_SETTING_VISIBILITY) ||
           (!value_is_set(target->visibility) &&
            !options_bool(options, FLAG_CONFIG_SETTING_PRIVATE_DEFAULT));
}

/* Comes last, because package() need not be the first call. */
static void settle_visibility(Builder *builder)
{
    const Options *options = task_options(builder->base.task);
    Value usual = builder->package->defaults[COMMON_VISIBILITY];
    if (!value_is_set(usual))
        usual = str_is(options_string(options, FLAG_DEFAULT_VISIBILITY), "public")
                    ? visibility_public()
                    : visibility_private();
    Value implicit =
        options_bool(options, FLAG_NO_IMPLICIT_FILE_EXPORT) ? visibility_private() : usual;

    for (size_t i = 0; i < builder->targets.count; i++) {
        Target *target = builder->targets.items[i];
        if (target->kind == TARGET_OUTPUT_FILE)
            target->visibility = target->generator->visibility;
        else if (is_public_setting(options, target))
            target->visibility = visibility_public();
        else if (target->macro)
            target->visibility = visibility_with(target->visibility, target->macro->home);
        else if (!value_is_set(target->visibility))
            target->visibility = target->is_implicit ? implicit : usual;
    }
}

static const Package *finish(Builder *builder)
{
    Package *package = builder->package;
    size_t count = builder->targets.count;
    package->targets.items = ARENA_ARRAY(arena_forever(), const Target *, count);
    package->targets.count = package->targets.capacity = count;
    for (size_t i = 0; i < count; i++) {
        const Target *target = builder->targets.items[i];
        package->targets.items[i] = target;
        int_map_put(NULL, &package->by_name, label_name(target->label).id, NULL)->constant = target;
    }
    return package;
}

static Builder begin(Task *task, PackageId id, Str dir, Str build_file)
{
    Package *package = ARENA_NEW(arena_forever(), Package);
    package->id = id;
    package->dir = str_copy(arena_forever(), dir);
    package->build_file = label_make(id, sym_intern(build_file));
    return (Builder){.base = {task}, .package = package, .reader = {.base = id}};
}

static bool run(Builder *builder, Sym path, Diag *err)
{
    Task *task = builder->base.task;
    Source source = {
        .file = path,
        .dialect = &build_dialect,
        .scope = task_loader(task)->build_scope,
        .realize = builder->package->id.repo.id ? NULL : removed_realize,
        .arena = task_arena(task),
    };
    if (!task_read_file(task, task_arena(task), sym_str(path), &source.text, err))
        return false;
    const Program *program = program_compile(&source, err);
    if (!program)
        return false;

    BzlFile *file = ARENA_NEW(arena_forever(), BzlFile);
    file->label = builder->package->build_file;
    Eval *ev = eval_begin((EvalHost){&build_dialect, builder});
    bool ok = load_run_program(ev, program, &builder->reader, file, NULL) &&
              macro_run_finalizers(ev, builder);
    if (!ok)
        *err = *eval_diag(ev);
    eval_end(ev);
    for (size_t i = 0; i < file->loads.count; i++)
        vec_push(arena_forever(), &builder->package->loads, file->loads.items[i]->label);
    return ok;
}

const Package *builder_build(Task *task, PackageId id, Diag *err)
{
    const Tree *tree = tree_for(task, id.repo, sym_str(id.path), err);
    Str build_file;
    if (!tree || !tree_need_package(task, tree, id.path, &build_file, err))
        return NULL;

    Str dir = path_join(task_arena(task), tree->root, sym_str(id.path));
    Builder builder = begin(task, id, dir, build_file);
    builder.tree = tree;
    builder.package->features = tree->features;
    memcpy(builder.package->defaults, tree->defaults, sizeof tree->defaults);
    Sym path = sym_intern(path_join(task_arena(task), dir, build_file));
    add_unchecked(&builder, TARGET_SOURCE_FILE, builder.package->build_file, (Loc){path, 1, 1});
    if (!run(&builder, path, err) || !declare_sources(&builder, err))
        return NULL;
    settle_visibility(&builder);
    return finish(&builder);
}

const Package *load_alias_package(Task *task, Sym path, const ExternalBinding *bindings,
                                  size_t count, Diag *err)
{
    const RuleClass *alias = builtin_rule_class(loader_native(task_loader(task), STR("alias")));
    size_t actual = rule_class_find_attr(alias, SYM("actual"));
    RuleSlot *slots = ARENA_ARRAY(task_arena(task), RuleSlot, alias->attr_count);
    Builder builder =
        begin(task, (PackageId){.path = path}, task_layout(task)->workspace, STR("WORKSPACE"));
    for (const ExternalBinding *binding = bindings; binding < bindings + count; binding++) {
        Target *rule = builder_find(&builder, binding->name);
        if (!rule)
            rule = builder_add(&builder, TARGET_RULE, binding->name, binding->loc, err);
        if (!rule) {
            diag_locate(err, binding->loc);
            return NULL;
        }
        slots[alias->common[COMMON_NAME]] = (RuleSlot){string_of_sym(binding->name), true};
        slots[actual] = (RuleSlot){label_value(binding->actual), true};
        rule->loc = binding->loc;
        rule->rule_class = alias;
        rule->values = rule_values_pack(slots, alias->attr_count, (Sym){0});
        rule->visibility = visibility_public();
    }
    return finish(&builder);
}
