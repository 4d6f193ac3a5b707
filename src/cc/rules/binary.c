/* cc_binary and cc_test. */
#include "analysis/cpu.h"
#include "base/path.h"
#include "cc/coverage.h"
#include "cc/file_types.h"
#include "cc/link/dll.h"
#include "cc/link/inputs.h"
#include "cc/link/partition.h"
#include "cc/rules/common.h"
#include "cc/rules/rules.h"
#include "load/label_value.h"

const Provider debug_package_info_provider = BUILTIN_PROVIDER("DebugPackageInfo", NULL);

enum {
    BIN_DYNAMIC_DEPS = CC_COMMON_ATTR_COUNT,
    BIN_MALLOC,
    BIN_CUSTOM_MALLOC,
    BIN_LINK_EXTRA_LIB,
    BIN_LINKSHARED,
    BIN_REEXPORT_DEPS,
    BIN_LINKSTATIC,
    BIN_STAMP,
    BIN_ATTR_COUNT,
};

/* clang-format off */
#define PROGRAM_ATTRS(linkstatic, stamp)                                                           \
    CC_COMMON_ATTRS,                                                                               \
    [BIN_DYNAMIC_DEPS] = {"dynamic_deps", ATTR_LABEL_LIST,                                         \
                          .provider = &cc_shared_library_info_provider,                            \
                          .doc = "Shared libraries to use in place of the deps they export."},     \
    [BIN_MALLOC] = {"malloc", ATTR_LABEL, .default_text = "@bazel_tools//tools/cpp:malloc",        \
                    .provider = &cc_info_provider, .doc = "The memory allocator."},                \
    [BIN_CUSTOM_MALLOC] = {"_default_malloc", ATTR_LABEL, .default_text = "--custom_malloc",       \
                           .provider = &cc_info_provider},                                         \
    [BIN_LINK_EXTRA_LIB] = {"link_extra_lib", ATTR_LABEL,                                          \
                            .default_text = "@bazel_tools//tools/cpp:link_extra_lib",              \
                            .provider = &cc_info_provider,                                         \
                            .doc = "A library for every program."},                                \
    [BIN_LINKSHARED] = {"linkshared", ATTR_BOOL, .doc = "Make a shared library."},                 \
    [BIN_REEXPORT_DEPS] = {"reexport_deps", ATTR_LABEL_LIST, .provider = &cc_info_provider,        \
                           .doc = "Has no effect, as in Bazel."},                                  \
    [BIN_LINKSTATIC] = {"linkstatic", ATTR_BOOL, .default_text = (linkstatic),                     \
                        .doc = "Prefer the archives of deps to their shared libraries."},          \
    [BIN_STAMP] = {"stamp", ATTR_INT, .default_text = (stamp),                                     \
                   .doc = "Has an effect only with a linkstamp."}
/* clang-format on */

static const AttrDef binary_attrs[BIN_ATTR_COUNT] = {PROGRAM_ATTRS("True", "-1")};
static const AttrDef test_attrs[BIN_ATTR_COUNT] = {PROGRAM_ATTRS("False", "0")};

static bool prefers_static(const RuleContext *ctx)
{
    Str mode = config_string(ctx->in.config, FLAG_DYNAMIC_MODE);
    bool linkstatic = ctx_bool(ctx, BIN_LINKSTATIC) ||
                      (!rule_attr_is_given(ctx->in.rule, BIN_LINKSTATIC) &&
                       platform_is_windows(ctx->in.target_platform)); /* DLLs export little */
    return !str_is(mode, "fully") && (str_is(mode, "off") || linkstatic);
}

/* `deps`, and what every program gets. */
static DepList all_deps(RuleContext *ctx)
{
    VEC(const Configured *) all = {0};
    DepList deps = ctx_deps(ctx, CC_DEPS);
    for (size_t i = 0; i < deps.count; i++)
        vec_push(ctx->arena, &all, deps.items[i]);

    const Configured *custom_malloc = ctx_dep(ctx, BIN_CUSTOM_MALLOC);
    const Configured *extras[] = {ctx_dep(ctx, BIN_LINK_EXTRA_LIB),
                                  custom_malloc ? custom_malloc : ctx_dep(ctx, BIN_MALLOC)};
    bool has_extras = !ctx_bool(ctx, BIN_LINKSHARED) || starlark_era_has(ERA_MALLOC_IN_LIBRARIES);
    for (size_t i = 0; has_extras && i < ARRAY_LEN(extras); i++) {
        if (extras[i])
            vec_push(ctx->arena, &all, extras[i]);
    }
    return (DepList){all.items, all.count};
}

/* Bazel links them by kind, and only then as listed. */
static bool import_prebuilt(RuleContext *ctx, const CcFeatures *features, FileList files,
                            LibraryList *out, Diag *err)
{
    for (CcFileType kind = CC_FILE_ARCHIVE; kind <= CC_FILE_SHARED_LIBRARY; kind++) {
        for (size_t i = 0; i < files.count; i++) {
            if (MIN(cc_file_type(files.items[i]), CC_FILE_SHARED_LIBRARY) != kind)
                continue;
            PrebuiltLibrary prebuilt = {.alwayslink = kind == CC_FILE_ALWAYSLINK_ARCHIVE ||
                                                      kind == CC_FILE_ALWAYSLINK_PIC_ARCHIVE};
            *(kind == CC_FILE_SHARED_LIBRARY ? &prebuilt.shared : &prebuilt.archive) =
                files.items[i];
            const Library *library = cc_import_library(ctx, features, &prebuilt, err);
            if (!library)
                return false;
            vec_push(ctx->arena, out, library);
        }
    }
    return true;
}

static bool gather_linker_inputs(RuleContext *ctx, const CcFeatures *features, const CcAttrs *attrs,
                                 DepList deps, ValueList dep_inputs, Value *out, Diag *err)
{
    LibraryList libraries = {0};
    if (!import_prebuilt(ctx, features, attrs->prebuilt_libraries, &libraries, err))
        return false;
    ValueList inputs = {0};
    if (libraries.count || attrs->linkopts.count || attrs->linker_scripts.count) {
        vec_push(ctx->arena, &inputs,
                 value_object(linker_input_new(ctx->heap, ctx->label, libraries, attrs->linkopts,
                                               attrs->linker_scripts)));
    }

    if (ctx_deps(ctx, BIN_DYNAMIC_DEPS).count) {
        Partition partition;
        Value all = linker_inputs_join(ctx->heap, (ValueList){0}, dep_inputs);
        if (!partition_inputs(ctx, BIN_DYNAMIC_DEPS, deps, all, &partition, err))
            return false;
        for (size_t i = 0; i < partition.entries.count; i++)
            vec_push(ctx->arena, &inputs, value_object(partition.entries.items[i].input));
        dep_inputs.count = 0;
    }
    *out = linker_inputs_join(ctx->heap, inputs, dep_inputs);
    return true;
}

static const File *declare_output(RuleContext *ctx, const CcFeatures *features, Str name)
{
    bool is_library = ctx_bool(ctx, BIN_LINKSHARED);
    if (!is_library || !cc_type_is_shared_library(cc_path_type(name, NULL)))
        name = cc_artifact_name(ctx->arena, features->toolchain->config,
                                is_library ? ARTIFACT_DYNAMIC_LIBRARY : ARTIFACT_EXECUTABLE, name);
    return ctx_declare(ctx, name, FILE_OUTPUT);
}

static const File *declare_beside(RuleContext *ctx, Str name, const char *suffix)
{
    return ctx_declare(ctx, str_concat(ctx->arena, name, str_from(suffix)), FILE_OUTPUT);
}

static void add_link_map(RuleContext *ctx, LinkSpec *spec)
{
    Str name = path_join(ctx->arena, path_dirname(spec->common.name),
                         path_basename(file_path(spec->output)));
    vec_push(ctx->arena, &spec->additional_outputs, declare_beside(ctx, name, ".map"));
    ctx_add_output_group(ctx, "linkmap",
                         set_of_files(ctx->heap, spec->additional_outputs, NULL, 0));
}

/* NAME.dwp gathers split debug information. There is none, so it is empty, as in Bazel. */
static bool provide_debug_files(RuleContext *ctx, const CcFeatures *features, const File *binary,
                                Diag *err)
{
    Str name = sym_str(label_name(ctx->label));
    const File *stripped = declare_beside(ctx, name, ".stripped");
    const File *package = declare_beside(ctx, name, ".dwp");
    ActionSpec write = {.kind = ACTION_WRITE,
                        .mnemonic = STR("FileWrite"),
                        .message = STR("Writing %{output}"),
                        .outputs = {&package, 1, 1},
                        .command = {.arena = ctx->arena}};
    command_add(&write.command, STR(""));

    const Sym names[] = {SYM("dwp_file"), SYM("stripped_file"), SYM("target_label"),
                         SYM("unstripped_file")};
    const Value values[] = {VALUE_NONE, value_object(stripped), label_value(ctx->label),
                            value_object(binary)};
    ctx_provide(ctx, struct_new(ctx->heap, value_object(&debug_package_info_provider), names,
                                values, ARRAY_LEN(names)));
    return cc_strip(ctx, features, binary, stripped, err) && ctx_register(ctx, &write, err);
}

static void provide_runfiles(RuleContext *ctx, DepList deps, const Linked *linked)
{
    RunfilesBuilder builder = {.arena = ctx->arena};
    runfiles_add_file(&builder, linked->output);
    runfiles_add_files(&builder, linked->runtime_files);
    ctx_add_dep_runfiles(ctx, CC_SRCS, &builder);
    for (size_t i = 0; i < deps.count; i++)
        runfiles_merge(&builder, deps.items[i]->default_runfiles);
    ctx_add_dep_runfiles(ctx, BIN_DYNAMIC_DEPS, &builder);
    ctx_add_data_runfiles(ctx, CC_DATA, &builder);

    /* The program may open a library in `data`, which then needs its own dependencies. */
    CcDeps data = {0};
    cc_deps_add(ctx->arena, &data, ctx_deps(ctx, CC_DATA));
    for (size_t i = 0; i < data.linker_inputs.count; i++)
        runfiles_add_files(&builder,
                           link_runtime_files(ctx->heap, data.linker_inputs.items[i], false));
    ctx->default_runfiles = ctx->data_runfiles = runfiles_build(&builder, ctx->heap);
}

static bool analyse_program(RuleContext *ctx, Diag *err)
{
    bool is_static = prefers_static(ctx);
    const CcFeatures *features =
        cc_rule_features(ctx, is_static ? "static_linking_mode" : "dynamic_linking_mode", err);
    CcAttrs attrs;
    if (!features || !cc_read_attrs(ctx, features, &attrs, err))
        return false;

    DepList deps = all_deps(ctx);
    CcDeps given = {0};
    cc_deps_add(ctx->arena, &given, deps);
    attrs.compile.deps = given.contexts;
    cc_define_current_repository(ctx, &given, &attrs.compile);
    Compiled compiled;
    if (!cc_compile(ctx, features, &attrs.compile, &compiled, err))
        return false;

    LinkSpec spec = {
        .common = {.name = attrs.compile.name,
                   .objects = objects_concat(ctx->arena, compiled.objects, attrs.prebuilt_objects),
                   .additional_inputs = ctx_files(ctx, CC_ADDITIONAL_LINKER_INPUTS)},
        .makes_library = ctx_bool(ctx, BIN_LINKSHARED),
        .prefers_static = is_static,
        .is_test = ctx->in.rule->rule_class->flags & RULE_TEST,
        .is_final = true,
        .output = declare_output(ctx, features, attrs.compile.name),
    };
    if (cc_feature_enabled(features, "generate_linkmap"))
        add_link_map(ctx, &spec);
    Linked linked;
    if (!gather_linker_inputs(ctx, features, &attrs, deps, given.linker_inputs, &spec.linker_inputs,
                              err) ||
        !dll_prepare_link(ctx, features, ctx_file(ctx, CC_WIN_DEF_FILE), &spec, err) ||
        !cc_link(ctx, features, &spec, &linked, err) ||
        !dll_copy_beside(ctx, features, &linked, err))
        return false;

    ctx->executable = linked.output;
    ctx->files = set_of_files(ctx->heap, (FileList){&linked.output, 1, 1}, NULL, 0);
    if (spec.makes_library)
        cc_provide_interface_group(ctx, &linked);
    cc_provide_info(ctx, cc_info_new(ctx->heap, compiled.context, VALUE_UNSET));
    cc_provide_compile_groups(ctx, features, &attrs.compile, &compiled, spec.common.objects);
    if (!depset_is_empty(compiled.context->validation_artifacts))
        ctx_add_output_group(ctx, "_validation", compiled.context->validation_artifacts);
    provide_runfiles(ctx, deps, &linked);
    cc_provide_coverage(ctx, features);
    return provide_debug_files(ctx, features, linked.output, err);
}

const RuleDef cc_binary_rule = {
    .name = "cc_binary",
    .attrs = binary_attrs,
    .attr_count = BIN_ATTR_COUNT,
    .flags = RULE_EXECUTABLE,
    .toolchain_type = CC_TOOLCHAIN_TYPE,
    .implicit_outputs = "%{name}.stripped %{name}.dwp",
    .provides = &cc_info_provider,
    .analyse = analyse_program,
    .doc = "A C or C++ program, or with `linkshared` a shared library to load at run time.",
};

const RuleDef cc_test_rule = {
    .name = "cc_test",
    .attrs = test_attrs,
    .attr_count = BIN_ATTR_COUNT,
    .flags = RULE_EXECUTABLE | RULE_TEST,
    .toolchain_type = CC_TOOLCHAIN_TYPE,
    .implicit_outputs = "STRIPPED_TEST:%{name}.stripped %{name}.dwp",
    .provides = &cc_info_provider,
    .analyse = analyse_program,
    .doc = "A test written in C or C++.",
};
