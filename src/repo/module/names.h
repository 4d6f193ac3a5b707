/* Canonical names, with `~` or `+` as the era has it.
 *
 *     name~             a module; name~v1.0 or name+1.0 if several versions are selected
 *     name~~ext~repo    a repository of an extension in that module
 *     _main~ext~repo    the same in the root module; +ext+repo with `+`
 *
 * bazel_tools, local_config_platform and platforms go by their own names. */
#ifndef THYME_REPO_MODULE_NAMES_H
#define THYME_REPO_MODULE_NAMES_H

#include "repo/module/graph.h"

#define MAIN_RUNFILES_NAME "_main"

/* `version` is empty unless it must be part of the name. */
Sym mod_repo_name(Task *task, Sym module, Str version);
Sym mod_extension_repo_name(Task *task, const ModExtension *extension, Str name);

/* Splits at the last separator. False if the name has none. */
bool mod_split_name(Str canonical, Str *prefix, Str *rest);

/* All before the first separator: the module that a repository is or comes from. */
Str mod_name_stem(Str canonical);

/* What an unknown name resolves to, which nothing declares; and the way back. */
Sym mod_unknown_name(Str apparent, Sym from);
bool mod_split_unknown(Sym name, Str *apparent, Sym *from);

/* Grows in arena_forever(), and borrows the name. The first entry for a name stays. */
void repo_names_add(RepoNames *names, Str apparent, Sym canonical);
bool repo_names_find(const RepoNames *names, Str apparent, Sym *canonical);

#endif
