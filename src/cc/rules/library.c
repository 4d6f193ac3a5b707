#include "analysis/rule/providers.h"
#include "base/path.h"
#include "cc/coverage.h"
#include "cc/file_types.h"
#include "cc/link/dll.h"
#include "cc/link/inputs.h"
#include "cc/rules/common.h"
#include "cc/rules/rules.h"

enum {
    LIB_HDRS = CC_COMMON_ATTR_COUNT,
    LIB_TEXTUAL_HDRS,
    LIB_IMPLEMENTATION_DEPS,
    LIB_INCLUDE_PREFIX,
    LIB_STRIP_INCLUDE_PREFIX,
    LIB_ALWAYSLINK,
    LIB_LINKSTATIC,
    LIB_LINKSTAMP,
    LIB_ATTR_COUNT,
};

static const AttrDef library_attrs[LIB_ATTR_COUNT] = {
    CC_COMMON_ATTRS,
    [LIB_HDRS] = {"hdrs", ATTR_LABEL_LIST, ATTR_ALLOW_FILES,
                  .doc = "Headers that dependents include."},
    [LIB_TEXTUAL_HDRS] = {"textual_hdrs", ATTR_LABEL_LIST, ATTR_ALLOW_FILES,
                          .doc = "Included files that do not compile by themselves."},
    [LIB_IMPLEMENTATION_DEPS] = {"implementation_deps", ATTR_LABEL_LIST,
                                 .provider = &cc_info_provider,
                                 .doc = "As deps, but dependents do not see their headers."},
    [LIB_INCLUDE_PREFIX] = {"include_prefix", ATTR_STRING,
                            .doc = "Goes in front of the paths of hdrs, after stripping."},
    [LIB_STRIP_INCLUDE_PREFIX] = {"strip_include_prefix", ATTR_STRING,
                                  .doc = "Is taken off the paths of hdrs."},
    [LIB_ALWAYSLINK] = {"alwayslink", ATTR_BOOL,
                        .doc = "Link all its objects, also those that nothing refers to."},
    [LIB_LINKSTATIC] = {"linkstatic", ATTR_BOOL, .doc = "Make no shared library."},
    [LIB_LINKSTAMP] = {"linkstamp", ATTR_LABEL, ATTR_ALLOW_FILES | ATTR_SINGLE_FILE | ATTR_REFUSED,
                       .doc = "A source to compile at each link. Not supported yet."},
};

#define HIDDEN_GROUP "_hidden_top_level_INTERNAL_"

/* ---- Prebuilt libraries in srcs ---- */

/* libx.a, libx.pic.a and libx.so are forms of one library. */
typedef struct {
    Str stem;
    PrebuiltLibrary forms;
} Prebuilt;

typedef VEC(Prebuilt) PrebuiltList;

static const File **slot_for(PrebuiltLibrary *forms, CcFileType type)
{
    forms->alwayslink |=
        type == CC_FILE_ALWAYSLINK_ARCHIVE || type == CC_FILE_ALWAYSLINK_PIC_ARCHIVE;
    if (cc_type_is_shared_library(type))
        return &forms->shared;
    bool pic = type == CC_FILE_PIC_ARCHIVE || type == CC_FILE_ALWAYSLINK_PIC_ARCHIVE;
    return pic ? &forms->pic_archive : &forms->archive;
}

static bool add_form(RuleContext *ctx, const File *file, PrebuiltList *all, StrMap *by_stem,
                     Diag *err)
{
    Str stem;
    CcFileType type = cc_path_type(file_root_relative_path(file), &stem);
    bool added;
    MapValue *index = str_map_put(ctx->arena, by_stem, stem, &added);
    if (added) {
        index->number = all->count;
        vec_push(ctx->arena, all, (Prebuilt){stem});
    }
    const File **slot = slot_for(&all->items[index->number].forms, type);
    if (*slot)
        return ctx_fail(ctx, CC_SRCS, err,
                        "'" STR_FMT "' and '" STR_FMT "' would link the same library twice",
                        STR_ARG(file_path(*slot)), STR_ARG(file_path(file)));
    *slot = file;
    return true;
}

/* Bazel links them by the best form that each has, in this order, and only then as listed. */
static bool group_prebuilt(RuleContext *ctx, FileList files, PrebuiltList *out, Diag *err)
{
    static const CcFileType order[] = {
        CC_FILE_ARCHIVE,        CC_FILE_ALWAYSLINK_ARCHIVE,
        CC_FILE_PIC_ARCHIVE,    CC_FILE_ALWAYSLINK_PIC_ARCHIVE,
        CC_FILE_SHARED_LIBRARY,
    };
    StrMap by_stem = {0};
    for (size_t i = 0; i < ARRAY_LEN(order); i++) {
        for (size_t j = 0; j < files.count; j++) {
            CcFileType type = cc_file_type(files.items[j]);
            if ((type == CC_FILE_VERSIONED_LIBRARY ? CC_FILE_SHARED_LIBRARY : type) == order[i] &&
                !add_form(ctx, files.items[j], out, &by_stem, err))
                return false;
        }
    }
    return true;
}

static const File *archive_of(const Library *library)
{
    return library->static_library ? library->static_library : library->pic_static_library;
}

static bool import_prebuilt(RuleContext *ctx, const CcFeatures *features, FileList files,
                            const Library *own, LibraryList *out, Diag *err)
{
    Str own_stem = {0};
    if (own)
        cc_path_type(file_root_relative_path(archive_of(own)), &own_stem);

    PrebuiltList prebuilt = {0};
    if (!group_prebuilt(ctx, files, &prebuilt, err))
        return false;
    for (size_t i = 0; i < prebuilt.count; i++) {
        if (str_equal(prebuilt.items[i].stem, own_stem)) {
            ctx_fail(ctx, CC_SRCS, err,
                     "the prebuilt library '" STR_FMT "' has the name of the one that is built",
                     STR_ARG(own_stem));
            return diag_fix(err, "rename the rule");
        }
        PrebuiltLibrary *forms = &prebuilt.items[i].forms;
        if (forms->pic_archive && config_bool(ctx->in.config, FLAG_FORCE_PIC))
            forms->archive = NULL;
        const Library *library = cc_import_library(ctx, features, forms, err);
        if (!library)
            return false;
        vec_push(ctx->arena, out, library);
    }
    return true;
}

/* ---- Results ---- */

static void provide_files(RuleContext *ctx, const Library *own)
{
    const File *all[] = {own->static_library, own->pic_static_library,
                         own->resolved_symlink_dynamic_library};
    FileList files = {0};
    for (size_t i = 0; i < ARRAY_LEN(all); i++) {
        if (all[i])
            vec_push(ctx->arena, &files, all[i]);
    }
    ctx->files = set_of_files(ctx->heap, files, NULL, 0);
    ctx_add_output_group_of(ctx, "archive", archive_of(own));
    if (own->resolved_symlink_dynamic_library || !own->dynamic_library) {
        ctx_add_output_group_of(ctx, "dynamic_library", own->resolved_symlink_dynamic_library);
        return;
    }
    const File *dll[] = {own->dynamic_library, own->interface_library};
    FileList group = {dll, own->interface_library ? 2 : 1};
    ctx_add_output_group(ctx, "dynamic_library", set_of_files(ctx->heap, group, NULL, 0));
}

/* Asking for a library also compiles those that it depends on. */
static void provide_hidden_group(RuleContext *ctx, Value objects)
{
    DepsetBuilder all = {.arena = ctx->arena};
    depset_add_child(&all, objects);
    DepList deps = ctx_deps(ctx, CC_DEPS);
    Sym group = SYM(HIDDEN_GROUP);
    for (size_t i = 0; i < deps.count; i++)
        depset_add_child(&all, configured_output_group(deps.items[i], group));
    ctx_add_output_group(ctx, HIDDEN_GROUP, depset_build(&all, ctx->heap, ORDER_DEFAULT));
}

static const Runfiles *runfiles_with(RuleContext *ctx, const Runfiles *inherited,
                                     LibraryList libraries, bool prefers_static)
{
    RunfilesBuilder builder = {.arena = ctx->arena};
    runfiles_merge(&builder, inherited);
    for (size_t i = 0; i < libraries.count; i++) {
        const File *file = library_runtime_file(libraries.items[i], prefers_static);
        if (file)
            runfiles_add_file(&builder, file);
    }
    return runfiles_build(&builder, ctx->heap);
}

static void provide_runfiles(RuleContext *ctx, LibraryList libraries)
{
    RunfilesBuilder builder = {.arena = ctx->arena};
    ctx_add_data_runfiles(ctx, CC_DATA, &builder);
    ctx_add_dep_runfiles(ctx, CC_SRCS, &builder);
    ctx_add_dep_runfiles(ctx, CC_DEPS, &builder);
    ctx_add_dep_runfiles(ctx, LIB_IMPLEMENTATION_DEPS, &builder);
    const Runfiles *inherited = runfiles_build(&builder, ctx->heap);
    ctx->default_runfiles = runfiles_with(ctx, inherited, libraries, true);
    ctx->data_runfiles = runfiles_with(ctx, inherited, libraries, false);
}

/* ---- The rule ---- */

static FileList public_headers(RuleContext *ctx)
{
    FileList all = ctx_files(ctx, LIB_HDRS), headers = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (!cc_type_is_prebuilt(cc_file_type(all.items[i])))
            vec_push(ctx->arena, &headers, all.items[i]);
    }
    return headers;
}

static bool compile(RuleContext *ctx, const CcFeatures *features, CompileSpec *spec,
                    ValueList *dep_inputs, Compiled *out, Diag *err)
{
    CcDeps deps = {0};
    cc_deps_add(ctx->arena, &deps, ctx_deps(ctx, CC_DEPS));
    spec->deps = deps.contexts;
    deps.contexts = (ContextList){0};
    cc_deps_add(ctx->arena, &deps, ctx_deps(ctx, LIB_IMPLEMENTATION_DEPS));
    spec->implementation_deps = deps.contexts;
    *dep_inputs = deps.linker_inputs;
    cc_define_current_repository(ctx, &deps, spec);

    spec->public_headers = public_headers(ctx);
    spec->textual_headers = ctx_files(ctx, LIB_TEXTUAL_HDRS);
    spec->include_prefix = ctx_string(ctx, LIB_INCLUDE_PREFIX);
    spec->strip_include_prefix = ctx_string(ctx, LIB_STRIP_INCLUDE_PREFIX);
    return cc_compile(ctx, features, spec, out, err);
}

static bool prepare_dll(RuleContext *ctx, const CcFeatures *features, ValueList dep_inputs,
                        LibrarySpec *spec, Diag *err)
{
    if (!cc_targets_windows(features))
        return true;
    DllExports exports = {.objects = set_of_files(ctx->heap, spec->common.objects.plain, NULL, 0),
                          .own_def_file = ctx_file(ctx, CC_WIN_DEF_FILE)};
    spec->dll_suffix = dll_name_suffix(ctx, features, exports.own_def_file);
    spec->dll_deps = linker_inputs_join(ctx->heap, (ValueList){0}, dep_inputs);
    exports.name = path_basename(
        cc_artifact_name(ctx->arena, features->toolchain->config, ARTIFACT_DYNAMIC_LIBRARY,
                         str_concat(ctx->arena, spec->common.name, spec->dll_suffix)));
    spec->common.def_file = dll_def_file(ctx, features, exports, err);
    return spec->common.def_file;
}

static bool analyse_library(RuleContext *ctx, Diag *err)
{
    const CcFeatures *features = cc_rule_features(ctx, NULL, err);
    CcAttrs attrs;
    ValueList dep_inputs;
    Compiled compiled;
    if (!features || !cc_read_attrs(ctx, features, &attrs, err) ||
        !compile(ctx, features, &attrs.compile, &dep_inputs, &compiled, err))
        return false;

    file_list_extend(ctx->arena, &attrs.linker_scripts,
                     ctx_files(ctx, CC_ADDITIONAL_LINKER_INPUTS));
    LibrarySpec spec = {
        .common = {.name = attrs.compile.name,
                   .objects = objects_concat(ctx->arena, attrs.prebuilt_objects, compiled.objects),
                   .flags = attrs.linkopts,
                   .additional_inputs = attrs.linker_scripts},
        .alwayslink = ctx_bool(ctx, LIB_ALWAYSLINK),
        .no_shared_library = ctx_bool(ctx, LIB_LINKSTATIC) ||
                             !cc_feature_enabled(features, "supports_dynamic_linker"),
    };
    const Library *own = NULL;
    if (spec.common.objects.plain.count || spec.common.objects.pic.count) {
        if (!prepare_dll(ctx, features, dep_inputs, &spec, err))
            return false;
        own = cc_build_library(ctx, features, &spec, err);
        if (!own)
            return false;
        provide_files(ctx, own);
    }

    LibraryList libraries = {0};
    if (!import_prebuilt(ctx, features, attrs.prebuilt_libraries, own, &libraries, err))
        return false;
    if (own)
        vec_push(ctx->arena, &libraries, own);

    Value input = value_object(linker_input_new(ctx->heap, ctx->label, libraries, attrs.linkopts,
                                                spec.common.additional_inputs));
    /* Before linker inputs, a library of headers left no node of its own, which shows in the order.
     */
    bool adds_input = libraries.count || attrs.linkopts.count ||
                      spec.common.additional_inputs.count ||
                      !starlark_era_has(ERA_OLD_CC_LINKING_API);
    Value inputs = linker_inputs_join(ctx->heap, (ValueList){&input, adds_input, 1}, dep_inputs);
    cc_provide_info(ctx, cc_info_new(ctx->heap, compiled.context, inputs));
    provide_hidden_group(ctx, cc_provide_compile_groups(ctx, features, &attrs.compile, &compiled,
                                                        spec.common.objects));
    provide_runfiles(ctx, libraries);
    cc_provide_coverage(ctx, features);
    return true;
}

const RuleDef cc_library_rule = {
    .name = "cc_library",
    .attrs = library_attrs,
    .attr_count = LIB_ATTR_COUNT,
    .toolchain_type = CC_TOOLCHAIN_TYPE,
    .provides = &cc_info_provider,
    .analyse = analyse_library,
    .doc = "A library of C or C++ code.",
};
