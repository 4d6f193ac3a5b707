/* The arguments that attr.*(), rule() and aspect() have in common. What is read here lasts as long
 * as the process, and an argument that is unset or None reads as empty. */
#ifndef THYME_LOAD_DEFINITION_H
#define THYME_LOAD_DEFINITION_H

#include "load/host.h"

/* An Attr's default that is a function of other attributes. */
typedef struct {
    Object header;
    Value function;
} ComputedDefault;

extern const Type computed_default_type;

/* As attrs_from_dict, but also takes computed defaults. */
MUST_USE bool read_rule_attrs(Eval *ev, Value dict, AttrList *attrs);

MUST_USE bool read_strings(Eval *ev, Value sequence, const char *what, StrList *out);
MUST_USE bool read_providers(Eval *ev, Value sequence, const char *what, ProviderSet *out);
MUST_USE bool read_provider_choice(Eval *ev, Value sequence, const char *what, ProviderChoice *out);
MUST_USE bool read_aspects(Eval *ev, Value sequence, const char *what, AspectList *out);

/* The default group, from the first two arguments, and then the named ones. */
MUST_USE bool read_exec_groups(Eval *ev, Value toolchains, Value exec_compatible_with, Value named,
                               ExecGroupList *out);

void exec_group_merge(ExecGroup *group, const ExecGroup *more);

/* Fails, naming `what`, in an era that has no subrules and no parents. */
MUST_USE bool check_rule_extension(Eval *ev, const char *what);

/* rule_parent.c. `attrs` has the child's own, and then the parent's before them. */
const RuleClass *read_parent(Eval *ev, Value value);
MUST_USE bool inherit_rule_attrs(Eval *ev, const RuleClass *parent, AttrList *attrs);
MUST_USE bool inherit_rule_needs(Eval *ev, RuleClass *child); /* cfg, groups and `provides` */

bool cfg_changes_nothing(Value cfg); /* also if it is unset or None */

/* Reads an attribute's `cfg` into it. */
MUST_USE bool read_attr_cfg(Eval *ev, Value cfg, Attr *attr);

/* These give NULL, and fail the call, for a value of another type. */
const Transition *read_transition(Eval *ev, Value cfg);
const BuildSetting *read_build_setting(Eval *ev, Value setting);

/* Fails, by name, if an argument that Thyme lacks asks for anything. */
MUST_USE bool refuse_argument(Eval *ev, Value argument, const char *name);

/* A frozen struct of the functions, as `attr` and `config` are. Each gets its index as `self`. */
Value namespace_of(const Builtin *builtins, size_t count);

#endif
