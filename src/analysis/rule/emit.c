#include "analysis/rule/emit.h"

#include "action/action_writer.h"
#include "analysis/rule/output_groups.h"
#include "analysis/rule/products.h"
#include "analysis/rule/providers.h"
#include "base/path.h"
#include "load/load.h"

typedef struct {
    const Configured *target;
    size_t next_dep;
} Visit;

/* A rule or an aspect is written once for its `products`. Other Configureds are views of those:
 * aliases, targets with aspects merged in, output files. Only what they lead to is written. */
struct Emitter {
    Task *task;
    PlanWriter *plan;
    SetWriter *sets;
    IntMap visited;  /* Configured */
    IntMap rows;     /* RuleProducts, or a view that has a row of its own, to TargetId */
    IntMap failures; /* Configured or RuleProducts, to a Diag */
    VEC(Visit) visits;
};

Emitter *emitter_new(Task *root, PlanWriter *writer)
{
    Emitter *emitter = mem_alloc(sizeof *emitter);
    emitter->task = root;
    emitter->plan = writer;
    emitter->sets = set_writer_new(root, writer);
    return emitter;
}

void emitter_free(Emitter *emitter)
{
    set_writer_free(emitter->sets);
    int_map_free(&emitter->visited);
    int_map_free(&emitter->rows);
    int_map_free(&emitter->failures);
    vec_free(&emitter->visits);
    mem_free(emitter);
}

static TargetId find_row(const Emitter *emitter, const void *key)
{
    const MapValue *row = key ? int_map_find(&emitter->rows, pointer_key(key)) : NULL;
    return row ? (TargetId)row->number : 0;
}

static bool is_alias(const Configured *target)
{
    return !label_equal(target->written_label, target->label);
}

/* ---- Rows ---- */

typedef struct {
    Arena *arena;
    U32List ids;
    IntMap seen;
} DepIds;

static void add_dep_id(const Emitter *emitter, DepIds *deps, const Configured *dep)
{
    TargetId id = find_row(emitter, dep->products);
    if (id && int_map_add(deps->arena, &deps->seen, id))
        vec_push(deps->arena, &deps->ids, id);
}

static Span write_deps(Emitter *emitter, const Configured *target)
{
    ArenaMark scratch = scratch_begin(NULL);
    DepIds deps = {scratch.arena};
    add_dep_id(emitter, &deps, target); /* a view's own target, which has its row already */
    for (size_t i = 0; i < target->dep_count; i++) {
        const Configured *dep = target->deps[i];
        add_dep_id(emitter, &deps, dep);
        for (size_t j = 0; !dep->products && j < dep->dep_count; j++)
            add_dep_id(emitter, &deps, dep->deps[j]);
    }
    Span span = plan_add_ids(emitter->plan, (IdSpan){deps.ids.items, deps.ids.count});
    arena_release(scratch);
    return span;
}

static Str kind_of(const Configured *configured)
{
    if (is_alias(configured))
        return STR("alias");
    switch (configured->target->kind) {
    case TARGET_RULE:
        return sym_str(configured->target->rule_class->name);
    case TARGET_SOURCE_FILE:
        return STR("source file");
    case TARGET_OUTPUT_FILE:
        return STR("generated file");
    case TARGET_PACKAGE_GROUP:
        break;
    }
    return STR("package group");
}

static void write_run_facts(Emitter *emitter, const Configured *target, PlanTarget *row)
{
    const RunFacts *facts = target->products->run;
    row->args = set_writer_words(emitter->sets, facts->args);
    row->env = set_writer_words(emitter->sets, facts->env);
    if (!(target->target->rule_class->flags & RULE_TEST))
        return;

    row->flags |= TARGET_TEST | (facts->flaky ? TARGET_FLAKY : 0);
    row->size = set_writer_sym(emitter->sets, facts->size);
    row->timeout = set_writer_sym(emitter->sets, facts->timeout);
    row->shard_count = facts->shard_count;
    row->shell_env = set_writer_words(emitter->sets, config_action_env(target->config));
    row->exec_info = set_writer_words(emitter->sets, facts->exec_info);
    row->coverage_inputs = set_writer_files(emitter->sets, facts->coverage_inputs);
    row->coverage_manifest = set_writer_file(emitter->sets, facts->coverage_manifest);
    ArenaMark scratch = scratch_begin(NULL);
    Str log_dir = path_join(scratch.arena, config_testlogs_dir(target->config),
                            label_exec_path(scratch.arena, target->label));
    row->log_dir = plan_add_str(emitter->plan, log_dir);
    arena_release(scratch);
}

static StrId write_aspect_name(Emitter *emitter, const Aspect *aspect)
{
    ArenaMark scratch = scratch_begin(NULL);
    Str name =
        str_format(scratch.arena, "%s%%%s", label_cstr(aspect->file), sym_cstr(aspect->name));
    StrId id = plan_add_str(emitter->plan, name);
    arena_release(scratch);
    return id;
}

static TargetId write_row(Emitter *emitter, const Configured *target, const void *key)
{
    PlanWriter *plan = emitter->plan;
    Loc loc = target->target->loc;
    PlanTarget row = {.line = loc.line, .column = loc.column};
    row.label = plan_add_str(plan, label_str(target->written_label));
    row.kind = plan_add_str(plan, kind_of(target));
    row.build_file = set_writer_sym(emitter->sets, loc.file);
    if (target->config) {
        row.config = plan_add_str(plan, config_name(target->config));
        row.flags = config_is_exec(target->config) ? TARGET_FOR_TOOL : 0;
    }
    if (target->aspect)
        row.aspect = write_aspect_name(emitter, target->aspect);
    row.deps = write_deps(emitter, target);
    row.files = set_writer_files(emitter->sets, target->files);
    if (target->target->kind == TARGET_RULE)
        row.tags = set_writer_words(emitter->sets, rule_common_attr(target->target, COMMON_TAGS));
    row.executable = set_writer_file(emitter->sets, target->executable);
    row.runfiles = set_writer_file(emitter->sets, target->runfiles_tree);
    if (target->products && target->products->run)
        write_run_facts(emitter, target, &row);

    TargetId id = plan_add_target(plan, &row);
    int_map_put(NULL, &emitter->rows, pointer_key(key), NULL)->number = id;
    return id;
}

static bool write_products(Emitter *emitter, const Configured *target, Diag *err)
{
    if (!target->products || find_row(emitter, target->products))
        return true;
    Configured actual = *target;
    actual.written_label = target->label;
    TargetId id = write_row(emitter, &actual, target->products);
    for (const Action *action = target->products->actions; action; action = action->next) {
        if (!action_write(emitter->plan, emitter->sets, action, id, err))
            return false;
    }
    return true;
}

/* ---- The walk ---- */

static void visit(Emitter *emitter, const Configured *target)
{
    if ((target->products || target->dep_count) &&
        int_map_add(NULL, &emitter->visited, pointer_key(target)))
        vec_push(NULL, &emitter->visits, (Visit){target});
}

static const Diag *find_failure(const Emitter *emitter, const void *key)
{
    const MapValue *failure = key ? int_map_find(&emitter->failures, pointer_key(key)) : NULL;
    return failure ? failure->constant : NULL;
}

static void set_failure(Emitter *emitter, const void *key, const Diag *failure)
{
    int_map_put(NULL, &emitter->failures, pointer_key(key), NULL)->constant = failure;
}

/* A conflict fails all that depends on it, whichever request meets it first. */
static void finish(Emitter *emitter, const Configured *target)
{
    Diag conflict = {0};
    if (!write_products(emitter, target, &conflict))
        set_failure(emitter, target->products,
                    arena_copy(arena_forever(), &conflict, sizeof conflict));
    if (!emitter->failures.count)
        return;
    const Diag *failure = find_failure(emitter, target->products);
    for (size_t i = 0; !failure && i < target->dep_count; i++)
        failure = find_failure(emitter, target->deps[i]);
    if (failure)
        set_failure(emitter, target, failure);
}

bool emit_target(Emitter *emitter, const Configured *target, TargetId *id, Diag *err)
{
    visit(emitter, target);
    while (emitter->visits.count) {
        Visit *top = &vec_last(&emitter->visits);
        if (top->next_dep < top->target->dep_count)
            visit(emitter, top->target->deps[top->next_dep++]);
        else
            finish(emitter, vec_pop(&emitter->visits).target);
    }
    const Diag *failure = find_failure(emitter, target);
    if (failure) {
        *err = *failure;
        return false;
    }
    bool has_own_row = !target->products || is_alias(target);
    *id = find_row(emitter, has_own_row ? (const void *)target : target->products);
    if (!*id)
        *id = write_row(emitter, target, target);
    return true;
}

/* ---- What a request builds ---- */

typedef struct {
    Arena *arena;
    U32List files, sets;
} Wanted;

static void want_set(Emitter *emitter, Wanted *wanted, Value files)
{
    SetId set = set_writer_files(emitter->sets, files);
    if (set)
        vec_push(wanted->arena, &wanted->sets, set);
}

static void want_file(Emitter *emitter, Wanted *wanted, const File *file)
{
    FileId id = set_writer_file(emitter->sets, file);
    vec_push(wanted->arena, &wanted->files, id);
}

static void want_link_targets(Emitter *emitter, Wanted *wanted, Value links)
{
    ValueList flat = depset_flatten(wanted->arena, links);
    for (size_t i = 0; i < flat.count; i++) {
        const RunfilesLink *link = value_as(flat.items[i], &runfiles_link_type);
        want_file(emitter, wanted, link->file);
    }
}

static void want_runfiles(Emitter *emitter, Wanted *wanted, const Configured *target)
{
    const Runfiles *runfiles = target->default_runfiles;
    if (target->runfiles_tree) {
        want_file(emitter, wanted, target->runfiles_tree);
    } else if (runfiles) {
        want_set(emitter, wanted, runfiles->files);
        want_link_targets(emitter, wanted, runfiles->links);
        want_link_targets(emitter, wanted, runfiles->root_links);
    }
}

SetId emit_wanted(Emitter *emitter, const Configured *target, StrList output_groups)
{
    ArenaMark scratch = scratch_begin(NULL);
    StrList names = output_groups_choose(scratch.arena, output_groups);
    if (options_bool(task_options(emitter->task), FLAG_RUN_VALIDATIONS))
        vec_push(scratch.arena, &names, STR(VALIDATION_GROUP));
    Wanted wanted = {scratch.arena};
    for (size_t i = 0; i < names.count; i++) {
        if (str_is(names.items[i], "default"))
            want_set(emitter, &wanted, target->files);
        else if (str_is(names.items[i], HIDDEN_GROUP))
            want_runfiles(emitter, &wanted, target);
        want_set(emitter, &wanted, configured_output_group(target, sym_intern(names.items[i])));
    }
    SetId set = plan_add_set(emitter->plan, ITEMS_FILES, SET_DEFAULT,
                             (IdSpan){wanted.files.items, wanted.files.count},
                             (IdSpan){wanted.sets.items, wanted.sets.count});
    arena_release(scratch);
    return set;
}

FileId emit_file(Emitter *emitter, const File *file)
{
    return set_writer_file(emitter->sets, file);
}

SetId emit_files(Emitter *emitter, Value depset)
{
    return set_writer_files(emitter->sets, depset);
}

/* PyInfo belongs to a folder above this one, so it is known by its name. */
static Value python_imports(const Configured *target)
{
    for (size_t i = 0; i < target->provider_count; i++) {
        const Provider *provider = provider_of(target->providers[i]);
        if (provider && provider->name && strcmp(provider->name, "PyInfo") == 0)
            return struct_get(target->providers[i], SYM("imports"));
    }
    return VALUE_UNSET;
}

PlanPackage emit_package(Emitter *emitter, const Configured *target)
{
    PlanPackage package = {.imports = set_writer_words(emitter->sets, python_imports(target))};
    const Runfiles *runfiles = target->default_runfiles;
    if (runfiles) {
        package.runfiles = set_writer_files(emitter->sets, runfiles->files);
        package.links = set_writer_links(emitter->sets, runfiles->links);
        package.root_links = set_writer_links(emitter->sets, runfiles->root_links);
    }
    return package;
}
