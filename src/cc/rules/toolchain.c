/* cc_toolchain and its helpers. */
#include "cc/toolchain/toolchain.h"
#include "cc/rules/rules.h"
#include "cc/toolchain/config_info.h"
#include "load/load.h"

enum {
    TOOLCHAIN_CONFIG,
    TOOLCHAIN_ALL_FILES,
    TOOLCHAIN_COMPILER_FILES,
    TOOLCHAIN_AS_FILES,
    TOOLCHAIN_AR_FILES,
    TOOLCHAIN_LINKER_FILES,
    TOOLCHAIN_COVERAGE_FILES,
    TOOLCHAIN_STATIC_RUNTIME,
    TOOLCHAIN_DYNAMIC_RUNTIME,
    TOOLCHAIN_SUPPORTS_PARAM_FILES,
    TOOLCHAIN_SUPPORTS_HEADER_PARSING,
    TOOLCHAIN_IDENTIFIER,
    TOOLCHAIN_CPU,
    TOOLCHAIN_COMPILER,
    TOOLCHAIN_STATIC_RUNTIMES,
    TOOLCHAIN_DYNAMIC_RUNTIMES,
};

#define UNUSED_FILES(name, action)                                                    \
    {                                                                                 \
        name, ATTR_LABEL, ATTR_ALLOW_FILES, .doc = "For " action "; Thyme runs none." \
    }

static const AttrDef toolchain_attrs[] = {
    [TOOLCHAIN_CONFIG] = {"toolchain_config", ATTR_LABEL, .provider = &cc_config_info_provider,
                          .doc = "Its tools and features, unless a CROSSTOOL file has them."},
    [TOOLCHAIN_ALL_FILES] = {"all_files", ATTR_LABEL, ATTR_ALLOW_FILES | ATTR_MANDATORY,
                             .doc = "All its files."},
    [TOOLCHAIN_COMPILER_FILES] = {"compiler_files", ATTR_LABEL, ATTR_ALLOW_FILES | ATTR_MANDATORY,
                                  .doc = "The files that compiling needs."},
    [TOOLCHAIN_AS_FILES] = {"as_files", ATTR_LABEL, ATTR_ALLOW_FILES,
                            .doc = "The files that assembling needs."},
    [TOOLCHAIN_AR_FILES] = {"ar_files", ATTR_LABEL, ATTR_ALLOW_FILES,
                            .doc = "The files that archiving needs."},
    [TOOLCHAIN_LINKER_FILES] = {"linker_files", ATTR_LABEL, ATTR_ALLOW_FILES | ATTR_MANDATORY,
                                .doc = "The files that linking needs."},
    [TOOLCHAIN_COVERAGE_FILES] = {"coverage_files", ATTR_LABEL, ATTR_ALLOW_FILES,
                                  .doc = "The files that reading coverage needs, or all_files."},
    [TOOLCHAIN_STATIC_RUNTIME] = {"static_runtime_lib", ATTR_LABEL, ATTR_ALLOW_FILES,
                                  .doc = "The C++ library, for static_link_cpp_runtimes."},
    [TOOLCHAIN_DYNAMIC_RUNTIME] = {"dynamic_runtime_lib", ATTR_LABEL, ATTR_ALLOW_FILES,
                                   .doc = "Its shared form."},
    [TOOLCHAIN_SUPPORTS_PARAM_FILES] = {"supports_param_files", ATTR_BOOL, .default_text = "True",
                                        .doc = "The linker reads arguments from a file."},
    [TOOLCHAIN_SUPPORTS_HEADER_PARSING] = {"supports_header_parsing", ATTR_BOOL,
                                           .doc = "The feature parse_headers may be turned on."},
    [TOOLCHAIN_IDENTIFIER] = {"toolchain_identifier", ATTR_STRING, ATTR_FIXED,
                              .doc = "Chooses a toolchain of the CROSSTOOL file."},
    [TOOLCHAIN_CPU] = {"cpu", ATTR_STRING, .doc = "With `compiler`, does so too."},
    [TOOLCHAIN_COMPILER] = {"compiler", ATTR_STRING, .doc = "With `cpu`, does so too."},
    [TOOLCHAIN_STATIC_RUNTIMES] = {"static_runtime_libs", ATTR_LABEL_LIST, ATTR_ALLOW_FILES,
                                   .doc = "The first stands in for static_runtime_lib."},
    [TOOLCHAIN_DYNAMIC_RUNTIMES] = {"dynamic_runtime_libs", ATTR_LABEL_LIST, ATTR_ALLOW_FILES,
                                    .doc = "The first stands in for dynamic_runtime_lib."},
    {"strip_files", ATTR_LABEL, ATTR_ALLOW_FILES,
     .doc = "Has no effect: as in Bazel, stripping gets all_files."},
    {"exec_transition_for_inputs", ATTR_BOOL, .doc = "Has no effect, as in Bazel."},
    {"output_licenses", ATTR_STRING_LIST, .doc = "Has no effect, as in Bazel."},
    {"libc_top", ATTR_LABEL, ATTR_REFUSED, .doc = "Not supported; use builtin_sysroot."},
    UNUSED_FILES("module_map", "layering checks"),
    UNUSED_FILES("compiler_files_without_includes", "include scanning"),
    UNUSED_FILES("dwp_files", "debug packagers"),
    UNUSED_FILES("objcopy_files", "objcopy actions"),
};

static const Provider parts_provider = BUILTIN_PROVIDER("CcToolchainParts", NULL);
static const Type parts_type = {.name = "CcToolchainParts", .constructor = &parts_provider};

const ToolchainParts *cc_toolchain_parts_of(const Configured *target)
{
    return value_as(configured_provider(target, &parts_provider), &parts_type);
}

/* Those of the attribute's first target, or else of the fallback's, which may be NO_ATTR. */
static Value files_of(const RuleContext *ctx, size_t attr, size_t fallback)
{
    DepList deps = ctx_deps(ctx, attr);
    if (!deps.count && fallback != NO_ATTR)
        deps = ctx_deps(ctx, fallback);
    if (!deps.count)
        return VALUE_UNSET;
    return value_is_set(deps.items[0]->files) ? deps.items[0]->files : depset_empty(ORDER_DEFAULT);
}

static const ToolchainParts *read_parts(const RuleContext *ctx)
{
    ToolchainParts *parts = heap_new(heap_frozen(), &parts_type, sizeof *parts);
    parts->label = ctx->label;
    parts->files = (ToolchainFiles){
        .all = files_of(ctx, TOOLCHAIN_ALL_FILES, NO_ATTR),
        .compiler = files_of(ctx, TOOLCHAIN_COMPILER_FILES, NO_ATTR),
        .assembler = files_of(ctx, TOOLCHAIN_AS_FILES, TOOLCHAIN_COMPILER_FILES),
        .archiver = files_of(ctx, TOOLCHAIN_AR_FILES, TOOLCHAIN_LINKER_FILES),
        .linker = files_of(ctx, TOOLCHAIN_LINKER_FILES, NO_ATTR),
        .coverage = files_of(ctx, TOOLCHAIN_COVERAGE_FILES, TOOLCHAIN_ALL_FILES),
        .static_runtime = files_of(ctx, TOOLCHAIN_STATIC_RUNTIME, TOOLCHAIN_STATIC_RUNTIMES),
        .dynamic_runtime = files_of(ctx, TOOLCHAIN_DYNAMIC_RUNTIME, TOOLCHAIN_DYNAMIC_RUNTIMES),
    };
    parts->supports = (ToolchainSupport){ctx_bool(ctx, TOOLCHAIN_SUPPORTS_PARAM_FILES),
                                         ctx_bool(ctx, TOOLCHAIN_SUPPORTS_HEADER_PARSING)};
    parts->identifier = ctx_string(ctx, TOOLCHAIN_IDENTIFIER);
    parts->cpu = ctx_string(ctx, TOOLCHAIN_CPU);
    parts->compiler = ctx_string(ctx, TOOLCHAIN_COMPILER);
    return parts;
}

static void warn_if_crosstool_top_unused(const RuleContext *ctx)
{
    const Options *options = task_options(ctx->in.task);
    if (config_is_exec(ctx->in.config) || !options_given(options, FLAG_CROSSTOOL_TOP) ||
        !starlark_era_has(ERA_CC_TOOLCHAIN_RESOLUTION))
        return;
    Diag warning = {0};
    diag_set(&warning, "crosstool-top-unused", options_loc(options, FLAG_CROSSTOOL_TOP),
             "--crosstool_top=" STR_FMT " does not choose the toolchain; %s was chosen by platform",
             STR_ARG(config_string(ctx->in.config, FLAG_CROSSTOOL_TOP)), label_cstr(ctx->label));
    diag_fix(&warning, "add --noincompatible_enable_cc_toolchain_resolution");
    report_diag(SEVERITY_WARNING, &warning);
}

static bool analyse_toolchain(RuleContext *ctx, Diag *err)
{
    const ToolchainParts *parts = read_parts(ctx);
    const Configured *config_rule = ctx_dep(ctx, TOOLCHAIN_CONFIG);
    if (!config_rule && !starlark_era_has(ERA_CROSSTOOL_FILE)) {
        ctx_fail(ctx, NO_ATTR, err, "it needs a toolchain_config");
        return starlark_era_explain(ERA_CROSSTOOL_FILE, err);
    }
    if (!config_rule) { /* its suite completes it */
        ctx_provide(ctx, value_object(parts));
        return true;
    }
    Value config = configured_provider(config_rule, &cc_config_info_provider);
    const CcToolchain *toolchain =
        cc_toolchain_new(ctx, value_as(config, &cc_config_type), parts, err);
    if (!toolchain)
        return false;
    cc_toolchain_provide(ctx, toolchain);
    warn_if_crosstool_top_unused(ctx);
    return true;
}

static bool analyse_alias(RuleContext *ctx, Diag *err)
{
    const CcToolchain *toolchain = cc_toolchain_find(ctx, err);
    if (toolchain)
        cc_toolchain_provide(ctx, toolchain);
    return toolchain;
}

const RuleDef cc_toolchain_rule = {
    .name = "cc_toolchain",
    .attrs = toolchain_attrs,
    .attr_count = ARRAY_LEN(toolchain_attrs),
    .analyse = analyse_toolchain,
    .doc = "A C++ toolchain: a configuration and its files.",
};

const RuleDef cc_toolchain_alias_rule = {
    .name = "cc_toolchain_alias",
    .toolchain_type = CC_TOOLCHAIN_TYPE,
    .provides = &cc_toolchain_info_provider,
    .analyse = analyse_alias,
    .doc = "Stands for the C++ toolchain that a build uses.",
};
