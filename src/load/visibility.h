/* Sets of packages, as package_group() and a .bzl file's visibility() write them. */
#ifndef THYME_LOAD_VISIBILITY_H
#define THYME_LOAD_VISIBILITY_H

#include "load/package.h"
#include "starlark/eval.h"

typedef struct {
    enum { SPEC_NONE, SPEC_ALL, SPEC_PACKAGE, SPEC_BENEATH } form;
    bool is_negative;
    PackageId package;
} PackageSpec;

typedef struct PackageGroup {
    VEC(PackageSpec) specs;
    Value includes; /* a list of the labels of other groups, or unset */
} PackageGroup;

/* Reads a sequence of "public", "private", "//a", "//a/..." and "-//a", as written in `repo`.
 * The result lasts as long as the process. */
PackageGroup *package_group_read(Eval *ev, Value specs, Sym repo);

/* Whether the group holds the package, leaving aside what it includes. */
bool package_group_lists(const PackageGroup *group, PackageId package);

/* Frozen lists for Target.visibility. */
Value visibility_public(void);
Value visibility_private(void);

/* A frozen list that also admits `home`. `labels` may be unset. */
Value visibility_with(Value labels, PackageId home);

/* Refuses a label in //visibility other than those two. */
MUST_USE bool visibility_check(Eval *ev, Value labels);

#endif
