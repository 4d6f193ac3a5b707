/* A configuration together with its files: Starlark's CcToolchainInfo. Frozen from birth. */
#ifndef THYME_CC_TOOLCHAIN_TOOLCHAIN_H
#define THYME_CC_TOOLCHAIN_TOOLCHAIN_H

#include "analysis/rule/context.h"
#include "cc/support/record.h"
#include "cc/toolchain/model.h"

#define CC_TOOLCHAIN_TYPE "@@bazel_tools//tools/cpp:toolchain_type"

/* Frozen depsets, or unset. */
typedef struct {
    Value all, compiler, assembler, archiver, linker, coverage;
    Value static_runtime, dynamic_runtime;
} ToolchainFiles;

typedef struct {
    bool param_files, header_parsing;
} ToolchainSupport;

/* What a cc_toolchain rule says, apart from its configuration. Frozen from birth. */
typedef struct {
    Object header;
    Label label;
    ToolchainFiles files;
    ToolchainSupport supports;
    Str identifier, cpu, compiler; /* which toolchain of a CROSSTOOL file it is; may be empty */
} ToolchainParts;

typedef struct {
    Object header;
    const CcConfig *config;
    Label label;
    Str dir; /* of its package, which relative tool paths start from */
    ToolchainFiles files;
    ToolchainSupport supports;
    Value make_variables; /* a dict */

    /* As Starlark reads them. */
    Value built_in_include_directories, dynamic_runtime_solib_dir, sysroot;
    Value compiler, cpu, libc, target_gnu_system_name, toolchain_id;
    Value ar_executable, compiler_executable, gcov_executable, ld_executable, nm_executable;
    Value objcopy_executable, objdump_executable, preprocessor_executable, strip_executable;
} CcToolchain;

extern const Provider cc_toolchain_info_provider;
extern const RecordType cc_toolchain_type;

const CcToolchain *cc_toolchain_new(RuleContext *ctx, const CcConfig *config,
                                    const ToolchainParts *parts, Diag *err);

/* The one that was resolved for a rule of CC_TOOLCHAIN_TYPE. */
const CcToolchain *cc_toolchain_find(RuleContext *ctx, Diag *err);

/* Provides CcToolchainInfo, ToolchainInfo and TemplateVariableInfo, and its files. */
void cc_toolchain_provide(RuleContext *ctx, const CcToolchain *toolchain);

#endif
