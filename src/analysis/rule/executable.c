#include "analysis/rule/executable.h"

#include "analysis/rule/expand.h"
#include "analysis/rule/properties.h"
#include "analysis/rule/providers.h"
#include "analysis/rule/repo_mapping.h"

enum { MAX_SHARDS = 50 }; /* as in Bazel */

static Value with_executable(RuleContext *ctx, Value files)
{
    Value executable = value_object(ctx->executable);
    ValueSpan items = depset_items(files);
    for (size_t i = 0; i < items.count; i++) {
        if (value_same(items.items[i], executable))
            return files;
    }
    return depset_new(ctx->heap, ORDER_DEFAULT, &executable, 1, &files, 1);
}

static Str tree_path(const RuleContext *ctx)
{
    return str_concat(ctx->arena, file_root_relative_path(ctx->executable), STR(".runfiles"));
}

const File *executable_runfiles_tree(const RuleContext *ctx)
{
    return file_generated(config_bin_dir(ctx->in.config), tree_path(ctx), FILE_RUNFILES,
                          ctx->label);
}

void executable_needs_host_file(RuleContext *ctx, const File *file)
{
    ctx->state->host_file = file;
}

const File *executable_add_other_runfiles(RuleContext *ctx, const File *program,
                                          const Runfiles *runfiles, Diag *err)
{
    RuleContext other = *ctx;
    other.executable = program;
    other.default_runfiles = runfiles;
    return executable_add_runfiles(&other, err);
}

const File *executable_add_runfiles(RuleContext *ctx, Diag *err)
{
    const File *tree = ctx_declare_in_bin(ctx, tree_path(ctx), FILE_RUNFILES);
    Runfiles runfiles = ctx->default_runfiles ? *ctx->default_runfiles : (Runfiles){0};
    if (!repo_mapping_add(ctx, &runfiles, err))
        return NULL;
    ActionSpec spec = {
        .kind = ACTION_RUNFILES,
        .flags = runfiles.init_py ? ACTION_INIT_PY : 0,
        .mnemonic = STR("SymlinkTree"),
        .message = STR("Creating runfiles tree %{output}"),
        .inputs = with_executable(ctx, runfiles.files),
        .outputs = {&tree, 1},
        .links = runfiles.links,
        .root_links = runfiles.root_links,
    };
    if (ctx->state->host_file) {
        Value file = value_object(ctx->state->host_file);
        spec.inputs = depset_new(ctx->heap, ORDER_DEFAULT, &file, 1, &spec.inputs, 1);
    }
    return ctx_register(ctx, &spec, err) ? tree : NULL;
}

static Value own_provider(const RuleContext *ctx, const Provider *provider)
{
    Configured so_far = {.providers = ctx->state->providers.items,
                         .provider_count = ctx->state->providers.count};
    return configured_provider(&so_far, provider);
}

static void append_all(Heap *heap, Value list, Value sequence)
{
    ValueSpan items = sequence_items(sequence);
    for (size_t i = 0; i < items.count; i++)
        list_append(heap, list, items.items[i]);
}

static bool append_env_attr(RuleContext *ctx, Value list, Diag *err)
{
    Expansion expansion = {.how = EXPAND_VARIABLES | EXPAND_LOCATIONS, .with_data = true};
    Value expanded = dict_new(ctx->heap), name, value;
    for (size_t at = 0; dict_next(ctx_common_value(ctx, COMMON_ENV), &at, &name, &value);) {
        Str text;
        if (!expand_attr_text(ctx, ctx_common(ctx, COMMON_ENV), &expansion, string_str(value),
                              &text, err))
            return false;
        dict_set(ctx->heap, expanded, name, string_new(ctx->heap, text));
    }
    list_append_pairs(ctx->heap, list, expanded);
    return true;
}

/* A later entry wins, so an inherited variable overrides a fixed one, as in Bazel. */
static bool read_env(RuleContext *ctx, RunFacts *facts, Diag *err)
{
    Heap *heap = ctx->heap;
    Value own = list_new(heap, NULL, 0);
    if (!append_env_attr(ctx, own, err))
        return false;
    append_all(heap, own, ctx_common_value(ctx, COMMON_ENV_INHERIT));
    Value info = own_provider(ctx, &run_environment_info_provider);
    if (value_is_set(info)) {
        list_append_pairs(heap, own, struct_get(info, SYM("environment")));
        append_all(heap, own, struct_get(info, SYM("inherited_environment")));
    }
    facts->env = sequence_items(own).count ? own : VALUE_UNSET;
    return true;
}

static Value test_exec_info(RuleContext *ctx)
{
    Heap *heap = ctx->heap;
    Value list = list_new(heap, NULL, 0);
    ValueSpan tags = sequence_items(ctx_common_value(ctx, COMMON_TAGS));
    for (size_t i = 0; i < tags.count; i++) {
        if (is_execution_requirement(string_str(tags.items[i])))
            list_append(heap, list, tags.items[i]);
    }
    if (ctx_bool(ctx, ctx_common(ctx, COMMON_LOCAL)))
        list_append(heap, list, string_of_sym(SYM("local")));

    Value info = own_provider(ctx, &execution_info_provider), key, value;
    if (value_is_set(info)) {
        Value requirements = struct_get(info, SYM("requirements"));
        list_append_requirements(heap, list, requirements);
        /* Unlike an action, a test also heeds such keys as "exclusive". */
        for (size_t at = 0; dict_next(requirements, &at, &key, &value);) {
            if (!is_execution_requirement(string_str(key)))
                list_append(heap, list, key);
        }
    }
    Value properties = ctx_exec_properties(ctx, STR("test"));
    if (value_is_set(properties))
        append_all(heap, list, properties);
    return sequence_items(list).count ? list : VALUE_UNSET;
}

static bool read_size_and_timeout(RuleContext *ctx, RunFacts *facts, Diag *err)
{
    static Str sizes[] = {STR_INIT("small"), STR_INIT("medium"), STR_INIT("large"),
                          STR_INIT("enormous")};
    static Str timeouts[] = {STR_INIT("short"), STR_INIT("moderate"), STR_INIT("long"),
                             STR_INIT("eternal")};
    size_t size_attr = ctx_common(ctx, COMMON_SIZE), timeout_attr = ctx_common(ctx, COMMON_TIMEOUT);
    Str size = ctx_string(ctx, size_attr), timeout = ctx_string(ctx, timeout_attr);

    size_t rank = 0;
    while (rank < ARRAY_LEN(sizes) && !str_equal(size, sizes[rank]))
        rank++;
    if (rank == ARRAY_LEN(sizes))
        return ctx_fail(ctx, size_attr, err,
                        "'" STR_FMT "' is not small, medium, large or enormous", STR_ARG(size));
    if (!timeout.len)
        timeout = timeouts[rank];
    if (!str_list_has((StrList){timeouts, ARRAY_LEN(timeouts)}, timeout))
        return ctx_fail(ctx, timeout_attr, err,
                        "'" STR_FMT "' is not short, moderate, long or eternal", STR_ARG(timeout));
    facts->size = sym_intern(size);
    facts->timeout = sym_intern(timeout);
    return true;
}

static bool read_test_facts(RuleContext *ctx, RunFacts *facts, Diag *err)
{
    size_t shard_attr = ctx_common(ctx, COMMON_SHARD_COUNT);
    int64_t shards = ctx_int(ctx, shard_attr);
    if (shards < -1 || shards > MAX_SHARDS)
        return ctx_fail(ctx, shard_attr, err, "the number of shards must be from 0 to %d",
                        MAX_SHARDS);
    facts->shard_count = (uint32_t)MAX(shards, 0);
    facts->flaky = ctx_bool(ctx, ctx_common(ctx, COMMON_FLAKY));
    facts->exec_info = test_exec_info(ctx);
    return read_size_and_timeout(ctx, facts, err);
}

bool executable_read_facts(RuleContext *ctx, RunFacts *facts, Diag *err)
{
    StrList args = {0};
    size_t args_attr = ctx_common(ctx, COMMON_ARGS);
    uint32_t how = EXPAND_VARIABLES | EXPAND_LOCATIONS | EXPAND_SPLIT;
    if (args_attr != NO_ATTR && !ctx_expand(ctx, args_attr, how, VALUE_UNSET, &args, err))
        return false;
    facts->args = args.count ? list_of_strings(ctx->heap, args) : VALUE_UNSET;

    bool is_test = ctx->in.rule->rule_class->flags & RULE_TEST;
    return read_env(ctx, facts, err) && (!is_test || read_test_facts(ctx, facts, err));
}
