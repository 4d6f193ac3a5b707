/* A package while its BUILD file runs. It is the Eval's host. */
#ifndef THYME_LOAD_BUILDER_H
#define THYME_LOAD_BUILDER_H

#include "load/host.h"
#include "load/tree.h"

typedef struct {
    HostBase base;
    const Tree *tree;
    Package *package;
    LabelReader reader;

    /* These lie in the task's arena. */
    VEC(Target *) targets;
    IntMap by_name;        /* to an index of `targets` */
    StrMap output_folders; /* to an output below each */
    IntMap selects;        /* for Conversion */
    bool has_called_package;

    const struct MacroScope *macro; /* the symbolic macro that is running, or NULL */
    VEC(const struct MacroCall *) finalizers;
    size_t finalized_count; /* the targets that finalizers see */
} Builder;

const Package *builder_build(Task *task, PackageId id, Diag *err);

Builder *eval_builder(const Eval *ev); /* NULL if no BUILD file is running */

/* The same, but the call of `function` fails if there is none. */
Builder *builder_for(Eval *ev, const char *function);

/* Where the BUILD file makes the running call, itself or through a macro. */
Loc builder_loc(const Eval *ev);

Target *builder_find(const Builder *builder, Sym name); /* or NULL */

/* Declares a target, whose visibility may be left unset for the package's default. Fails if the
 * name is invalid or taken. The error has no place. */
Target *builder_add(Builder *builder, TargetKind kind, Sym name, Loc loc, Diag *err);

/* A call of a rule. */
MUST_USE bool rule_instantiate(Eval *ev, const RuleClass *rule_class, const CallArgs *args);

/* Declares the files that a new rule's outputs and output attributes name. */
MUST_USE bool rule_declare_outputs(Eval *ev, Builder *builder, Target *rule);

/* Runs the tree's REPO.bazel, if it has one. */
MUST_USE bool repo_file_read(Task *task, Tree *tree, Diag *err);

#endif
