#include "cc/link/link.h"

#include "base/path.h"
#include "cc/link/dll.h"
#include "cc/link/inputs.h"
#include "cc/link/solib.h"
#include "cc/toolchain/spawn.h"

/* One run of the linker or the archiver. */
typedef struct {
    CcAction action;
    const LinkCommon *common;
    FileList objects;
    Value linker_inputs;
    uint32_t mode;
    bool is_test;
    const File *output, *output_link, *import_library;
    FileList additional_outputs;
} Step;

void cc_set_link_flag_variables(Variables *variables, const Config *config, bool keeps_debug_info)
{
    if (config_bool(config, FLAG_FORCE_PIC))
        variables_set(variables, "force_pic", var_string(STR("")));
    if (!keeps_debug_info && cc_strips_debug_info(config))
        variables_set(variables, "strip_debug_symbols", var_string(STR("")));
}

static bool set_linker_variables(RuleContext *ctx, const CcFeatures *features, const Step *step,
                                 Variables *variables, Diag *err)
{
    Arena *arena = ctx->arena;
    SearchPaths paths = {0};
    if (!cc_has_import_libraries(features)) { /* those are named by their paths */
        Value shared = link_shared_libraries(ctx->heap, step->linker_inputs, step->mode);
        if (!solib_search_paths(ctx, features->toolchain, shared, step->output, step->output_link,
                                &paths, err))
            return false;
    }
    if (cc_targets_windows(features))
        paths.run_time = (StrList){0};
    if (step->import_library)
        variables_set(variables, "interface_library_output_path", var_file(step->import_library));
    if (step->common->def_file)
        variables_set(variables, "def_file_path", var_file(step->common->def_file));
    variables_set(variables, "library_search_directories", var_strings(arena, paths.link_time));
    variables_set(variables, "runtime_library_search_directories",
                  var_strings(arena, paths.run_time));
    variables_set(variables, "user_link_flags",
                  link_flags_variable(arena, step->common->flags, step->linker_inputs,
                                      config_list(features->config, FLAG_LINKOPT), step->mode));
    if (step->action != CC_LINK_EXECUTABLE) {
        const File *named = step->output_link ? step->output_link : step->output;
        variables_set(variables, "runtime_solib_name", var_string(path_basename(file_path(named))));
    }
    return true;
}

static bool run_step(RuleContext *ctx, const CcFeatures *features, const Step *step, Diag *err)
{
    Arena *arena = ctx->arena;
    bool is_archive = step->action == CC_ARCHIVE;
    Variables variables = cc_base_variables(arena, features);
    cc_set_link_flag_variables(&variables, features->config, false);
    variables_set(&variables, "output_execpath", var_file(step->output));
    variables_set(&variables, "is_cc_test", var_bool(step->is_test));
    variables_set(&variables, "libraries_to_link",
                  link_libraries_variable(arena, step->objects, step->linker_inputs, step->mode));
    if ((!is_archive && !set_linker_variables(ctx, features, step, &variables, err)) ||
        !variables_set_all(&variables, step->common->variables, err))
        return false;

    CcSpawn spawn = {
        .action = step->action,
        .variables = &variables,
        .input_set = link_input_files(ctx->heap, step->linker_inputs, step->mode),
        .spec = {.mnemonic = is_archive ? STR("CppArchive") : STR("CppLink"),
                 .message = STR("Linking %{output}")},
    };
    file_list_extend(arena, &spawn.inputs, step->objects);
    if (!is_archive)
        file_list_extend(arena, &spawn.inputs, step->common->additional_inputs);
    if (!is_archive && step->common->def_file)
        vec_push(arena, &spawn.inputs, step->common->def_file);
    vec_push(arena, &spawn.spec.outputs, step->output);
    if (step->import_library)
        vec_push(arena, &spawn.spec.outputs, step->import_library);
    file_list_extend(arena, &spawn.spec.outputs, step->additional_outputs);
    return cc_spawn(ctx, features, spawn, err);
}

static const File *declare(RuleContext *ctx, const CcFeatures *features, ArtifactCategory category,
                           Str name)
{
    Str path = cc_artifact_name(ctx->arena, features->toolchain->config, category, name);
    return ctx_declare(ctx, path, FILE_OUTPUT);
}

/* ---- Libraries ---- */

bool cc_archive(RuleContext *ctx, const CcFeatures *features, FileList objects, const File *output,
                Diag *err)
{
    const LinkCommon none = {0};
    Step step = {.action = CC_ARCHIVE, .common = &none, .objects = objects, .output = output};
    return run_step(ctx, features, &step, err);
}

static const File *build_archive(RuleContext *ctx, const CcFeatures *features,
                                 const LibrarySpec *spec, Str name, FileList objects, Diag *err)
{
    ArtifactCategory category =
        spec->alwayslink ? ARTIFACT_ALWAYSLINK_LIBRARY : ARTIFACT_STATIC_LIBRARY;
    Step step = {.action = CC_ARCHIVE,
                 .common = &spec->common,
                 .objects = objects,
                 .output = declare(ctx, features, category, name)};
    return run_step(ctx, features, &step, err) ? step.output : NULL;
}

static bool build_archives(RuleContext *ctx, const CcFeatures *features, const LibrarySpec *spec,
                           Library *library, Diag *err)
{
    Str name = spec->common.name;
    Objects objects = spec->common.objects;
    if (!features->pic_for_programs || !features->pic_for_libraries) {
        library->static_library = build_archive(ctx, features, spec, name, objects.plain, err);
        if (!library->static_library)
            return false;
        library->objects = list_of_files(ctx->heap, objects.plain);
        name = cc_artifact_name(ctx->arena, features->toolchain->config, ARTIFACT_PIC_FILE, name);
    }
    if (features->pic_for_programs || features->pic_for_libraries) {
        library->pic_static_library = build_archive(ctx, features, spec, name, objects.pic, err);
        if (!library->pic_static_library)
            return false;
        library->pic_objects = list_of_files(ctx->heap, objects.pic);
    }
    return true;
}

/* Gives `library` the forms in which other links take the output of the step. */
static bool offer_shared(RuleContext *ctx, const CcFeatures *features, Step *step,
                         const SolibNaming *naming, Library *library, Diag *err)
{
    library->dynamic_library = step->output;
    if (cc_has_import_libraries(features)) {
        step->import_library =
            declare(ctx, features, ARTIFACT_INTERFACE_LIBRARY, step->common->name);
        library->interface_library = step->import_library;
    }
    if (!naming || cc_targets_windows(features))
        return true;
    step->output_link = solib_link(ctx, features->toolchain, step->output, *naming, err);
    library->dynamic_library = step->output_link;
    library->resolved_symlink_dynamic_library = step->output;
    return step->output_link;
}

static bool build_shared_library(RuleContext *ctx, const CcFeatures *features,
                                 const LibrarySpec *spec, Library *library, Diag *err)
{
    const LinkCommon *common = &spec->common;
    Str name = str_concat(ctx->arena, common->name, spec->dll_suffix);
    Step step = {
        .action = CC_LINK_NODEPS_DYNAMIC,
        .common = common,
        .objects = features->pic_for_libraries ? common->objects.pic : common->objects.plain,
        .output = declare(ctx, features, ARTIFACT_DYNAMIC_LIBRARY, name),
    };
    if (cc_targets_windows(features))
        step.linker_inputs = spec->dll_deps;
    return offer_shared(ctx, features, &step, &(SolibNaming){SOLIB_MANGLED}, library, err) &&
           run_step(ctx, features, &step, err);
}

const Library *cc_build_library(RuleContext *ctx, const CcFeatures *features,
                                const LibrarySpec *spec, Diag *err)
{
    Library *library = library_new(ctx->heap);
    library->alwayslink = spec->alwayslink;
    if (!spec->no_archives && !build_archives(ctx, features, spec, library, err))
        return NULL;
    if (!spec->no_shared_library && !build_shared_library(ctx, features, spec, library, err))
        return NULL;
    return library;
}

static bool import_shared(RuleContext *ctx, const CcFeatures *features, const File *file, Str path,
                          const File **link, const File **resolved, Diag *err)
{
    *link = file;
    if (!file || cc_targets_windows(features))
        return true;
    const CcToolchain *toolchain = features->toolchain;
    *resolved = file;
    *link = path.len ? solib_link_at(ctx, toolchain, file, path, err)
                     : solib_link(ctx, toolchain, file, SOLIB_BY_USER, err);
    return *link;
}

const Library *cc_import_library(RuleContext *ctx, const CcFeatures *features,
                                 const PrebuiltLibrary *prebuilt, Diag *err)
{
    Library *library = library_new(ctx->heap);
    library->static_library = prebuilt->archive;
    library->pic_static_library = prebuilt->pic_archive;
    library->objects = list_of_files(ctx->heap, prebuilt->objects.plain);
    library->pic_objects = list_of_files(ctx->heap, prebuilt->objects.pic);
    library->alwayslink = prebuilt->alwayslink;
    bool linked =
        import_shared(ctx, features, prebuilt->shared, prebuilt->shared_link,
                      &library->dynamic_library, &library->resolved_symlink_dynamic_library, err) &&
        import_shared(ctx, features, prebuilt->interface, prebuilt->interface_link,
                      &library->interface_library, &library->resolved_symlink_interface_library,
                      err);
    return linked ? library : NULL;
}

/* ---- Programs, and shared libraries with their dependencies ---- */

/* Before Bazel 1.0 a statically linked shared library kept all of its dependencies. */
static bool takes_whole_archives(const CcFeatures *features, const LinkSpec *spec)
{
    const Config *config = features->config;
    return spec->makes_library && spec->prefers_static &&
           starlark_era_has(ERA_LEGACY_WHOLE_ARCHIVE) &&
           !str_list_has(features->requested, STR("force_no_whole_archive")) &&
           (config_bool(config, FLAG_LEGACY_WHOLE_ARCHIVE) ||
            str_list_has(features->requested, STR("legacy_whole_archive")));
}

static uint32_t link_mode(const CcFeatures *features, const LinkSpec *spec)
{
    uint32_t mode = spec->makes_library ? LINK_MAKES_LIBRARY : 0;
    if (spec->prefers_static || !cc_feature_enabled(features, "supports_dynamic_linker"))
        mode |= LINK_PREFERS_STATIC;
    if (config_bool(features->config, FLAG_START_END_LIB) &&
        cc_feature_enabled(features, "supports_start_end_lib"))
        mode |= LINK_OBJECT_GROUPS;
    if (takes_whole_archives(features, spec))
        mode |= LINK_WHOLE_ARCHIVES;
    return mode;
}

/* Puts the toolchain's own C++ library, if it brings one, after all else. */
static bool add_runtime(RuleContext *ctx, const CcFeatures *features, bool is_static,
                        Value *linker_inputs, Diag *err)
{
    if (!cc_feature_enabled(features, "static_link_cpp_runtimes"))
        return true;
    const CcToolchain *toolchain = features->toolchain;
    Value set = is_static ? toolchain->files.static_runtime : toolchain->files.dynamic_runtime;
    if (!value_is_set(set))
        return ctx_fail(
            ctx, NO_ATTR, err,
            "the feature static_link_cpp_runtimes is on, but the toolchain %s has no %s",
            label_cstr(toolchain->label), is_static ? "static_runtime_lib" : "dynamic_runtime_lib");

    LibraryList libraries = {0};
    ValueList files = depset_flatten(ctx->arena, set);
    for (size_t i = 0; i < files.count; i++) {
        const File *file = value_as_file(files.items[i]);
        PrebuiltLibrary prebuilt = {.archive = is_static ? file : NULL,
                                    .shared = is_static ? NULL : file};
        const Library *library = cc_import_library(ctx, features, &prebuilt, err);
        if (!library)
            return false;
        vec_push(ctx->arena, &libraries, library);
    }
    Value input = value_object(
        linker_input_new(ctx->heap, toolchain->label, libraries, (StrList){0}, (FileList){0}));
    Value sets[] = {*linker_inputs,
                    linker_inputs_join(ctx->heap, (ValueList){&input, 1, 1}, (ValueList){0})};
    *linker_inputs = linker_inputs_join(ctx->heap, (ValueList){0}, (ValueList){sets, 2, 2});
    return true;
}

bool cc_link(RuleContext *ctx, const CcFeatures *features, const LinkSpec *spec, Linked *out,
             Diag *err)
{
    bool pic = spec->makes_library ? features->pic_for_libraries : features->pic_for_programs;
    Step step = {
        .action = spec->makes_library ? CC_LINK_DYNAMIC : CC_LINK_EXECUTABLE,
        .common = &spec->common,
        .objects = pic ? spec->common.objects.pic : spec->common.objects.plain,
        .linker_inputs = spec->linker_inputs,
        .mode = link_mode(features, spec),
        .is_test = spec->is_test,
        .output = spec->output,
        .additional_outputs = spec->additional_outputs,
    };
    if (!step.output)
        step.output = declare(ctx, features,
                              spec->makes_library ? ARTIFACT_DYNAMIC_LIBRARY : ARTIFACT_EXECUTABLE,
                              spec->common.name);
    Library *library = spec->makes_library ? library_new(ctx->heap) : NULL;
    const SolibNaming *naming = spec->is_final ? NULL : &(SolibNaming){SOLIB_BY_DIR};
    if (library && !offer_shared(ctx, features, &step, naming, library, err))
        return false;
    if (!add_runtime(ctx, features, spec->prefers_static, &step.linker_inputs, err) ||
        !run_step(ctx, features, &step, err))
        return false;

    *out = (Linked){
        .output = step.output,
        .library = library,
        .runtime_files = link_runtime_files(ctx->heap, step.linker_inputs, spec->prefers_static),
    };
    return true;
}

bool cc_strip(RuleContext *ctx, const CcFeatures *features, const File *input, const File *output,
              Diag *err)
{
    if (cc_feature_enabled(features, "no_stripping"))
        return cc_symlink(ctx, "Symlink", output, input, err);

    Variables variables = cc_base_variables(ctx->arena, features);
    variables_set(&variables, "input_file", var_file(input));
    variables_set(&variables, "output_file", var_file(output));
    variables_set(&variables, "stripopts",
                  var_strings(ctx->arena, config_list(features->config, FLAG_STRIPOPT)));
    CcSpawn spawn = {
        .action = CC_STRIP,
        .variables = &variables,
        .inputs = {&input, 1, 1},
        .spec = {.mnemonic = STR("CcStrip"),
                 .message = STR("Stripping %{output}"),
                 .outputs = {&output, 1, 1}},
    };
    return cc_spawn(ctx, features, spawn, err);
}
