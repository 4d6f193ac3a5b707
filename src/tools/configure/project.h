/* What a workspace expects of `configure`. It is read from what its own script and rules mention,
 * never from its name or version, so forks and later releases are understood too. */
#ifndef THYME_TOOLS_CONFIGURE_PROJECT_H
#define THYME_TOOLS_CONFIGURE_PROJECT_H

#include "options/rc.h"

/* How its repository rules look for CUDA at build time. */
typedef enum {
    SEARCH_NONE,     /* it has none that are known */
    SEARCH_ONE_ROOT, /* at fixed places below one folder for each library: TensorFlow 1.10 */
    SEARCH_ROOTS,    /* through find_cuda_config.py: TensorFlow 1.14 to 2.17 */
} CudaSearchStyle;

/* Both are empty if the workspace has no such file. */
typedef struct {
    Str path, text;
} ProjectFile;

typedef struct {
    const Rc *rc;
    ProjectFile script;         /* configure.py or configure.sh */
    ProjectFile cuda_rule;      /* cuda_configure.bzl */
    ProjectFile cuda_finder;    /* find_cuda_config.py */
    ProjectFile nccl_rule;      /* nccl_configure.bzl */
    ProjectFile framework_rule; /* tf_configure.bzl */
    CudaSearchStyle search;     /* without `cuda_rule`, that of a TensorFlow that it downloads */
    bool uses_rules_cuda;
    VEC(ProjectFile) cuda_packages; /* BUILD files that mention CUDA */

    Str rc_file; /* the one that is meant for the result */
} Project;

MUST_USE bool project_read(Str workspace, const Rc *rc, Project *out, Diag *err);

bool project_mentions(ProjectFile file, const char *text);
Loc project_place_of(ProjectFile file, const char *text); /* its first mention, or no place */

/* Where a BUILD file names that target of the built-in CUDA rules, or no place. */
Loc project_use_of(const Project *project, const char *target);

bool project_has_config(const Project *project, const char *name);
bool project_imports(const Project *project, Str path);

/* Whether a line of the rc files, other than `except`, has both texts. */
bool project_rc_mentions(const Project *project, const char *text, const char *also, Str except);

/* Whether a line outside `except` that always applies, or that CUDA brings in, sets it so. */
bool project_sets_repo_env(const Project *project, const char *variable, Str except);

#endif
