/* Which toolchain types the repositories made by well-known rule sets can hold, so that a C++
 * build does not fetch a Go or Java kit only to find no C++ toolchain in it. */
#ifndef THYME_REPO_TOOLCHAIN_TABLE_H
#define THYME_REPO_TOOLCHAIN_TABLE_H

#include "load/load.h"

typedef bool (*LacksType)(const Registration *self, Label type);

/* Registration.lacks_type for a repository that the named rule set makes. For a name that the
 * table lacks, it rules out nothing. */
LacksType toolchain_table_test(Str rule_set);

#endif
