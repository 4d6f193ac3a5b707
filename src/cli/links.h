/* The links in the workspace that lead to the outputs: bazel-bin, bazel-testlogs, bazel-out, and
 * one named after the workspace's folder for the execution root. A link that cannot be made is a
 * warning, and nothing but a link is ever replaced or removed. */
#ifndef THYME_CLI_LINKS_H
#define THYME_CLI_LINKS_H

#include "cli/invocation.h"
#include "plan/plan.h"

void links_update(const Invocation *inv, const Plan *plan);

/* Removes those that lead into this output base. */
void links_remove(const Invocation *inv);

/* An output's path from the execution root, as the user best reaches it from the workspace. */
Str links_shorten(const Invocation *inv, const Plan *plan, Str path);

#endif
