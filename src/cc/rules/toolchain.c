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
    TOOLCHAIN_STATIC_RUNTIME,
    TOOLCHAIN_DYNAMIC_RUNTIME,
    TOOLCHAIN_SUPPORTS_PARAM_FILES,
    TOOLCHAIN_SUPPORTS_HEADER_PARSING,
};

#define UNUSED_FILES(name, action)                                                    \
    {                                                                                 \
        name, ATTR_LABEL, ATTR_ALLOW_FILES, .doc = "For " action "; Thyme runs none." \
    }

static const AttrDef toolchain_attrs[] = {
    [TOOLCHAIN_CONFIG] = {"toolchain_config", ATTR_LABEL, ATTR_MANDATORY,
                          .provider = &cc_config_info_provider, .doc = "Its tools and features."},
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
    [TOOLCHAIN_STATIC_RUNTIME] = {"static_runtime_lib", ATTR_LABEL, ATTR_ALLOW_FILES,
                                  .doc = "The C++ library, for static_link_cpp_runtimes."},
    [TOOLCHAIN_DYNAMIC_RUNTIME] = {"dynamic_runtime_lib", ATTR_LABEL, ATTR_ALLOW_FILES,
                                   .doc = "Its shared form."},
    [TOOLCHAIN_SUPPORTS_PARAM_FILES] = {"supports_param_files", ATTR_BOOL, .default_text = "True",
                                        .doc = "The linker reads arguments from a file."},
    [TOOLCHAIN_SUPPORTS_HEADER_PARSING] = {"supports_header_parsing", ATTR_BOOL,
                                           .doc = "The feature parse_headers may be turned on."},
    {"strip_files", ATTR_LABEL, ATTR_ALLOW_FILES,
     .doc = "Has no effect: as in Bazel, stripping gets all_files."},
    {"toolchain_identifier", ATTR_STRING, ATTR_FIXED, .doc = "Has no effect, as in Bazel."},
    {"exec_transition_for_inputs", ATTR_BOOL, .doc = "Has no effect, as in Bazel."},
    {"output_licenses", ATTR_STRING_LIST, .doc = "Has no effect, as in Bazel."},
    {"libc_top", ATTR_LABEL, ATTR_REFUSED, .doc = "Not supported; use builtin_sysroot."},
    UNUSED_FILES("module_map", "layering checks"),
    UNUSED_FILES("compiler_files_without_includes", "include scanning"),
    UNUSED_FILES("coverage_files", "coverage tools"),
    UNUSED_FILES("dwp_files", "debug packagers"),
    UNUSED_FILES("objcopy_files", "objcopy actions"),
};

static Value files_of(const RuleContext *ctx, size_t attr)
{
    const Configured *dep = ctx_dep(ctx, attr);
    if (!dep)
        return VALUE_UNSET;
    return value_is_set(dep->files) ? dep->files : depset_empty(ORDER_DEFAULT);
}

static bool analyse_toolchain(RuleContext *ctx, Diag *err)
{
    Value config = configured_provider(ctx_dep(ctx, TOOLCHAIN_CONFIG), &cc_config_info_provider);
    ToolchainFiles files = {
        .all = files_of(ctx, TOOLCHAIN_ALL_FILES),
        .compiler = files_of(ctx, TOOLCHAIN_COMPILER_FILES),
        .assembler = files_of(ctx, TOOLCHAIN_AS_FILES),
        .archiver = files_of(ctx, TOOLCHAIN_AR_FILES),
        .linker = files_of(ctx, TOOLCHAIN_LINKER_FILES),
        .static_runtime = files_of(ctx, TOOLCHAIN_STATIC_RUNTIME),
        .dynamic_runtime = files_of(ctx, TOOLCHAIN_DYNAMIC_RUNTIME),
    };
    ToolchainSupport supports = {ctx_bool(ctx, TOOLCHAIN_SUPPORTS_PARAM_FILES),
                                 ctx_bool(ctx, TOOLCHAIN_SUPPORTS_HEADER_PARSING)};
    const CcToolchain *toolchain =
        cc_toolchain_new(ctx, value_as(config, &cc_config_type), files, supports, err);
    if (!toolchain)
        return false;
    cc_toolchain_provide(ctx, toolchain);

    Str crosstool = config_string(ctx->in.config, FLAG_CROSSTOOL_TOP);
    if (!config_is_exec(ctx->in.config) &&
        options_given(task_options(ctx->in.task), FLAG_CROSSTOOL_TOP))
        report(SEVERITY_WARNING, "crosstool-top-unused", NO_LOC,
               "--crosstool_top=" STR_FMT " does not choose the toolchain; %s was chosen by "
               "platform, as in Bazel 7. Use --extra_toolchains to choose another.",
               STR_ARG(crosstool), label_cstr(ctx->label));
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
    .provides = &cc_toolchain_info_provider,
    .analyse = analyse_toolchain,
    .doc = "A C++ toolchain: a configuration and its files.",
};

const RuleDef cc_toolchain_alias_rule = {
    .name = "cc_toolchain_alias",
    .toolchain_type = CC_TOOLCHAIN_TYPE,
    .provides = &cc_toolchain_info_provider,
    .analyse = analyse_alias,
    .doc = "Stands for the C++ toolchain that the platforms resolve to.",
};

const RuleDef cc_toolchain_suite_rule = {
    .name = "cc_toolchain_suite",
    .doc = "Chose a toolchain by --cpu before Bazel 7. Loads, but is not supported yet.",
};
