#include "cc/file_types.h"
#include "cc/rules/common.h"
#include "cc/rules/rules.h"

enum {
    IMPORT_HDRS,
    IMPORT_DEPS,
    IMPORT_DATA,
    IMPORT_STATIC_LIBRARY,
    IMPORT_PIC_STATIC_LIBRARY,
    IMPORT_SHARED_LIBRARY,
    IMPORT_INTERFACE_LIBRARY,
    IMPORT_OBJECTS,
    IMPORT_PIC_OBJECTS,
    IMPORT_SYSTEM_PROVIDED,
    IMPORT_ALWAYSLINK,
    IMPORT_LINKOPTS,
    IMPORT_INCLUDES,
    IMPORT_DEFINES,
    IMPORT_STRIP_INCLUDE_PREFIX,
    IMPORT_ATTR_COUNT,
};

enum { ONE_FILE = ATTR_ALLOW_FILES | ATTR_SINGLE_FILE };

static const AttrDef import_attrs[IMPORT_ATTR_COUNT] = {
    [IMPORT_HDRS] = {"hdrs", ATTR_LABEL_LIST, ATTR_ALLOW_FILES,
                     .doc = "Headers that dependents include."},
    [IMPORT_DEPS] = {"deps", ATTR_LABEL_LIST, .provider = &cc_info_provider,
                     .doc = "Libraries that it needs."},
    [IMPORT_DATA] = {"data", ATTR_LABEL_LIST, ATTR_ALLOW_FILES, .doc = "Files needed at run time."},
    [IMPORT_STATIC_LIBRARY] = {"static_library", ATTR_LABEL, ONE_FILE, .extensions = ".a .lib",
                               .doc = "The archive."},
    [IMPORT_PIC_STATIC_LIBRARY] = {"pic_static_library", ATTR_LABEL, ONE_FILE,
                                   .extensions = ".a .lib",
                                   .doc = "The archive of position-independent code."},
    [IMPORT_SHARED_LIBRARY] = {"shared_library", ATTR_LABEL, ONE_FILE,
                               .doc = "The shared library."},
    [IMPORT_INTERFACE_LIBRARY] = {"interface_library", ATTR_LABEL, ONE_FILE,
                                  .extensions = ".ifso .tbd .lib .dll.a .so .dylib",
                                  .doc = "Stands in for the shared library when linking."},
    [IMPORT_OBJECTS] = {"objects", ATTR_LABEL_LIST, ATTR_ALLOW_FILES, .extensions = ".o .obj",
                        .doc = "The objects of static_library."},
    [IMPORT_PIC_OBJECTS] = {"pic_objects", ATTR_LABEL_LIST, ATTR_ALLOW_FILES,
                            .extensions = ".o .obj", .doc = "The objects of pic_static_library."},
    [IMPORT_SYSTEM_PROVIDED] = {"system_provided", ATTR_BOOL,
                                .doc = "The machine that runs the program has the shared library."},
    [IMPORT_ALWAYSLINK] = {"alwayslink", ATTR_BOOL,
                           .doc = "Link all its objects, also those that nothing refers to."},
    [IMPORT_LINKOPTS] = {"linkopts", ATTR_STRING_LIST,
                         .doc = "Options for every link that has this library in it."},
    [IMPORT_INCLUDES] = {"includes", ATTR_STRING_LIST,
                         .doc = "Include folders, from the root of the workspace."},
    [IMPORT_DEFINES] = {"defines", ATTR_STRING_LIST, .doc = "Macros for all dependents."},
    [IMPORT_STRIP_INCLUDE_PREFIX] = {"strip_include_prefix", ATTR_STRING,
                                     .doc = "Is taken off the paths of hdrs."},
};

static bool check_shared(RuleContext *ctx, const PrebuiltLibrary *prebuilt, Diag *err)
{
    bool is_provided = ctx_bool(ctx, IMPORT_SYSTEM_PROVIDED);
    if (is_provided && prebuilt->shared) {
        ctx_fail(ctx, IMPORT_SHARED_LIBRARY, err, "cannot be given with system_provided");
        return diag_fix(err, "name the file as interface_library");
    }
    if (!is_provided && prebuilt->interface && !prebuilt->shared) {
        ctx_fail(ctx, IMPORT_INTERFACE_LIBRARY, err, "nothing provides the library at run time");
        return diag_fix(err, "add shared_library, or system_provided = True");
    }
    if (prebuilt->shared && !cc_type_is_shared_library(cc_file_type(prebuilt->shared)))
        return ctx_fail(ctx, IMPORT_SHARED_LIBRARY, err,
                        "'" STR_FMT "' does not end in .so, .so.VERSION, .dylib or .dll",
                        STR_ARG(file_path(prebuilt->shared)));
    return true;
}

/* Objects that come with no archive get one. */
static bool supply_archive(RuleContext *ctx, const CcFeatures *features, FileList objects,
                           const char *extension, const File **archive, Diag *err)
{
    if (*archive || !objects.count)
        return true;
    Str name = str_format(ctx->arena, "lib%s%s", sym_cstr(label_name(ctx->label)), extension);
    *archive = ctx_declare(ctx, name, FILE_OUTPUT);
    return cc_archive(ctx, features, objects, *archive, err);
}

/* Appends none if the rule names no library. */
static bool import_linker_input(RuleContext *ctx, const CcFeatures *features, ValueList *inputs,
                                Diag *err)
{
    PrebuiltLibrary prebuilt = {
        .archive = ctx_file(ctx, IMPORT_STATIC_LIBRARY),
        .pic_archive = ctx_file(ctx, IMPORT_PIC_STATIC_LIBRARY),
        .shared = ctx_file(ctx, IMPORT_SHARED_LIBRARY),
        .interface = ctx_file(ctx, IMPORT_INTERFACE_LIBRARY),
        .objects = {ctx_files(ctx, IMPORT_OBJECTS), ctx_files(ctx, IMPORT_PIC_OBJECTS)},
        .alwayslink = ctx_bool(ctx, IMPORT_ALWAYSLINK),
    };
    if (!check_shared(ctx, &prebuilt, err) ||
        !supply_archive(ctx, features, prebuilt.objects.plain, ".a", &prebuilt.archive, err) ||
        !supply_archive(ctx, features, prebuilt.objects.pic, ".pic.a", &prebuilt.pic_archive, err))
        return false;
    if (!prebuilt.archive && !prebuilt.pic_archive && !prebuilt.shared && !prebuilt.interface)
        return true;

    const Library *library = cc_import_library(ctx, features, &prebuilt, err);
    if (!library)
        return false;
    const LinkerInput *input =
        linker_input_new(ctx->heap, ctx->label, (LibraryList){&library, 1, 1},
                         ctx_strings(ctx, IMPORT_LINKOPTS), (FileList){0});
    vec_push(ctx->arena, inputs, value_object(input));
    return true;
}

static bool analyse_import(RuleContext *ctx, Diag *err)
{
    const CcFeatures *features = cc_rule_features(ctx, NULL, err);
    CcDeps deps = {0};
    cc_deps_add(ctx->arena, &deps, ctx_deps(ctx, IMPORT_DEPS));
    CompileSpec spec = {.name = sym_str(label_name(ctx->label)),
                        .public_headers = ctx_files(ctx, IMPORT_HDRS),
                        .strip_include_prefix = ctx_string(ctx, IMPORT_STRIP_INCLUDE_PREFIX),
                        .includes = ctx_strings(ctx, IMPORT_INCLUDES)};
    ValueList inputs = {0};
    Compiled compiled;
    if (!features || !cc_read_defines(ctx, features, IMPORT_DEFINES, &spec.defines, err) ||
        !import_linker_input(ctx, features, &inputs, err) ||
        !cc_compile(ctx, features, &spec, &compiled, err))
        return false;

    const CompilationContext *context = compilation_contexts_merge(
        ctx->heap, (ContextList){&compiled.context, 1, 1}, deps.contexts);
    cc_provide_info(ctx, cc_info_new(ctx->heap, context,
                                     linker_inputs_join(ctx->heap, inputs, deps.linker_inputs)));

    RunfilesBuilder runfiles = {.arena = ctx->arena};
    ctx_add_data_runfiles(ctx, IMPORT_DATA, &runfiles);
    ctx_add_dep_runfiles(ctx, IMPORT_DEPS, &runfiles);
    ctx->default_runfiles = ctx->data_runfiles = runfiles_build(&runfiles, ctx->heap);
    return true;
}

const RuleDef cc_import_rule = {
    .name = "cc_import",
    .attrs = import_attrs,
    .attr_count = IMPORT_ATTR_COUNT,
    .toolchain_type = CC_TOOLCHAIN_TYPE,
    .provides = &cc_info_provider,
    .analyse = analyse_import,
    .doc = "A C or C++ library that is already built.",
};
