/* Where one invocation keeps things. All paths are absolute and normal. */
#ifndef THYME_BASE_LAYOUT_H
#define THYME_BASE_LAYOUT_H

#include "base/str.h"

typedef struct {
    Str workspace;
    Str working_dir; /* where the user stands, in or below the workspace */
    Str output_user_root;
    Str output_base;
    Str external; /* OUTPUT_BASE/external: a folder or a link for each repository */
    Str state;    /* OUTPUT_BASE/state: plans, seals, the journal */
} Layout;

/* OUTPUT_BASE/execroot/NAME, where actions run and `bazel-out` lies. */
Str layout_exec_root(Arena *arena, const Layout *layout, Str workspace_name);

#endif
