/* From flags to what `remote` takes. */
#ifndef THYME_CLI_REMOTE_OPTIONS_H
#define THYME_CLI_REMOTE_OPTIONS_H

#include "cli/invocation.h"
#include "remote/options.h"

MUST_USE bool remote_options_read(const Invocation *inv, RemoteOptions *out, Diag *err);

/* The UUID of this command: that of --invocation_id, or one made up when it is first asked for. */
Str invocation_uuid(const Invocation *inv);

#endif
