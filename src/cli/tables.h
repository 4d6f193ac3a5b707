/* The tables of commands, flags and rules as JSON: the answer of `help --json`, of which
 * tools/reference.py makes the reference and the man page. docs/commands.md has the fields. */
#ifndef THYME_CLI_TABLES_H
#define THYME_CLI_TABLES_H

#include "base/json.h"
#include "cli/invocation.h"

json_t *tables_as_json(const Invocation *inv); /* a new reference */

#endif
