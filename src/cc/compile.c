#include "cc/compile.h"

#include "analysis/rule/coverage.h"
#include "base/path.h"
#include "cc/file_types.h"
#include "cc/headers.h"
#include "cc/support/strings.h"
#include "cc/toolchain/spawn.h"

#include <ctype.h>

typedef struct {
    RuleContext *ctx;
    const CcFeatures *features;
    const CompileSpec *spec;
    Value headers;
    Variables variables; /* those that all its sources share */
    Diag *err;
} Compilation;

static void set_context_variables(Variables *variables, const CompilationContext *context)
{
    Arena *arena = variables->arena;
    variables_set(variables, "quote_include_paths", var_set(arena, context->quote_includes));
    variables_set(variables, "include_paths", var_set(arena, context->includes));
    variables_set(variables, "system_include_paths", var_set(arena, context->system_includes));
    variables_set(variables, "framework_include_paths",
                  var_set(arena, context->framework_includes));
    if (!depset_is_empty(context->external_includes))
        variables_set(variables, "external_include_paths",
                      var_set(arena, context->external_includes));

    Sequence local = {.set = context->local_defines, .projection = &plain_projection};
    Sequence defines = {.set = context->defines,
                        .projection = &plain_projection,
                        .tail = sequence_flatten(arena, &local)};
    variables_set(variables, "preprocessor_defines", var_sequence(arena, defines));
}

static CcAction action_for(CcFileType type)
{
    switch (type) {
    case CC_FILE_C:
        return CC_COMPILE_C;
    case CC_FILE_HEADER:
        return CC_PARSE_HEADER;
    case CC_FILE_ASSEMBLY_WITH_CPP:
        return CC_PREPROCESS_ASSEMBLE;
    case CC_FILE_ASSEMBLY:
        return CC_ASSEMBLE;
    default:
        return CC_COMPILE_CXX;
    }
}

static StrList user_flags(const Compilation *c, const File *source, CcAction action)
{
    Arena *arena = c->ctx->arena;
    const Config *config = c->features->config;
    bool is_cxx = action == CC_COMPILE_CXX || action == CC_PARSE_HEADER;
    StrList flags = cc_copts(arena, config, FLAG_COPT);
    if (action == CC_COMPILE_C)
        strings_append(arena, &flags, config_list(config, FLAG_CONLYOPT));
    if (is_cxx)
        strings_append(arena, &flags, cc_copts(arena, config, FLAG_CXXOPT));
    strings_append(arena, &flags, c->spec->copts);
    if (action == CC_COMPILE_C)
        strings_append(arena, &flags, c->spec->conlyopts);
    if (is_cxx)
        strings_append(arena, &flags, c->spec->cxxopts);
    per_file_copts_apply(arena, c->features->per_file_copts, source, &flags);
    return flags;
}

static const File *declare(const Compilation *c, ArtifactCategory category, Str name)
{
    Str path = cc_artifact_name(c->ctx->arena, c->features->toolchain->config, category, name);
    return ctx_declare(c->ctx, path, FILE_OUTPUT);
}

static bool discovers_headers(const CcFeatures *features, CcAction action)
{
    return action != CC_ASSEMBLE && cc_feature_enabled(features, "dependency_file") &&
           !cc_feature_enabled(features, "no_dotd_file") &&
           !cc_feature_enabled(features, "parse_showincludes");
}

/* gcov reads the notes that the compiler writes beside an object, and llvm-cov the object itself.
 */
static void instrument(const Compilation *c, Str name, Variables *variables, ActionSpec *spec)
{
    RuleContext *ctx = c->ctx;
    const File *object = spec->outputs.items[0];
    ctx_add_coverage_support(ctx, value_object(object));
    ctx_add_coverage_note(ctx, "object", file_path(object), STR(""));
    if (config_bool(c->features->config, FLAG_USE_LLVM_COVMAP))
        return;
    const File *notes = ctx_declare(ctx, str_concat(ctx->arena, name, STR(".gcno")), FILE_OUTPUT);
    ctx_add_coverage_metadata(ctx, notes);
    variables_set(variables, "gcov_gcno_file", var_file(notes));
    spec->outputs = (FileList){0};
    vec_push(ctx->arena, &spec->outputs, object);
    vec_push(ctx->arena, &spec->outputs, notes);
    spec->flags |= ACTION_MAY_LACK_GCNO;
}

static bool compile_source(const Compilation *c, const File *source, Str name, bool pic,
                           FileList *objects)
{
    Arena *arena = c->ctx->arena;
    const CcToolchain *toolchain = c->features->toolchain;
    CcAction action = action_for(cc_file_type(source));
    bool is_header = action == CC_PARSE_HEADER;
    if (is_header || pic)
        name = cc_artifact_name(arena, toolchain->config,
                                is_header ? ARTIFACT_HEADER : ARTIFACT_PIC_FILE, name);
    const File *object = declare(c, is_header ? ARTIFACT_PARSED_HEADER : ARTIFACT_OBJECT, name);
    vec_push(arena, objects, object);

    Variables variables = {.arena = arena, .parent = &c->variables};
    variables_set(&variables, "source_file", var_file(source));
    variables_set(&variables, "output_file", var_file(object));
    variables_set(&variables, "user_compile_flags",
                  var_strings(arena, user_flags(c, source, action)));
    if (pic)
        variables_set(&variables, "pic", var_string(STR("")));

    CcSpawn spawn = {
        .action = action,
        .variables = &variables,
        .nocopts = c->spec->nocopts,
        .spec = {.mnemonic = STR("CppCompile"),
                 .message = STR("Compiling %{input}"),
                 .outputs = {&object, 1, 1}},
    };
    if (c->spec->is_instrumented && !is_header)
        instrument(c, name, &variables, &spawn.spec);
    vec_push(arena, &spawn.inputs, source);
    file_list_extend(arena, &spawn.inputs, c->spec->additional_inputs);
    if (discovers_headers(c->features, action)) {
        spawn.spec.depfile = declare(c, ARTIFACT_DEPFILE, name);
        spawn.spec.prunable = c->headers;
        spawn.spec.system_dirs = toolchain->built_in_include_directories;
        variables_set(&variables, "dependency_file", var_file(spawn.spec.depfile));
    } else if (action < CC_PREPROCESS_ASSEMBLE &&
               cc_feature_enabled(c->features, "parse_showincludes")) {
        spawn.spec.flags |= ACTION_SHOWS_INCLUDES;
        spawn.spec.prunable = c->headers;
        spawn.spec.system_dirs = toolchain->built_in_include_directories;
    } else {
        spawn.input_set = c->headers;
    }
    return cc_spawn(c->ctx, c->features, spawn, c->err);
}

static Str stem_of(const File *source)
{
    Str stem;
    cc_path_type(path_basename(file_path(source)), &stem);
    return stem;
}

static Str lower_case(Arena *arena, Str text)
{
    char *lower = arena_copy(arena, text.ptr, text.len);
    for (size_t i = 0; i < text.len; i++)
        lower[i] = (char)tolower((unsigned char)lower[i]);
    return (Str){lower, text.len};
}

/* "_objs/NAME/STEM" for each source. Those whose stems differ at most in case are told apart by a
 * numbered folder. */
static const Str *object_names(Arena *arena, Str name, FileList sources)
{
    size_t count = sources.count;
    Str *keys = ARENA_ARRAY(arena, Str, count), *names = ARENA_ARRAY(arena, Str, count);
    StrMap totals = {0}, used = {0};
    for (size_t i = 0; i < count; i++) {
        keys[i] = lower_case(arena, stem_of(sources.items[i]));
        str_map_put(arena, &totals, keys[i], NULL)->number++;
    }
    Str dir = str_concat(arena, STR("_objs/"), name);
    for (size_t i = 0; i < count; i++) {
        Str stem = stem_of(sources.items[i]);
        if (str_map_find(&totals, keys[i])->number > 1) {
            unsigned number = (unsigned)str_map_put(arena, &used, keys[i], NULL)->number++;
            stem = str_format(arena, "%u/" STR_FMT, number, STR_ARG(stem));
        }
        names[i] = path_join(arena, dir, stem);
    }
    return names;
}

static bool compile_sources(const Compilation *c, Objects *objects)
{
    const CcFeatures *features = c->features;
    bool pic =
        (features->pic_for_libraries || features->pic_for_programs) && !c->spec->no_pic_objects;
    bool plain =
        !(features->pic_for_libraries && features->pic_for_programs) && !c->spec->no_plain_objects;
    if (!pic && !plain && c->spec->sources.count)
        return ctx_fail(c->ctx, NO_ATTR, c->err, "%s objects are disallowed, but %s",
                        c->spec->no_pic_objects ? "PIC" : "non-PIC",
                        "the toolchain needs no other kind in this configuration");

    const Str *names = object_names(c->ctx->arena, c->spec->name, c->spec->sources);
    for (size_t i = 0; i < c->spec->sources.count; i++) {
        const File *source = c->spec->sources.items[i];
        if (source->kind == FILE_TREE) {
            ctx_fail(c->ctx, NO_ATTR, c->err,
                     "compiling the generated folder '" STR_FMT "' is not supported yet",
                     STR_ARG(file_path(source)));
            return diag_fix(c->err, "declare each generated source as a file");
        }
        if ((pic && !compile_source(c, source, names[i], true, &objects->pic)) ||
            (plain && !compile_source(c, source, names[i], false, &objects->plain)))
            return false;
    }
    return true;
}

/* Those that should compile by themselves. */
static FileList headers_to_parse(Arena *arena, const CcFeatures *features, const CompileSpec *spec)
{
    FileList all = {0}, chosen = {0};
    if (!cc_feature_enabled(features, "parse_headers"))
        return chosen;
    file_list_extend(arena, &all, spec->public_headers);
    file_list_extend(arena, &all, spec->private_headers);
    IntMap seen = {0};
    for (size_t i = 0; i < all.count; i++) {
        const File *file = all.items[i];
        if (cc_file_type(file) == CC_FILE_HEADER && file->kind != FILE_TREE &&
            !str_ends_with(file_path(file), STR(".inc")) &&
            int_map_add(arena, &seen, file->path.id))
            vec_push(arena, &chosen, file);
    }
    return chosen;
}

static bool parse_headers(const Compilation *c, FileList headers, FileList *results)
{
    const Str *names = object_names(c->ctx->arena, c->spec->name, headers);
    for (size_t i = 0; i < headers.count; i++) {
        if (!compile_source(c, headers.items[i], names[i], c->features->pic_for_libraries, results))
            return false;
    }
    return true;
}

static ContextList all_deps(Arena *arena, const CompileSpec *spec)
{
    ContextList all = {0};
    for (size_t i = 0; i < spec->deps.count; i++)
        vec_push(arena, &all, spec->deps.items[i]);
    for (size_t i = 0; i < spec->implementation_deps.count; i++)
        vec_push(arena, &all, spec->implementation_deps.items[i]);
    return all;
}

bool cc_compile(RuleContext *ctx, const CcFeatures *features, const CompileSpec *spec,
                Compiled *out, Diag *err)
{
    CompilationContext *context = cc_own_context(ctx, features, spec, err);
    if (!context)
        return false;
    CompilationContext seen = *context; /* by its own sources */
    compilation_context_inherit(ctx->heap, context, spec->deps);
    *out = (Compiled){.context = context, .headers_seen = context->headers};
    FileList headers = headers_to_parse(ctx->arena, features, spec), checks = {0};
    if (!spec->sources.count && !headers.count)
        return true;

    if (spec->implementation_deps.count)
        compilation_context_inherit(ctx->heap, &seen, all_deps(ctx->arena, spec));
    else
        seen = *context;
    out->headers_seen = seen.headers;

    Compilation c = {ctx, features, spec, seen.headers, cc_base_variables(ctx->arena, features),
                     err};
    set_context_variables(&c.variables, &seen);
    if (!variables_set_all(&c.variables, spec->variables, err) ||
        !compile_sources(&c, &out->objects) || !parse_headers(&c, headers, &checks))
        return false;

    if (config_bool(features->config, FLAG_PROCESS_HEADERS)) {
        out->header_checks = checks;
        context->validation_artifacts =
            set_of_files(ctx->heap, checks, &context->validation_artifacts, 1);
    }
    return true;
}
