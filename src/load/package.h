/* Loaded packages and their targets. They are immutable and last as long as the process. */
#ifndef THYME_LOAD_PACKAGE_H
#define THYME_LOAD_PACKAGE_H

#include "base/map.h"
#include "graph/graph.h"
#include "load/rule_class.h"

typedef struct Package Package;
typedef struct Target Target;

typedef enum {
    TARGET_RULE,
    TARGET_SOURCE_FILE,
    TARGET_OUTPUT_FILE,
    TARGET_PACKAGE_GROUP,
} TargetKind;

typedef struct {
    /* An implicit output's name in ctx.outputs, or its template if the rule is built in. Empty for
     * the others, which come after them. */
    Sym key;
    const Target *file;
} RuleOutput;

struct Target {
    TargetKind kind;
    Label label;
    const Package *package;
    Loc loc;
    Value visibility; /* a list of labels, with the package's default applied */

    const struct MacroScope *macro;           /* the symbolic macro that declared it, or NULL */
    const RuleClass *rule_class;              /* TARGET_RULE; read attributes with rule_attr */
    const struct RuleValues *values;          /* TARGET_RULE */
    VEC(RuleOutput) outputs;                  /* TARGET_RULE */
    const Target *generator;                  /* TARGET_OUTPUT_FILE */
    const struct PackageGroup *package_group; /* TARGET_PACKAGE_GROUP */
    bool is_implicit; /* TARGET_SOURCE_FILE: only a rule's attribute declares it */
};

struct Package {
    PackageId id;
    Str dir; /* absolute */
    Label build_file;
    StrList features;             /* of package() and REPO.bazel */
    VEC(Label) loads;             /* its own load statements */
    VEC(const Target *) targets;  /* in the order declared; files that rules name come last */
    IntMap by_name;               /* from the id of a Sym */
    Value defaults[COMMON_COUNT]; /* of package(); unset where it gives none */
};

/* An attribute's frozen value, or its package's or its own default. Labels and outputs are label
 * values, lists are lists, and a label left out is None. If select() was used, it is a Select. */
Value rule_attr(const Target *rule, size_t index);
void rule_attrs(const Target *rule, Value *all); /* as rule_attr, for each index */
bool rule_attr_is_given(const Target *rule, size_t index);

/* VALUE_UNSET if the rule's class lacks it. */
Value rule_common_attr(const Target *rule, CommonAttr which);
bool target_has_tag(const Target *target, Str tag); /* only a rule has any */

/* For errors only: where the attribute, or the given label in it, is written in the BUILD file.
 * Falls back on the rule's place. */
Loc rule_attr_loc(Task *task, const Target *rule, size_t index, Label label);

/* `a + select({...}) + b`. In a rule, conditions are labels and values are converted, where None
 * stands for the attribute's default. */
typedef struct {
    Value plain;    /* set unless this part is a select() */
    Value branches; /* a dict from condition to value */
    Value no_match_error;
} SelectPart;

typedef struct {
    Object header;
    size_t count;
    SelectPart parts[];
} Select;

extern const Type select_type;
bool label_is_default_condition(Label label);

/* Calls `visit` for each label in an attribute's value, in all branches of a Select, but not for
 * its conditions. */
void attr_visit_labels(Value value, void (*visit)(void *context, Label label), void *context);

/* The errors of these two have no place, unless the package itself is faulty. A missing package
 * or target comes with the nearest name. */
const Package *load_package(Task *task, PackageId id, Diag *err);
const Target *load_target(Task *task, Label label, Diag *err);
const Target *package_find_target(const Package *package, Sym name); /* or NULL */
void load_prefetch(Task *task, PackageId id);

/* Fails only if a package group cannot be loaded. */
MUST_USE bool load_is_visible(Task *task, const Target *target, PackageId from, bool *visible,
                              Diag *err);

#endif
