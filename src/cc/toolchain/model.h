/* What a toolchain's configuration says: its features, action configs and tools. A reader fills
 * these structs, in arena_forever(), and calls cc_config_finish. After that they never change. */
#ifndef THYME_CC_TOOLCHAIN_MODEL_H
#define THYME_CC_TOOLCHAIN_MODEL_H

#include "action/file.h"
#include "base/map.h"

typedef struct {
    Str text;
    bool is_variable;
} TemplatePiece;

/* A flag such as "-I%{include_paths}". */
typedef struct {
    VEC(TemplatePiece) pieces;
    Str sole_variable; /* if it names exactly one */
    Str format;        /* then the flag as an Arg's format; empty if it is the variable alone */
} Template;

/* The error has no place. */
MUST_USE bool template_parse(Str text, Template *out, Diag *err);

enum { MAX_GROUP_DEPTH = 32 };

/* Has flags or groups, not both. A name that is empty is no condition. */
typedef struct FlagGroup {
    VEC(Template) flags;
    VEC(struct FlagGroup) groups;
    Str iterate_over;
    Str if_available, if_not_available, if_true, if_false;
    Str if_equal, if_equal_value;
    bool is_unfiltered; /* by nocopts; set by cc_config_finish */
} FlagGroup;

/* Whether what the group makes of an item depends on that item alone, and on no text in it but
 * that of its `type`. */
bool flag_group_is_self_contained(const FlagGroup *group);

typedef struct {
    StrList features, not_features;
} FeatureTest;

typedef VEC(FeatureTest) FeatureTests; /* hold if any does, or there is none */

typedef struct {
    StrList actions;
    FeatureTests with_features;
    VEC(FlagGroup) groups;
} FlagSet;

typedef struct {
    Str key, if_available;
    Template value;
} EnvEntry;

typedef struct {
    StrList actions;
    FeatureTests with_features;
    VEC(EnvEntry) entries;
} EnvSet;

typedef struct {
    Str path; /* absolute, or from the package of the cc_toolchain */
    const File *file;
    FeatureTests with_features;
    StrList requirements;
} Tool;

/* A feature, or an action config under its action's name. */
typedef struct {
    Str name;
    bool is_action, enabled;
    VEC(FlagSet) flag_sets;
    VEC(EnvSet) env_sets;
    VEC(Tool) tools;
    FeatureTests requires;
    StrList implies, provides;
} Selectable;

typedef enum {
    ARTIFACT_STATIC_LIBRARY,
    ARTIFACT_ALWAYSLINK_LIBRARY,
    ARTIFACT_DYNAMIC_LIBRARY,
    ARTIFACT_EXECUTABLE,
    ARTIFACT_PIC_FILE,
    ARTIFACT_DEPFILE,
    ARTIFACT_OBJECT,
    ARTIFACT_HEADER,
    ARTIFACT_PARSED_HEADER,
    ARTIFACT_INTERFACE_LIBRARY,
    ARTIFACT_COUNT,
} ArtifactCategory;

typedef struct {
    Str prefix, extension;
} NamePattern;

typedef struct {
    Str name, value;
} NamedString;

typedef VEC(NamedString) NamedStrings;

/* Starlark's CcToolchainConfigInfo. */
typedef struct {
    Object header;
    VEC(Selectable) selectables; /* flags come in this order */
    StrMap index_by_name;
    NamePattern patterns[ARTIFACT_COUNT];
    NamedStrings tool_paths, make_variables;
    StrList include_dirs;
    Str identifier, target_system, cpu, libc, compiler, abi, abi_libc, sysroot;
} CcConfig;

/* The errors of these have no place. */
void cc_config_init(CcConfig *config);
MUST_USE bool cc_config_set_pattern(CcConfig *config, Str category, NamePattern pattern, Diag *err);
MUST_USE bool cc_config_finish(CcConfig *config, Diag *err);

#define NO_SELECTABLE SIZE_MAX
size_t cc_config_find(const CcConfig *config, Str name);

/* "sub/x" becomes "sub/libx.a". */
Str cc_artifact_name(Arena *arena, const CcConfig *config, ArtifactCategory category, Str name);

#endif
