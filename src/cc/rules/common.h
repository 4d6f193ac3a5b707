/* The attributes that cc_library, cc_binary and cc_test share, and reading them. */
#ifndef THYME_CC_RULES_COMMON_H
#define THYME_CC_RULES_COMMON_H

#include "cc/legacy.h"
#include "cc/link/link.h"

enum {
    CC_SRCS,
    CC_DEPS,
    CC_DATA,
    CC_COPTS,
    CC_CONLYOPTS,
    CC_CXXOPTS,
    CC_DEFINES,
    CC_LOCAL_DEFINES,
    CC_INCLUDES,
    CC_LINKOPTS,
    CC_ADDITIONAL_COMPILER_INPUTS,
    CC_ADDITIONAL_LINKER_INPUTS,
    CC_MODULE_INTERFACES,
    CC_WIN_DEF_FILE,
    CC_NOCOPTS,
    CC_HDRS_CHECK,
    CC_COMMON_ATTR_COUNT,
};

/* clang-format off */
#define CC_COMMON_ATTRS                                                                            \
    [CC_SRCS] = {"srcs", ATTR_LABEL_LIST, ATTR_ALLOW_FILES,                                        \
                 .doc = "Sources, private headers, and prebuilt objects and libraries."},          \
    [CC_DEPS] = {"deps", ATTR_LABEL_LIST, ATTR_ALLOW_FILES, .extensions = ".ld .lds .ldscript",    \
                 .provider = &cc_info_provider, .doc = "Libraries to use, and linker scripts."},   \
    [CC_DATA] = {"data", ATTR_LABEL_LIST, ATTR_ALLOW_FILES, .doc = "Files needed at run time."},   \
    [CC_COPTS] = {"copts", ATTR_STRING_LIST, .doc = "Compiler options for these sources."},        \
    [CC_CONLYOPTS] = {"conlyopts", ATTR_STRING_LIST, .doc = "As copts, for C alone."},             \
    [CC_CXXOPTS] = {"cxxopts", ATTR_STRING_LIST, .doc = "As copts, for C++ alone."},               \
    [CC_DEFINES] = {"defines", ATTR_STRING_LIST,                                                   \
                    .doc = "Macros for these sources and for all dependents."},                    \
    [CC_LOCAL_DEFINES] = {"local_defines", ATTR_STRING_LIST, .doc = "Macros for these sources."},  \
    [CC_INCLUDES] = {"includes", ATTR_STRING_LIST,                                                 \
                     .doc = "Include folders for these sources and for all dependents."},          \
    [CC_LINKOPTS] = {"linkopts", ATTR_STRING_LIST,                                                 \
                     .doc = "Options for every link that has this target in it."},                 \
    [CC_ADDITIONAL_COMPILER_INPUTS] = {"additional_compiler_inputs", ATTR_LABEL_LIST,              \
                                       ATTR_ALLOW_FILES, .doc = "Files that copts name."},         \
    [CC_ADDITIONAL_LINKER_INPUTS] = {"additional_linker_inputs", ATTR_LABEL_LIST,                  \
                                     ATTR_ALLOW_FILES, .doc = "Files that linkopts name."},        \
    [CC_MODULE_INTERFACES] = {"module_interfaces", ATTR_LABEL_LIST,                                \
                              ATTR_ALLOW_FILES | ATTR_REFUSED, .doc = "C++20 modules."},           \
    [CC_WIN_DEF_FILE] = CC_WIN_DEF_FILE_ATTR,                                                      \
    [CC_NOCOPTS] = {"nocopts", ATTR_STRING, .doc = "A pattern of compiler options to leave out."}, \
    [CC_HDRS_CHECK] = {"hdrs_check", ATTR_STRING, .doc = "Has no effect, as in Bazel."}

#define CC_WIN_DEF_FILE_ATTR                                                                       \
    {"win_def_file", ATTR_LABEL, ATTR_ALLOW_FILES | ATTR_SINGLE_FILE, .extensions = ".def",        \
     .doc = "The exports of a DLL. Has no effect on other platforms."}
/* clang-format on */

/* Configures the resolved toolchain with the rule's features, and `extra` if that is not NULL. */
const CcFeatures *cc_rule_features(RuleContext *ctx, const char *extra, Diag *err);

/* What the dependencies with a CcInfo give. */
typedef struct {
    ContextList contexts;
    ValueList linker_inputs;
    bool has_runfiles_library;
} CcDeps;

void cc_deps_add(Arena *arena, CcDeps *all, DepList deps);

typedef struct {
    CompileSpec compile; /* lacks the dependencies, and public headers */
    Objects prebuilt_objects;
    FileList prebuilt_libraries;
    StrList linkopts;
    FileList linker_scripts;
} CcAttrs;

MUST_USE bool cc_read_attrs(RuleContext *ctx, const CcFeatures *features, CcAttrs *out, Diag *err);
MUST_USE bool cc_read_defines(RuleContext *ctx, const CcFeatures *features, size_t attr,
                              StrList *out, Diag *err);

/* Gives the sources what @bazel_tools//tools/cpp/runfiles needs to know of their repository. */
void cc_define_current_repository(RuleContext *ctx, const CcDeps *deps, CompileSpec *spec);

Objects objects_concat(Arena *arena, Objects first, Objects second);

/* Provides the output groups of what compiling reads and makes, and returns the latter. */
Value cc_provide_compile_groups(RuleContext *ctx, const CcFeatures *features,
                                const CompileSpec *spec, const Compiled *compiled, Objects objects);

#endif
