/* A toolchain with its features chosen, in one configuration: Starlark's FeatureConfiguration.
 * Rules that ask for the same features share one, which is frozen from birth. */
#ifndef THYME_CC_TOOLCHAIN_FEATURES_H
#define THYME_CC_TOOLCHAIN_FEATURES_H

#include "cc/toolchain/expand.h"
#include "cc/toolchain/options.h"
#include "cc/toolchain/toolchain.h"

/* The actions that Thyme itself runs. Those up to CC_ASSEMBLE run the compiler. */
typedef enum {
    CC_COMPILE_C,
    CC_COMPILE_CXX,
    CC_PARSE_HEADER,
    CC_PREPROCESS_ASSEMBLE,
    CC_ASSEMBLE,
    CC_ARCHIVE,
    CC_LINK_EXECUTABLE,
    CC_LINK_DYNAMIC,
    CC_LINK_NODEPS_DYNAMIC,
    CC_STRIP,
    CC_ACTION_COUNT,
} CcAction;

/* What the chosen features say about one action. */
typedef struct {
    Str name;
    Str tool; /* empty if the action has no config that is on, or none of its tools applies */
    const File *tool_file; /* if it is given as a file, or is one of the machine's own */
    StrList requirements;
    GroupList groups;
    EnvList env;
} Recipe;

typedef struct {
    Object header;
    const CcToolchain *toolchain;
    const Config *config;
    const bool *on;
    StrList requested;
    bool pic_for_libraries, pic_for_programs;
    PerFileCopts per_file_copts;
    Value make_variables; /* the toolchain's, and CC_FLAGS */
    Recipe recipes[CC_ACTION_COUNT];
    Value tool_inputs[CC_ACTION_COUNT]; /* depsets */
} CcFeatures;

extern const Type cc_features_type;

/* The error has no place. */
const CcFeatures *cc_features_configure(const CcToolchain *toolchain, const Config *config,
                                        StrList requested, StrList unsupported, Diag *err);

bool cc_feature_enabled(const CcFeatures *features, const char *name);

/* For any action, by name. */
Recipe cc_features_recipe(Arena *arena, const CcFeatures *features, Str action);

/* Fails, with no place, if the recipe has no tool. */
MUST_USE bool cc_recipe_check_tool(const CcFeatures *features, const Recipe *recipe, Diag *err);

/* Empty but for those that every action has. */
Variables cc_base_variables(Arena *arena, const CcFeatures *features);

#endif
