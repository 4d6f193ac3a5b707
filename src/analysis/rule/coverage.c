#include "analysis/rule/coverage.h"

#include "analysis/instrumentation.h"
#include "analysis/rule/state.h"
#include "base/path.h"

typedef struct {
    Object header;
    Value sets[COVERAGE_SET_COUNT];
} Info;

static const Type info_type;

const Provider instrumented_files_info_provider = BUILTIN_PROVIDER("InstrumentedFilesInfo", NULL);

static bool get_instrumented_files(Eval *ev UNUSED, Value self, Value *result)
{
    *result = ((const Info *)value_as(self, &info_type))->sets[COVERAGE_SOURCES];
    return true;
}

static bool get_metadata_files(Eval *ev UNUSED, Value self, Value *result)
{
    *result = ((const Info *)value_as(self, &info_type))->sets[COVERAGE_METADATA];
    return true;
}

static void visit_info(void *self, Visitor *visitor)
{
    for (size_t i = 0; i < COVERAGE_SET_COUNT; i++)
        visitor->visit(visitor, &((Info *)self)->sets[i]);
}

static const Type info_type = {
    .name = "InstrumentedFilesInfo",
    .fields = (const Field[]){{"instrumented_files", get_instrumented_files},
                              {"metadata_files", get_metadata_files},
                              {0}},
    .constructor = &instrumented_files_info_provider,
    .visit = visit_info,
};

bool ctx_collects_coverage(const RuleContext *ctx)
{
    return config_bool(ctx->in.config, FLAG_COLLECT_CODE_COVERAGE);
}

bool ctx_is_instrumented(const RuleContext *ctx)
{
    return instrumentation_covers(ctx->in.task, ctx->in.config, ctx->in.rule);
}

static DepsetBuilder *own_set(RuleContext *ctx, CoverageSet which)
{
    if (!ctx->state->coverage) {
        ctx->state->coverage = ARENA_ARRAY(ctx->arena, DepsetBuilder, COVERAGE_SET_COUNT);
        for (size_t i = 0; i < COVERAGE_SET_COUNT; i++)
            ctx->state->coverage[i].arena = ctx->arena;
    }
    return &ctx->state->coverage[which];
}

void ctx_add_coverage_metadata(RuleContext *ctx, const File *file)
{
    depset_add(own_set(ctx, COVERAGE_METADATA), value_object(file));
}

void ctx_add_coverage_support(RuleContext *ctx, Value files)
{
    (value_as_file(files) ? depset_add : depset_add_child)(own_set(ctx, COVERAGE_SUPPORT), files);
}

void ctx_add_coverage_note(RuleContext *ctx, const char *kind, Str first, Str second)
{
    Str line =
        str_format(ctx->arena, "%s\t" STR_FMT "\t" STR_FMT, kind, STR_ARG(first), STR_ARG(second));
    depset_add(own_set(ctx, COVERAGE_NOTES), string_new(ctx->heap, line));
}

/* ---- Gathering ---- */

typedef struct {
    StrList source_attrs, dependency_attrs;
    StrList extensions;
    bool takes_any_extension, takes_all_dependencies;
} Recipe;

static void inherit(RuleContext *ctx, DepList deps)
{
    for (size_t i = 0; i < deps.count; i++) {
        const Info *info = value_as(
            configured_provider(deps.items[i], &instrumented_files_info_provider), &info_type);
        for (CoverageSet which = 0; info && which < COVERAGE_SET_COUNT; which++)
            depset_add_child(own_set(ctx, which), info->sets[which]);
    }
}

static void add_sources(RuleContext *ctx, const Recipe *recipe, DepList deps)
{
    bool takes_generated = config_bool(ctx->in.config, FLAG_COVER_GENERATED_FILES);
    FileList files = deps_files(ctx->arena, deps);
    for (size_t i = 0; i < files.count; i++) {
        const File *file = files.items[i];
        if ((file->kind == FILE_SOURCE || takes_generated) &&
            (recipe->takes_any_extension ||
             str_list_has(recipe->extensions, path_extension(file_path(file)))))
            depset_add(own_set(ctx, COVERAGE_SOURCES), value_object(file));
    }
}

static void gather(RuleContext *ctx, const Recipe *recipe)
{
    bool is_instrumented = ctx_is_instrumented(ctx);
    AttrView view = ctx_rule_attrs(ctx);
    for (size_t i = 0; i < view.count; i++) {
        if (view.attrs[i].flags & ATTR_EXEC)
            continue;
        Str name = sym_str(view.attrs[i].name);
        bool has_sources = str_list_has(recipe->source_attrs, name);
        if (has_sources || recipe->takes_all_dependencies ||
            str_list_has(recipe->dependency_attrs, name))
            inherit(ctx, view.resolved[i].deps);
        if (has_sources && is_instrumented)
            add_sources(ctx, recipe, view.resolved[i].deps);
    }
}

/* Without coverage, the sets are empty. */
static Value info_new(RuleContext *ctx, const Recipe *recipe)
{
    if (ctx_collects_coverage(ctx))
        gather(ctx, recipe);
    else
        ctx->state->coverage = NULL;
    Info *info = heap_new(ctx->heap, &info_type, sizeof *info);
    for (CoverageSet which = 0; which < COVERAGE_SET_COUNT; which++)
        info->sets[which] = depset_build(own_set(ctx, which), ctx->heap, ORDER_DEFAULT);
    ctx->state->coverage = NULL;
    return value_object(info);
}

static StrList words_of(Arena *arena, const char *text)
{
    StrList words = {0};
    for (Str rest = str_from(text), word; str_next(&rest, ' ', &word);)
        vec_push(arena, &words, word);
    return words;
}

void ctx_provide_coverage(RuleContext *ctx, const char *source_attrs, const char *dependency_attrs,
                          const char *extensions)
{
    if (!ctx_collects_coverage(ctx))
        return;
    Recipe recipe = {words_of(ctx->arena, source_attrs), words_of(ctx->arena, dependency_attrs),
                     words_of(ctx->arena, extensions), .takes_any_extension = !extensions};
    ctx_provide(ctx, info_new(ctx, &recipe));
}

/* ---- coverage_common ---- */

enum { ARG_CTX, ARG_SOURCE_ATTRS, ARG_DEPENDENCY_ATTRS, ARG_EXTENSIONS, ARG_METADATA };

static bool call_instrumented_files_info(Eval *ev, Value self UNUSED, const Value *args,
                                         Value *result)
{
    RuleContext *ctx = value_as_rule_context(args[ARG_CTX]);
    if (!ctx)
        return eval_fail(ev, "instrumented_files_info takes the running rule's ctx, not %s",
                         value_type_name(args[ARG_CTX]));
    Recipe recipe = {.takes_any_extension = !value_is_given(args[ARG_EXTENSIONS])};
    if (!eval_strings(ev, args[ARG_SOURCE_ATTRS], "source_attributes", &recipe.source_attrs) ||
        !eval_strings(ev, args[ARG_DEPENDENCY_ATTRS], "dependency_attributes",
                      &recipe.dependency_attrs) ||
        (!recipe.takes_any_extension &&
         !eval_strings(ev, args[ARG_EXTENSIONS], "extensions", &recipe.extensions)) ||
        !files_check(ev, args[ARG_METADATA], "metadata_files"))
        return false;
    ValueSpan metadata = sequence_items(args[ARG_METADATA]);
    for (size_t i = 0; i < metadata.count; i++)
        ctx_add_coverage_metadata(ctx, value_as_file(metadata.items[i]));
    *result = info_new(ctx, &recipe);
    return true;
}

static const Param instrumented_files_params[] = {
    {"ctx", 0, P_REQUIRED},
    {"source_attributes", T_SEQUENCE, P_NAMED},
    {"dependency_attributes", T_SEQUENCE, P_NAMED},
    {"extensions", T_SEQUENCE | T_NONE, P_NAMED},
    {"metadata_files", T_SEQUENCE, P_NAMED},
    {0},
};

const Type coverage_common_type = {
    .name = "coverage_common",
    .methods = (const Builtin[]){{"instrumented_files_info", call_instrumented_files_info,
                                  instrumented_files_params},
                                 {0}},
};

/* ---- Tests ---- */

static const File *write_lines(RuleContext *ctx, const char *suffix, const Value *sets,
                               size_t count, Diag *err)
{
    Str name = str_concat(ctx->arena, sym_str(label_name(ctx->label)), str_from(suffix));
    const File *file = ctx_declare(ctx, name, FILE_OUTPUT);
    ActionSpec spec = {.kind = ACTION_WRITE,
                       .mnemonic = STR("InstrumentedFileManifest"),
                       .message = STR("Writing %{output}"),
                       .outputs = {&file, 1},
                       .command = {.arena = ctx->arena}};
    command_add_arg(&spec.command,
                    (Arg){ARG_PARAM_FILE, ARG_ALWAYS, PARAMS_LINES, .count = (uint32_t)count});
    for (size_t i = 0; i < count; i++)
        command_add_arg(&spec.command, (Arg){ARG_EACH, .operand = sets[i]});
    return ctx_register(ctx, &spec, err) ? file : NULL;
}

static bool describe_test(RuleContext *ctx, const Info *info, RunFacts *facts, Diag *err)
{
    /* As in Bazel, the manifest lists the sources and then the metadata. */
    const File *manifest = write_lines(ctx, ".instrumented_files", info->sets, 2, err);
    const File *notes = manifest ? write_lines(ctx, ".instrumented_files.notes",
                                               &info->sets[COVERAGE_NOTES], 1, err)
                                 : NULL;
    if (!notes)
        return false;
    const Value lists[] = {value_object(manifest), value_object(notes)};
    const Value needed[] = {info->sets[COVERAGE_METADATA], info->sets[COVERAGE_SUPPORT]};
    facts->coverage_manifest = manifest;
    facts->coverage_inputs =
        depset_new(ctx->heap, ORDER_DEFAULT, lists, ARRAY_LEN(lists), needed, ARRAY_LEN(needed));
    return true;
}

bool coverage_finish_rule(RuleContext *ctx, RunFacts *facts, Diag *err)
{
    if (ctx->in.aspect || !ctx_collects_coverage(ctx))
        return true;
    Configured so_far = {.providers = ctx->state->providers.items,
                         .provider_count = ctx->state->providers.count};
    Value info = configured_provider(&so_far, &instrumented_files_info_provider);
    if (!value_is_set(info)) {
        info = info_new(ctx, &(Recipe){.takes_all_dependencies = true});
        ctx_provide(ctx, info);
    }
    return !(ctx->in.rule->rule_class->flags & RULE_TEST) ||
           describe_test(ctx, value_as(info, &info_type), facts, err);
}
