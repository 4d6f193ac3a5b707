/* Kinds of rule, and their attributes. Built-in rules are static tables; rule() and aspect() make
 * the same structures at run time. All are immutable once their .bzl file has loaded. */
#ifndef THYME_LOAD_RULE_CLASS_H
#define THYME_LOAD_RULE_CLASS_H

#include "base/label.h"
#include "load/provider.h"

typedef enum {
    ATTR_BOOL,
    ATTR_INT, /* also the tristates `stamp` and the like, which take a bool too */
    ATTR_INT_LIST,
    ATTR_STRING,
    ATTR_STRING_LIST,
    ATTR_STRING_DICT,
    ATTR_STRING_LIST_DICT,
    ATTR_LABEL,
    ATTR_LABEL_LIST,
    ATTR_LABEL_KEYED_STRING_DICT,
    ATTR_STRING_KEYED_LABEL_DICT,
    ATTR_OUTPUT,
    ATTR_OUTPUT_LIST,
} AttrType;

enum {
    ATTR_MANDATORY = 1 << 0,
    ATTR_NON_EMPTY = 1 << 1,
    ATTR_ALLOW_FILES = 1 << 2,
    ATTR_SINGLE_FILE = 1 << 3,
    ATTR_EXECUTABLE = 1 << 4,
    ATTR_EXEC = 1 << 5,     /* cfg = "exec" */
    ATTR_FIXED = 1 << 6,    /* takes no select() */
    ATTR_NO_DEP = 1 << 7,   /* its labels are not dependencies */
    ATTR_REFUSED = 1 << 8,  /* loads, but analysis refuses a value other than the default */
    ATTR_TRISTATE = 1 << 9, /* an int that takes a bool too; set for those of built-in rules */
    ATTR_SORTED = 1 << 10,  /* a list of strings whose order means nothing, such as `tags` */
};

/* A row of a built-in rule's table. */
typedef struct {
    const char *name;
    AttrType type;
    uint32_t flags;
    /* "True", "-1", a string, a label, or a list's items with spaces between; NULL for the type's
     * own. A label's "--NAME" is a LateBound of that name and no fragment. */
    const char *default_text;
    const char *extensions;   /* of the files it takes, as ".c .cc"; NULL for any */
    const char *values;       /* of a string, as "PY2 PY3"; NULL for any */
    const Provider *provider; /* that a rule in it must have, unless it has a file that is taken */
    const char *doc;
} AttrDef;

typedef struct Aspect Aspect;
typedef struct Transition Transition;
typedef VEC(const Aspect *) AspectList;
typedef struct Subrule Subrule;
typedef VEC(const Subrule *) SubruleList;

/* Holds if all the providers of any one alternative are there, or there is no alternative. */
typedef struct {
    const Provider *const *providers;
    size_t count;
} ProviderSet;

typedef VEC(ProviderSet) ProviderChoice;

typedef struct {
    Sym name;
    AttrType type;
    uint32_t flags;
    /* Converted as in Rule. It may also be a function of other attributes, whose result rule_attr
     * gives, or a LateBound, which analysis resolves. */
    Value default_value;
    StrList extensions, allowed_rules;
    Value allowed_values; /* a list, or unset */
    ProviderChoice providers;
    AspectList aspects;
    const Transition *transition;
    Sym exec_group; /* with ATTR_EXEC, from config.exec("name") */
    Label file;     /* that defines it, if a parent brought it */
} Attr;

/* The result of configuration_field(). */
typedef struct {
    Object header;
    Sym fragment, name;
} LateBound;

extern const Type late_bound_type;

struct Transition {
    Object header;
    Value implementation;
    StrList inputs, outputs; /* as written */
    Label file;              /* the .bzl file, which those are relative to */
    Loc loc;
};

typedef struct {
    Label type;
    bool mandatory;
} ToolchainNeed;

typedef struct {
    Sym name; /* empty for the default group */
    VEC(ToolchainNeed) toolchains;
    VEC(Label) exec_compatible_with;
} ExecGroup;

typedef VEC(ExecGroup) ExecGroupList;

enum {
    RULE_EXECUTABLE = 1 << 0,  /* adds args, env and output_licenses */
    RULE_TEST = 1 << 1,        /* adds args, env, env_inherit, size, timeout, flaky, ... */
    RULE_NO_PLATFORM = 1 << 2, /* has no toolchains and no compatibility check, as `platform` */
    RULE_OUTPUT_TO_GENFILES = 1 << 3,
    RULE_ANALYSIS_TEST = 1 << 4, /* rule(analysis_test = True); comes with RULE_TEST */
    RULE_MANUAL = 1 << 5,        /* `tags` is ["manual"] unless given, so wildcards leave it out */
    RULE_FINAL = 1 << 6,         /* rule(extendable = False) */
};

struct RuleContext;
struct Target;

/* A built-in rule's own transition. */
typedef struct {
    const char *file; /* a .bzl file that defines `rule_transition` */
    bool (*applies)(const struct Target *rule);
} RuleTransition;

/* A built-in rule. Its own attributes come first in its class, so its enum indexes them. */
typedef struct {
    const char *name;
    const AttrDef *attrs;
    size_t attr_count;
    uint32_t flags;
    const char *toolchain_type;       /* a label, or NULL */
    const char *implicit_outputs;     /* as "%{name}.stripped %{name}.dwp", or NULL */
    const Provider *provides;         /* what aspects may count on, or NULL */
    const RuleTransition *transition; /* or NULL */

    /* NULL for a rule that loads with any attributes, but is refused by name when analysed. */
    bool (*analyse)(struct RuleContext *ctx, Diag *err);
    const char *doc;
} RuleDef;

/* Attributes that every rule has, or every executable or test rule. */
typedef enum {
    COMMON_NAME,
    COMMON_VISIBILITY,
    COMMON_TAGS,
    COMMON_TESTONLY,
    COMMON_FEATURES,
    COMMON_DEPRECATION,
    COMMON_TOOLCHAINS,
    COMMON_TARGET_COMPATIBLE_WITH,
    COMMON_EXEC_COMPATIBLE_WITH,
    COMMON_EXEC_PROPERTIES,
    COMMON_COMPATIBLE_WITH,
    COMMON_RESTRICTED_TO,
    COMMON_ASPECT_HINTS,
    COMMON_ARGS,
    COMMON_ENV,         /* built-in rules only */
    COMMON_ENV_INHERIT, /* built-in rules only */
    COMMON_SIZE,
    COMMON_TIMEOUT,
    COMMON_FLAKY,
    COMMON_SHARD_COUNT,
    COMMON_LOCAL,
    COMMON_BUILD_SETTING_DEFAULT,
    COMMON_APPLICABLE_LICENSES,
    COMMON_GENERATOR_NAME,
    COMMON_GENERATOR_FUNCTION,
    COMMON_GENERATOR_LOCATION,
    COMMON_COUNT,
} CommonAttr;

#define NO_ATTR SIZE_MAX

typedef struct {
    AttrType type;
    bool is_flag, allow_multiple, repeatable;
} BuildSetting;

typedef struct RuleClass {
    Object header;
    Sym name;
    uint32_t flags;
    const Attr *attrs;
    size_t attr_count;
    size_t common[COMMON_COUNT]; /* indexes into attrs, or NO_ATTR */
    ExecGroupList exec_groups;   /* the default one first */
    ProviderSet provides;

    const RuleDef *native; /* NULL for a Starlark rule, which has the rest */
    Value implementation;
    Label file; /* the .bzl file that defines it */
    const Transition *transition;
    const BuildSetting *build_setting;
    Value outputs;                  /* a dict of templates, a function that gives one, or unset */
    Value initializer;              /* or unset */
    const struct RuleClass *parent; /* or NULL; its own attributes are the first of these */
    SubruleList subrules;
    size_t own_attr_count; /* of either kind: those that come before the common ones */
} RuleClass;

extern const Type rule_class_type;

size_t rule_class_find_attr(const RuleClass *rule_class, Sym name); /* or NO_ATTR */

struct Aspect {
    Object header;
    uint32_t id; /* from 1, for node keys; depends on thread timing */
    Sym name;
    Label file;
    Value implementation;
    const Attr *attrs;
    size_t attr_count;
    StrList attr_aspects; /* may be "*" */
    ProviderChoice required_providers, required_aspect_providers;
    ProviderSet provides;
    AspectList required_aspects;
    ExecGroupList exec_groups; /* the default one first */
    SubruleList subrules;
    bool apply_to_generating_rules;
};

extern const Type aspect_type;

Aspect *aspect_new(void); /* frozen, and empty but for its id */

#endif
