/* What a MODULE.bazel file says. All of it lasts as long as the process. Names of repositories and
 * labels are as written: they get their meaning once versions are selected. */
#ifndef THYME_REPO_MODULE_FILE_H
#define THYME_REPO_MODULE_FILE_H

#include "repo/module/call.h"

typedef struct {
    Sym name;
    Str version;
    int64_t max_level; /* max_compatibility_level, or -1 */
    Str repo_name;     /* empty if it only sets the least version of a module that others need */
    Loc loc;
} ModDep;

typedef struct {
    Sym name;
    Value attrs; /* a frozen dict */
    bool is_dev;
    Loc loc;
} ModTag;

/* Joins a name of the module to one of an extension. */
typedef struct {
    Str in_module, in_extension;
    enum {
        LINK_IMPORT,
        LINK_OVERRIDE,
        LINK_INJECT
    } kind; /* use_repo, override_repo, inject_repo */
    Loc loc;
} ModLink;

/* A module's use of one extension. The calls of use_repo_rule() make up one that has no `file`. */
typedef struct {
    Str file, name;
    bool has_non_dev_use;
    VEC(ModTag) tags;
    VEC(ModLink) links;
    RepoCallList calls;
    Loc loc;
} ModUsage;

typedef struct {
    enum { OVERRIDE_SINGLE, OVERRIDE_MULTIPLE, OVERRIDE_SOURCE } kind;
    Sym module;
    Loc loc;
    Str registry;     /* the only one to ask, or empty */
    StrList versions; /* the pinned one, if there is one, or those that may stand side by side */
    Value patching;   /* of a single one: attributes for the registry's rule, or unset */
    RepoCall call;    /* of a source */
    Str folder;       /* of a source that is a folder of this machine; absolute */
} ModOverride;

typedef struct {
    Sym name;
    Str version, repo_name;
    int64_t level; /* compatibility_level */
    StrList bazel_compatibility;
    Loc loc; /* of module(), or else the start of the file */
    VEC(ModDep) deps;
    VEC(ModUsage *) usages;
    VEC(Registration) registrations[2]; /* toolchains, execution platforms: patterns and places */
    VEC(ModOverride) overrides;
} ModFile;

typedef struct {
    Str path; /* or URL */
    Str text;
    Str folder; /* that include() reads from; empty if the file must stand alone */
    bool is_root;
} ModText;

/* Dev dependencies and overrides count only in the root, and --ignore_dev_dependency drops them. */
ModFile *mod_file_evaluate(Task *task, const ModText *text, Diag *err);

/* The error has no place. */
MUST_USE bool mod_check_name(Str name, Diag *err);

/* What local_path_override() and --override_module give. `folder` is absolute. */
ModOverride mod_override_folder(Sym module, Str folder, Loc loc);

#endif
